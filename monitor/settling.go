package monitor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/settle"
	"whatsnew/monitor/text"
	"whatsnew/monitor/visit"
	"whatsnew/store"
)

const (
	// roundBytes bounds the pending differences that are settled together: about 30,000 small ones.
	roundBytes = 32 << 20
	// lately is how long a listing may lag behind the report of a page: a cache, a `budget`
	// or a 404 that awaits its second pass can put the two in different settlements.
	lately = 7 * 24 * time.Hour
	// mostWithWords bounds the memory of one round's summaries.
	mostWithWords = 5000
)

// settlePending turns a site's pending differences into changes, and returns the last of them
// for the journal's very next commit, since its state already counts them as told. Each commit ends
// just the differences that it tells of, so after a crash the next settling takes up the rest.
func settlePending(ctx context.Context, j *journal) (*store.Settlement, error) {
	if j.state.Unsettled.IsZero() {
		return &store.Settlement{}, nil
	}
	var settlement *store.Settlement
	for {
		if err := j.commit(ctx, settlement); err != nil {
			return nil, err
		}
		r := &round{journal: j, pages: map[int64]*store.Page{}}
		last, err := r.load(ctx)
		if err == nil {
			settlement, err = r.settle(ctx)
		}
		if err != nil {
			return nil, err
		}
		if last {
			j.state.Unsettled = time.Time{}
			return settlement, nil
		}
	}
}

// A round is the differences that are settled together.
type round struct {
	*journal
	differences []settle.Difference
	sources     []source // by difference
	input       settle.Site
	pages       map[int64]*store.Page // those read so far
	settlement  *store.Settlement
}

// source is where a difference came from.
type source struct {
	page    *store.Page
	pending store.Pending // with no ID for a page that awaits its second pass
	value   *store.Value
}

// load gathers all that settling needs. It reports whether the round has the last of the site's differences.
func (r *round) load(ctx context.Context) (last bool, err error) {
	unsettled, err := r.store.PendingPages(ctx, r.site.ID)
	if err != nil {
		return false, err
	}
	pendings, err := r.store.Pending(ctx, r.site.ID, r.roundBytes)
	if err != nil {
		return false, err
	}
	r.settlement = &store.Settlement{}
	r.input = settle.Site{Pages: r.frontier.Counted(), Strict: r.site.Extract.Strict, Now: r.now(), Pass: r.record.Number, Told: r.state.Told}
	for _, step := range []func() error{
		func() error { return r.loadDifferences(ctx, pendings) },
		func() error { return r.loadTwins(ctx, unsettled) },
		func() error { return r.loadReported(ctx) },
		func() error { return r.loadSummaries(ctx) },
	} {
		if err := step(); err != nil {
			return false, err
		}
	}
	return len(pendings) == len(unsettled), nil
}

func (r *round) loadDifferences(ctx context.Context, pendings []store.Pending) error {
	ids := make([]int64, len(pendings))
	for i, pending := range pendings {
		ids[i] = pending.PageID
	}
	pages, err := r.store.Pages(ctx, ids)
	if err != nil {
		return err
	}
	for _, page := range pages {
		r.pages[page.ID] = page
	}
	pictures := &pictureEdits{round: r}
	for _, pending := range pendings {
		var finding visit.Finding
		if pending.Difference != nil {
			if err := json.Unmarshal(pending.Difference, &finding); err != nil {
				return fmt.Errorf("pending difference %d is damaged: %w", pending.ID, err)
			}
		}
		switch page := r.pages[pending.PageID]; {
		case page == nil:
			return store.ErrClaimLost // only `forget` deletes pages
		case page.Role == store.RolePicture:
			pictures.overwritten = append(pictures.overwritten, overwritten{pending, finding.Edits})
		default:
			pending.Difference = nil
			r.add(source{page, pending, finding.Value}, settle.Kind(pending.Kind), finding)
		}
	}
	if err := pictures.resolve(ctx); err != nil {
		return err
	}
	troubled, err := r.store.TroubledPages(ctx, r.site.ID)
	for _, page := range troubled {
		kind := map[store.Unconfirmed]settle.Kind{store.SeemsMissing: settle.Missing, store.SeemsShrunk: settle.Shrunk}[page.Unconfirmed]
		if kind != "" {
			r.pages[page.ID] = page
			r.add(source{page: page, pending: store.Pending{DetectedAt: r.now(), FromVersion: page.Version, TextBefore: page.TextHash}}, kind, visit.Finding{})
		}
	}
	return err
}

func (r *round) add(from source, kind settle.Kind, finding visit.Finding) {
	page, pending := from.page, &from.pending
	r.sources, r.differences = append(r.sources, from), append(r.differences, settle.Difference{
		Kind: kind, URL: page.URL, Title: page.Title, Before: pending.TextBefore, After: pending.TextAfter, Target: pending.Target,
		Edits: finding.Edits, Redesigned: finding.Redesigned, NoIndex: page.NoIndex,
		CheckedIn: finding.CheckedIn, VersionAt: finding.VersionAt,
	})
}

func isWatched(o store.Outline) bool {
	return o.State == store.Watched && o.Role == store.RolePage && o.Version > 0
}

// loadTwins finds the pages with no difference that have the text of one that came or went. Unsettled names the pages of all rounds.
func (r *round) loadTwins(ctx context.Context, unsettled []int64) error {
	wanted, differs := map[int64]bool{}, map[int]bool{}
	for _, d := range r.differences {
		if d.Kind != settle.Changed {
			wanted[d.Before], wanted[d.After] = true, true
		}
	}
	for _, id := range unsettled {
		differs[store.PageNumber(id)] = true
	}
	r.input.Twins = map[int64]string{}
	for n, o := range r.frontier.All() {
		if len(wanted) > 0 && wanted[o.TextHash] && isWatched(o) && !differs[n] {
			page, err := r.numbered(ctx, n)
			if err != nil {
				return err
			}
			r.input.Twins[o.TextHash] = page.URL
			delete(wanted, o.TextHash)
		}
	}
	return nil
}

func (r *round) loadReported(ctx context.Context) error {
	events, err := r.store.URLEvents(ctx, r.site.ID, r.now().Add(-lately))
	reported := make(map[uint64]settle.Kind, len(events))
	for _, event := range events {
		key := scope.Key(event.URL)
		if event.Kind == store.KindMoved {
			reported[scope.Key(event.FromURL)], reported[key] = settle.Removed, settle.New
		} else {
			reported[key] = settle.Kind(event.Kind)
		}
	}
	r.input.Reported = reported
	return err
}

func (r *round) loadSummaries(ctx context.Context) error {
	r.input.Summaries, r.input.Watched = map[uint64]*settle.Summary{}, map[uint64]bool{}
	withWords := 0
	for url, words := range settle.ToSummarise(r.differences, r.input) {
		page, err := r.pageAt(ctx, url)
		if err != nil {
			return err
		} else if page == nil {
			continue
		}
		doc, err := r.version(ctx, page, page.Version)
		if err != nil {
			return err
		} else if doc == nil {
			continue
		}
		if words {
			withWords++
		}
		r.input.Summaries[scope.Key(url)] = settle.Summarise(doc, words && withWords <= mostWithWords)
	}
	for _, url := range settle.Mentioned(r.differences, r.input) {
		n, known := r.frontier.Find(scope.Key(url))
		r.input.Watched[scope.Key(url)] = known && isWatched(r.frontier.Outline(n))
	}
	return nil
}

// pageAt returns the page at an address, or nil.
func (r *round) pageAt(ctx context.Context, url string) (*store.Page, error) {
	if n, known := r.frontier.Find(scope.Key(url)); known {
		return r.numbered(ctx, n)
	}
	return nil, nil
}

func (r *round) numbered(ctx context.Context, n int) (page *store.Page, err error) {
	id := store.PageID(r.site.ID, n)
	if r.pages[id] == nil {
		r.pages[id], err = r.store.Page(ctx, id)
	}
	return r.pages[id], err
}

// version reads one version of a page. It gives nil for one that can't be read, which is still told of and must not hold up the others.
func (r *round) version(ctx context.Context, page *store.Page, number int32) (doc *extract.Document, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			r.log.Error("a page could not be read", "url", page.URL, "fault", fault)
		}
	}()
	r.noteActivity()
	if doc, err = r.document(ctx, r.reading, page, number); errors.Is(err, ErrUnreadable) || errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return doc, err
}

// settle returns the round's settlement, less the batches of new pages that it has committed.
func (r *round) settle(ctx context.Context) (*store.Settlement, error) {
	result := settle.Settle(r.differences, r.input)
	writer, err := newChangeWriter(ctx, r, result)
	if err != nil {
		return nil, err
	}
	var arrivals []settle.Item
	// A new page's other addresses stay pending with it, or after a crash it would seem their copy.
	later := map[string]int64{}
	for _, item := range result.Items {
		if item.Kind != settle.New {
			if err := writer.add(ctx, item); err != nil {
				return nil, err
			}
			continue
		}
		arrivals, later[item.URL] = append(arrivals, item), 0
		for _, url := range item.URLs {
			later[url] = 0
		}
	}
	for i, from := range r.sources {
		if id, isLater := later[from.page.URL]; isLater && id == 0 && from.pending.Kind == store.KindNew {
			later[from.page.URL] = from.pending.ID
		} else if from.pending.ID != 0 {
			r.settlement.Settled = append(r.settlement.Settled, from.pending.ID)
		}
		if reason := result.Held[i]; reason != "" {
			r.demote(from, reason)
		}
	}
	for _, i := range result.Left {
		page := *r.sources[i].page
		page.State, page.Unconfirmed, page.FailureCount = store.Removed, store.NothingUnconfirmed, 0
		r.frontier.Update(page)
	}
	r.state.Told = result.Told
	return r.settleArrivals(ctx, writer, arrivals, later)
}

// demote makes a difference minor after all.
func (r *round) demote(from source, reason string) {
	mention, pending := from.page.URL+": "+reason, from.pending
	if from.page.NoIndex {
		mention = ""
	}
	r.state.countMinor(mention)
	// A page that went, or came back as it was, has no version of its own.
	if pending.ToVersion > pending.FromVersion && (pending.Kind == store.KindChanged || pending.TextBefore != pending.TextAfter) {
		r.settlement.Demoted = append(r.settlement.Demoted, store.Version{PageID: pending.PageID, Number: pending.ToVersion, Minor: text.Line(reason)})
	}
}

// settleArrivals commits new pages a batch at a time, since they bring their whole text. Pending gives their differences by address.
func (r *round) settleArrivals(ctx context.Context, writer *changeWriter, arrivals []settle.Item, pending map[string]int64) (*store.Settlement, error) {
	size := 0
	for _, item := range arrivals {
		if size >= batchBytes || size > 0 && r.now().Sub(r.committedAt) >= batchAge {
			if err := r.commit(ctx, r.settlement); err != nil {
				return nil, err
			}
			r.settlement, size = &store.Settlement{}, 0
		}
		if err := writer.add(ctx, item); err != nil {
			return nil, err
		}
		size += 1 + len(r.settlement.Changes[len(r.settlement.Changes)-1].WholeText)
		for _, url := range append(item.URLs, item.URL) {
			r.settlement.Settled = append(r.settlement.Settled, pending[url])
		}
	}
	return r.settlement, nil
}
