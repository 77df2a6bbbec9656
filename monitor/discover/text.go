package discover

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
)

const (
	maxOpening = 2 << 10
	flushAt    = 32 << 10
)

// What is hashed beside the text.
const (
	asideTitle byte = iota + 1
	asideDescription
	asideAlt
	asideFile
	asideStruck
	asideEmptyCell
)

// textHash hashes a page's text as it goes by, with white space collapsed.
type textHash struct {
	text, asides *xxhash.Digest
	pending      []byte // the last byte hashed or a space, then what is not hashed yet
	hashed       int
	opening      string
	scratch      []byte
}

func newTextHash() *textHash {
	return &textHash{text: xxhash.New(), asides: xxhash.New(), pending: []byte{' '}}
}

func (h *textHash) add(text []byte) {
	for len(text) > 0 {
		end := min(len(text), flushAt)
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		h.pending, text = appendCollapsed(h.pending, text[:end]), text[end:]
		if len(h.pending) >= flushAt {
			h.flush()
		}
	}
}

// space ends a word.
func (h *textHash) space() {
	if h.pending[len(h.pending)-1] != ' ' {
		h.pending = append(h.pending, ' ')
	}
}

// length counts the text so far, less a final space.
func (h *textHash) length() int {
	return h.hashed + len(h.unhashed())
}

func (h *textHash) unhashed() []byte {
	text := h.pending[1:]
	if len(text) > 0 && text[len(text)-1] == ' ' {
		return text[:len(text)-1]
	}
	return text
}

// flush hashes what is pending, but for a final space, which counts only if text follows.
func (h *textHash) flush() {
	text := h.unhashed()
	if len(text) == 0 {
		return
	}
	if h.hashed == 0 {
		h.opening = clip(text, maxOpening)
	}
	_, _ = h.text.Write(text)
	h.hashed += len(text)
	h.pending = append(h.pending[:0], h.pending[len(text):]...)
}

// addAside hashes text that is not part of the running text.
func (h *textHash) addAside(kind byte, text []byte) {
	h.scratch = appendCollapsed(append(h.scratch[:0], kind, ' '), text)
	if len(h.scratch) > 2 {
		_, _ = h.asides.Write(bytes.TrimSuffix(h.scratch, []byte(" ")))
	}
}

// mark hashes the place in the text where something is.
func (h *textHash) mark(kind byte) {
	h.scratch = binary.AppendUvarint(append(h.scratch[:0], kind), uint64(h.length()))
	_, _ = h.asides.Write(h.scratch)
}

// finish returns the results, and makes h ready for another page.
func (h *textHash) finish() (hash uint64, length int, opening string) {
	h.flush()
	_, _ = h.asides.Write(h.text.Sum(h.scratch[:0]))
	hash, length, opening = h.asides.Sum64(), h.hashed, h.opening
	h.text.Reset()
	h.asides.Reset()
	h.pending, h.hashed, h.opening = append(h.pending[:0], ' '), 0, ""
	if cap(h.scratch) > flushAt {
		h.scratch = nil
	}
	return hash, length, opening
}

// appendCollapsed appends text with each run of white space, no-break spaces
// and control characters as one space. to must not be empty.
func appendCollapsed(to, text []byte) []byte {
	n := len(to)
	to = slices.Grow(to, len(text))[:n+len(text)]
	last := to[n-1]
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == 0xc2 && i+1 < len(text) && text[i+1] <= 0xa0 {
			c = ' '
			i++
		}
		// Written without branches on c, which the processor would guess wrong at every word.
		c = max(c, ' ')
		to[n] = c
		step := 1
		if (c^' ')|(last^' ') == 0 {
			step = 0
		}
		n += step
		last = c
	}
	return to[:n]
}

// tidy returns at most limit bytes of text on one line, with no control characters.
func tidy(text []byte, limit int) string {
	line := appendCollapsed(append(make([]byte, 0, 1+min(len(text), limit)), ' '), text[:min(len(text), 4*limit)])[1:]
	return clip(line, limit)
}

// clip is tidy for text whose white space is collapsed already.
func clip(line []byte, limit int) string {
	text := string(line[:min(len(line), limit)])
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "")
	}
	return strings.TrimFunc(strings.ReplaceAll(text, "\x7f", ""), unicode.IsSpace)
}
