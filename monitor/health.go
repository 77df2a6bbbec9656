package monitor

import (
	"cmp"
	"context"
	"fmt"

	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
	"whatsnew/monitor/visit"
	"whatsnew/store"
)

const nofollowWarning = "its start page says nofollow, so no link on it is followed; " +
	"set `url` to a page that allows it, or `robots: ignore` if the site is your own"

// health makes the news of how the watching went, at the end of a pass.
type health struct {
	*journal
	cutShort string // why the host ended the pass with working pages unvisited, or ""
}

// changes gives at most one `failing` and one `recovered` for the site, and the notices that are due.
func (h health) changes(ctx context.Context) ([]store.Change, error) {
	state, trouble := h.state, ""
	if h.record.Failure == "" {
		trouble = cmp.Or(h.mostlyRefused(), h.cutShort)
		if h.record.Warning = trouble; trouble == "" && state.NoFollow && h.frontier.Counted() <= 1 {
			h.record.Warning = nofollowWarning
		}
	} else if !state.Pass.StartFailureReported {
		trouble = h.record.Failure
	}
	var (
		changes []store.Change
		err     error
	)
	if trouble == "" {
		changes, err = h.ofPages(ctx)
	} else if state.Failures++; state.Failures >= h.site.FailAfter && !state.SiteReported {
		state.SiteReported = true
		changes = []store.Change{{Kind: store.KindFailing, Title: "The site is failing", Reason: trouble, Pages: 1, URLs: []string{h.site.URL}}}
	}
	return append(changes, h.notices()...), err
}

// mostlyRefused says so if the site refuses more of its pages than it serves.
func (h health) mostlyRefused() string {
	const fewest = 3
	refused, working := 0, 0
	for n, o := range h.frontier.All() {
		switch {
		case o.Role != store.RolePage || o.Dormant:
		case o.State == store.Watched:
			working++
		case o.State == store.Failing && h.frontier.Check(n).Flags&store.Refused != 0:
			refused++
		}
	}
	if refused < fewest || refused <= working {
		return ""
	}
	return fmt.Sprintf("%s are refused or fail, and only %d can be read (%s); they may need `login`, `headers` or a longer `delay`, or `exclude` leaves them out",
		text.Count(refused, "page"), working, cmp.Or(h.state.Pass.Refusal, "in earlier passes"))
}

// ofPages gives the news of a site that works as a whole.
func (h health) ofPages(ctx context.Context) (changes []store.Change, err error) {
	failing, recovered, err := h.sortTroubled(ctx)
	if h.state.SiteReported && h.record.Failure == "" {
		changes = append(changes, store.Change{
			Kind: store.KindRecovered, Title: "The site works again", Reason: "it can be read again", Pages: 1, URLs: []string{h.site.URL},
		})
	} else if len(recovered) > 0 {
		changes = append(changes, aboutPages(store.KindRecovered, recovered, "Working again: ", "what was failing can be read again"))
	}
	if h.state.Failures, h.state.SiteReported = 0, false; len(failing) > 0 {
		changes = append(changes, aboutPages(store.KindFailing, failing, "Failing: ", commonestReason(failing)))
	}
	return changes, err
}

func (h health) hasTroubledPages() bool {
	return h.state.Pass.AnyFailed || h.record.Errors > 0 || h.state.PagesReported > 0
}

// sortTroubled finds the pages that have newly failed for long enough, and the reported ones that work again.
// It goes by what has been committed.
func (h health) sortTroubled(ctx context.Context) (failing, recovered []*store.Page, err error) {
	if !h.hasTroubledPages() {
		return nil, nil, nil
	}
	troubled, err := h.store.TroubledPages(ctx, h.site.ID)
	h.state.PagesReported = 0
	for _, page := range troubled {
		wasReported, visited := page.Reported, h.frontier.Taken(store.PageNumber(page.ID))
		switch {
		case page.State != store.Failing || page.Dormant:
			if page.Reported = false; wasReported && page.State == store.Watched {
				recovered = append(recovered, page)
			}
		case !wasReported && int(page.FailureCount) >= h.site.FailAfter && page.Unconfirmed == store.NothingUnconfirmed && visited:
			page.Reported, failing = true, append(failing, page)
		}
		if page.Reported {
			h.state.PagesReported++
		}
		if page.Reported != wasReported {
			h.frontier.Update(*page)
		}
	}
	return failing, recovered, err
}

// notices tells, once each, of the ways in which coverage was cut.
func (h health) notices() (notices []store.Change) {
	state, progress := h.state, &h.state.Pass
	notice := func(title, reason string) *store.Change {
		notices = append(notices, store.Change{Kind: store.KindNotice, Title: title, Reason: reason})
		return &notices[len(notices)-1]
	}
	if h.frontier.IsFull() && state.NoticedMaxPages != h.site.MaxPages {
		state.NoticedMaxPages = h.site.MaxPages
		notice("Not every page is watched", fmt.Sprintf(
			"the site has more pages than `max_pages` (%d); raise it, or `exclude` what is of no interest", h.site.MaxPages))
	}
	if progress.ForbiddenCount > 0 {
		change := notice("Pages are now closed to robots",
			"robots.txt or a noindex tag now keeps us from "+text.Count(progress.ForbiddenCount, "page")+" that we watched")
		change.Pages, change.URLs = progress.ForbiddenCount, progress.Forbidden
	}
	if progress.Landed != "" && state.NoticedHost != scope.Host(progress.Landed) {
		state.NoticedHost = scope.Host(progress.Landed)
		notice("The site has gone to another domain", "the start page redirects to "+progress.Landed+"; set `url` to that to follow it there")
	}
	if progress.Shell != "" && !state.NoticedShell {
		state.NoticedShell = true
		notice("A page is an empty shell", progress.Shell+": "+visit.ShellWarning).URL = progress.Shell
	}
	if under := "under " + h.site.Extract.Charset; progress.Garbled != "" && state.NoticedCharset != under {
		state.NoticedCharset = under
		notice("A page's text is garbled", progress.Garbled+": "+visit.GarbledWarning).URL = progress.Garbled
	}
	if h.record.Warning == nofollowWarning && !state.NoticedNoFollow {
		state.NoticedNoFollow = true
		notice("Only the start page is watched", nofollowWarning)
	}
	return notices
}

func aboutPages(kind store.Kind, pages []*store.Page, title, reason string) store.Change {
	change := store.Change{Kind: kind, Title: title + text.Count(len(pages), "page"), Reason: reason, Pages: len(pages)}
	for _, page := range pages[:min(len(pages), maxListedURL)] {
		change.URLs = append(change.URLs, page.URL)
	}
	return change
}

func commonestReason(pages []*store.Page) (commonest string) {
	count := map[string]int{}
	for _, page := range pages {
		if count[page.Reason]++; count[page.Reason] > count[commonest] {
			commonest = page.Reason
		}
	}
	if len(count) > 1 {
		return commonest + ", and other causes"
	}
	return commonest
}
