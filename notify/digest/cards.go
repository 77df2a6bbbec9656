package digest

import (
	"cmp"
	"strings"

	"whatsnew/store"
)

// joinCards makes one edit of a card that came or went as a whole, in the place of its title: "Rope · Length: 20 m · £12".
func joinCards(edits []store.Edit) (joined []store.Edit) {
	type card struct {
		name string
		went bool
	}
	cardOf := func(e store.Edit) (c card, isWhole bool) {
		return card{cmp.Or(e.Row, e.Old+e.New), e.New == ""}, (e.Old == "") != (e.New == "") && e.Cells == nil &&
			e.OldPicture == 0 && e.NewPicture == 0
	}
	titles, fields := map[card]int{}, map[card]string{}
	for _, e := range edits {
		switch c, isWhole := cardOf(e); {
		case !isWhole:
		case e.Row == "":
			titles[c]++
		case e.Heading != "" && strings.HasSuffix(fields[c], " · "+e.Heading):
			fields[c] += ": " + e.Old + e.New
		default:
			fields[c] += " · " + e.Old + e.New
		}
	}
	for _, e := range edits {
		switch c, isWhole := cardOf(e); {
		case !isWhole || titles[c] != 1:
		case e.Row != "":
			continue
		case c.went:
			e.Old += fields[c]
		default:
			e.New += fields[c]
		}
		joined = append(joined, e)
	}
	return joined
}
