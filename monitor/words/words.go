// Package words cuts text into the words that search works on. PostgreSQL's own parser
// would keep paths and host names whole, drop anything between angle brackets, and fold
// case by the database's locale; so it is handed plain words, and only stems them.
package words

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/unicode/norm"
)

const (
	maxWord = 100 // bytes; anything longer is data, not a word

	// PostgreSQL records no position beyond this one, so later repeats add nothing.
	maxPosition = 16383
)

// word is a word in its searchable form, and where it stands in the text.
type word struct {
	folded     string
	start, end int
}

// split yields runs of letters and digits, keeping "15.4" whole. In scripts that are written
// without spaces each character is a word, and a search for several is one for a phrase.
func split(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		for start := 0; start < len(text); {
			end, isWord := next(text, start)
			if isWord && end-start <= maxWord {
				if folded := fold(text[start:end]); folded != "" && !yield(word{folded, start, end}) {
					return
				}
			}
			start = end
		}
	}
}

// next returns the end of the word, or of the one other character, that begins at start.
func next(text string, start int) (end int, isWord bool) {
	first, size := utf8.DecodeRuneInString(text[start:])
	if end = start + size; !unicode.IsLetter(first) && !unicode.IsNumber(first) {
		return end, false
	}
	alone := standsAlone(first)
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		continues := (unicode.IsLetter(r) || unicode.IsNumber(r)) && !standsAlone(r) ||
			r == '.' && isDigit(text, end-1) && isDigit(text, end+1)
		if (alone || !continues) && !unicode.IsMark(r) {
			break
		}
		end += size
	}
	return end, true
}

func isDigit(text string, i int) bool { return i < len(text) && '0' <= text[i] && text[i] <= '9' }

func standsAlone(r rune) bool {
	return r >= 0xE00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// fold drops case and accents, and undoes ligatures.
func fold(text string) string {
	if strings.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) < 0 {
		return strings.ToLower(text)
	}
	plain := strings.Map(func(r rune) rune {
		isAccent := 0x300 <= r && r <= 0x36F
		if isAccent || r != '.' && !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKD.String(text))
	return norm.NFC.String(strings.ReplaceAll(plain, "ß", "ss"))
}

// List returns the words of a text, separated by spaces, in at most maxBytes. Of a long
// text's later part it gives only the words not seen before, so a whole book fits.
func List(text string, maxBytes int) string {
	var list strings.Builder
	var seen map[string]bool
	count := 0
	for w := range split(text) {
		if count++; count == maxPosition {
			seen = map[string]bool{}
		}
		if seen[w.folded] {
			continue
		}
		if list.Len()+len(w.folded) >= maxBytes {
			break
		}
		if seen != nil {
			seen[w.folded] = true
		}
		list.WriteString(w.folded)
		list.WriteByte(' ')
	}
	return list.String()
}

// Pairs returns a hash for each two short words that follow one another in lists that List
// gave. The commonest words of any language are short, and nearly every page has them, so
// without this a search for "to be or not to be" would have to read nearly every page.
func Pairs(lists ...string) (hashes []int32) {
	const (
		short = 4 // bytes
		mask  = 1<<18 - 1
	)
	previous := ""
	for _, list := range lists {
		for word := range strings.FieldsSeq(list) {
			if len(word) > short {
				word = ""
			} else if previous != "" {
				hashes = append(hashes, int32(xxhash.Sum64String(previous+" "+word)&mask))
			}
			previous = word
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}
