// Package compare finds all that differs between two versions of a page. Which of it is news
// is for package noise to say.
package compare

import (
	"cmp"
	"slices"
	"strings"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/extract"
)

// Difference is all that sets two versions apart. With no edits, the newer body is no version.
type Difference struct {
	Edits                []Edit // the content's in the page's order, then those of the surroundings
	OldLength, NewLength int    // bytes of content
	Redesigned           bool   // the text that stayed stands in other markup
}

// Versions compares two documents that were read under the same rules.
func Versions(before, after *extract.Document) Difference {
	old, now := sidesOf(before, after)
	d := Difference{OldLength: old.length, NewLength: now.length}
	dropCrossings(old, now)
	edits := takeRecords(old, now)
	edits = append(edits, takeReordered(old, now)...)
	edits = append(edits, alignBySection(old.content, now.content)...)
	markEdges(edits, before, after)
	edits = append(edits, compareExtras(before, after, len(edits) > 0)...)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.place, b.place) })

	around := align(withoutResplit(old.surroundings, now.surroundings))
	markMoved(around)
	d.Edits = slices.Concat(edits, around, metadata(before, after))
	if d.Redesigned = len(d.Edits) > 0 && isRedesign(before, after); d.Redesigned {
		markNovelWords(d.Edits, before, after)
	}
	return d
}

// Lost returns how many bytes of the older version's content have no like in the newer.
func (d Difference) Lost() (bytes int) {
	const alike = 0.5
	for _, e := range d.Edits {
		if e.From != nil && !e.Around && !e.Reordered && (e.To == nil || diff.Similarity(e.From.Text, e.To.Text) < alike) {
			bytes += len(e.From.Text)
		}
	}
	return bytes
}

// markMoved marks the blocks that went from one place and came to another.
func markMoved(edits []Edit) {
	went := map[string][]*Edit{}
	for i := range edits {
		if e := &edits[i]; e.New == "" {
			went[e.Old] = append(went[e.Old], e)
		}
	}
	for i := range edits {
		if e := &edits[i]; e.Old == "" && len(went[e.New]) > 0 {
			e.Reordered, went[e.New][0].Reordered, went[e.New] = true, true, went[e.New][1:]
		}
	}
}

// metadata compares what is said of the page and not shown in it.
func metadata(before, after *extract.Document) (edits []Edit) {
	add := func(heading, old, now string) {
		if old != now {
			edits = append(edits, Edit{Heading: heading, Old: old, New: now, Around: true})
		}
	}
	add(Title, before.Title, after.Title)
	add("Description", before.Description, after.Description)
	add("Descriptions of images", strings.Join(missing(before.Alts, after.Alts), "; "), strings.Join(missing(after.Alts, before.Alts), "; "))
	return edits
}

// Title is the Heading of an edit of the page's title element.
const Title = "Title"

// missing returns the texts that others lacks.
func missing(texts, others []string) []string {
	present := make(map[string]bool, len(others))
	for _, text := range others {
		present[text] = true
	}
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return present[text] })
}
