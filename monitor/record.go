package monitor

import (
	"cmp"
	"reflect"
	"slices"

	"whatsnew/monitor/formats"
	"whatsnew/monitor/frontier"
	"whatsnew/monitor/noise"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/visit"
	"whatsnew/store"
)

const (
	maxListedURL = 100 // addresses that one change lists
	maxPlaces    = 200
)

// recorder enters the results of visits into a journal.
type recorder struct {
	*journal
	visited   int                       // pages that had a version
	replaced  map[int]uint64            // the postponed pages, with the key of the body that replaced each
	replacing map[uint64]map[int64]bool // by that key, the texts that the body has replaced
	start     int                       // the number of the start page if it was postponed, or -1
}

func newRecorder(j *journal) *recorder {
	return &recorder{journal: j, replaced: map[int]uint64{}, replacing: map[uint64]map[int64]bool{}, start: -1}
}

func (r *recorder) isStart(n int) bool { return n == r.start }

// replacementOf returns what is known of the body that replaced a page earlier in the pass, or nil.
func (r *recorder) replacementOf(n int) *visit.Replacement {
	key, found := r.replaced[n]
	if !found {
		return nil
	}
	pages := len(r.replacing[key])
	return &visit.Replacement{Key: key, Pages: pages, IsMost: pages*2 > r.visited}
}

// apply takes in a visit's result. It returns the address that is to set the scope from now on, or "".
func (r *recorder) apply(in *visit.Input, result *visit.Result) (root string) {
	n := store.PageNumber(in.Page.ID)
	if in.Replacement == nil && in.Page.Version > 0 {
		r.visited++
	}
	if result.Kind == visit.Replaced {
		r.postpone(n, in, result.ReplacementKey)
		return ""
	}
	if (result.Kind != visit.Unchanged || in.Page.Memory != nil || in.Previous != nil) && !reflect.DeepEqual(in.Page, result.Page) {
		r.frontier.Update(result.Page)
	}
	r.recordFindings(in, result)
	r.recordRemarks(in, result)
	r.recordCheck(n, in, result)
	if in.Site.IsStart {
		return r.recordStart(in, result)
	}
	return ""
}

func (r *recorder) postpone(n int, in *visit.Input, key uint64) {
	if r.replaced[n] = key; r.replacing[key] == nil {
		r.replacing[key] = map[int64]bool{}
	}
	r.replacing[key][in.Page.TextHash] = true // two addresses of one page count once
	r.frontier.Postpone(n)
	if in.Site.IsStart {
		r.start = n
	}
}

func (r *recorder) recordFindings(in *visit.Input, result *visit.Result) {
	if result.StoredLinks != nil {
		r.unwritten.Links = append(r.unwritten.Links, result.StoredLinks)
	}
	if p := result.Picture; p != nil {
		r.unwritten.Pictures, r.bodyBytes = append(r.unwritten.Pictures, *p), r.bodyBytes+len(p.Data)+len(p.Fingerprint)
	}
	if v := result.Version; v != nil {
		if r.unwritten.Versions, r.bodyBytes = append(r.unwritten.Versions, v), r.bodyBytes+v.Bytes(); v.Minor != "" {
			r.state.countMinor(result.Mention)
		}
	}
	for _, p := range result.Learnt {
		places := noise.Merge(r.state.Places, p)
		r.state.Places = places[max(len(places)-maxPlaces, 0):]
	}
	for _, p := range result.Unlearnt { // visits under way share the list, so it is never altered in place
		r.state.Places = slices.DeleteFunc(slices.Clone(r.state.Places), func(known noise.Place) bool { return known.ID() == p.ID() })
	}
	pending := result.Pending
	if pending == nil {
		return
	}
	r.unwritten.Pending, r.bodyBytes = append(r.unwritten.Pending, *pending), r.bodyBytes+len(pending.Difference)
	if r.state.Unsettled.IsZero() {
		r.state.Unsettled = pending.DetectedAt
	}
	hadValidators := len(in.Page.ETag)+len(in.Page.LastModified) > 0
	if pending.Kind == store.KindChanged && result.Kind == visit.Content && hadValidators && len(result.Unlearnt) == 0 {
		r.state.weighValidators(formats.MediaType(result.Page.ContentType), result.SameValidators)
	}
	if pending.Kind == store.KindNew {
		r.frontier.HastenTwins(pending.TextAfter)
	} else {
		r.frontier.HastenTwins(pending.TextBefore)
	}
}

// recordRemarks notes what the pass's figures and its news of health are made from.
func (r *recorder) recordRemarks(in *visit.Input, result *visit.Result) {
	progress, page := &r.state.Pass, &result.Page
	if page.Role == store.RolePicture {
		return
	}
	if result.Kind == visit.Unchanged {
		r.record.NotModified++
		r.record.SavedBytes += page.Size
	}
	if page.State == store.Failing && result.Kind != visit.Unchanged {
		if progress.AnyFailed = true; page.Role == store.RolePage && result.Kind != visit.Gone {
			r.record.Errors++
		}
	}
	if result.Refusal && page.Role == store.RolePage {
		progress.Refusal = page.Reason
	}
	if in.Page.State == store.Watched && in.Page.Version > 0 && page.State == store.Skipped &&
		(result.Kind == visit.Forbidden || result.Unindexed) {
		if progress.ForbiddenCount++; len(progress.Forbidden) < maxListedURL {
			progress.Forbidden = append(progress.Forbidden, page.URL)
		}
	}
	if result.Shell {
		progress.Shell = cmp.Or(progress.Shell, page.URL)
	}
	if result.Garbled {
		progress.Garbled = cmp.Or(progress.Garbled, page.URL)
	}
	if in.Site.IsStart && result.StoredLinks != nil {
		r.state.NoFollow = result.NoFollow
	}
}

func (r *recorder) recordCheck(n int, in *visit.Input, result *visit.Result) {
	check, page := r.frontier.Check(n), &result.Page
	frontier.CountVisit(&check, r.record.Number, result.Altered)
	if check.Flags&store.Hinted != 0 && page.Role == store.RolePage {
		r.state.SitemapErrorRate = r.state.SitemapErrorRate.After(result.Altered)
	}
	set := func(flag store.CheckFlags, on bool) {
		if check.Flags &^= flag; on {
			check.Flags |= flag
		}
	}
	set(store.Hinted, false)
	set(store.Urgent, page.Unconfirmed != store.NothingUnconfirmed ||
		page.Version > 0 && page.FailureCount > 0 && int(page.FailureCount) < r.site.FailAfter)
	set(store.Refused, result.Refusal)
	set(store.Unindexed, page.State == store.Skipped && page.NoIndex)
	check.CheckedAt = uint32(r.now().Unix())
	if result.Kind == visit.Content {
		// Only a download that was due keeps the page's place in the period.
		if check.FullAt != 0 && in.Plan.ETag+in.Plan.LastModified == "" && len(in.Page.ETag)+len(in.Page.LastModified) > 0 {
			check.Flags |= store.Verified
		}
		check.FullAt = check.CheckedAt
	}
	r.frontier.SetCheck(n, check)
}

// recordStart notes how the start page fared, and returns the address that it led to if that is to set the scope.
func (r *recorder) recordStart(in *visit.Input, result *visit.Result) (root string) {
	progress, page, bounds := &r.state.Pass, &result.Page, in.Site.Bounds
	switch result.Kind {
	case visit.Failed, visit.Missing, visit.Gone, visit.Forbidden:
		r.record.Failure, progress.StartFailed = page.Reason, true
		progress.StartFailureReported = page.Version > 0 &&
			(page.State == store.Removed || page.Unconfirmed == store.SeemsMissing || result.Kind == visit.Forbidden)
		return ""
	}
	switch landed := result.Landed; {
	case bounds.IsFirst && landed != "" && (r.site.Depth > 0 || result.Kind == visit.Moved):
		return landed
	case bounds.IsFirst:
		return page.URL
	case landed == "":
		r.state.NoticedHost = ""
	case !scope.SameDomain(landed, bounds.Root):
		alwaysServedThere := scope.IsFile(page.URL) ||
			in.Page.Version > 0 && r.site.Depth == 0 && in.Page.AnsweredBy != int64(scope.Key(page.URL)^in.Site.Salt)
		if !alwaysServedThere {
			progress.Landed, progress.StartFailed = landed, true
		}
	case bounds.OutOfScope(landed) != "" && (result.Kind == visit.Moved || scope.SameAddress(landed, page.URL)):
		return landed
	}
	return ""
}

// takeLinks gives the frontier a result's links.
func (r *recorder) takeLinks(in *visit.Input, result *visit.Result) {
	depth := r.frontier.Outline(store.PageNumber(in.Page.ID)).Depth
	for _, l := range result.Links {
		if r.site.Depth == 0 && l.Kind != frontier.Embedded && !l.IsPicture() {
			continue
		}
		if n, admitted := r.frontier.Admit(l, depth, r.frontier.Arrival(&in.Page, l)); admitted && l.Date != "" {
			r.frontier.Hint(n, l.Date, result.Page.Role)
		}
	}
	for _, url := range result.Dropped {
		r.frontier.Drop(url)
	}
}
