package extract

import (
	"strings"

	"whatsnew/monitor/scope"
)

// Reasons why a block is surroundings, as people read them.
const (
	Navigation = "navigation"
	Header     = "header"
	Footer     = "footer"
	Sidebar    = "sidebar"
	Banner     = "banner"
	Consent    = "consent dialog"
	Dialog     = "dialog"
	Controls   = "controls"
	Widget     = "widget"
	Outside    = "outside the main content"
)

// Reasons why a part of a block's text is a stamp.
const (
	Clock   = "clock"
	Counter = "view counter"
)

// CellBreak stands between the cells of a table row.
const CellBreak = " | "

// Document is what a body says.
type Document struct {
	Title, Description, Keywords string
	Note                         string // for people: why the body is compared by hash
	Alts                         []string
	Blocks                       []Block
	Fringe                       []Box

	Strict   bool // every difference in visible text is news
	Selected bool // the blocks are what the site's select matched
	Data     bool // values and not prose, so nothing in it is a stamp

	parts []*part
}

// Block is a paragraph, a heading, a list item, a table row or a line.
type Block struct {
	Text         string
	Heading      string // of the section that the block is in
	Surroundings string // why it is not content; "" if it is
	Links        []Link
	// Entry is the address that the block's teaser, card or list item leads to.
	Entry string
	// Steady is Text less the numbers that the markup calls a stamp, and Stamp
	// says which kind. Both are "" if there are none.
	Steady, Stamp string
	Seams         []Seam
	IsHeading     bool
	// InMenu is set on a short link among others, outside the main content. One page
	// can't tell whether they are a menu; a site whose pages all have them can.
	InMenu bool

	level   uint8 // of a heading, 1 to 6
	control bool  // the text of a button
	linked  int32 // bytes of Text inside links
	part    *part
}

// Seam is a place in a block where an element starts or ends. Whether the page
// has a space there is a matter of its markup, and goes when that is minified.
type Seam struct {
	At      int32 // the bytes of text before it, spaces not counted
	Between bool  // an element or a block is on either side
}

// Link is a link to another address, with its words.
type Link struct{ URL, Text string }

// Content returns the blocks that are not surroundings.
func (d *Document) Content() []Block {
	var content []Block
	for _, block := range d.Blocks {
		if block.Surroundings == "" {
			content = append(content, block)
		}
	}
	return content
}

// Files returns the block's links to documents, archives and programs, less
// their signatures and cache-busters.
func (b *Block) Files() []string {
	var files []string
	for _, link := range b.Links {
		if scope.IsFile(link.URL) {
			files = append(files, scope.FileLink(link.URL))
		}
	}
	return files
}

// Selector returns CSS for the element that holds the block, starting from the
// nearest ancestor with an id, or "" if the block is not from HTML.
func (b *Block) Selector() string {
	path := ""
	for p := b.part; p != nil && p.parent != nil; p = p.parent {
		if p.isSection() {
			continue
		}
		step, anchored := p.step()
		if path != "" {
			step += " > "
		}
		path = step + path
		if anchored {
			break
		}
	}
	return path
}

// nameSections gives each block the heading that it stands under.
func nameSections(blocks []Block) {
	var open []*Block
	for i := range blocks {
		b := &blocks[i]
		if b.Surroundings != "" {
			continue
		}
		for len(open) > 0 {
			last := open[len(open)-1]
			outranked := b.IsHeading && b.level <= last.level
			leftTeaser := last.level > 1 && last.Entry != "" && last.Entry != b.Entry
			if !outranked && !leftTeaser {
				b.Heading = strings.TrimRight(last.Text, " ¶#§")
				break
			}
			open = open[:len(open)-1]
		}
		if b.IsHeading && len(b.Text) <= longestHeading {
			open = append(open, b)
		}
	}
}

// longestHeading tells a heading from the text that an unclosed one swallowed.
const longestHeading = 300

// IsLink reports whether most of the block is the text of links.
func (b *Block) IsLink() bool { return int(b.linked)*10 >= len(b.Text)*6 }

// unlinked is the length of the block's text outside links.
func (b *Block) unlinked() int { return max(len(b.Text)-int(b.linked), 0) }

// isProse reports whether the block is long enough to be a sentence or more.
func (b *Block) isProse() bool { return b.unlinked() >= 100 }
