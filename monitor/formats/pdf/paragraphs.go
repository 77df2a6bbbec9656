package pdf

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// draft is a paragraph that is still in lines.
type draft struct {
	page  int
	lines []line
	edge  float64 // of the column that its last line is in; 0 if that is not known
}

func (d *draft) last() line { return d.lines[len(d.lines)-1] }

// paragraphs puts the lines of pages together again as they were written. What
// would interrupt them wherever a page ends (footnotes, running headers) comes last.
func paragraphs(pages []page) []Paragraph {
	running := takeRunning(pages)
	doc := measureLayout(pages)
	var body, footnotes []*draft
	for i, p := range pages {
		for _, column := range columns(runs(p.lines, doc.pitch)) {
			cut := doc.footnotesStart(column)
			body = doc.flow(body, i+1, column[:cut])
			footnotes = doc.flow(footnotes, i+1, column[cut:])
		}
	}

	words := newVocabulary(pages)
	var all []Paragraph
	for _, d := range slices.Concat(body, footnotes) {
		all = append(all, Paragraph{Page: d.page, Text: words.join(d.lines)})
	}
	all = dropEchoes(all, running)
	for i, p := range pages {
		for _, note := range p.notes {
			all = append(all, Paragraph{Page: i + 1, Text: note})
		}
	}
	return all
}

// columns cuts a page's runs where the text goes back up.
func columns(runs [][]line) [][][]line {
	var all [][][]line
	start := 0
	for i := 1; i <= len(runs); i++ {
		if i == len(runs) || runs[i][0].y < runs[i-1][len(runs[i-1])-1].y-3*runs[i][0].size {
			all = append(all, runs[start:i])
			start = i
		}
	}
	return all
}

// footnotesStart finds the small print at the foot of a column that starts with a mark.
func (doc layout) footnotesStart(column [][]line) int {
	start := len(column)
	for i := len(column) - 1; i > 0 && column[i][0].size < 0.93*doc.size; i-- {
		if startsFootnote(column[i][0].text) {
			start = i
		}
	}
	return start
}

func startsFootnote(text string) bool {
	mark, _ := utf8.DecodeRuneInString(text)
	return unicode.IsNumber(mark) || strings.ContainsRune("*∗†‡", mark)
}

// flow adds a column's paragraphs to drafts, the last of which may go on in it.
func (doc layout) flow(drafts []*draft, page int, column [][]line) []*draft {
	for i, run := range column {
		found := doc.split(page, run)
		if i == 0 && len(drafts) > 0 && doc.continues(drafts[len(drafts)-1], run) {
			open := drafts[len(drafts)-1]
			open.lines, open.edge = append(open.lines, found[0].lines...), found[0].edge
			found = found[1:]
		}
		drafts = append(drafts, found...)
	}
	return drafts
}

// split ends a paragraph at each line that ended of its own accord.
func (doc layout) split(page int, run []line) []*draft {
	left, right := extent(run)
	edge, known := doc.edge(left, run[0].size)
	prose := isProse(run, right)
	if prose && (!known || right < edge) {
		edge = right
	}

	var drafts []*draft
	for i, l := range run {
		goesOn := i > 0 && wraps(run[i-1], l, edge) && (prose || !isRow(run[i-1]))
		if goesOn && doc.indents && !hyphenated(run[i-1]) && !midSentence(run[i-1], l) && indented(l, left) {
			// A hanging indent goes on below; a paragraph's does not.
			goesOn = indented(run[i-1], left) && !endsSentence(run[i-1].text) || startsItem(drafts[len(drafts)-1].lines[0].text)
		}
		if !goesOn || run[i-1].size == 0 {
			drafts = append(drafts, &draft{page: page, edge: edge})
		}
		d := drafts[len(drafts)-1]
		d.lines = append(d.lines, l)
	}
	return drafts
}

// continues reports whether the text at the top of a column belongs to the
// paragraph that ended the column before.
func (doc layout) continues(open *draft, run []line) bool {
	last, next := open.last(), run[0]
	switch {
	case !sameSize(last, next) || !wraps(last, next, open.edge):
		return false
	case midSentence(last, next):
		return true
	case isRow(last) && len(open.lines) == 1:
		return false
	case doc.indents:
		left, _ := extent(run)
		return !indented(next, left)
	}
	// After a full stop, only a line that reaches the very edge was cut short by the page.
	return !endsSentence(last.text) || last.right > open.edge-last.size/2
}
