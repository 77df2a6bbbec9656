// Package compare finds what differs between two versions of a page, and tells
// the news in it from the noise.
package compare

import (
	"cmp"
	"slices"
	"strings"

	"whatsnew/monitor/extract"
)

// Reasons why an edit is minor, besides the surroundings and stamps that extract names.
const (
	Metadata  = "metadata"
	Reordered = "reordering"
)

// Edit is one block that was added, removed or altered. Edits wait as JSON until
// they are settled, so the field names are part of the data format.
type Edit struct {
	Heading string `json:"heading,omitempty"` // of its section
	Old     string `json:"old,omitempty"`
	New     string `json:"new,omitempty"`
	Minor   string `json:"minor,omitempty"` // why it is no news; "" if it is

	// The pages that the block's teaser, card or list item led to and leads to.
	OldEntry string `json:"old_entry,omitempty"`
	NewEntry string `json:"new_entry,omitempty"`
	// Whether the block holds the link to that page.
	OldTitles bool `json:"old_titles,omitempty"`
	NewTitles bool `json:"new_titles,omitempty"`
	Menu      bool `json:"menu,omitempty"` // it is a short link among others, outside the main content

	from, to *line
	replaces bool // blocks both went and came at its place
}

// Difference is all that sets two versions apart.
type Difference struct {
	Same   bool   `json:"-"` // the new body is no version
	Edits  []Edit `json:"edits"`
	Shrunk bool   `json:"-"` // there is news, and under half of the text is left
	Memory []byte `json:"-"` // for the page's next comparison
}

// Versions compares two documents that were read under the same rules. Memory is
// what the page's last comparison left, or nil.
func Versions(before, after *extract.Document, memory []byte) Difference {
	known := make(masks, len(after.Blocks))
	old, now := sideOf(before, known), sideOf(after, known)
	dropCrossings(old, now)
	var edits []Edit
	if !after.Strict {
		edits = takeReordered(old, now)
	}
	edits = append(align(withoutRecut(old.content, now.content)), edits...)
	if !after.Strict {
		memory = holdWidgets(edits, memory)
	}
	edits = append(edits, align(withoutRecut(old.surroundings, now.surroundings))...)
	edits = append(edits, metadata(before, after)...)

	d := Difference{Same: len(edits) == 0, Edits: edits, Memory: memory}
	// Below this length, halving is what an ordinary edit does.
	const shortestHeld = 200
	d.Shrunk = old.length >= shortestHeld && now.length*2 < old.length && slices.ContainsFunc(edits, Edit.isNews)
	return d
}

// Selector returns CSS for the block's element, or "" if it has none.
func (e Edit) Selector() string {
	if shown := cmp.Or(e.to, e.from); shown != nil {
		return shown.Selector()
	}
	return ""
}

func (e Edit) isNews() bool { return e.Minor == "" }

// News returns the edits that are not minor, in the page's order.
func (d Difference) News() []Edit {
	return slices.DeleteFunc(slices.Clone(d.Edits), func(e Edit) bool { return !e.isNews() })
}

// MinorReason lists the reasons for which edits were held back.
func (d Difference) MinorReason() string {
	var reasons []string
	for _, edit := range d.Edits {
		if !edit.isNews() && !slices.Contains(reasons, edit.Minor) {
			reasons = append(reasons, edit.Minor)
		}
	}
	return strings.Join(reasons, ", ")
}

// metadata compares what is said of the page and not shown in it.
func metadata(before, after *extract.Document) (edits []Edit) {
	add := func(heading, old, now, minor string) {
		if old != now {
			edits = append(edits, Edit{Heading: heading, Old: old, New: now, Minor: minor})
		}
	}
	title := Metadata
	if after.Strict && !after.Selected {
		title = "" // it shows in the browser's tab
	}
	add("Title", before.Title, after.Title, title)
	add("Description", before.Description, after.Description, Metadata)
	add("Descriptions of images", strings.Join(missing(before.Alts, after.Alts), "; "), strings.Join(missing(after.Alts, before.Alts), "; "), Metadata)
	return edits
}

// missing returns the texts that others lacks.
func missing(texts, others []string) []string {
	present := make(map[string]bool, len(others))
	for _, text := range others {
		present[text] = true
	}
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return present[text] })
}
