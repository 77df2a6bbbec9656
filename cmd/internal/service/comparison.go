package service

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"net/url"
	"slices"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/diff"
	"whatsnew/monitor/extract"
)

// Op says what became of a block.
type Op string

// The fates of a block. A Gap stands for unchanged blocks that are left out.
const (
	Equal   Op = "equal"
	Added   Op = "added"
	Removed Op = "removed"
	Edited  Op = "edited"
	Gap     Op = "gap"
)

// Row is a block as it is in each of two versions.
type Row struct {
	Op        Op     `json:"op"`
	Old       string `json:"old,omitempty"`
	New       string `json:"new,omitempty"`
	Heading   string `json:"heading,omitempty"` // of its section
	IsHeading bool   `json:"is_heading,omitempty"`
	Minor     string `json:"minor,omitempty"`    // why the difference is not news
	Selector  string `json:"selector,omitempty"` // what to ignore so as not to see it again
	Outside   bool   `json:"-"`                  // it is no block of the page, so only Heading says where it is
	Blocks    int    `json:"blocks,omitempty"`   // in a gap
}

func (r Row) differs() bool { return r.Op != Equal && r.Op != Gap }

// Comparison is the difference between two versions under today's rules.
type Comparison struct {
	From        *Version `json:"from"` // nil when To is the oldest
	To          Version  `json:"to"`
	Rows        []Row    `json:"rows"`
	News        int      `json:"news"`  // rows that differ and are not minor
	Minor       int      `json:"minor"` // rows that differ and are minor, shown or not
	Truncated   bool     `json:"truncated,omitempty"`
	MinorHidden bool     `json:"-"`
}

// Compare compares the versions from and to, by default the latest and the one before.
// With minor, minor versions and differences count too; whole leaves no gaps.
func (h *History) Compare(ctx context.Context, page Page, query url.Values) (*Comparison, error) {
	p := params{Values: query}
	from, to := p.number("from", math.MaxInt32, "a version's number"), p.number("to", math.MaxInt32, "a version's number")
	minor, whole := p.flag("minor"), p.flag("whole")
	if p.err != nil {
		return nil, p.err
	}
	previous := func(number int64, minor bool) (int64, error) {
		found, err := h.store.VersionsBefore(ctx, page.ID, number, minor, 1)
		if err != nil || len(found) == 0 {
			return 0, err
		}
		return int64(found[0].Number), nil
	}
	var err error
	if to == 0 {
		if to, err = previous(math.MaxInt64, minor); err != nil {
			return nil, err
		}
		if to = cmp.Or(to, int64(page.Version)); to == 0 {
			return nil, Refuse(http.StatusNotFound, "no version of this page is stored")
		}
	}
	if from == 0 {
		// Even a minor predecessor is the right one: the difference from it is what was reported.
		if from, err = previous(to, true); err != nil {
			return nil, err
		}
	}

	var c Comparison
	var before, after *extract.Document
	if c.To, after, err = h.read(ctx, page, to); err != nil {
		return nil, err
	}
	if before = after; from != 0 {
		c.From = new(Version)
		if *c.From, before, err = h.read(ctx, page, from); err != nil {
			return nil, err
		}
	}
	c.fill(align(before, after), minor || c.To.Minor, whole || from == 0)
	if h.sites.rules(page.Of).Depth > 0 {
		for i := range c.Rows {
			c.Rows[i].Selector = confine(c.Rows[i].Selector, after.Title)
		}
	}
	return &c, nil
}

// fill keeps the rows that are to be shown.
func (c *Comparison) fill(rows []Row, minor, whole bool) {
	for _, row := range rows {
		if row.differs() && row.Minor != "" {
			c.Minor++
		} else if row.differs() {
			c.News++
		}
	}
	if c.MinorHidden = !minor && c.Minor > 0 && c.News > 0; c.MinorHidden {
		rows = slices.DeleteFunc(rows, func(row Row) bool { return row.differs() && row.Minor != "" })
	}
	if !whole {
		rows = withGaps(rows)
	}
	c.Rows, c.Truncated = append([]Row{}, rows[:min(len(rows), maxBlocks)]...), len(rows) > maxBlocks
}

// align gives a row for each block of either version, but for unchanged surroundings.
// Whether a difference is minor is left to compare, so that this agrees with the digests.
func align(before, after *extract.Document) (rows []Row) {
	pairs, old, now := make(chan []diff.Pair, 1), texts(before), texts(after)
	go func() { pairs <- diff.Blocks(old, now) }() // for a rewritten page, it takes as long as the line below
	edits := compare.Versions(before, after, nil).Edits
	byOld, byNew := map[string]*compare.Edit{}, map[string]*compare.Edit{}
	for i := range edits {
		// Where one text differs twice, news wins.
		if known := byOld[edits[i].Old]; known == nil || known.Minor != "" {
			byOld[edits[i].Old] = &edits[i]
		}
		if known := byNew[edits[i].New]; known == nil || known.Minor != "" {
			byNew[edits[i].New] = &edits[i]
		}
	}
	delete(byOld, "")
	delete(byNew, "")

	shown := map[*compare.Edit]bool{}
	for _, pair := range <-pairs {
		row, block := pairRow(before, after, pair)
		if row.differs() {
			row.Selector = block.Selector()
			row.Minor = cmp.Or(block.Surroundings, "same words")
			oldEdit, newEdit := byOld[row.Old], byNew[row.New]
			for _, edit := range []*compare.Edit{oldEdit, newEdit} {
				if edit != nil && row.Minor != "" {
					row.Minor, shown[edit] = edit.Minor, true
				}
			}
			shown[newEdit] = true
		} else if block.Surroundings != "" {
			continue
		}
		rows = append(rows, row)
	}

	// What is left differs in no block's text: the title, a link to another file.
	var others []Row
	for i, edit := range edits {
		if !shown[&edits[i]] && !shown[byOld[edit.Old]] && !shown[byNew[edit.New]] {
			others = append(others, Row{
				Op: OpOf(edit.Old, edit.New), Old: edit.Old, New: edit.New, Heading: edit.Heading, Minor: edit.Minor, Selector: edit.Selector(),
				Outside: true,
			})
		}
	}
	return append(others, rows...)
}

func texts(doc *extract.Document) []string {
	list := make([]string, len(doc.Blocks))
	for i := range doc.Blocks {
		list[i] = doc.Blocks[i].Text
	}
	return list
}

// pairRow also returns the block that the row stands for: the newer, if there are two.
func pairRow(before, after *extract.Document, pair diff.Pair) (row Row, block *extract.Block) {
	if pair.Old >= 0 {
		block = &before.Blocks[pair.Old]
		row.Old = block.Text
	}
	if pair.New >= 0 {
		block = &after.Blocks[pair.New]
		row.New = block.Text
	}
	row.Op, row.Heading, row.IsHeading = OpOf(row.Old, row.New), block.Heading, block.IsHeading
	return row, block
}

// OpOf says what became of a block, given its text before and after.
func OpOf(before, after string) Op {
	switch {
	case before == after:
		return Equal
	case before == "":
		return Added
	case after == "":
		return Removed
	}
	return Edited
}

// withGaps leaves out unchanged rows, but for each difference's neighbours and heading.
func withGaps(rows []Row) (kept []Row) {
	keep := make([]bool, len(rows)+1)
	heading := -1
	for i, row := range rows {
		if row.IsHeading {
			heading = i
		}
		if row.differs() {
			keep[max(i-1, 0)], keep[i], keep[i+1] = true, true, true
			if heading >= 0 {
				keep[heading] = true
			}
		}
	}
	for i, row := range rows {
		switch last := len(kept) - 1; {
		case keep[i] || i > 0 && keep[i-1] && keep[i+1]: // a gap of one saves nothing
			kept = append(kept, row)
		case last >= 0 && kept[last].Op == Gap:
			kept[last].Blocks++
		default:
			kept = append(kept, Row{Op: Gap, Blocks: 1})
		}
	}
	return kept
}
