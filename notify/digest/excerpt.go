package digest

import "whatsnew/store"

// Excerpt shows at most so many of a change's edits, each in about so many characters, or All.
func Excerpt(change store.Change, edits, characters int) []Passage {
	return passages(change.Edits[:min(edits, len(change.Edits))], characters, change.Kind == store.KindNew)
}
