package service

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sort"
	"time"

	"whatsnew/store"
)

// Proofs finds what a page said on a date.
type Proofs struct {
	store *store.Store
	sites *Sites
	moves *Moves
}

// Proof is the version that was live at some time, with the checks on either side of that time.
type Proof struct {
	At            time.Time  `json:"at"` // for a day or a minute, its end
	Version       Version    `json:"version"`
	Next          *Version   `json:"next"`
	CheckedBefore time.Time  `json:"checked_before"`
	CheckedAfter  *time.Time `json:"checked_after"`
	Remarks       []string   `json:"remarks"` // all of it in sentences

	Page Page `json:"-"` // that holds Version
}

// At returns the version of a page that was the latest at a time, or at the end of a day.
func (pr *Proofs) At(ctx context.Context, page Page, typed string) (*Proof, error) {
	zone := pr.sites.zone()
	now := time.Now().In(zone)
	date, err := parseDate(typed, now)
	if err != nil {
		return nil, invalid("the date %.80q won't do; %v", typed, err)
	}
	if date.start.After(now) {
		return nil, invalid("%s is still to come", When(date.start, zone))
	}
	if date.end.After(now) {
		date = period{now, now}
	}
	versions, err := pr.moves.Versions(ctx, page)
	if err != nil {
		return nil, err
	}
	if len(versions) == 0 {
		return nil, errNoVersion
	}
	proof := &Proof{At: date.end.UTC()}
	later := sort.Search(len(versions), func(i int) bool { return versions[i].FetchedAt.After(proof.At) })
	if later == 0 {
		return nil, Refuse(http.StatusNotFound, "no version is as old as that; the first that is stored was seen on %s",
			When(versions[0].FetchedAt, zone))
	}
	proof.Version = versions[later-1]
	stored, err := pr.store.Page(ctx, proof.Version.PageID)
	if err != nil {
		return nil, err
	}
	proof.Page = page.Of.page(stored)
	before, after, err := pr.store.PassesAround(ctx, page.Of.ID, proof.At)
	if err != nil {
		return nil, err
	}
	// Fetching a version was a check too, and its record outlasts that of its pass.
	if proof.CheckedBefore = proof.Version.FetchedAt; before != nil && before.After(proof.CheckedBefore) {
		proof.CheckedBefore = *before
	}
	if proof.CheckedAfter = after; later < len(versions) {
		if proof.Next = &versions[later]; after == nil || after.After(proof.Next.FetchedAt) {
			proof.CheckedAfter = &proof.Next.FetchedAt
		}
	}
	proof.Remarks = proof.describe(date, page.URL, zone)

	last, err := pr.store.ChangeBefore(ctx, proof.Page.ID, proof.At)
	if err == nil && last.Kind == store.KindRemoved {
		proof.Remarks[0] = fmt.Sprintf("The page was gone by then: it was found removed on %s. Version %d was its last.",
			When(last.DetectedAt, zone), proof.Version.Number)
	} else if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	return proof, nil
}

// describe says what is known, and what is not, of a page that was asked for by an address.
func (p *Proof) describe(date period, asked string, zone *time.Location) (remarks []string) {
	say := func(format string, args ...any) { remarks = append(remarks, fmt.Sprintf(format, args...)) }
	when, v, next := func(t time.Time) string { return When(t, zone) }, p.Version, p.Next
	moment := "on " + when(date.start)
	if date.isDay() {
		moment = "at the end of " + date.start.Format(time.DateOnly)
	}
	say("Version %d, first seen on %s, was the latest %s (%s).",
		v.Number, when(v.FetchedAt), moment, date.start.In(zone).Format("MST"))
	if v.URL != asked {
		say("The page was then at %s.", v.URL)
	}
	if date.isDay() && v.FetchedAt.After(date.start) && v.Number > 1 {
		say("The page changed during that day; give a time of day for an earlier version.")
	}
	if p.CheckedAfter == nil {
		say("The site was checked on %s, and not since.", when(p.CheckedBefore))
	} else {
		say("The site was checked before that on %s, and after it on %s.", when(p.CheckedBefore), when(*p.CheckedAfter))
	}
	switch {
	case next == nil:
		say("No later version has been seen.")
	case next.PageID == v.PageID && next.Number > v.Number+1:
		say("The versions between it and version %d, of %s, have been pruned, so one of them may have been live.",
			next.Number, when(next.FetchedAt))
	case next.FetchedAt.Equal(*p.CheckedAfter):
		say("The later check found the next version, so the page changed at some time between the two.")
	default:
		say("The next version was first seen on %s.", when(next.FetchedAt))
	}
	return remarks
}
