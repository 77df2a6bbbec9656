package pdf

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// at gives a line of 10-point type whose characters are 5 points wide.
func at(y float64, text string) line {
	return line{text: text, left: 72, right: 72 + 5*float64(len(text)), y: y, size: 10}
}

// typeset sets paragraphs on numbered pages under a running header.
func typeset(texts []string, width, height int) []page {
	var pages []page
	row := height
	put := func(text string) {
		if row >= height {
			pages, row = append(pages, page{lines: []line{at(30, "Annual report"), at(760, fmt.Sprint("Page ", len(pages)+1))}}), 0
		}
		p := &pages[len(pages)-1]
		p.lines = slices.Insert(p.lines, len(p.lines)-1, at(float64(72+12*row), text))
		row++
	}
	for _, text := range texts {
		for len(text) > width {
			cut := strings.LastIndexByte(text[:width+1], ' ')
			put(text[:cut])
			text = text[cut+1:]
		}
		put(text)
		row++
	}
	return pages
}

func texts(paragraphs []Paragraph) []string {
	var all []string
	for _, p := range paragraphs {
		all = append(all, p.Text)
	}
	return all
}

func TestTextDoesNotDependOnWhereLinesAndPagesEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("the council will meet on each second day to hear of any new fee and rule that its members propose")
	for range 50 {
		written := make([]string, 30)
		for i := range written {
			written[i] = "Then"
			for range 30 + random.IntN(60) {
				written[i] += " " + words[random.IntN(len(words))]
			}
			written[i] += "."
		}
		width, height := 60+random.IntN(30), 30+random.IntN(20)
		got := texts(paragraphs(typeset(written, width, height)))
		// A paragraph that fills a page's last line can't be told from one that goes on.
		if want := slices.Concat(written, []string{"Annual report"}); strings.Join(got, " ") != strings.Join(want, " ") ||
			len(got) < len(want)-1 {
			t.Fatalf("at %d by %d, got\n%s", width, height, strings.Join(got, "\n"))
		}
	}
}

func TestDividedWordsAreJoinedAndCompoundsKept(t *testing.T) {
	const hyphen = string(breakHyphen)
	wantParagraphs(t, paragraphs([]page{{lines: []line{
		at(72, "A well-known rule of the depart"+hyphen), at(84, "ment is just as well"+hyphen), at(96, "known abroad."),
	}}}), Paragraph{1, "A well-known rule of the department is just as well-known abroad."})
}

func TestContentsLoseTheirPageNumbersAndPricesDoNot(t *testing.T) {
	pages := []page{{lines: []line{at(72, "Tea . . . . . . 2"), at(84, "Cake . . . . . . 3"), at(96, "Soup . . . . . . 4"), at(108, "Tea . . . . . . 9")}}}
	for _, heading := range []string{"Tea", "Cake", "Soup"} {
		pages = append(pages, page{lines: []line{at(72, heading)}})
	}
	if got, want := texts(paragraphs(pages)), []string{"Tea", "Cake", "Soup", "Tea … 9", "Tea", "Cake", "Soup"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChangedFooterIsKept(t *testing.T) {
	pages := typeset(slices.Repeat([]string{"Filler."}, 60), 60, 20)
	pages[3].lines[len(pages[3].lines)-1].text = "Valid until June, page 4"
	if got := paragraphs(pages); !slices.Contains(got, Paragraph{4, "Valid until June"}) {
		t.Errorf("got\n%s", list(got))
	}
}

// FuzzParagraphs checks that no layout loses a word. Each line is placed by two bytes.
func FuzzParagraphs(f *testing.F) {
	f.Add("Contents\nOne . . . . 2\fOne\nsome text that goes"+string(breakHyphen)+"\non\n1 a note\f- 3 -", []byte{1, 10, 1, 20, 9, 200})
	f.Fuzz(func(t *testing.T, text string, places []byte) {
		var pages []page
		var marks []string
		places = append(places, 0, 0)
		for content := range strings.SplitSeq(strings.ToValidUTF8(text, ""), "\f") {
			var p page
			for row := range strings.Lines(content) {
				if row = strings.Join(strings.Fields(row), " "); row == "" {
					continue
				}
				x, y := places[2*len(marks)%len(places)], places[(2*len(marks)+1)%len(places)]
				mark := ""
				if x%2 == 1 {
					mark = "Z" + strings.Repeat("q", len(marks)) + "z "
				}
				marks = append(marks, mark)
				l := at(3*float64(y), mark+row)
				l.left, l.size = float64(x), float64(x%16)
				p.lines = append(p.lines, l)
			}
			pages = append(pages, p)
		}
		all := strings.Join(texts(paragraphs(pages)), " ")
		for _, mark := range marks {
			if !strings.Contains(all, strings.TrimSpace(mark)) {
				t.Errorf("%q is lost from %q", mark, all)
			}
		}
	})
}
