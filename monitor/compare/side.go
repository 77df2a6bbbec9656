package compare

import (
	"slices"
	"strings"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/noise/lang"
	"whatsnew/monitor/text"
)

// A line is a block made ready for comparing.
type line struct {
	*extract.Block
	index   int            // in its document
	key     string         // equal for blocks that say the same: the text and the details
	details string         // its states, and where its links lead
	links   []extract.Link // that begin in it
	targets []string       // by link
	isAged  bool           // it is a short line that tells an age
	name    string         // of its row, card or entry, or the label of a lone figure
}

// A side is one version, as far as it has yet to be accounted for.
type side struct {
	doc                   *extract.Document
	content, surroundings []*line
	length                int // of the content
}

func sidesOf(before, after *extract.Document) (old, now *side) {
	oldBlocks, keyColumns := matchTables(before, after)
	// Data runs to many blocks and has no layout to judge by, so what is equal at either end is passed over.
	head, tail := 0, 0
	if after.Data {
		head, tail = equalEnds(oldBlocks, after.Blocks)
	}
	return sideOf(before, oldBlocks, head, tail, keyColumns), sideOf(after, after.Blocks, head, tail, keyColumns)
}

func equalEnds(old, now []extract.Block) (head, tail int) {
	equal := func(a, b *extract.Block) bool {
		return a.Text == b.Text && a.Heading() == b.Heading() && len(a.Links)+len(b.Links) == 0
	}
	shortest := min(len(old), len(now))
	for head < shortest && equal(&old[head], &now[head]) {
		head++
	}
	for head+tail < shortest && equal(&old[len(old)-1-tail], &now[len(now)-1-tail]) {
		tail++
	}
	return head, tail
}

func sideOf(doc *extract.Document, blocks []extract.Block, head, tail int, keyColumns keyColumns) *side {
	s := &side{doc: doc}
	for i := range blocks {
		if blocks[i].Surroundings == "" || doc.Strict {
			s.length += len(blocks[i].Text)
		}
	}
	lines := make([]line, len(blocks)-head-tail)
	s.content = make([]*line, 0, len(lines))
	for i := range lines {
		l := &lines[i]
		*l = line{Block: &blocks[head+i], index: head + i}
		l.setKey(doc)
		l.isAged = !doc.Data && l.Row == nil && l.Record == nil && lang.TellsAge(l.Text)
		l.name = nameOf(blocks, l.index, keyColumns)
		if l.Surroundings != "" && !doc.Strict {
			s.surroundings = append(s.surroundings, l)
		} else {
			s.content = append(s.content, l)
		}
	}
	return s
}

func (l *line) setKey(doc *extract.Document) {
	if l.key = l.Text; l.Row != nil && l.Row.IsHeader && l.Row.Table.IsSheet {
		l.key = strings.Join(slices.Sorted(slices.Values(l.Row.Cells)), "\n")
	}
	if len(l.Links)+len(l.Marks) == 0 {
		return
	}
	for _, link := range l.Links {
		if !link.Continued {
			l.links, l.targets = append(l.links, link), append(l.targets, doc.Target(link.URL))
		}
	}
	if l.details = strings.Join(l.detailList(), "\n"); l.details != "" {
		l.key += "\n" + l.details
	}
}

func (l *line) detailList() []string {
	details := slices.Clone(l.targets)
	for _, mark := range l.states() {
		details = append(details, mark.String())
	}
	return details
}

// nameOf returns what a block is known by besides its text: its row's key, its card's title or,
// if it is a figure with no words, the label above it.
func nameOf(blocks []extract.Block, i int, keyColumns keyColumns) string {
	const shortestWord, longestFigure, longestLabel, reach = 4, 40, 80, 3
	switch b := &blocks[i]; {
	case b.Row != nil:
		return keyColumns.nameOf(b)
	case b.Record != nil:
		return b.Record.Name
	case len(b.Text) > longestFigure || b.IsHeading || !text.HasDigit(b.Text) ||
		text.HasLetters(b.Text, shortestWord) && (!lang.HasPrice(b.Text) || text.HasLetters(b.Text, 3*shortestWord)):
		return ""
	}
	for j := i - 1; j >= max(i-reach, 0); j-- {
		above := &blocks[j]
		if len(above.Text) > longestLabel || above.Surroundings != blocks[i].Surroundings ||
			above.IsHeading && above.Section == nil || above.IsControl || above.IsLink() {
			break
		}
		if text.HasLetters(above.Text, shortestWord) && (!text.HasDigit(above.Text) || !text.HasLetters(blocks[i].Text, 1)) {
			return strings.TrimSuffix(above.Text, ":")
		}
	}
	return ""
}

// titlesEntry reports whether the block holds the link that its entry is there for.
func (l *line) titlesEntry() bool {
	return l.Entry() != "" && slices.ContainsFunc(l.Links, func(link extract.Link) bool { return link.URL == l.Entry() })
}

// dropCrossings takes out the blocks that are content in one version and surroundings in the
// other. Only their markup has changed, or our reading of it. A short block must have kept a
// neighbour as well, or it may be another that happens to say the same.
func dropCrossings(old, now *side) {
	cross := func(from, to *side) {
		const distinctive = 40
		came := map[string][]*line{}
		for _, l := range surplus(to.surroundings, from.surroundings) {
			came[l.Text] = append(came[l.Text], l)
		}
		if len(came) == 0 {
			return
		}
		crossed := map[*line]bool{}
		for _, l := range surplus(from.content, to.content) {
			candidates := came[l.Text]
			if len(candidates) > 0 && (len(l.Text) >= distinctive || sharesNeighbour(from.doc, l, to.doc, candidates[0])) {
				crossed[l], crossed[candidates[0]], came[l.Text] = true, true, candidates[1:]
			}
		}
		from.content, to.surroundings = without(from.content, crossed), without(to.surroundings, crossed)
	}
	cross(old, now)
	cross(now, old)
}

func sharesNeighbour(doc *extract.Document, l *line, otherDoc *extract.Document, other *line) bool {
	for _, step := range [...]int{-1, 1} {
		i, j := l.index+step, other.index+step
		if min(i, j) >= 0 && i < len(doc.Blocks) && j < len(otherDoc.Blocks) && doc.Blocks[i].Text == otherDoc.Blocks[j].Text {
			return true
		}
	}
	return false
}

// surplus returns the lines whose text occurs more often than it does in others. Of equal ones it
// gives those nearest to an end of the page, which is where surroundings are.
func surplus(lines, others []*line) (extra []*line) {
	counts := make(map[string]int, len(lines))
	for _, l := range lines {
		counts[l.Text]++
	}
	for _, l := range others {
		if counts[l.Text] > 0 {
			counts[l.Text]--
		}
	}
	for step := range lines {
		l := lines[step/2]
		if step%2 == 1 {
			l = lines[len(lines)-1-step/2]
		}
		if counts[l.Text] > 0 {
			counts[l.Text]--
			extra = append(extra, l)
		}
	}
	return extra
}

func without(lines []*line, taken map[*line]bool) []*line {
	if len(taken) == 0 {
		return lines
	}
	return slices.DeleteFunc(slices.Clone(lines), func(l *line) bool { return taken[l] })
}

// identities returns what blocks are aligned by. Every teaser has its "Read more" and many plans
// cost €10, so such a block is known by its name as well. "3 hours ago" is known without its
// number, which the next post will have an hour later.
func identities(lines []*line) []string {
	const enough = 80
	all := make([]string, len(lines))
	for i, l := range lines {
		if all[i] = l.key; l.isAged {
			all[i] = text.WithoutNumbers(l.key)
		} else if !strings.Contains(l.Text, l.name) {
			all[i] += "\n" + l.name[:min(len(l.name), enough)]
		}
	}
	return all
}
