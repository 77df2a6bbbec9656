package store

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"whatsnew/store/storetest"
)

// editedPage stores a page of the given length and then small edits of it, and returns
// each version's body and stored size.
func editedPage(t testing.TB, paragraphs, edits int) (s *Store, pageID int64, bodies [][]byte, sizes []int) {
	ctx := context.Background()
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	s, err := Open(ctx, storetest.URL(t))
	check(err)
	t.Cleanup(s.Close)
	check(s.SaveSites(ctx, func([]Site) ([]Site, error) { return []Site{{Name: "a", Source: FromFile}}, nil }))
	random := rand.New(rand.NewPCG(1, 2))
	paragraph := func() (text []byte) {
		for range 40 {
			text = fmt.Appendf(text, "word%d ", random.IntN(3000))
		}
		return text
	}
	text := make([][]byte, paragraphs)
	for i := range text {
		text[i] = paragraph()
	}
	var previous *Body
	pageID = PageID(1, 0)
	for number := range int32(edits + 1) {
		text[random.IntN(paragraphs)] = paragraph()
		body := bytes.Join(text, []byte("<p>"))
		packed, err := Pack(Version{PageID: pageID, Number: number + 1, FetchedAt: time.Now()}, body, previous)
		check(err)
		check(s.Commit(ctx, &Batch{Pass: &Pass{SiteID: 1, Number: 1}, State: []byte("{}"), Versions: []*Packed{packed}}))
		previous, err = s.Body(ctx, pageID, number+1)
		check(err)
		bodies, sizes = append(bodies, body), append(sizes, packed.Bytes())
	}
	return s, pageID, bodies, sizes
}

func TestSmallEditsTakeLittleRoomAndReadBackWhole(t *testing.T) {
	s, pageID, bodies, sizes := editedPage(t, 250, 100)
	total := 0
	for i, want := range bodies {
		total += sizes[i]
		if got, err := s.Body(t.Context(), pageID, int32(i+1)); err != nil || !bytes.Equal(got.Data, want) {
			t.Fatalf("version %d reads back wrong: %v", i+1, err)
		}
	}
	t.Logf("a page of %d bytes takes %d, and with 100 edits %d", len(bodies[0]), sizes[0], total)
	if limit := 3*sizes[0] + 100<<10; total > limit {
		t.Errorf("that is over %d", limit)
	}
}

func BenchmarkReadingTheEndOfAChain(b *testing.B) {
	s, pageID, _, _ := editedPage(b, 250, maxChain-1)
	for b.Loop() {
		if _, err := s.Body(b.Context(), pageID, maxChain); err != nil {
			b.Fatal(err)
		}
	}
}

func TestRiverVersionIsRiversLatest(t *testing.T) {
	migrator, err := rivermigrate.New(riverpgxv5.New(nil), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	if all := migrator.AllVersions(); all[len(all)-1].Version != riverVersion {
		t.Errorf("set riverVersion to %d", all[len(all)-1].Version)
	}
}
