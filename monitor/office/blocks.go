package office

import (
	"cmp"
	"slices"
	"strings"

	"whatsnew/monitor/text"
)

const (
	maxLevel      = 9
	maxStyleChain = 20
)

// paragraph is text that is being gathered.
type paragraph struct {
	text, struck []byte
	links        []string
	level        int
}

func (p *paragraph) write(content string, struck bool) {
	p.text = append(p.text, content...)
	if struck {
		p.struck = append(p.struck, content...)
	} else if len(p.struck) > 0 && content != "" && p.struck[len(p.struck)-1] != ' ' {
		p.struck = append(p.struck, ' ')
	}
}

// absorb takes on the struck words and links of a paragraph inside this one.
func (p *paragraph) absorb(inner *paragraph) {
	if len(inner.struck) > 0 {
		p.struck = append(append(p.struck, ' '), inner.struck...)
	}
	p.links = append(p.links, inner.links...)
}

// blockList collects the blocks of a document.
type blockList struct {
	archive *archive
	blocks  []Block

	place         Place
	slide, tables int
	cell          *paragraph // takes the paragraphs of the table cell that is being read
}

func (l *blockList) link(p *paragraph, target string) {
	target, _, _ = strings.Cut(target, "#") // a conversion can lose the fragment
	isRepeat := len(p.links) > 0 && p.links[len(p.links)-1] == target
	if target != "" && !isRepeat && l.archive.spend(1, len(target)) {
		p.links = append(p.links, target)
	}
}

func (l *blockList) add(p *paragraph) { l.addRow(p, nil, 0) }

// addRow adds p, which is a row of a table if there are cells. A table in a cell is part of its text.
func (l *blockList) addRow(p *paragraph, cells []string, table int) {
	content := text.Clean(string(p.text))
	if cells != nil {
		content = strings.Join(cells, " | ")
	}
	switch {
	case content == "" && p.links == nil:
	case l.cell != nil:
		if l.archive.spend(0, len(content)) {
			l.cell.text = append(append(l.cell.text, ' '), content...)
			l.cell.absorb(p)
		}
	case l.archive.spend(recordCells, len(content)):
		l.blocks = append(l.blocks, Block{
			Text: content, Level: min(p.level, maxLevel), Struck: text.Clean(string(p.struck)), Links: p.links,
			Cells: cells, Table: table, Slide: l.slide, Place: l.place,
		})
	}
}

// addLinks adds the targets of a sheet's links as notes, in an order that does not depend on its rows.
func (l *blockList) addLinks(targets []string) {
	slices.Sort(targets)
	l.readIn(Note, func() {
		for _, target := range slices.Compact(targets) {
			l.add(&paragraph{text: []byte(target)})
		}
	})
}

// newTable gives the number for a table that starts.
func (l *blockList) newTable() int {
	if l.cell == nil {
		l.tables++
	}
	return l.tables
}

// readCell gives the text of the paragraphs that read adds.
func (l *blockList) readCell(row *paragraph, read func()) string {
	outer, cell := l.cell, paragraph{}
	l.cell = &cell
	read()
	l.cell = outer
	row.absorb(&cell)
	return text.Clean(string(cell.text))
}

// readIn puts the paragraphs that read adds in another place.
func (l *blockList) readIn(place Place, read func()) {
	outerPlace, outerCell := l.place, l.cell
	l.place, l.cell = place, nil
	read()
	l.place, l.cell = outerPlace, outerCell
}

// ordered gives the blocks by slide and place, with each header and footer once.
func (l *blockList) ordered() []Block {
	seen := map[[3]string]bool{}
	blocks := slices.DeleteFunc(l.blocks, func(b Block) bool {
		if b.Place < Header {
			return false
		}
		key := [3]string{b.Place.String() + b.Text, b.Struck, strings.Join(b.Links, " ")}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
	slices.SortStableFunc(blocks, func(a, b Block) int { return cmp.Or(a.Slide-b.Slide, int(a.Place-b.Place)) })
	return blocks
}

// putCell puts content in a column of a row, or at its end if the row is already longer.
func putCell(a *archive, row []string, column int, content string) []string {
	gap := max(0, column-len(row))
	if content == "" || !a.spend(gap+1, len(content)) {
		return row
	}
	return append(append(row, make([]string, gap)...), content)
}

// style is what a named style says of its text. What it leaves unsaid comes from its parent.
type style struct {
	parent string
	level  int
	struck *bool
}

type styles map[string]style

// resolve gives a style's heading level and whether its text is struck out, which is inherited if it doesn't say.
func (all styles) resolve(name string, inherited bool) (level int, struck bool) {
	var said *bool
	for range maxStyleChain {
		s, ok := all[name]
		if !ok {
			break
		}
		level, said, name = cmp.Or(level, s.level), cmp.Or(said, s.struck), s.parent
	}
	return max(level, 0), *cmp.Or(said, &inherited)
}
