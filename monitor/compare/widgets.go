package compare

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/phrase"
)

// A box is an element at the page's fringe, with what its content says.
type box struct {
	extract.Box
	size      int  // blocks of content
	sentences bool // it says something, and is not only labels and links
	matters   bool // it names a price, a date or a state of affairs, and so is never a widget
}

var (
	stateOfAffairs = phrase.Pattern(`\b(?:closed?s?\b.|open(?:s|ed|ing)?\b|sold|stock|(?:un)?available|cancel|postpon|delay|deadline|apply|applications?|regist|enrol|` +
		`book|tickets?|order|cart|basket|buy|vacanc|waiting list|withdrawn|deprecated|supersed|archived|draft|expired|out.?of.?date|warning|notice|urgent|` +
		`important|effective|updated|ausverkauft|verfügbar|épuisé|disponible|agotado)|` + date + `|` + hour)
	token = phrase.Pattern(`^(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{12,24})$`)
)

func placeBoxes(doc *extract.Document, lines []line) {
	for _, found := range doc.Fringe {
		b := &box{Box: found}
		for i := b.Start; i < b.End; i++ {
			if l := &lines[i]; l.minor == "" {
				l.box = b
				b.size++
				b.sentences = b.sentences || strings.Count(l.Text, " ") >= 4 || strings.HasSuffix(l.Text, ".")
				b.matters = b.matters || stateOfAffairs().MatchString(strings.ToLower(l.Text))
			}
		}
	}
}

// holdWidgets marks the edits at the fringe that show a widget at work, and returns the
// page's memory with them in it. The text itself is never judged by its history: what has
// changed before may well change again, and matter.
func holdWidgets(edits []Edit, stored []byte) []byte {
	memory, whole := memoryOf(stored), map[*box]int{}
	var fringe []*Edit
	for i := range edits {
		if e := &edits[i]; e.isNews() && isAtFringe(e.from) && isAtFringe(e.to) {
			if fringe = append(fringe, e); !e.replaces {
				whole[cmp.Or(e.from, e.to).box]++
			}
		}
	}
	if len(fringe) == 0 {
		return stored
	}
	for _, e := range fringe {
		switch b := cmp.Or(e.from, e.to).box; {
		case b.Interactive && whole[b] == b.size, memory.knows(e.from) && memory.knows(e.to):
			e.Minor = extract.Widget
		case token().MatchString(e.Old) && token().MatchString(e.New):
			e.Minor = RequestID
		}
	}
	return memory.after(fringe)
}

func isAtFringe(l *line) bool { return l == nil || l.box != nil && !l.box.matters }

// A memory lists the blocks that have lately come or gone at a page's fringe, oldest
// first, each as often as it did. It is stored as four bytes of hash for each.
type memory []uint32

const longestMemory = 256

func memoryOf(stored []byte) (m memory) {
	for ; len(stored) >= 4; stored = stored[4:] {
		m = append(m, binary.BigEndian.Uint32(stored))
	}
	return m
}

func trace(l *line) uint32 { return uint32(xxhash.Sum64String(l.key)) }

// knows reports whether a block has come and gone often enough to be a widget's. A
// statement must have done so twice, and one above the text may be a notice that recurs.
func (m memory) knows(l *line) bool {
	if l == nil {
		return true
	}
	first := slices.Index(m, trace(l))
	return first >= 0 && (!l.box.sentences || l.box.Below && slices.Contains(m[first+1:], trace(l)))
}

func (m memory) after(edits []*Edit) (stored []byte) {
	seen := map[uint32]bool{}
	for _, e := range edits {
		for _, l := range []*line{e.from, e.to} {
			if l != nil && !seen[trace(l)] {
				m, seen[trace(l)] = append(m, trace(l)), true
			}
		}
	}
	for _, hash := range m[max(len(m)-longestMemory, 0):] {
		stored = binary.BigEndian.AppendUint32(stored, hash)
	}
	return stored
}
