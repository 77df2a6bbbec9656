package compare

import (
	"cmp"
	"slices"
	"strings"

	"whatsnew/monitor/extract"
)

// A line is a block made ready for comparing.
type line struct {
	*extract.Block
	index int    // in its document
	key   string // equal for blocks that say the same: the text less its stamps, and the files that it links to
	stamp string // the kind of stamp that was taken out of the key
	files string
	minor string // why no edit of it is news

	teaser string // the title of its entry, if that has several blocks
	box    *box   // if it is at the page's fringe
}

// A side is one version, as far as it has yet to be accounted for.
type side struct {
	doc                   *extract.Document
	content, surroundings []*line
	length                int // of the content
}

// masks spares a block that is in both versions a second search for its stamps.
type masks map[[2]string][2]string

func (m masks) withoutStamps(text, label string) (steady, kind string) {
	found, known := m[[2]string{text, label}]
	if !known {
		found[0], found[1] = withoutStamps(text, label)
		m[[2]string{text, label}] = found
	}
	return found[0], found[1]
}

func sideOf(doc *extract.Document, known masks) *side {
	s := &side{doc: doc}
	// Whoever selects a line or two wants to hear of them, be they a counter or a clock.
	literal := doc.Strict || doc.Data || doc.Selected && len(doc.Blocks) <= 2
	lines := make([]line, len(doc.Blocks))
	for i := range doc.Blocks {
		b, l := &doc.Blocks[i], &lines[i]
		*l = line{Block: b, index: i, key: b.Text, files: strings.Join(b.Files(), " ")}
		if b.Surroundings != "" && !doc.Strict {
			l.minor, s.surroundings = b.Surroundings, append(s.surroundings, l)
		} else {
			s.content, s.length = append(s.content, l), s.length+len(b.Text)
		}
		if !literal {
			label := ""
			if i > 0 {
				label = doc.Blocks[i-1].Text
			}
			l.key, l.stamp = known.withoutStamps(cmp.Or(b.Steady, b.Text), label)
			l.stamp = cmp.Or(l.stamp, b.Stamp)
		}
		if l.files != "" {
			l.key += "\n" + l.files
		}
	}
	nameTeasers(lines)
	placeBoxes(doc, lines)
	return s
}

func nameTeasers(lines []line) {
	var end int
	for start := 0; start < len(lines); start = end {
		title := ""
		for end = start; end < len(lines) && lines[end].Entry == lines[start].Entry; end++ {
			if title == "" && lines[end].titlesEntry() {
				title = lines[end].key
			}
		}
		for i := start; i < end && end-start > 1; i++ {
			lines[i].teaser = title
		}
	}
}

// titlesEntry reports whether the block holds the link that its entry is there for.
func (l *line) titlesEntry() bool {
	return l.Entry != "" && slices.ContainsFunc(l.Links, func(link extract.Link) bool { return link.URL == l.Entry })
}

// dropCrossings takes out the blocks that are content in one version and
// surroundings in the other. Only their markup has changed, or our reading of it.
func dropCrossings(old, now *side) {
	cross := func(from, to *side) {
		left, came := surplus(from.content, to.content), surplus(to.surroundings, from.surroundings)
		crossed := map[string]int{}
		for key, count := range left {
			if count = min(count, came[key]); count > 0 {
				crossed[key] = count
			}
		}
		from.content, to.surroundings = without(from.content, crossed), without(to.surroundings, crossed)
	}
	cross(old, now)
	cross(now, old)
}

// surplus counts how much more often each key is in lines than in others.
func surplus(lines, others []*line) map[string]int {
	counts := make(map[string]int, len(lines))
	for _, l := range lines {
		counts[l.key]++
	}
	for _, l := range others {
		if counts[l.key] > 0 {
			counts[l.key]--
		}
	}
	return counts
}

// without takes out as many lines of each key as counts says, those nearest to an
// end of the page first, which is where surroundings are.
func without(lines []*line, counts map[string]int) []*line {
	if len(counts) == 0 {
		return lines
	}
	taken := make(map[string]int, len(counts))
	for step := range lines {
		i := step / 2
		if step%2 == 1 {
			i = len(lines) - 1 - i
		}
		if key := lines[i].key; taken[key] < counts[key] {
			taken[key]++
			lines[i] = nil
		}
	}
	return slices.DeleteFunc(lines, func(l *line) bool { return l == nil })
}

// identities returns what blocks are aligned by. Every teaser has its "Read more",
// so a block of one is known by the teaser's title as well.
func identities(lines []*line) []string {
	const enough = 80
	all := make([]string, len(lines))
	for i, l := range lines {
		if all[i] = l.key; l.teaser != "" && l.teaser != l.key {
			all[i] += "\n" + l.teaser[:min(len(l.teaser), enough)]
		}
	}
	return all
}
