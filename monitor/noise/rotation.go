package noise

import (
	"slices"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/noise/lang"
)

// timesRefilled is how often in a row a box must have been refilled before that is taken for its nature.
const timesRefilled = 2

// boxOf returns the list of a link at the edge of a long text, and false for any other edit.
func boxOf(e compare.Edit) (list uint64, isBox bool) {
	b := e.Block()
	if b == nil || !b.AtEdge || b.Entry() == "" || b.HasFile() || lang.HasPrice(b.Text) || e.OldEntry == e.NewEntry {
		return 0, false
	}
	return b.Record.List(), true
}

func isRefill(c *candidate) bool {
	list, isBox := boxOf(*c.Edit)
	return isBox && len(slices.DeleteFunc(slices.Clone(c.Refilled), func(other uint64) bool { return other != list })) >= timesRefilled
}

// Refilled returns Facts.Refilled for a page's next comparison: the boxes that these edits took links
// out of and put others into, with their earlier mentions.
func Refilled(edits []compare.Edit, earlier []uint64) (lists []uint64) {
	lost, gained := map[uint64]bool{}, map[uint64]bool{}
	for _, e := range edits {
		if list, isBox := boxOf(e); isBox {
			lost[list], gained[list] = lost[list] || e.Old != "", gained[list] || e.New != ""
		}
	}
	for list := range lost {
		if lost[list] && gained[list] {
			if lists = append(lists, list); slices.Contains(earlier, list) {
				lists = append(lists, list)
			}
		}
	}
	slices.Sort(lists)
	return lists
}
