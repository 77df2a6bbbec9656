package visit

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strings"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/noise"
	"whatsnew/monitor/scope"
)

// Looks is how often at most a page is asked for again.
const Looks = 2

// mayLookAgain reports whether asking again could show anything: a file with a date in the past is what it is.
func (in *Input) mayLookAgain() bool {
	const largest = 2 << 20
	b := in.Answer.body
	if !in.Site.MayAskAgain || b == nil || b.kind >= formats.PDF || len(b.served) > largest || b.ContentType == metadataType {
		return false
	}
	markup := int64(b.hash)
	if b.scanned != nil {
		markup = b.scanned.MarkupHash
	}
	_, lastModified := validators(in.Answer.Header, in.Now)
	return lastModified == "" || b.ContentType == renderedType || slices.Contains(memoryOf(&in.Page).Earlier, markup^int64(in.salt()))
}

// IsSameFile reports whether two answers have the same bytes under the same strong ETag, as a file
// has, so that asking once more would show nothing.
func IsSameFile(a, b *Answer) bool {
	if a.Response == nil || b.Response == nil || a.Elsewhere || a.Rendered != nil {
		return false
	}
	etag := a.Header.Get("Etag")
	return strings.HasPrefix(etag, `"`) && etag == b.Header.Get("Etag") && bytes.Equal(a.Body, b.Body)
}

// lookBodies returns the bodies of the later answers that are whole and from the same address.
func (in *Input) lookBodies() (bodies []*body) {
	for _, a := range in.Looks {
		if a.Response != nil && a.Status == http.StatusOK && len(a.Body) > 0 && a.URL == in.Answer.URL {
			bodies = append(bodies, in.Site.bodyOf(a, Content))
		}
	}
	return bodies
}

func (s *Site) isReported(p noise.Place) bool { return slices.Contains(s.Reported, int64(p.ID())) }

const wanderingReason = "it redirects somewhere else each time"

// checkWandering finds an address that redirects somewhere else each time, such as a wiki's random page, and so is no page.
func checkWandering(r *Result, in *Input) (wanders bool) {
	a := in.Answer
	if !a.Elsewhere || a.Permanent || in.Site.IsStart || !in.Site.MayAskAgain || in.answeredBy() == in.Page.AnsweredBy ||
		scope.Place(a.URL) == scope.Place(in.Page.URL) || in.Site.Bounds.OutOfScope(a.URL) != "" ||
		a.body.kind != formats.HTML || r.needs(in, NeedLooks) {
		return false
	}
	path := func(url string) string { _, path, _ := scope.Split(url); return path }
	wanders = slices.ContainsFunc(in.Looks, func(look *Answer) bool {
		if look.Response == nil { // it was not worth following
			return look.Elsewhere && look.Err == nil && look.Forbidden == "" && in.Site.Bounds.OutOfScope(look.URL) == "" &&
				look.URL != a.URL
		}
		isOther := look.Status == http.StatusOK && look.Elsewhere && look.URL != a.URL
		return isOther && (path(look.URL) != path(a.URL) || in.Site.textHash(in.Site.bodyOf(look, Content)) != in.Site.textHash(a.body))
	})
	if wanders {
		*r = refuse(in, *r, Verdict{Kind: NoPage, Reason: wanderingReason})
	}
	return wanders
}

// lookAgain asks again for a page that would be reported, to learn what in it varies by itself. It
// returns the edits that are news after that, with those of a place that has stopped varying.
func lookAgain(ctx context.Context, in *Input, r Result, edits []compare.Edit, facts noise.Facts) (Result, []compare.Edit) {
	doc, m := in.Answer.body.doc, memoryOf(&in.Page)
	hasNews := slices.ContainsFunc(edits, compare.Edit.IsNews)
	if hasNews && (checkWandering(&r, in) || r.Need != 0) {
		return r, nil
	}
	if !hasNews && len(m.Varying) == 0 && len(facts.Places) == 0 {
		return r, nil
	}
	if (hasNews || m.hasStillPlace()) && !doc.Strict && !doc.Selected && (in.mayLookAgain() || !hasNews) {
		if r.needs(in, NeedLooks) {
			return r, nil
		}
		r.Learnt = learn(ctx, in, facts, m)
		for _, p := range r.Learnt {
			facts.Places = noise.Merge(facts.Places, p)
		}
		noise.Decide(edits, doc, facts)
		in.holdWhatSchema3Saw(edits, in.Answer.body)
	}
	news := compare.News(edits)
	r.remember(func(m *memory) {
		for i := range m.Varying {
			m.Varying[i].Still++
		}
		for _, p := range r.Learnt {
			h := m.place(p.ID())
			if h.Still > h.Patience { // it had held still by chance
				h.Patience = min(2*h.Patience, mostPatience)
			}
			h.Still = 0
		}
		for _, e := range edits {
			if p, found := noise.PlaceOf(e, facts.Places); found && e.Minor == noise.Varies {
				m.place(p.ID()).add(e)
			} else if e.IsNews() { // it is told now, whatever it was before
				m.forget(e.Old)
			}
		}
		m.Varying = slices.DeleteFunc(m.Varying, func(h heldPlace) bool {
			if h.Still <= h.Patience {
				return false
			}
			news = append(news, h.Untold...)
			if at := slices.IndexFunc(in.Site.Places, func(p noise.Place) bool { return p.ID() == h.ID }); at >= 0 &&
				!in.Site.isReported(in.Site.Places[at]) {
				r.Unlearnt = append(r.Unlearnt, in.Site.Places[at])
			}
			return true
		})
	})
	return r, news
}

// forget drops the untold edit that led to a text.
func (m *memory) forget(text string) {
	for i := range m.Varying {
		m.Varying[i].Untold = slices.DeleteFunc(m.Varying[i].Untold, func(u compare.Edit) bool { return text != "" && u.New == text })
	}
}

// learn compares the answers with each other. A place that seems to have stopped varying must show itself again.
func learn(ctx context.Context, in *Input, facts noise.Facts, m memory) []noise.Place {
	doc := in.Answer.body.doc
	answers := []*extract.Document{doc}
	for _, b := range in.lookBodies() {
		// An answer that has lost half of the page is a mishap, and teaches nothing.
		if other, err := in.Site.document(ctx, b); err == nil && isAlike(doc, other) {
			answers = append(answers, other)
		}
	}
	facts.Before = facts.After
	facts.Places = slices.DeleteFunc(slices.Clone(facts.Places), func(p noise.Place) bool { return m.place(p.ID()).isStill() })
	return slices.DeleteFunc(noise.Learn(answers, in.Page.URL, facts), in.Site.isReported)
}

func isAlike(a, b *extract.Document) bool {
	const alike = 0.7
	return a.Title == b.Title && len(b.Blocks)*2 >= len(a.Blocks) || compare.WordsOf(a).Overlap(compare.WordsOf(b)) >= alike
}
