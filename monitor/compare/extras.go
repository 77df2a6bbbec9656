package compare

import (
	"slices"
	"strconv"
	"strings"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/noise/lang"
)

// compareExtras finds the pictures, embedded things and facts that went and came. One that went is
// paired with one of its kind that came under the same heading.
func compareExtras(before, after *extract.Document, textDiffers bool) (edits []Edit) {
	type place struct {
		kind  extract.ExtraKind
		under string
	}
	placeOf := func(e *extract.Extra) place {
		if e.Kind == extract.Fact {
			property, _, _ := strings.Cut(e.Key[strings.IndexByte(e.Key, '\n'):], ":")
			return place{e.Kind, property}
		}
		return place{e.Kind, strings.Join(e.Section.Path(), "\n")}
	}
	went, gone := extrasNotIn(before, after), map[place][]*extract.Extra{}
	for _, e := range went {
		gone[placeOf(e)] = append(gone[placeOf(e)], e)
	}
	paired := map[*extract.Extra]bool{}
	for _, to := range extrasNotIn(after, before) {
		var from *extract.Extra
		if candidates := gone[placeOf(to)]; len(candidates) > 0 {
			from, gone[placeOf(to)], paired[candidates[0]] = candidates[0], candidates[1:], true
		}
		edits = append(edits, extraEdit(from, to))
	}
	for _, from := range went {
		if !paired[from] {
			edits = append(edits, extraEdit(from, nil))
		}
	}
	// A changed price is in the change's value, and as a rule in its text too.
	return slices.DeleteFunc(edits, func(e Edit) bool {
		isValue := e.IsFact && strings.Contains(e.New, "price: ") && before.Value != nil && after.Value != nil &&
			before.Value.Value != after.Value.Value
		return isValue && textDiffers && showsValue(after)
	})
}

// showsValue reports whether the digits of a page's value, up to its decimal point, are in its content.
func showsValue(doc *extract.Document) bool {
	whole := strconv.Itoa(int(doc.Value.Value) % 1000)
	return slices.ContainsFunc(doc.Blocks, func(b extract.Block) bool {
		return b.Surroundings == "" && strings.Contains(b.Text, whole) && lang.HasPrice(b.Text)
	})
}

// extrasNotIn returns the extras that the other version lacks, or has under another heading that both have.
func extrasNotIn(doc, other *extract.Document) (extras []*extract.Extra) {
	under, headings := map[string]string{}, map[string]int{}
	headingOf := func(e extract.Extra) string {
		if e.Section == nil {
			return ""
		}
		return e.Section.Heading
	}
	for _, e := range other.Extras {
		under[e.Key] = headingOf(e)
	}
	for side, d := range [...]*extract.Document{doc, other} {
		for _, e := range d.Extras {
			headings[headingOf(e)] |= 1 << side
		}
	}
	const onBothSides = 3
	for i, e := range doc.Extras {
		there, found := under[e.Key]
		if here := headingOf(e); !found || here != there && headings[here] == onBothSides && headings[there] == onBothSides {
			extras = append(extras, &doc.Extras[i])
		}
	}
	return extras
}

func extraEdit(from, to *extract.Extra) (e Edit) {
	for _, extra := range [...]*extract.Extra{from, to} {
		if extra == nil {
			continue
		}
		text, picture := &e.New, &e.NewPicture
		if extra == from {
			text, picture = &e.Old, &e.OldPicture
		}
		if *text = extra.Text; extra.Kind == extract.Picture {
			*picture = extra.URL
		}
		e.setSection(extra.Section)
		e.place, e.IsFact = extra.Before, extra.Kind == extract.Fact
	}
	if e.Old == e.New { // two pictures of one name
		e.Old, e.New = e.Old+" "+from.URL, e.New+" "+to.URL
	}
	return e
}
