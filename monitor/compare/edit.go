package compare

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"whatsnew/monitor/extract"
)

// Edit is one block, or one picture or the like, that was added, removed or altered. Edits
// wait as JSON until they are settled, so the field names are part of the data format.
type Edit struct {
	Parents []string `json:"parents,omitempty"` // the headings above Heading, outermost first
	Heading string   `json:"heading,omitempty"` // of its section
	Row     string   `json:"row,omitempty"`     // what names its row, card or entry, or labels a lone figure
	Old     string   `json:"old,omitempty"`
	New     string   `json:"new,omitempty"`
	Cells   []Cell   `json:"cells,omitempty"`
	Minor   string   `json:"minor,omitempty"` // the rule by which it is no news; "" if it is

	// The pages that the block's teaser, card or list item led to and leads to.
	OldEntry string `json:"old_entry,omitempty"`
	NewEntry string `json:"new_entry,omitempty"`
	// Whether the block holds the link to that page.
	OldTitles bool `json:"old_titles,omitempty"`
	NewTitles bool `json:"new_titles,omitempty"`
	// Where in its list an entry that went or came stood.
	OldEdge Edge `json:"old_edge,omitempty"`
	NewEdge Edge `json:"new_edge,omitempty"`
	// Where a link led and leads, if that is all that differs.
	OldLink string `json:"old_link,omitempty"`
	NewLink string `json:"new_link,omitempty"`
	// The addresses of a picture that went or came.
	OldPicture string `json:"old_picture,omitempty"`
	NewPicture string `json:"new_picture,omitempty"`
	// The hashes of their small copies, which are looked up when the edit is settled.
	OldCopy int64 `json:"-"`
	NewCopy int64 `json:"-"`

	Menu   bool     `json:"menu,omitempty"`   // it is a short link among others, outside the main content
	Around bool     `json:"around,omitempty"` // it is in the surroundings
	Novel  []string `json:"novel,omitempty"`  // after a redesign: its words that the other version has nowhere

	From, To  *extract.Block `json:"-"` // nil where there is none
	Reordered bool           `json:"-"` // it only changed places with its siblings
	Anchor    string         `json:"-"` // the text of the nearest block above that did not change
	IsFact    bool           `json:"-"` // it is in schema.org data

	from, to int // indexes of From and To, plus one
	place    int // among the newer version's blocks, for ordering
}

// Cell is one cell of an edited row. Old and New are equal if it did not change.
type Cell struct {
	Column string `json:"column,omitempty"`
	Old    string `json:"old,omitempty"`
	New    string `json:"new,omitempty"`
}

// Positions returns where the edit's block stands in the Blocks of the older and of the
// newer document: -1 where it has none, and so twice for metadata and pictures.
func (e Edit) Positions() (before, after int) { return e.from - 1, e.to - 1 }

// Block returns the block as it is now or, if it went, as it was. It is nil for what is no block.
func (e Edit) Block() *extract.Block { return cmp.Or(e.To, e.From) }

// Kind names what an edit that is no block is of.
func (e Edit) Kind() string {
	switch {
	case e.OldPicture+e.NewPicture != "":
		return "picture"
	case e.IsFact:
		return "fact"
	case e.Around:
		return "metadata"
	}
	return "embed"
}

// IsNews reports whether no rule has held the edit back.
func (e Edit) IsNews() bool { return e.Minor == "" }

// KeepsWords reports whether only something other than words differs: a link, a state, a picture.
func (e Edit) KeepsWords() bool {
	return e.Block() == nil && !e.Around || e.From != nil && e.To != nil && e.From.Text == e.To.Text
}

// News returns the edits that are not minor.
func News(edits []Edit) []Edit {
	return slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool { return !e.IsNews() })
}

// editOf describes what became of a block. One of the two may be nil.
func editOf(from, to *line) Edit {
	shown := cmp.Or(to, from)
	e := Edit{Row: shown.name, Menu: (from == nil || from.InMenu) && (to == nil || to.InMenu), Around: shown.Surroundings != ""}
	if shown.Record != nil && shown.Row == nil && strings.Contains(shown.Text, shown.name) {
		e.Row = "" // the block says it itself
	}
	e.setSection(shown.Section)
	if from != nil {
		e.From, e.from, e.Old = from.Block, from.index+1, from.spelt(to, nil)
		e.OldEntry, e.OldTitles = from.Entry(), from.titlesEntry()
	}
	if to != nil {
		e.To, e.to, e.place, e.New = to.Block, to.index+1, to.index, to.spelt(from, to.statesGained(from))
		e.NewEntry, e.NewTitles = to.Entry(), to.titlesEntry()
	}
	e.Cells = cellsOf(from, to)
	if from != nil && to != nil && from.Text == to.Text && slices.Equal(from.states(), to.states()) {
		if old, now := from.linksNotIn(to), to.linksNotIn(from); len(old) <= 1 && len(now) <= 1 {
			e.OldLink, e.NewLink = append(old, extract.Link{})[0].URL, append(now, extract.Link{})[0].URL
		}
	}
	return e
}

func (e *Edit) setSection(section *extract.Section) {
	if section != nil {
		e.Parents, e.Heading = section.Parent.Path(), section.Heading
	}
}

// opposites are the states whose going is said in words of its own.
var opposites = map[extract.MarkKind]extract.MarkKind{extract.Unavailable: "now available", extract.Hidden: "now shown"}

// statesGained returns the opposites of the states that the older version, which may be nil, has lost.
func (l *line) statesGained(old *line) (gained []string) {
	for i := 0; old != nil && i < len(old.Marks); i++ {
		if mark := old.Marks[i]; opposites[mark.Kind] != "" && old.alone(mark, l) {
			gained = append(gained, extract.Mark{Kind: opposites[mark.Kind], Text: mark.Text}.String())
		}
	}
	return gained
}

// spelt returns a block's text, followed by more, and by what else it says that the other version, which may be nil, does not.
func (l *line) spelt(other *line, more []string) string {
	const mostLinks = 10
	said := append([]string{l.Text}, more...)
	for _, mark := range l.states() {
		if other == nil && (mark.Kind == extract.Struck || mark.Kind == extract.Unavailable) || other != nil && l.alone(mark, other) {
			said = append(said, mark.String())
		}
	}
	if other == nil || l.details == other.details {
		return strings.Join(said, " ")
	}
	words := map[string]bool{}
	for _, link := range other.linksNotIn(l) {
		words[link.Text] = true
	}
	for _, link := range l.linksNotIn(other) {
		switch {
		case len(said) > mostLinks, l.Text != other.Text && !words[link.Text]: // other words go with the other address
		case link.Text == l.Text || link.Text == "":
			said = append(said, "[link: "+link.URL+"]")
		default:
			said = append(said, "[link "+strconv.Quote(link.Text)+": "+link.URL+"]")
		}
	}
	return strings.Join(said, " ")
}

// alone reports whether the other version lacks a mark. One that stays on words which changed is in both.
func (l *line) alone(mark extract.Mark, other *line) bool {
	return !slices.ContainsFunc(other.Marks, func(m extract.Mark) bool {
		return m.Kind == mark.Kind && (m.Text == mark.Text || l.Text != other.Text && m.Kind != extract.Contact)
	})
}

func (l *line) states() []extract.Mark {
	return slices.DeleteFunc(slices.Clone(l.Marks), func(m extract.Mark) bool { return !m.IsState() })
}

// linksNotIn returns the links that lead elsewhere than those of the other version, or than the one in their place.
func (l *line) linksNotIn(other *line) (links []extract.Link) {
	had := map[string]int{}
	for _, target := range other.targets {
		had[target]++
	}
	for i, target := range l.targets {
		if had[target]--; had[target] < 0 {
			links = append(links, l.links[i])
		}
	}
	if len(l.targets) != len(other.targets) || len(links) > 1 {
		return links
	}
	links = nil
	for i, target := range l.targets {
		if target != other.targets[i] {
			links = append(links, l.links[i])
		}
	}
	return links
}
