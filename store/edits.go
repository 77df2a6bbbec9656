package store

import "slices"

// Edit is one block of text that was added, removed or altered. What a block says without
// words, such as where a link leads, is spelt out in Old and New where it differs.
type Edit struct {
	Parents []string `json:"parents,omitempty"` // the headings above Heading, outermost first
	Heading string   `json:"heading,omitempty"` // of its section
	Row     string   `json:"row,omitempty"`     // what names its table row, card or list entry, or labels a lone figure
	Old     string   `json:"old,omitempty"`
	New     string   `json:"new,omitempty"`

	// Cells is the whole of a table row, in its columns' order, where the table has a header.
	// A row that came or went has cells with only New or only Old.
	Cells []Cell `json:"cells,omitempty"`

	// Hashes of the small copies of a picture that came, went or was replaced; 0 where there is none.
	OldPicture int64 `json:"old_picture,omitempty"`
	NewPicture int64 `json:"new_picture,omitempty"`
}

// Cell is one cell of an edited table row. Old and New are equal if it did not change.
type Cell struct {
	Column string `json:"column,omitempty"`
	Old    string `json:"old,omitempty"`
	New    string `json:"new,omitempty"`
}

// Section returns the headings that the edit stands under, outermost first.
func (e Edit) Section() []string {
	if e.Heading == "" {
		return e.Parents
	}
	return append(slices.Clip(e.Parents), e.Heading)
}

// ChangedCells returns the cells that differ in a row that was altered, and nothing for any other edit.
func (e Edit) ChangedCells() []Cell {
	if e.Old == "" || e.New == "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.Cells), func(c Cell) bool { return c.Old == c.New })
}

// Value is a page's price, or the number that its select or jq picks, before and after a change.
type Value struct {
	From     float64 `json:"from"`
	To       float64 `json:"to"`
	Currency string  `json:"currency,omitempty"`
}

// publicEdit is an edit as JSON shows it: a cell of a table, or else a block.
type publicEdit struct {
	Section []string `json:"section,omitempty"`
	Row     string   `json:"row,omitempty"`
	Column  string   `json:"column,omitempty"`
	Old     string   `json:"old,omitempty"`
	New     string   `json:"new,omitempty"`
}

func publicEdits(edits []Edit) []publicEdit {
	public := []publicEdit{}
	for _, e := range edits {
		cells := e.ChangedCells()
		if len(cells) == 0 {
			cells = []Cell{{Old: e.Old, New: e.New}}
		}
		for _, c := range cells {
			public = append(public, publicEdit{e.Section(), e.Row, c.Column, c.Old, c.New})
		}
	}
	return public
}
