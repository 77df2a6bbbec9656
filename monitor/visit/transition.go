package visit

import (
	"whatsnew/monitor/text"
	"whatsnew/store"
)

// transition moves a page to the state that a verdict puts it in, where no body is accepted.
// It returns the kind of difference that this makes, if it makes one.
func transition(page *store.Page, v Verdict, site *Site) (kind store.Kind) {
	if v.Kind == Unchanged || v.Kind == Replaced {
		return ""
	}
	if v.Kind == Missing || v.Kind == Gone {
		isDown := page.Version > 0 && (site.StartFailed || site.IsStart && site.Bounds.Depth > 0) // which says nothing of its pages
		if isDown || page.Role != store.RolePage && page.LinksHash != 0 {
			v.Kind = Failed
		}
	}
	live, unconfirmed, failures := page.Version > 0 && page.State != store.Removed, page.Unconfirmed, page.FailureCount
	page.ETag, page.LastModified, page.BodyHash = nil, nil, 0
	page.Reason, page.Unconfirmed, page.FailureCount = text.Line(v.Reason), store.NothingUnconfirmed, 0
	switch v.Kind {
	case Shrunk:
		page.State, page.Unconfirmed = store.Watched, store.SeemsShrunk
	case Skipped, Forbidden, NoPage:
		if page.State != store.Removed {
			page.State = store.Skipped
		}
		if v.Kind == NoPage && page.Version == 0 {
			page.Role = store.RoleAsset
		}
	case Failed:
		if page.State != store.Removed {
			page.State, page.FailureCount = store.Failing, failures+1
		}
	case Moved:
		page.State = store.Removed
		if live {
			kind = store.KindMoved
		} else if page.Version == 0 {
			page.State = store.Skipped
		}
	case Missing, Gone:
		switch {
		case page.Version == 0:
			page.State = store.Failing
			if page.Arrival == store.FoundInBaseline && (!site.IsStart || site.Bounds.Depth == 0) && !site.StartFailed {
				page.Arrival = store.FoundViaNewPage // it was not there, so it is new if it comes
			}
		case !live:
		case v.Kind == Gone || unconfirmed == store.SeemsMissing:
			page.State, kind = store.Removed, store.KindRemoved
		default:
			page.State, page.Unconfirmed, page.FailureCount = store.Failing, store.SeemsMissing, failures+1
		}
	}
	return kind
}
