package extract

import (
	"slices"
	"strings"

	"whatsnew/monitor/text"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/html/atom"
)

// Sibling is a run of blocks that may change places with the others of its
// Group and say the same: an item of a bulleted list, a row, a card, a paragraph.
type Sibling struct {
	Start, End int
	Group      uint64 // the same for the same place in another version of the page
}

// Siblings returns the movable parts of the content, the outer before the inner.
func (d *Document) Siblings() []Sibling {
	type state struct {
		place    uint64
		divider  uint64 // the last child that can't move: what follows it belongs to it
		next     int32  // the first block after the children seen so far
		children uint64
	}
	if len(d.parts) == 0 {
		return nil
	}
	states := map[*part]*state{d.parts[0]: {}}
	var siblings []Sibling
	for _, p := range d.parts[1:] {
		outer := states[p.parent]
		if outer == nil || !slices.ContainsFunc(d.Blocks[p.start:p.end], func(b Block) bool { return b.Surroundings == "" }) {
			continue
		}
		if outer.next < p.start && d.Blocks[p.start-1].Surroundings == "" {
			outer.divider = xxhash.Sum64String(text.WithoutNumbers(d.Blocks[p.start-1].Text))
		}
		outer.next = p.end
		if d.isMovable(p) {
			siblings = append(siblings, Sibling{int(p.start), int(p.end), mix(outer.place, outer.divider)})
		} else {
			outer.divider = xxhash.Sum64String(text.WithoutNumbers(d.Blocks[p.start].Text))
		}
		if p.size() > 1 {
			outer.children++
			states[p] = &state{place: mix(outer.place+1, outer.children), next: p.start}
		}
	}
	return siblings
}

// isMovable is false for what takes its meaning from its place: a step, a cell,
// a heading, or a bare value that follows its label.
func (d *Document) isMovable(p *part) bool {
	const shortestStatement = 25
	first := &d.Blocks[p.start]
	switch {
	case p.container().ordered, first.level == rowHeading && p.size() == 1, first.Row != nil && first.Row.IsHeader && p.size() == 1:
		return false
	case p.size() == 1 && strings.HasSuffix(first.Text, ":"): // it heads what follows
		return false
	case p.size() > 1, p.atom == atom.Li, p.atom == atom.Tr, p.atom == atom.Option:
		return true
	}
	return !first.IsHeading && (first.Entry() != "" || text.HasLetters(first.Text, shortestStatement))
}

// mix adds a value to a hash of a sequence.
func mix(hash, value uint64) uint64 {
	hash = (hash ^ value) * 0x9E3779B97F4A7C15
	return hash ^ hash>>29
}
