package digest

import (
	"slices"
	"strings"

	"whatsnew/store"
)

// Excerpt shows at most so many of a change's edits, each in about so many characters, or All.
func Excerpt(change store.Change, edits, characters int) []Passage {
	shown := slices.DeleteFunc(slices.Clone(change.Edits[:min(edits, len(change.Edits))]), func(e store.Edit) bool { return repeatsTitle(change, e) })
	return passages(shown, characters, change.Kind == store.KindNew)
}

func repeatsTitle(change store.Change, edit store.Edit) bool {
	return change.Kind == store.KindNew && edit.Old == "" && strings.Contains(change.Title, edit.New)
}
