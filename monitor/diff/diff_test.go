package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func marked(spans []Span) string {
	var text strings.Builder
	for _, span := range spans {
		fmt.Fprintf(&text, map[Op]string{Equal: "%s", Removed: "[-%s]", Added: "[+%s]"}[span.Op], span.Text)
	}
	return text.String()
}

func spelled(spans []Span, without Op) string {
	var text strings.Builder
	for _, span := range spans {
		if span.Op != without {
			text.WriteString(span.Text)
		}
	}
	return text.String()
}

func TestWords(t *testing.T) {
	for _, c := range [][3]string{
		{"The fee is $30.", "The fee is $80.", "The fee is [-$30][+$80]."},
		{"Due 14 March 2031, in v 2.4.1", "Due 15 March 2031, in v 2.4.2", "Due [-14 March 2031][+15 March 2031], in v [-2.4.1][+2.4.2]"},
		{"Opens at 09:30, costs 1,250.50", "Opens at 10:30, costs 1,250.75", "Opens at [-09:30][+10:30], costs [-1,250.50][+1,250.75]"},
		{"You may share data.", "You may not share data.", "You may [+not ]share data."},
		{"会议在周一举行", "会议在周五举行", "会议在周[-一][+五]举行"},
		{"Send red apples to my old aunt today", "Send two letters to your new bank today", "Send [-red apples to my old aunt][+two letters to your new bank] today"},
		{"", "New", "[+New]"},
		{"Same", "Same", "Same"},
	} {
		if got := marked(Words(c[0], c[1])); got != c[2] {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}

func TestWordsSpellBothTexts(t *testing.T) {
	text := rapid.StringOf(rapid.SampledFrom([]rune("ab1.  \n,é中\u0301")))
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		spans := Words(before, after)
		if spelled(spans, Added) != before || spelled(spans, Removed) != after {
			t.Fatalf("spans are %s", marked(spans))
		}
	})
}

func TestBlocksPairsEditedBlocks(t *testing.T) {
	got := Blocks(
		[]string{"Title", "Gone for good", "The fee is 30 euros a year", "Hours", "Open"},
		[]string{"Title", "A fresh start", "Something else", "The fee is 45 euros a year", "Hours", "Closed"})
	want := []Pair{{0, 0, true}, {1, -1, false}, {-1, 1, false}, {-1, 2, false}, {2, 3, false}, {3, 4, true}, {4, 5, false}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func checkAlignment(t rapid.TB, before, after []string) (kept int) {
	i, j := 0, 0
	for _, p := range Blocks(before, after) {
		if p.Old != -1 && p.Old != i || p.New != -1 && p.New != j {
			t.Fatalf("%v follows %d, %d", p, i, j)
		}
		if p.Equal != (p.Old >= 0 && p.New >= 0 && before[p.Old] == after[p.New]) {
			t.Fatalf("%v is mislabelled", p)
		}
		if p.Equal {
			kept++
		}
		i, j = max(i, p.Old+1), max(j, p.New+1)
	}
	if i != len(before) || j != len(after) {
		t.Fatalf("the alignment ends at %d, %d", i, j)
	}
	return kept
}

func TestBlocksCoverBothLists(t *testing.T) {
	blocks := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "a b", "a b c", "d", ""}))
	rapid.Check(t, func(t *rapid.T) { checkAlignment(t, blocks.Draw(t, "before"), blocks.Draw(t, "after")) })
}

func numbered(format string, count int) []string {
	blocks := make([]string, count)
	for i := range blocks {
		blocks[i] = fmt.Sprintf(format, i)
	}
	return blocks
}

func TestLargeLists(t *testing.T) {
	before := numbered("row %d", 70_000) // more than the runes below the surrogates
	after := slices.Clone(before)
	for i := 0; i < len(after); i += 10 {
		after[i] += " edited"
	}
	if kept := checkAlignment(t, before, after); kept != 63_000 {
		t.Errorf("kept %d blocks, want 63000", kept)
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(after), func(i, j int) { after[i], after[j] = after[j], after[i] })
	checkAlignment(t, before, after)
}

func BenchmarkRewrittenPage(b *testing.B) {
	before, after := numbered("What stood in paragraph %d of the old page", 100_000), numbered("Line %d: all different now", 100_000)
	for b.Loop() {
		Blocks(before, after)
	}
}
