package ui

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"whatsnew/store"
)

// day is the changes that the timeline shows under one date.
type day struct {
	Name    string
	Changes []store.Change
}

func byDay(changes []store.Change, now time.Time) (days []day) {
	const layout = "Monday 2 January 2006"
	names := map[string]string{now.Format(layout): "Today", now.AddDate(0, 0, -1).Format(layout): "Yesterday"}
	for _, change := range changes {
		date := change.DetectedAt.In(now.Location()).Format(layout)
		if name := cmp.Or(names[date], date); len(days) == 0 || days[len(days)-1].Name != name {
			days = append(days, day{Name: name})
		}
		last := &days[len(days)-1]
		last.Changes = append(last.Changes, change)
	}
	return days
}

func timelinePage(v *visit) error {
	changes, err := v.Changes.List(v.ctx(), v.Query)
	v.refusing(err)
	names, err := v.Sites.Names(v.ctx())
	if err != nil {
		return err
	}
	q := v.Query
	filtered := q.Get("site")+q.Get("kind")+q.Get("since")+q.Get("until")+q.Get("cursor") != ""
	seen, err := lastSeen(v, !filtered)
	if err != nil {
		return err
	}
	unread, newest := 0, seen
	for _, change := range changes.Items {
		if change.ID > seen {
			unread, newest = unread+1, max(newest, change.ID)
		}
	}
	return v.show("timeline", view{
		"Days": byDay(changes.Items, time.Now().In(v.Zone())), "Next": changes.Next, "Names": names, "Feed": feedLink(v, q),
		"Filtered": filtered, "Seen": seen, "Newest": newest, "Unread": unread, "AllUnread": unread == len(changes.Items),
	})
}

const (
	seenCookie = "whatsnew_seen"
	// visitGap ends a visit. Within one, reloading or coming back from a change keeps the marks.
	visitGap = 30 * time.Minute
)

// lastSeen returns the id of the latest change that this browser had before this visit,
// and notes what it has now. Each person who shares the token so has marks of their own.
func lastSeen(v *visit, showsAll bool) (int64, error) {
	latest, err := v.Store.LatestChangeID(v.ctx())
	if err != nil {
		return 0, err
	}
	before, shown, at, now := latest, latest, int64(0), time.Now()
	if cookie, err := v.request.Cookie(seenCookie); err == nil {
		_, _ = fmt.Sscanf(cookie.Value, "%d-%d-%d", &before, &shown, &at) // what is not read marks nothing
	}
	if now.Sub(time.Unix(at, 0)) > visitGap {
		before = shown
	}
	if showsAll {
		shown = latest
	}
	if read, err := strconv.ParseInt(v.Query.Get("read"), 10, 64); err == nil {
		before = max(before, read)
	}
	const year = 365 * 24 * 60 * 60
	setCookie(v, &http.Cookie{
		Name: seenCookie, Value: fmt.Sprintf("%d-%d-%d", min(before, latest), min(shown, latest), now.Unix()),
		MaxAge: year, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
	return before, nil
}
