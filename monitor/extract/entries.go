package extract

import (
	"golang.org/x/net/html/atom"

	"whatsnew/monitor/phrase"
)

// An entry of a listing is at most this large.
const (
	entryBlocks = 12
	entryBytes  = 2000
)

// findEntries finds the teasers, cards and list items that each lead to one page.
func findEntries(doc *Document) {
	// Parts are in document order, so the largest part that is an entry comes first.
	done := int32(0)
	for _, p := range doc.parts[1:] {
		if p.start < done || p.size() > entryBlocks {
			continue
		}
		blocks := doc.Blocks[p.start:p.end]
		if url := entryTarget(p, blocks); url != "" {
			for i := range blocks {
				blocks[i].Entry = url
			}
			done = p.end
		}
	}
	for i := range doc.Blocks {
		if b := &doc.Blocks[i]; b.Entry == "" && leadsAway(b) {
			b.Entry = mainLink(b).URL
		}
	}
	// Flat lists put the date on a line above the entry, and archives the month or the year.
	for i := len(doc.Blocks) - 2; i >= 0; i-- {
		if b := &doc.Blocks[i]; b.Entry == "" && len(b.Text) < 40 && phrase.HasDigit(b.Text) && dateLine().MatchString(label(b.Text)) {
			b.Entry = doc.Blocks[i+1].Entry
		}
	}
}

// entryTarget returns the address that a part's title leads to, or "" if the
// part has no such title or several.
func entryTarget(p *part, blocks []Block) string {
	var title *Block
	length := 0
	for i := range blocks {
		b := &blocks[i]
		length += len(b.Text)
		switch {
		case b.IsHeading && len(b.Links) == 0 && title != nil && title.IsHeading && len(title.Links) > 0 && (isItem(p) || b.level > title.level):
			// a subtitle or a byline
		case b.IsHeading && (len(b.Links) == 0 && !isItem(p) || title != nil && title.IsHeading):
			return ""
		case b.IsHeading, title == nil && leadsAway(b) && (i < 2 || isItem(p)):
			title = b
		}
	}
	if title == nil || length > entryBytes {
		return ""
	}
	if len(title.Links) == 0 { // a card with a plain title and "Read more"
		for i := range blocks {
			if b := &blocks[i]; b.IsLink() && len(b.Links) > 0 && title.level > 1 {
				title = b
			}
		}
	}
	url := mainLink(title).URL
	for i := range blocks {
		b := &blocks[i]
		if !title.IsHeading && leadsAway(b) && mainLink(b).URL != url && isLike(b.part, title.part) {
			return "" // a list of entries
		}
	}
	return url
}

func isItem(p *part) bool { return p.atom == atom.Li || p.atom == atom.Article || p.atom == atom.Tr }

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
	first := b.Links[0].Text
	opensWithLink := len(b.Text) >= len(first) && b.Text[:len(first)] == first
	return opensWithLink || b.unlinked() <= max(int(b.linked), 40) || b.part.atom == atom.Tr && !b.isProse()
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
