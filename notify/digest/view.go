package digest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"whatsnew/monitor/text"
	"whatsnew/store"
)

// All stands for no limit in a Detail.
const All = math.MaxInt32

// maxTitle is the most characters of a title or heading that are shown.
const maxTitle = 140

// Detail says how much of a digest is shown.
type Detail struct {
	Entries    int
	Edits      int // of each entry
	Characters int // of each edit, roughly
	Pages      int // listed under an entry that stands for many
}

// Group is a site's part of a digest. Like all of a view, it is Harmless text that is not yet escaped.
type Group struct {
	Site    string
	Summary string // "2 new pages, 1 changed"
	Items   []Item
	More    int // entries left out
}

// Item is an entry as it is shown.
type Item struct {
	Kind      store.Kind
	Label     string // the kind in words
	Title     string
	URL       string // empty for a mass move
	Notes     []string
	Value     string // "49.00 → 39.50 EUR, down 19%", if the page's value changed
	Passages  []Passage
	Rest      string // what is left out of Passages, in words
	Pages     []string
	MorePages int
	Link      string // where the whole change can be read, if anywhere

	// Where its pictures are stored.
	SiteID, PageID         int64
	FromVersion, ToVersion int32
}

// View returns the most significant entries. Sites take turns, so that a busy one hides no other.
func (d *Digest) View(detail Detail) []Group {
	shares := make([]int, len(d.sites))
	for left := min(detail.Entries, d.entries); left > 0; {
		for i, s := range d.sites {
			if left > 0 && shares[i] < len(s.entries) {
				shares[i]++
				left--
			}
		}
	}
	var groups []Group
	for i, s := range d.sites {
		if shares[i] == 0 {
			break
		}
		group := Group{Site: text.Clip(s.name, maxTitle), Summary: s.counts.String(), More: len(s.entries) - shares[i]}
		for _, e := range s.entries[:shares[i]] {
			group.Items = append(group.Items, d.item(e, detail))
		}
		groups = append(groups, group)
	}
	return groups
}

func (d *Digest) item(e *entry, detail Detail) Item {
	item := Item{Kind: e.Kind, Label: label(e.Kind), Title: e.title(), URL: text.Harmless(e.URL), Notes: e.notes()}
	item.SiteID, item.PageID, item.FromVersion, item.ToVersion = e.SiteID, e.PageID, e.FromVersion, e.ToVersion
	if d.Link != nil && e.ID != 0 {
		item.Link = d.Link(e.firstID, e.ID)
	}
	if d.Zone != nil && e.moves == nil && (e.Kind.IsHealth() || d.spansDays()) {
		item.Notes = append(item.Notes, e.DetectedAt.In(d.Zone).Format("Mon 2 Jan, 15:04"))
	}

	most := detail.Edits
	if e.Kind == store.KindNew && most != All {
		most = min(most, 2)
	}
	edits, left := chooseEdits(e.Change, most, d.Asked)
	item.Passages = passages(e.Change, edits, detail.Characters)
	switch {
	case e.Kind == store.KindNew:
	case e.Truncated && e.MoreEdits == 0 && left > 0: // it is not known how many were not stored
		item.Rest = "and at least " + text.Count(left, "more edit")
	case e.Truncated && e.MoreEdits == 0:
		item.Rest = "and more"
	case left+e.MoreEdits > 0:
		item.Rest = "and " + text.Count(left+e.MoreEdits, "more edit")
	}
	if e.Value != nil {
		item.Value = ValueText(*e.Value)
	}

	for _, move := range e.moves[:min(detail.Pages, len(e.moves))] {
		item.Pages = append(item.Pages, text.Harmless(move.FromURL+" → "+move.URL))
	}
	if !slices.Equal(e.URLs, []string{e.URL}) {
		for _, address := range e.URLs[:min(detail.Pages, len(e.URLs))] {
			item.Pages = append(item.Pages, text.Harmless(address))
		}
	}
	if len(item.Pages) > 0 {
		item.MorePages = max(len(e.moves), len(e.URLs), e.Pages) - len(item.Pages)
	}
	return item
}

func label(kind store.Kind) string {
	if kind == store.KindSitewide {
		return "Site-wide"
	}
	return strings.ToUpper(string(kind[:1])) + string(kind[1:])
}

func (e *entry) title() string {
	if e.moves != nil {
		return text.Count(len(e.moves), "page") + " moved"
	}
	return Headline(e.Change)
}

func (e *entry) notes() []string {
	var notes []string
	edited := 0
	for _, kind := range e.kinds {
		if kind == store.KindChanged {
			edited++
		}
	}
	switch {
	case e.moves != nil:
		notes = append(notes, commonMove(e.moves))
	case e.Kind == store.KindSitewide && len(e.Edits) > 0:
		notes = append(notes, "on "+text.Count(e.Pages, "page"))
	case e.undone && edited == 2:
		notes = append(notes, "changed and changed back")
	case e.undone:
		notes = append(notes, fmt.Sprintf("changed %d times and changed back", edited))
	case e.Kind == store.KindRemoved && e.kinds[0] == store.KindNew:
		notes = append(notes, "appeared and was removed again")
	case e.Kind == store.KindNew && slices.Contains(e.kinds, store.KindRemoved):
		notes = append(notes, "was removed and came back")
	case edited > 1:
		notes = append(notes, fmt.Sprintf("changed %d times", edited))
	case edited == 1 && e.Kind != store.KindChanged:
		notes = append(notes, "also changed")
	}
	if e.FromURL != "" {
		notes = append(notes, "was at "+e.FromURL)
	}
	notes = slices.DeleteFunc(append(notes, e.Reason), func(note string) bool { return note == "" })
	for i, note := range notes {
		notes[i] = text.Clip(text.Harmless(note), 4*maxTitle)
	}
	return notes
}

// commonMove says which folder became which, if that is the same for all the pages.
func commonMove(moves []*entry) string {
	var said string
	for _, move := range moves {
		from, to := strings.SplitAfter(move.FromURL, "/"), strings.SplitAfter(move.URL, "/")
		for len(from) > 1 && len(to) > 1 && from[len(from)-1] == to[len(to)-1] {
			from, to = from[:len(from)-1], to[:len(to)-1]
		}
		this := "from " + strings.Join(from, "") + " to " + strings.Join(to, "")
		if said != "" && this != said {
			return ""
		}
		said = this
	}
	return said
}
