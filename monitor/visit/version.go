package visit

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"
	"unicode/utf8"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/fetch"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/noise"
	"whatsnew/monitor/ondemand"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

// Finding is a pending difference's details. It is stored as JSON.
type Finding struct {
	Edits      []compare.Edit `json:"edits"`
	Value      *store.Value   `json:"value,omitempty"`
	Redesigned bool           `json:"redesigned,omitempty"`
	CheckedIn  int            `json:"checked_in,omitempty"` // the pass that last checked the page before
	VersionAt  time.Time      `json:"version_at,omitzero"`  // when it last had a version
}

// buildVersion makes a body the page's next version if it is one, with its pending difference.
func buildVersion(ctx context.Context, in *Input, r Result, b *body) (Result, error) {
	page := &in.Page
	if page.Version == 0 {
		return firstVersion(ctx, in, r, b)
	}
	doc, err := in.Site.document(ctx, b)
	if err != nil {
		return refuse(in, r, Verdict{Kind: Failed, Reason: err.Error()}), nil
	}
	r.noteDocument(doc)
	back := page.State == store.Removed
	sameSetup := (b.ContentType == renderedType) == (page.ContentType == renderedType) && memoryOf(page).Setup == in.Site.Setup
	if !back && r.Page.SaidHash == page.SaidHash && sameSetup && !in.Site.filters() && !memoryOf(page).hasStillPlace() {
		r.holdStill(in)
		return r, nil
	}
	if r.needs(in, NeedPrevious) {
		return r, nil
	}
	if back {
		return r.comeBack(ctx, in, b)
	}
	r, finding, minor := compareBodies(ctx, in, r, b, sameSetup)
	if r.Need != 0 || r.Kind != Content && r.Kind != MetadataOnly {
		return r, nil
	}
	r.Page.TextHash = in.Site.textHash(b)
	if len(finding.Edits) > 0 {
		r.Pending = r.pending(in, b, store.KindChanged)
		finding.CheckedIn, finding.VersionAt = int(in.Check.Pass), in.Previous.FetchedAt
		if r.Pending.Difference, err = json.Marshal(finding); err != nil {
			return r, err
		}
		minor = ""
	} else if minor == "" {
		return r, nil
	}
	return r, r.pack(in, b, minor)
}

// firstVersion stores a body unread where it can: most pages of a baseline are never compared.
func firstVersion(ctx context.Context, in *Input, r Result, b *body) (Result, error) {
	mustRead := in.Site.picksAPart() || b.kind == formats.JSON || b.kind == formats.XML ||
		b.kind < formats.PDF && b.kind != formats.HTML && !utf8.Valid(b.Body)
	if scan := b.scanned; scan != nil {
		mustRead = mustRead || scan.OffersData || scan.Garbled
		if len(scan.Images) > 0 && !mustRead {
			if r.needs(in, NeedSeenImages, scan.Images...) {
				return r, nil
			}
			mustRead = !in.SeenImages
		}
	}
	if mustRead || b.doc != nil {
		doc, err := in.Site.document(ctx, b)
		if err != nil && in.Site.picksAPart() && !in.Site.IsStart { // a selector need not fit every page of a site
			r = refuse(in, r, Verdict{Kind: Skipped, Reason: err.Error()})
			r.Page.Arrival = max(r.Page.Arrival, store.FoundViaNewPage)
			return r, nil
		} else if err != nil {
			return refuse(in, r, Verdict{Kind: Failed, Reason: err.Error()}), nil
		}
		r.noteDocument(doc)
	}
	if wanders := checkWandering(&r, in); wanders || r.Need != 0 {
		return r, nil
	}
	if in.Page.Arrival != store.FoundInBaseline {
		r.Pending = r.pending(in, b, store.KindNew)
	}
	return r, r.pack(in, b, "")
}

// comeBack deals with a page that was removed and is there again.
func (r Result) comeBack(ctx context.Context, in *Input, b *body) (Result, error) {
	r.Pending = r.pending(in, b, store.KindNew)
	if before, err := in.Site.document(ctx, in.previousBody()); err == nil && before.Hash() == r.Page.SaidHash {
		r.Pending.ToVersion, r.Pending.TextAfter = in.Page.Version, in.Page.TextHash
		return r, nil
	}
	return r, r.pack(in, b, "")
}

func (r *Result) noteDocument(doc *extract.Document) {
	r.Page.SaidHash, r.Page.Value, r.Garbled = doc.Hash(), nil, doc.Garbled
	if doc.Value != nil {
		r.Page.Value = &doc.Value.Value
	}
	if doc.Note != "" {
		r.Page.Reason = doc.Note
	}
}

func (r *Result) pending(in *Input, b *body, kind store.Kind) *store.Pending {
	p := &store.Pending{
		PageID: in.Page.ID, Kind: kind, DetectedAt: in.Now, ToVersion: in.Page.Version + 1, TextBefore: in.Page.TextHash, TextAfter: in.Site.textHash(b),
	}
	if kind == store.KindChanged {
		p.FromVersion = in.Page.Version
	}
	if b.scanned != nil {
		p.Target = fetch.ConcealURL(in.Site.Variables, b.scanned.Canonical)
	}
	return p
}

// pack makes the body the page's next version.
func (r *Result) pack(in *Input, b *body, minor string) (err error) {
	version := store.Version{PageID: in.Page.ID, Number: in.Page.Version + 1, FetchedAt: in.Now, ContentType: b.ContentType, Minor: minor}
	if r.Version, err = store.Pack(version, b.Body, in.Previous); err != nil {
		return err
	}
	if in.Answer.Rendered != nil {
		r.Version.Screenshot = in.Answer.Rendered.Screenshot
	}
	r.Altered = r.Pending != nil
	r.Page.Version, r.Page.TextHash, r.Page.Title = version.Number, in.Site.textHash(b), in.Site.title(b)
	r.remember(func(m *memory) { m.noteVersion(in) })
	return nil
}

// compareBodies compares a body with the last version under today's rules. It returns the news and,
// if there is none and the body is a version all the same, why it is minor.
func compareBodies(ctx context.Context, in *Input, r Result, b *body, sameSetup bool) (_ Result, finding Finding, minor string) {
	old := in.previousBody()
	if !sameSetup && old.kind == b.kind || (old.ContentType == metadataType) != (b.ContentType == metadataType) && r.SameValidators {
		return r, finding, noise.Explain(noise.Settings)
	}
	before, err := in.Site.document(ctx, old)
	switch {
	case errors.Is(err, ondemand.ErrBroken):
		return refuse(in, r, Verdict{Kind: Failed, Reason: err.Error()}), finding, ""
	case err != nil && in.Site.filters():
		return r, finding, noise.Explain(noise.Settings)
	case err != nil:
		before = &extract.Document{} // a first version is stored unread, and may prove unreadable
	}
	facts := in.facts()
	d := noise.Compare(before, b.doc, facts)
	in.holdWhatSchema3Saw(d.Edits, b)
	if slices.ContainsFunc(d.Edits, compare.Edit.IsNews) {
		if r = checkReplacement(ctx, in, r, before, d); r.Need != 0 || r.Kind != Content && r.Kind != MetadataOnly {
			return r, finding, ""
		}
	}
	if r, finding.Edits = lookAgain(ctx, in, r, d.Edits, facts); r.Need != 0 || r.Kind == NoPage {
		return r, Finding{}, ""
	}
	finding.Redesigned = d.Redesigned
	if was, is := before.Value, b.doc.Value; was != nil && is != nil && was.Value != is.Value {
		finding.Value = &store.Value{From: was.Value, To: is.Value, Currency: is.Currency}
	}
	if len(d.Edits) > 0 {
		r.remember(func(m *memory) { m.Refilled = noise.Refilled(d.Edits, m.Refilled) })
		if len(finding.Edits) == 0 && !r.Page.NoIndex {
			r.Mention = mentionOf(in.Page.URL, d.Edits)
		}
		return r, finding, noise.Reason(d.Edits)
	}
	// What the filters leave out is kept too, or taking them away would make news of it.
	if in.Site.filters() && differsUnfiltered(ctx, in, old, b) {
		minor = noise.Explain(noise.Settings)
	}
	return r, finding, minor
}

func differsUnfiltered(ctx context.Context, in *Input, old, b *body) bool {
	before, oldErr := in.Site.unfiltered(ctx, old)
	after, err := in.Site.unfiltered(ctx, b)
	return oldErr != nil || err != nil || before.Hash() != after.Hash()
}

func (in *Input) facts() noise.Facts {
	facts := noise.Facts{Before: in.Previous.FetchedAt, After: in.Now, Refilled: memoryOf(&in.Page).Refilled}
	if date, ok := fetch.ParseTime(in.Answer.Header.Get("Date")); ok {
		facts.After = date
	}
	facts.Places = slices.DeleteFunc(slices.Clone(in.Site.Places), in.Site.isReported)
	return facts
}

// holdWhatSchema3Saw holds back the differences that the release of schema 3 may have seen without
// keeping a version: all of them if it had seen these very bytes, and else those that are not in words.
func (in *Input) holdWhatSchema3Saw(edits []compare.Edit, b *body) {
	if !isFromSchema3(&in.Page) || in.previousIsLastSeen() && b.ContentType != renderedType {
		return
	}
	sameBytes, sameText := in.isLastSeen(b), in.Site.textHash(b) == in.Site.textHash(in.previousBody())
	for i, e := range edits {
		if e.IsNews() && (sameBytes || (sameText || e.KeepsWords()) && !linksToFile(e)) {
			edits[i].Minor = noise.Upgrade
		}
	}
}

func linksToFile(e compare.Edit) bool { return e.Block() != nil && e.Block().HasFile() }

// mentionOf names a page's minor edits in one line, by the one that a person most likely made.
func mentionOf(url string, edits []compare.Edit) string {
	const longest = 60
	e := edits[max(slices.IndexFunc(edits, noise.IsWorthMentioning), 0)]
	if same := text.SharedStart(e.Old, e.New); same > longest/2 {
		e.Old, e.New = text.From(e.Old, same-longest/4), text.From(e.New, same-longest/4)
	}
	what := text.Clip(e.Old, longest) + " → " + text.Clip(e.New, longest)
	switch {
	case e.Reordered:
		what = text.Clip(e.Old+e.New, longest)
	case e.Old == "":
		what = "+ " + text.Clip(e.New, longest)
	case e.New == "":
		what = "− " + text.Clip(e.Old, longest)
	}
	return url + ": " + what + " (" + noise.Explain(e.Minor) + ")"
}
