package compare

import (
	"slices"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/text"
)

// A record is a table row, a card or a list's entry in one version.
type record struct {
	lines     []*line
	name, url string
	list      int // the same in both versions for the records below one divider
	partner   *record
}

// takeRecords pairs rows, cards and entries by what names them, wherever they now stand in their
// list. It takes those that were edited or changed places out of both sides, and returns their edits.
func takeRecords(old, now *side) (edits []Edit) {
	if slices.EqualFunc(old.content, now.content, func(a, b *line) bool { return a.key == b.key }) {
		return nil
	}
	olds, news := recordsOf(old.content, now.content)
	pairRecords(olds, news, func(r *record) string { return r.name })
	pairRecords(olds, news, func(r *record) string { return r.url })
	inPlace := keptOrder(news)

	taken := map[*line]bool{}
	for _, to := range news {
		from := to.partner
		if from == nil || !inPlace[to] && to.lines[0].Record != nil && to.lines[0].Record.Ordered {
			continue
		}
		equal := slices.EqualFunc(from.lines, to.lines, func(a, b *line) bool { return a.key == b.key })
		switch row := to.lines[0].Row; {
		case equal && inPlace[to]:
			continue
		case !equal:
			for _, e := range align(withoutResplit(from.lines, to.lines)) {
				e.place = max(e.place, to.lines[0].index)
				edits = append(edits, e)
			}
		case row == nil || !row.Table.IsSheet || now.doc.Strict:
			edits = append(edits, movedEdits(from.lines, to.lines)...)
		}
		for _, l := range slices.Concat(from.lines, to.lines) {
			taken[l] = true
		}
	}
	old.content, now.content = without(old.content, taken), without(now.content, taken)
	return edits
}

// recordsOf cuts both versions into records. The other blocks that both have, such as headings,
// divide them into lists, and a record that goes to another list is news.
func recordsOf(old, now []*line) (olds, news []*record) {
	var dividers [2][]*line
	for side, lines := range [...][]*line{old, now} {
		dividers[side] = slices.DeleteFunc(slices.Clone(lines), func(l *line) bool { return recordName(l) != "" })
	}
	lists := map[*line]int{}
	for list, m := range diff.Common(identities(dividers[0]), identities(dividers[1])) {
		lists[dividers[0][m.Old]], lists[dividers[1][m.New]] = list+1, list+1
	}
	cut := func(lines []*line) (records []*record) {
		list := 0
		for i, l := range lines {
			switch name := recordName(l); {
			case name == "":
				list = max(list, lists[l])
			case i > 0 && l.Record != nil && l.Row == nil && l.Record == lines[i-1].Record && recordName(lines[i-1]) != "":
				last := records[len(records)-1]
				last.lines = lines[i-len(last.lines) : i+1]
			default:
				records = append(records, &record{lines: lines[i : i+1], name: name, url: l.Entry(), list: list})
			}
		}
		return records
	}
	return cut(old), cut(now)
}

// recordName returns the name of a block's record, or "". A list item such as "Basic: €5" is named by its words.
func recordName(l *line) string {
	switch {
	case l.Row != nil && l.Row.Table != nil && l.Row.Table.IsSheet && !l.Row.IsHeader:
		return l.Heading() + "\n" + l.name
	case l.Row != nil, l.Record != nil:
		return l.name
	case l.IsListItem() && text.HasLetters(l.Text, 2):
		return text.WithoutNumbers(l.Text)
	}
	return ""
}

// pairRecords pairs the records of one list that have the same key: the equal ones first, and then
// one that is left with the only other.
func pairRecords(olds, news []*record, keyOf func(*record) string) {
	type key struct {
		list       int
		name, text string
	}
	for _, equal := range [...]bool{true, false} {
		groups := map[key]*[2][]*record{}
		for side, records := range [...][]*record{olds, news} {
			for _, r := range records {
				k := key{list: r.list, name: keyOf(r)}
				if r.partner != nil || k.name == "" {
					continue
				}
				if equal {
					k.text = r.text()
				}
				if groups[k] == nil {
					groups[k] = new([2][]*record)
				}
				groups[k][side] = append(groups[k][side], r)
			}
		}
		for _, group := range groups {
			for i := 0; i < min(len(group[0]), len(group[1])) && (equal || len(group[0])+len(group[1]) == 2); i++ {
				group[0][i].partner, group[1][i].partner = group[1][i], group[0][i]
			}
		}
	}
}

func (r *record) text() string {
	all := r.lines[0].key
	for _, l := range r.lines[1:] {
		all += "\n" + l.key
	}
	return all
}

// keptOrder returns as many of the newer version's paired records as have kept their order:
// the longest run whose partners stand in rising order.
func keptOrder(news []*record) map[*record]bool {
	paired := slices.DeleteFunc(slices.Clone(news), func(r *record) bool { return r.partner == nil })
	kept := make(map[*record]bool, len(paired))
	for _, r := range diff.Rising(paired, func(r *record) int { return r.partner.lines[0].index }) {
		kept[r] = true
	}
	return kept
}
