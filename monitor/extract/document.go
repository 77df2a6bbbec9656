package extract

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/formats"
	"whatsnew/monitor/number"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
)

// The kinds of surroundings, as people read them.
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
	Metadata   = "metadata"
)

// Document is what a body says.
type Document struct {
	Title, Description, Keywords string
	Alts                         []string
	Blocks                       []Block
	Extras                       []Extra
	Value                        *number.Number // its offer's price, or the number that select or jq picks

	Note        string // for people: why the body is compared by hash, or has no value
	Garbled     bool   // it is not valid in its charset
	AsksForName bool   // it has a field for a name or an address
	EmptyMount  bool   // it is a frame around an element that scripts are to fill

	Strict   bool // every difference in visible text is news
	Selected bool // the blocks are what the site's select or jq picked
	Data     bool // values and not prose

	own   []string // addresses on the site's own hosts, now and before
	parts []*part
}

// Block is a paragraph, a heading, a list item, a table row or a line.
type Block struct {
	Text         string
	Surroundings string // the kind of surroundings that it is in; "" for content
	Section      *Section
	Links        []Link
	Marks        []Mark
	Seams        []Seam
	Record       *Record      // the card or entry that it is part of
	Row          *formats.Row // if it is a row of a table

	IsHeading bool
	// InMenu is set on a short link among others, outside the main content. One page
	// can't tell whether they are a menu; a site whose pages all have them can.
	InMenu bool
	// AtEdge is set on content before the heading or after the last paragraph of a long text.
	AtEdge    bool
	IsControl bool // it is the text of a button

	level  uint8 // of a heading, from 1
	linked int32 // bytes of Text inside links
	part   *part
}

// Section is a heading, with those that it stands under.
type Section struct {
	Heading string
	Parent  *Section
	IsTitle bool // it is the page's own heading
}

// Path returns the headings from the outermost down to this one. The section may be nil.
func (s *Section) Path() []string {
	if s == nil {
		return nil
	}
	return append(s.Parent.Path(), s.Heading)
}

// Record is a card, a teaser or a list's entry: blocks that belong together under a name.
type Record struct {
	Name    string
	URL     string // that it leads to; "" if it leads nowhere
	Ordered bool   // its place in its list has meaning
	part    *part
}

// List is equal for the records of one list, and of the same list in another version.
func (r *Record) List() uint64 {
	if r.part == nil || r.part.parent == nil {
		return 0
	}
	return r.part.container().slot()
}

// Seam is a place in a block where an element starts or ends. Whether the page
// has a space there is a matter of its markup, and goes when that is minified.
type Seam struct {
	At      int32 // the bytes of text before it, spaces not counted
	Between bool  // an element or a block is on either side
}

// Link is a link to another address, with its words.
type Link struct {
	URL, Text string
	Continued bool // it began in an earlier block, as the link around a card does
}

// Content returns the blocks that are not surroundings.
func (d *Document) Content() []Block {
	return slices.DeleteFunc(slices.Clone(d.Blocks), func(b Block) bool { return b.Surroundings != "" })
}

// Target returns what tells where one of the document's links leads.
func (d *Document) Target(url string) string { return scope.Target(url, d.own...) }

// IsOwnAddress reports whether a link leads to the page itself or to a view of it, such as its print version.
func (d *Document) IsOwnAddress(url string) bool {
	path := func(url string) string { _, path, _ := scope.Split(url); return strings.TrimSuffix(path, "/") }
	return len(d.own) > 0 && scope.Origin(url) == scope.Origin(d.own[0]) && path(url) == path(d.own[0]) && !scope.IsFile(url)
}

// Hash is equal for two documents only if comparing them finds nothing.
func (d *Document) Hash() int64 {
	hash := xxhash.New()
	write := func(texts ...string) {
		for _, s := range texts {
			_, _ = hash.WriteString(s) // it never fails
			_, _ = hash.WriteString("\x00")
		}
	}
	write(d.Title, d.Description)
	write(d.Alts...)
	for i := range d.Blocks {
		b := &d.Blocks[i]
		write("\n", b.Text)
		for _, link := range b.Links {
			write(d.Target(link.URL))
		}
		for _, mark := range b.Marks {
			write(string(mark.Kind), mark.Text)
		}
		if b.Row != nil {
			write(b.Row.Cells...)
		}
	}
	for _, extra := range d.Extras {
		write(extra.Key)
	}
	return int64(hash.Sum64())
}

// Heading returns the heading that the block stands under, or "".
func (b *Block) Heading() string {
	if b.Section == nil {
		return ""
	}
	return b.Section.Heading
}

// Entry returns the address that the block's teaser, card or list item leads to, or "".
func (b *Block) Entry() string {
	if b.Record == nil {
		return ""
	}
	return b.Record.URL
}

// IsLink reports whether most of the block is the text of links.
func (b *Block) IsLink() bool { return int(b.linked)*10 >= len(b.Text)*6 }

// Unlinked returns the length of the block's text outside links.
func (b *Block) Unlinked() int { return max(len(b.Text)-int(b.linked), 0) }

// TextBetweenLinks returns the text outside the links of a block that has 3 to 50, as a row of links does.
func (b *Block) TextBetweenLinks() (rest string, isRow bool) {
	const fewestLinks, mostLinks = 3, 50
	if len(b.Links) < fewestLinks || len(b.Links) > mostLinks {
		return "", false
	}
	rest = b.Text
	for _, link := range b.Links {
		rest = strings.Replace(rest, link.Text, "", 1)
	}
	return rest, true
}

// HasFile reports whether the block links to a document, an archive or a program.
func (b *Block) HasFile() bool {
	return slices.ContainsFunc(b.Links, func(link Link) bool { return scope.IsFile(link.URL) })
}

// StartsElement reports whether an element starts or ends at an offset in the block's text.
func (b *Block) StartsElement(offset int) bool {
	at := int32(offset - strings.Count(b.Text[:max(offset, 0)], " "))
	return slices.ContainsFunc(b.Seams, func(s Seam) bool { return s.At == at })
}

// isProse reports whether the block is long enough to be a sentence or more.
func (b *Block) isProse() bool { return b.Unlinked() >= 100 }

func (b *Block) hasDigit() bool { return text.HasDigit(b.Text) }
