package compare

import "whatsnew/monitor/extract"

// Edge says where in its list an entry stood. A list of fixed length loses at one end what it gains at the other.
type Edge uint8

// The bits of an Edge.
const (
	Top      Edge = 1 << iota // no entry that both versions have stands above it
	Bottom                    // none stands below it
	LongList                  // both versions have two or more of its list's entries
)

// markEdges says where in their lists the entries that went and came stood.
func markEdges(edits []Edit, before, after *extract.Document) {
	var oldLists, newLists lists
	for i := range edits {
		e := &edits[i]
		if e.OldEntry == e.NewEntry || e.Reordered {
			continue
		}
		if oldLists == nil {
			oldLists, newLists = listsOf(before, after), listsOf(after, before)
		}
		if e.OldEntry != "" {
			e.OldEdge = oldLists.edge(e.From, e.from-1)
		}
		if e.NewEntry != "" {
			e.NewEdge = newLists.edge(e.To, e.to-1)
		}
	}
}

// lists holds, for each list of a page, the blocks of its entries that another version has too.
type lists map[uint64]keptEntries

type keptEntries struct{ first, last, count int }

func listsOf(doc, other *extract.Document) lists {
	type entry struct {
		list uint64
		url  string
	}
	opensEntry := func(blocks []extract.Block, i int) bool {
		return blocks[i].Entry() != "" && blocks[i].Surroundings == "" && (i == 0 || blocks[i-1].Record != blocks[i].Record)
	}
	has := map[entry]bool{}
	for i := range other.Blocks {
		if b := &other.Blocks[i]; opensEntry(other.Blocks, i) {
			has[entry{b.Record.List(), b.Entry()}] = true
		}
	}
	all := lists{}
	for i := range doc.Blocks {
		if b := &doc.Blocks[i]; opensEntry(doc.Blocks, i) && has[entry{b.Record.List(), b.Entry()}] {
			list := b.Record.List()
			kept := all[list]
			if kept.count++; kept.count == 1 {
				kept.first = i
			}
			kept.last = i
			all[list] = kept
		}
	}
	return all
}

func (ls lists) edge(b *extract.Block, index int) (edge Edge) {
	kept := ls[b.Record.List()]
	if kept.count == 0 || index < kept.first {
		edge |= Top
	}
	if kept.count == 0 || index > kept.last {
		edge |= Bottom
	}
	if kept.count >= 2 {
		edge |= LongList
	}
	return edge
}
