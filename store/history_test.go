package store_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"whatsnew/store"
	"whatsnew/store/storetest"
)

// fataler is what testing.T and rapid.T have in common.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// archive is a store into which a test writes sites' histories, as passes would.
type archive struct {
	*store.Store
	t     *testing.T
	url   string
	sites int
}

func newArchive(t *testing.T) *archive { return openArchive(t, storetest.URL(t)) }

func openArchive(t *testing.T, url string) *archive {
	t.Helper()
	s, err := store.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(s.Close)
	return &archive{Store: s, t: t, url: url}
}

func (a *archive) count(rows string, args ...any) int {
	a.t.Helper()
	return storetest.Value[int](a.t, a.url, "SELECT count(*) FROM "+rows, args...)
}

// history is one site, whose passes are a day apart.
type history struct {
	*archive
	id     int64
	passes int
	latest map[int]int32 // by page number
}

func day(n int) time.Time { return time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC) }

func (a *archive) addSite() *history {
	a.t.Helper()
	a.sites++
	must(a.t, a.SaveSites(a.t.Context(), func([]store.Site) ([]store.Site, error) {
		return []store.Site{{Name: fmt.Sprint("site", a.sites), URL: "https://example.org/", Source: store.FromFile}}, nil
	}))
	sites, err := a.Sites(a.t.Context())
	must(a.t, err)
	return &history{archive: a, id: sites[len(sites)-1].ID, latest: map[int]int32{}}
}

func bodyOf(pageID int64, version int32) []byte {
	return fmt.Appendf(nil, "%s page %d, version %d", strings.Repeat("The harbour opens at nine. ", 20), pageID, version)
}

// add stores a version of the first page for each letter: b baseline, c change, m minor,
// d minor after settling, p pending.
func (h *history) add(letters string) {
	h.t.Helper()
	for _, letter := range letters {
		must(h.t, h.Commit(h.t.Context(), h.pass(0, letter)))
	}
}

func (h *history) pass(page int, letter rune) *store.Batch {
	h.t.Helper()
	ctx, id, from := h.t.Context(), store.PageID(h.id, page), h.latest[page]
	h.passes++
	h.latest[page]++
	now := day(h.passes)
	version := store.Version{PageID: id, Number: from + 1, FetchedAt: now, ContentType: "text/plain"}
	if letter == 'm' {
		version.Minor = "clock"
	}
	var previous *store.Body
	var err error
	if from > 0 {
		previous, err = h.Body(ctx, id, from)
		must(h.t, err)
	}
	packed, err := store.Pack(version, bodyOf(id, version.Number), previous)
	must(h.t, err)

	batch := &store.Batch{
		State: []byte("{}"), Versions: []*store.Packed{packed},
		Pass:   &store.Pass{SiteID: h.id, Number: h.passes, StartedAt: now, ActiveAt: now, FinishedAt: &now},
		Pages:  []*store.Page{{ID: id, URL: fmt.Sprint("https://example.org/", page), Outline: store.Outline{Version: version.Number, State: store.Watched}}},
		Checks: map[int64][]store.Check{store.PageID(h.id, 0): {{Pass: uint32(h.passes)}}},
	}
	switch letter {
	case 'c':
		change := store.Change{Kind: store.KindChanged, PageID: id, FromVersion: from, ToVersion: version.Number, DetectedAt: now}
		batch.Settlement = &store.Settlement{At: now, Changes: []store.Change{change}}
	case 'd':
		version.Minor = "listing"
		batch.Settlement = &store.Settlement{At: now, Minor: 1, Demoted: []store.Version{version}}
	case 'p':
		batch.Pending = []store.Pending{{PageID: id, Kind: store.KindChanged, DetectedAt: now, FromVersion: from, ToVersion: version.Number}}
	}
	return batch
}

// kept lists a page's versions, having read each one back.
func (h *history) kept(t fataler, page int) (numbers []int32) {
	t.Helper()
	id := store.PageID(h.id, page)
	versions, err := h.Versions(h.t.Context(), id)
	must(t, err)
	for _, v := range versions {
		body, err := h.Body(h.t.Context(), id, v.Number)
		must(t, err)
		if !bytes.Equal(body.Data, bodyOf(id, v.Number)) {
			t.Fatalf("version %d reads back as %q", v.Number, body.Data)
		}
		numbers = append(numbers, v.Number)
	}
	return numbers
}
