package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// An entry of a listing is at most this large.
const (
	entryBlocks = 12
	entryBytes  = 2000
	cardBlocks  = 150 // where it is plainly one: a whole post in a blog, a case in a register
)

// findRecords finds the teasers and list items that each lead to one page, and the cards that have a heading.
func findRecords(doc *Document) {
	// Parts are in document order, so the largest part that is a record comes first.
	done := int32(0)
	for _, p := range doc.parts[1:] {
		if p.start < done || p.size() > cardBlocks || isLandmark(p) {
			continue
		}
		if record := recordOf(doc, p); record != nil {
			for i := p.start; i < p.end; i++ {
				doc.Blocks[i].Record = record
			}
			done = p.end
		}
	}
	for i := range doc.Blocks {
		if b := &doc.Blocks[i]; b.Record == nil && leadsAway(b) {
			link := mainLink(b)
			b.Record = &Record{Name: link.Text, URL: link.URL, Ordered: b.part.ordered, part: b.part}
		}
	}
	// Flat lists put the date on a line above the entry, and archives the month or the year.
	for i := len(doc.Blocks) - 2; i >= 0; i-- {
		if b, next := &doc.Blocks[i], &doc.Blocks[i+1]; b.Record == nil && next.Entry() != "" && isDateLine(b) {
			b.Record = next.Record
		}
	}
}

// isLandmark reports whether a part is one of the page's own divisions, and so no entry of a list.
func isLandmark(p *part) bool {
	return p.size() > 1 && (p.has(holdsMain) || p.atom == atom.Body ||
		isNav <= p.hint && p.hint <= isAside && !p.inside(atom.Article, atom.Li))
}

// recordOf returns the record that a part is, or nil.
func recordOf(doc *Document, p *part) *Record {
	blocks := doc.Blocks[p.start:p.end]
	var name, url string
	if p.size() <= entryBlocks {
		name, url = entryTarget(p, blocks)
	}
	if title := &blocks[0]; url == "" && !p.isSection() && p.size() > 1 && opensCard(title) {
		if next := neighbourOf(doc, p); next != nil && next.name() == p.name() && opensCard(&doc.Blocks[next.start]) &&
			holdsOneCard(p, blocks) {
			name, url = title.Text, mainLink(title).URL
		}
	}
	if url == "" && p.size() <= entryBlocks {
		name = cardTitle(doc, p)
	}
	if name == "" {
		return nil
	}
	return &Record{Name: name, URL: url, Ordered: p.container().ordered, part: p}
}

// cardTitle returns the one heading of an element that has a neighbour of its kind, or "".
func cardTitle(doc *Document, p *part) (title string) {
	if p.isSection() || p.size() < 2 {
		return ""
	}
	listed := 0
	for _, b := range doc.Blocks[p.start:p.end] {
		if b.part.atom == atom.Li && b.IsLink() && len(b.Links) > 0 {
			if listed++; listed > 1 { // a box of links, each of them an entry
				return ""
			}
		}
		if b.IsHeading && (title != "" || b.level == 1 || b.level == rowHeading) || b.Unlinked() > entryBytes/4 || b.Row != nil {
			return ""
		}
		if b.IsHeading {
			title = b.Text
		}
	}
	if title == "" || neighbourOf(doc, p) == nil {
		return ""
	}
	return title
}

// neighbourOf returns the element just before or after a part, if that is of its kind.
func neighbourOf(doc *Document, p *part) *part {
	for _, i := range [...]int32{p.start - 1, p.end} {
		if i < 0 || int(i) == len(doc.Blocks) {
			continue
		}
		for other := doc.Blocks[i].part; other.parent != nil; other = other.parent {
			if other.tag == p.tag && other.container() == p.container() {
				return other
			}
		}
	}
	return nil
}

func opensCard(b *Block) bool { return b.IsHeading && b.level > 1 && b.IsLink() && len(b.Links) > 0 }

// holdsOneCard tells a card from a list of cards.
func holdsOneCard(p *part, blocks []Block) bool {
	url := mainLink(&blocks[0]).URL
	return !p.has(holdsMain) && !slices.ContainsFunc(blocks[1:], func(b Block) bool {
		return opensCard(&b) && b.level <= blocks[0].level+1 && mainLink(&b).URL != url
	})
}

// entryTarget returns a part's title and the address that it leads to, or nothing if the
// part has no such title or several.
func entryTarget(p *part, blocks []Block) (name, url string) {
	var title *Block
	length := 0
	for i := range blocks {
		b := &blocks[i]
		length += len(b.Text)
		switch {
		case b.IsHeading && len(b.Links) == 0 && title != nil && title.IsHeading && len(title.Links) > 0 &&
			(p.isItem() || b.level > title.level):
			// a subtitle or a byline
		case b.IsHeading && title != nil && title.IsHeading && len(b.Links) > 0 && mainLink(b).URL == mainLink(title).URL:
			if len(b.Text) > len(title.Text) { // a headline under its kicker
				title = b
			}
		case b.IsHeading && (len(b.Links) == 0 && !p.isItem() || title != nil && title.IsHeading):
			return "", ""
		case b.IsHeading, title == nil && leadsAway(b) && (i < 2 || p.isItem()):
			title = b
		}
	}
	if title == nil || length > entryBytes {
		return "", ""
	}
	if name = mainLink(title).Text; title.IsHeading {
		name = title.Text
	}
	if len(title.Links) == 0 { // a card with a plain title and "Read more"
		for i := range blocks {
			if b := &blocks[i]; b.IsLink() && len(b.Links) > 0 && title.level > 1 {
				title = b
			}
		}
	}
	url = mainLink(title).URL
	for i := range blocks {
		b := &blocks[i]
		if !title.IsHeading && leadsAway(b) && mainLink(b).URL != url && isLike(b.part, title.part) {
			return "", "" // a list of entries
		}
	}
	return name, url
}

// isLike reports whether two parts are the same kind of element, in the same kind of place.
func isLike(a, b *part) bool {
	for ; a != b; a, b = a.parent, b.parent {
		if a == nil || b == nil || a.tag != b.tag || a.class != b.class && a.atom != atom.Li && a.atom != atom.Tr {
			return false
		}
	}
	return true
}

// leadsAway reports whether a block is there for the sake of a link.
func leadsAway(b *Block) bool {
	if len(b.Links) == 0 {
		return false
	}
	return strings.HasPrefix(b.Text, b.Links[0].Text) || b.Unlinked() <= max(int(b.linked), 40) || b.part.atom == atom.Tr && !b.isProse()
}

// mainLink returns the link with the most words.
func mainLink(b *Block) Link {
	var best Link
	for _, link := range b.Links {
		if len(link.Text) > len(best.Text) {
			best = link
		}
	}
	return best
}
