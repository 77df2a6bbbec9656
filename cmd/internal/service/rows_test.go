package service

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
)

// However blocks come, go and repeat, the rows spell out the whole of the newer version, in its order.
func TestRowsHoldTheWholeNewerVersion(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	document := func() (doc *extract.Document, texts []string) {
		doc = &extract.Document{}
		for range random.IntN(12) {
			sentence := fmt.Sprintf("The %s is open.", []string{"gate", "shop", "quay", "café", "lock", "yard"}[random.IntN(6)])
			doc.Blocks, texts = append(doc.Blocks, extract.Block{Text: sentence}), append(texts, sentence)
		}
		return doc, texts
	}
	for range 300 {
		before, had := document()
		after, has := document()
		var olds, news []string
		for _, row := range rowsOf(before, after, compare.Versions(before, after).Edits) {
			if row.Old != "" {
				olds = append(olds, row.Old)
			}
			if row.New != "" {
				news = append(news, row.New)
			}
		}
		if !slices.Equal(news, has) || !slices.Equal(slices.Sorted(slices.Values(olds)), slices.Sorted(slices.Values(had))) {
			t.Fatalf("from %q\nto %q\nthe rows go from %q\nto %q", had, has, olds, news)
		}
	}
}

func TestAnEditOutsideTheBlocksKeepsNoNeighbours(t *testing.T) {
	rows := withGaps([]Row{{Op: Edited, Outside: true}, {Op: Equal}, {Op: Equal}})
	if len(rows) != 2 || !rows[0].Outside || rows[1].Blocks != 2 {
		t.Errorf("got %+v", rows)
	}
}
