package compare

import (
	"whatsnew/monitor/diff"
	"whatsnew/monitor/extract"
)

// isRedesign reports whether the text that two versions share has all been put into other markup.
func isRedesign(before, after *extract.Document) bool {
	const sampled, shortest = 12, 12
	slots := map[string]uint64{}
	for i := 0; i < len(before.Blocks) && len(slots) < sampled; i++ {
		if b := &before.Blocks[i]; b.Surroundings == "" && len(b.Text) >= shortest {
			slots[b.Text], _ = b.Slot()
		}
	}
	shared := 0
	for i := range after.Blocks {
		if old, found := slots[after.Blocks[i].Text]; found && after.Blocks[i].Surroundings == "" {
			if now, _ := after.Blocks[i].Slot(); now == old {
				return false
			}
			shared++
		}
	}
	return shared > 0
}

// markNovelWords notes the words of each edit that the other version has nowhere, in any block.
func markNovelWords(edits []Edit, before, after *extract.Document) {
	const most = 30
	old, now := WordsOf(before), WordsOf(after)
	for i := range edits {
		e := &edits[i]
		e.Novel = append(old.Lacking(e.New), now.Lacking(e.Old)...)
		e.Novel = e.Novel[:min(len(e.Novel), most)]
	}
}

// WordsOf returns all the words of a document, those of its surroundings and metadata too.
func WordsOf(doc *extract.Document) diff.Vocabulary {
	words := diff.Vocabulary{}
	words.Add(doc.Title, doc.Description)
	words.Add(doc.Alts...)
	for i := range doc.Blocks {
		words.Add(doc.Blocks[i].Text)
	}
	return words
}
