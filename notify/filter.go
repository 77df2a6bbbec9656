package notify

import (
	"slices"
	"strings"

	"whatsnew/notify/digest"
	"whatsnew/store"
)

// filter says which of the changes that a subscription is owed it gets. Equal filters marshal alike.
type filter struct {
	Kinds    []store.Kind
	Keywords digest.Keywords
	When     []Condition
	NoHealth bool

	// Someone who subscribed by themselves gets only what is public now, of the sites that they still want.
	Public      bool
	PublicSites []int64
}

// allows is asked again each time a digest is sent, as a site can turn private in between.
func (f filter) allows(change store.Change) bool {
	return !f.Public || change.Public && slices.Contains(f.PublicSites, change.SiteID)
}

// needsWholeText reports whether wants must be given the change with its WholeText.
func (f filter) needsWholeText(change store.Change) bool {
	return (change.Truncated || change.Kind == store.KindRemoved) && len(f.Keywords)+len(f.When) > 0 && f.wantsKind(change)
}

func (f filter) wants(change store.Change) bool {
	switch {
	case !f.allows(change):
		return false
	case change.Kind.IsHealth() && !f.NoHealth:
		return true
	}
	holds := func(c Condition) bool { return c.holds(change) }
	return f.wantsKind(change) && f.hasKeyword(change) && (len(f.When) == 0 || slices.ContainsFunc(f.When, holds))
}

// wantsKind takes an edit for `changed` also where it is folded into a sitewide item, a move or a notice.
func (f filter) wantsKind(change store.Change) bool {
	edited := change.Kind == store.KindSitewide ||
		(change.Kind == store.KindMoved || change.Kind == store.KindNotice) && (len(change.Edits) > 0 || change.Value != nil)
	if edited && (len(f.Kinds) == 0 || slices.Contains(f.Kinds, store.KindChanged)) {
		return true
	}
	return !change.Kind.IsHealth() && (len(f.Kinds) == 0 || slices.Contains(f.Kinds, change.Kind))
}

func (f filter) hasKeyword(change store.Change) bool {
	return len(f.Keywords) == 0 || f.Keywords.In(change.Title) || slices.ContainsFunc(change.Edits, f.Keywords.InEdit) ||
		change.Truncated && f.Keywords.In(change.WholeText)
}

// asksFor reports whether an edit is one that the keywords or a condition look for.
func (f filter) asksFor(edit store.Edit) bool {
	return f.Keywords.InEdit(edit) || slices.ContainsFunc(f.When, func(c Condition) bool { return c.asksFor(edit) })
}

// allEdits returns a change's edits, with those that were cut read back from its WholeText.
func allEdits(change store.Change) []store.Edit {
	if change.WholeText == "" {
		return change.Edits
	}
	// A stored edit may be cut short itself, so only a row's cells are taken from there.
	edits := slices.DeleteFunc(slices.Clone(change.Edits), func(edit store.Edit) bool { return len(edit.Cells) == 0 })
	lines := strings.Split(change.WholeText, "\n")
	for i, line := range lines {
		switch {
		case change.Kind == store.KindNew:
			edits = append(edits, store.Edit{New: line})
		case change.Kind == store.KindRemoved:
			edits = append(edits, store.Edit{Old: line})
		case i%2 == 0:
			edits = append(edits, store.Edit{Old: line})
		default:
			edits[len(edits)-1].New = line
		}
	}
	return edits
}
