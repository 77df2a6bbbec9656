package monitor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"whatsnew/monitor/frontier"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
	"whatsnew/monitor/visit"
	"whatsnew/store"
)

// Covers reports whether an address is on the site's domain or among its documents,
// so that it makes sense to ask why it is not watched.
func (s *Site) Covers(url string) bool { return scope.SameDomain(url, s.URL) || s.InScope(url) }

// InScope reports whether the site's settings let a link to an address be followed.
func (s *Site) InScope(url string) bool {
	return scope.New(s.URL, s.Scope).Refuses(url, false, time.Now()) == ""
}

// Why says, in sentences, why an address is or isn't watched as part of a site, and why its
// last difference was or wasn't sent. page is what the site holds under the address, or
// nil. It may fetch robots.txt, and nothing else.
func (i Inspector) Why(ctx context.Context, site *Site, url string, page *store.Page, when func(time.Time) string) ([]string, error) {
	if page == nil {
		reason, err := i.whyUnknown(ctx, site, url)
		return []string{"It is not watched: " + reason + "."}, err
	}
	sentences := []string{describeState(page)}
	check, err := i.store.Check(ctx, page.ID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	if check.CheckedAt > 0 {
		sentences = append(sentences, "It was last checked on "+when(time.Unix(int64(check.CheckedAt), 0))+howAsked(page)+".")
	}
	if page.Version == 0 {
		return sentences, nil
	}
	last, err := i.lastDifference(ctx, page, when)
	return append(sentences, last...), err
}

func describeState(page *store.Page) string {
	because := "."
	if page.Reason != "" {
		because = ": " + page.Reason + "."
	}
	switch {
	case page.Role == store.RoleSitemap || page.Role == store.RoleFeed:
		return "It is read as a sitemap or feed, for the pages that it lists" + because
	case page.Role == store.RolePicture:
		return "It is a picture that a watched page shows, and is checked for having been overwritten" + because
	case page.State == store.Queued:
		return "It is linked, and has not been visited yet: the `budget` or `max_pages` has not reached it."
	case page.State == store.Skipped:
		return "It is not watched" + because
	case page.State == store.Removed && page.Dormant:
		return "It is gone, and is not checked because nothing links to it" + because
	case page.State == store.Removed:
		return "It is gone, and is checked for as long as it is linked" + because
	case page.State == store.Failing:
		return "It is watched, and could not be read" + because
	}
	return fmt.Sprintf("It is watched, at depth %d%s", page.Depth, because)
}

func howAsked(page *store.Page) string {
	switch {
	case page.State != store.Watched:
		return ""
	case page.Probe == store.ProbeHeadOnly || page.Probe == store.ProbeHead:
		return "; it is asked with HEAD"
	case len(page.ETag)+len(page.LastModified) == 0:
		return "; it is downloaded each time, for want of a usable ETag or Last-Modified"
	}
	return "; it is asked with a conditional request"
}

func (i Inspector) lastDifference(ctx context.Context, page *store.Page, when func(time.Time) string) ([]string, error) {
	versions, err := i.store.VersionsBefore(ctx, page.ID, int64(page.Version)+1, true, 1)
	if err != nil || len(versions) == 0 {
		return nil, err
	}
	change, err := i.store.LastChangeOf(ctx, page.ID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	var sentences []string
	latest := versions[0]
	subject := fmt.Sprintf("Its last difference (version %d, %s)", latest.Number, when(latest.FetchedAt))
	switch {
	case latest.Minor != "":
		sentences = []string{subject + " was minor, and was not sent: " + latest.Minor + "."}
	case change.ID != 0 && !change.DetectedAt.Before(latest.FetchedAt):
	case latest.Number == 1:
		sentences = []string{"Its text has not changed since it was first seen on " + when(latest.FetchedAt) + ", and it was not reported as new: it came into view with the baseline, or as another address of a known page."}
	default:
		sentences = []string{subject + " is news, and has no item of its own: it was reported with other pages (sitewide, moved, or the same page at two addresses), or its pass has not ended."}
	}
	if change.ID != 0 {
		sentences = append(sentences, fmt.Sprintf("It was last reported as %s on %s.", change.Kind, when(change.DetectedAt)))
	}
	return sentences, nil
}

func (i Inspector) whyUnknown(ctx context.Context, site *Site, url string) (string, error) {
	state, err := i.stateOf(ctx, site)
	if err != nil {
		return "", err
	}
	s, err := openAccount(ctx, i.shared, site, state)
	if err != nil {
		return "", err
	}
	bounds := frontier.NewBounds(site.limits(), state.Roots, i.now())
	if reason := bounds.Refuses(frontier.Link{URL: url, Kind: frontier.Plain}, 0); reason != "" && url != site.URL {
		return reason.Explain(), nil
	}
	line, err := s.forbids(ctx, url)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return text.Line(err.Error()), nil
	case line != "":
		return visit.ForbiddenReason(line), nil
	case len(state.Roots) == 0:
		return "the site's start page has not been read yet", nil
	case site.Depth == 0:
		return "with `depth: 0`, the site is its start page alone", nil
	}
	return i.whyNotFollowed(ctx, site, bounds, url)
}

// whyNotFollowed looks for the stored link to an address from the highest level.
func (i Inspector) whyNotFollowed(ctx context.Context, site *Site, bounds *frontier.Bounds, url string) (string, error) {
	outlines, _, err := i.store.Outlines(ctx, site.ID)
	if err != nil {
		return "", err
	}
	var (
		key      = scope.Key(url)
		best     frontier.Link
		parentID int64
		depth    int32
	)
	err = i.store.EachLinks(ctx, site.ID, func(pageID int64, lines []byte) error {
		for l := range frontier.DecodeLinks(lines) {
			if n := store.PageNumber(pageID); scope.Key(l.URL) == key && n < len(outlines) {
				if level := l.Depth(outlines[n].Depth); parentID == 0 || level < depth {
					best, parentID, depth = l, pageID, level
				}
			}
		}
		return nil
	})
	if err != nil || parentID == 0 {
		return "no watched page, sitemap or feed has a link to it that may be followed", err
	}
	parent, err := i.store.Page(ctx, parentID)
	if err != nil {
		return "", err
	}
	reason := "the site has reached `max_pages`, or no pass has run since its settings were widened"
	if refused := bounds.Refuses(best, depth); refused != "" {
		reason = refused.Explain()
	}
	return fmt.Sprintf("%s (%s links to it, which puts it at depth %d)", reason, parent.URL, depth), nil
}
