package service

import (
	"slices"
	"strconv"
	"strings"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/text"
	"whatsnew/monitor/words"
)

// maxBlocks bounds a text or a comparison to what a browser shows at once.
const maxBlocks = 5000

// Part says which blocks of a long text or comparison are given.
type Part struct {
	Truncated bool `json:"truncated,omitempty"`
	Start     int  `json:"start,omitempty"` // counted from 1
	Total     int  `json:"total,omitempty"`
}

// End returns the number of the last block that is given.
func (p Part) End() int { return min(p.Start+maxBlocks-1, p.Total) }

// Earlier returns the Start of the part before, or 0.
func (p Part) Earlier() int { return min(p.Start-1, max(p.Start-maxBlocks, 1)) }

// Later returns the Start of the part after, or 0.
func (p Part) Later() int {
	if p.End() == p.Total {
		return 0
	}
	return p.End() + 1
}

// partOf returns the blocks from start on or, for 0, those around the one at the index focus.
func partOf[T any](blocks []T, start, focus int) ([]T, Part) {
	if len(blocks) <= maxBlocks {
		return append([]T{}, blocks...), Part{}
	}
	if start == 0 && focus >= maxBlocks {
		const lead = 20
		start = focus - lead
	}
	part := Part{Truncated: true, Start: min(max(start, 1), len(blocks)), Total: len(blocks)}
	return blocks[part.Start-1 : part.End()], part
}

// Value is a page's price, or the number that its site's `select` or `jq` picks.
type Value struct {
	Amount   float64 `json:"amount"`
	Currency string  `json:"currency,omitempty"`
}

func (v Value) String() string {
	return strings.TrimSpace(strconv.FormatFloat(v.Amount, 'f', -1, 64) + " " + v.Currency)
}

// Text is a body as it is compared.
type Text struct {
	Title  string  `json:"title"`
	Note   string  `json:"note,omitempty"`
	Value  *Value  `json:"value,omitempty"`
	Blocks []Block `json:"blocks"`
	Part
}

func textOf(doc *extract.Document, start int, marks []string) Text {
	if doc == nil {
		return Text{Blocks: []Block{}}
	}
	marks = slices.DeleteFunc(slices.Clone(marks[:min(len(marks), maxMarks)]), func(mark string) bool { return mark == "" })
	t := WholeText(doc)
	blocks, best, most := t.Blocks, 0, 0
	for i, block := range blocks {
		var found int
		blocks[i].Marked, found = markText(block.Text, marks)
		if found > most && block.Surroundings == "" {
			best, most = i, found
		}
	}
	if most > 0 {
		blocks[best].BestMatch = true
	}
	t.Blocks, t.Part = partOf(blocks, start, best)
	return t
}

const maxMarks = 32

// markText points out each mark that starts and ends at a word's edge, and counts the different ones.
func markText(block string, marks []string) (marked words.Snippet, different int) {
	if !text.ContainsAny(block, marks...) {
		return nil, 0
	}
	var starts []int
	ends := map[int]bool{}
	for at, token := range text.Tokens(block) {
		starts, ends[at+len(token)] = append(starts, at), true
	}
	done, found := 0, map[string]bool{}
	for _, at := range starts {
		for _, mark := range marks {
			if at >= done && ends[at+len(mark)] && strings.HasPrefix(block[at:], mark) {
				marked = append(marked, words.Part{Text: block[done:at]}, words.Part{Text: mark, Match: true})
				done, found[mark] = at+len(mark), true
			}
		}
	}
	return append(marked, words.Part{Text: block[done:]}), len(found)
}
