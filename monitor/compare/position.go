package compare

// Positions returns where the edit's block stands in the Blocks of the older and of the
// newer document: -1 where it has none, and so twice for metadata.
func (e Edit) Positions() (before, after int) {
	before, after = -1, -1
	if e.from != nil {
		before = e.from.index
	}
	if e.to != nil {
		after = e.to.index
	}
	return before, after
}
