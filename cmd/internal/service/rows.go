package service

import (
	"whatsnew/monitor"
	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/store"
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
	Op Op `json:"op"`
	store.Edit
	IsHeading  bool   `json:"is_heading,omitempty"`
	Minor      string `json:"minor,omitempty"`    // why the difference is not news
	Selector   string `json:"selector,omitempty"` // what to ignore so as not to see it again
	Outside    bool   `json:"-"`                  // it is no block of the page, so only Heading says where it is
	UnderTitle bool   `json:"-"`                  // Parents is only the page's own heading
	Blocks     int    `json:"blocks,omitempty"`   // in a gap

	content string // the newer version's block, unless that is surroundings
}

// Differs reports whether the block was added, removed or edited.
func (r Row) Differs() bool { return r.Op != Equal && r.Op != Gap }

// rowsOf lays the edits between two documents into the newer one's content, in its order.
func rowsOf(before, after *extract.Document, edits []compare.Edit) (rows []Row) {
	edited := map[int]Row{}  // by position in after
	removed := map[int]Row{} // by position in before
	became := map[int]int{}  // from a position in before to one in after
	selectors := after.Selectors()
	for _, edit := range edits {
		row := Row{Op: opOf(edit.Old, edit.New), Edit: monitor.StoredEdit(edit), Minor: edit.Minor}
		if b := edit.Block(); b != nil && b.Section != nil && len(edit.Parents) == 1 {
			row.UnderTitle = b.Section.Parent != nil && b.Section.Parent.IsTitle
		}
		switch from, to := edit.Positions(); {
		case to >= 0:
			row.IsHeading = after.Blocks[to].IsHeading
			if len(edited) < maxBlocks {
				row.Selector = selectors.Block(to, edit.From)
			}
			if after.Blocks[to].Surroundings == "" {
				row.content = after.Blocks[to].Text
			}
			edited[to], became[from] = row, to
		case from >= 0:
			row.IsHeading = before.Blocks[from].IsHeading
			removed[from] = row
		default:
			row.Outside = true
			rows = append(rows, row)
		}
	}

	unchanged := map[string][]int{} // the positions in after of each text
	for i, block := range after.Blocks {
		if _, differs := edited[i]; !differs {
			unchanged[block.Text] = append(unchanged[block.Text], i)
		}
	}
	// A removed block follows whatever became of the block above it.
	removedAt, next := map[int][]Row{}, 0
	for i, block := range before.Blocks {
		if row, found := removed[i]; found {
			removedAt[next] = append(removedAt[next], row)
		} else if to, found := became[i]; found {
			next = to + 1
		} else if places := unchanged[block.Text]; len(places) > 0 {
			next, unchanged[block.Text] = places[0]+1, places[1:]
		}
	}

	for i, block := range after.Blocks {
		rows = append(rows, removedAt[i]...)
		if row, differs := edited[i]; differs {
			rows = append(rows, row)
		} else if block.Surroundings == "" {
			rows = append(rows, unchangedRow(block.Text, block.Heading(), block.IsHeading))
		}
	}
	return append(rows, removedAt[len(after.Blocks)]...)
}

// opOf says what became of a block, given its text before and after.
func opOf(before, after string) Op {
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

// withoutMinor shows each minor difference as the content that it has left.
func withoutMinor(rows []Row) (kept []Row) {
	for _, row := range rows {
		if row.Minor == "" {
			kept = append(kept, row)
		} else if row.content != "" {
			kept = append(kept, unchangedRow(row.content, row.Heading, row.IsHeading))
		}
	}
	return kept
}

func unchangedRow(text, heading string, isHeading bool) Row {
	return Row{Op: Equal, Edit: store.Edit{Heading: heading, Old: text, New: text}, IsHeading: isHeading}
}

// ReportedRows returns the edits that a change holds. A new page's are its opening.
func ReportedRows(change store.Change) []Row {
	rows := make([]Row, len(change.Edits))
	for i, edit := range change.Edits {
		if rows[i] = (Row{Op: opOf(edit.Old, edit.New), Edit: edit, Outside: true}); change.Kind == store.KindNew {
			rows[i] = unchangedRow(edit.New, "", false)
		}
	}
	return rows
}

// withGaps leaves out unchanged rows, but for each difference's neighbours and heading.
func withGaps(rows []Row) (kept []Row) {
	keep := make([]bool, len(rows)+1)
	heading := -1
	for i, row := range rows {
		if row.IsHeading {
			heading = i
		}
		if keep[i] = keep[i] || row.Outside; row.Differs() && !row.Outside { // that has no neighbours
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
