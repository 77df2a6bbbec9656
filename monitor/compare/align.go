package compare

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/extract"
)

// align returns the edits that make now of old.
func align(old, now []*line) (edits []Edit) {
	var gone, come []*line
	flush := func() {
		edits = appendHunk(edits, gone, come)
		gone, come = gone[:0], come[:0]
	}
	for _, pair := range diff.Blocks(keys(old), keys(now)) {
		if pair.Equal {
			flush()
			if from, to := old[pair.Old], now[pair.New]; from.Text != to.Text {
				edits = append(edits, editOf(from, to, cmp.Or(to.stamp, from.stamp)))
			}
			continue
		}
		if pair.Old >= 0 {
			gone = append(gone, old[pair.Old])
		}
		if pair.New >= 0 {
			come = append(come, now[pair.New])
		}
	}
	flush()
	return edits
}

// appendHunk appends the edits of a stretch in which no block was kept.
func appendHunk(edits []Edit, gone, come []*line) []Edit {
	if len(gone)+len(come) == 0 {
		return edits
	}
	gone, come = dropRecut(gone, come)
	for _, pair := range diff.Blocks(keys(gone), keys(come)) {
		var from, to *line
		if pair.Old >= 0 {
			from = gone[pair.Old]
		}
		if pair.New >= 0 {
			to = come[pair.New]
		}
		minor := ""
		if from != nil && to != nil && from.files == to.files && hasAged(from, to) {
			minor = Age
		}
		edits = append(edits, editOf(from, to, minor))
	}
	return edits
}

// editOf describes what became of a block. One of the two may be nil.
func editOf(from, to *line, minor string) Edit {
	shown := cmp.Or(to, from)
	edit := Edit{Heading: shown.Heading, Minor: cmp.Or(shown.minor, minor), Selector: shown.Selector()}
	if from != nil {
		edit.from, edit.Old, edit.OldEntry = from.Block, from.Text, from.Entry
	}
	if to != nil {
		edit.to, edit.New, edit.NewEntry = to.Block, to.Text, to.Entry
	}
	if from != nil && to != nil && from.files != to.files {
		edit.Old += filesText(missing(from.Files(), to.Files()), from, to)
		edit.New += filesText(missing(to.Files(), from.Files()), to, from)
	}
	return edit
}

// filesText shows the files that a block links to, where its words alone would not show the edit.
func filesText(files []string, l, other *line) string {
	if l.Text != other.Text {
		return ""
	}
	if len(files) == 0 {
		files = l.Files()
	}
	if len(files) == 0 {
		return ""
	}
	return " (" + strings.Join(files, ", ") + ")"
}

// A run is the text of some blocks with no spaces, and where each block starts in it.
type run struct {
	text   string
	starts []int // and, last, its length
}

func runOf(lines []*line) run {
	var text strings.Builder
	starts := make([]int, 0, len(lines)+1)
	for _, l := range lines {
		starts = append(starts, text.Len())
		for word := range strings.FieldsSeq(l.words()) {
			if word != strings.TrimSpace(extract.CellBreak) {
				text.WriteString(word)
			}
		}
	}
	return run{text.String(), append(starts, text.Len())}
}

// words is the key less the files.
func (l *line) words() string {
	return strings.TrimSuffix(strings.TrimSuffix(l.key, l.files), "\n")
}

// dropRecut takes out the blocks that hold the same words as before, cut or spaced otherwise.
func dropRecut(gone, come []*line) (left, added []*line) {
	if len(gone) == 0 || len(come) == 0 {
		return gone, come
	}
	// Bounds on the search keep a page of look-alike blocks from taking quadratic time.
	const lead, mostTries = 6, 4
	old, now := runOf(gone), runOf(come)
	opening := func(r run, i int) string { return r.text[r.starts[i]:min(r.starts[i]+lead, len(r.text))] }
	candidates := map[string][]int{}
	for j := range come {
		candidates[opening(now, j)] = append(candidates[opening(now, j)], j)
	}
	next, effort := 0, 20*(len(gone)+len(come))
	for i := 0; i < len(gone); {
		starts := candidates[opening(old, i)]
		from, _ := slices.BinarySearch(starts, next)
		found := false
		for _, j := range append([]int{next}, starts[from:min(from+mostTries, len(starts))]...) {
			if j == len(come) || effort < 0 {
				break
			}
			endOld, endNew, ok := commonEnd(old, now, i, j)
			effort -= endOld - i + endNew - j - 2
			if found = ok && sameWords(gone[i:endOld], come[j:endNew]); found {
				added, i, next = append(added, come[next:j]...), endOld, endNew
				break
			}
		}
		if !found {
			left, i = append(left, gone[i]), i+1
		}
	}
	return left, append(added, come[next:]...)
}

// commonEnd follows two runs from blocks i and j for as long as they agree, to
// the first place where a block ends in both.
func commonEnd(old, now run, i, j int) (endOld, endNew int, ok bool) {
	shift, at := now.starts[j]-old.starts[i], old.starts[i]
	for endOld, endNew = i+1, j+1; endOld < len(old.starts) && endNew < len(now.starts); {
		a, b := old.starts[endOld], now.starts[endNew]-shift
		to := min(a, b)
		if old.text[at:to] != now.text[at+shift:to+shift] {
			break
		}
		switch at = to; {
		case a == b:
			return endOld, endNew, true
		case a < b:
			endOld++
		default:
			endNew++
		}
	}
	return endOld, endNew, false
}

// sameWords checks what spaces and cell breaks say, which runs leave out.
func sameWords(gone, come []*line) bool {
	join := func(lines []*line) (text, files string, rows bool) {
		var texts, links []string
		for _, l := range lines {
			texts, links = append(texts, l.words()), append(links, l.Files()...)
			rows = rows || strings.Contains(l.Text, "|")
		}
		return strings.Join(texts, " "), strings.Join(slices.Compact(links), " "), rows
	}
	old, oldFiles, oldRows := join(gone)
	now, newFiles, newRows := join(come)
	if !oldRows || !newRows { // between two tables, a value's column is part of what it says
		old, now = strings.ReplaceAll(old, "|", " "), strings.ReplaceAll(now, "|", " ")
	}
	return oldFiles == newFiles && tighten(old) == tighten(now)
}

// tighten keeps only the spaces that part two words or two numbers. The others come
// and go with the markup, as between neighbouring elements when a page is minified.
func tighten(text string) string {
	var tight strings.Builder
	last := ' '
	for word := range strings.FieldsSeq(text) {
		first, _ := utf8.DecodeRuneInString(word)
		if unicode.IsLetter(last) && unicode.IsLower(first) || unicode.IsDigit(last) && unicode.IsDigit(first) {
			tight.WriteByte(' ')
		}
		tight.WriteString(word)
		last, _ = utf8.DecodeLastRuneInString(word)
	}
	return tight.String()
}
