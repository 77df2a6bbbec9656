package compare

import (
	"cmp"
	"strings"

	"whatsnew/monitor/diff"
)

// align returns the edits that make now of old.
func align(old, now []*line) (edits []Edit) {
	pairs := diff.Blocks(identities(old), identities(now))
	for len(pairs) > 0 {
		if pair := pairs[0]; pair.Equal {
			if from, to := old[pair.Old], now[pair.New]; from.Text != to.Text {
				edits = append(edits, editOf(from, to, cmp.Or(to.stamp, from.stamp)))
			}
			pairs = pairs[1:]
			continue
		}
		first, gone, come := len(edits), false, false
		for ; len(pairs) > 0 && !pairs[0].Equal; pairs = pairs[1:] {
			from, to := lineAt(old, pairs[0].Old), lineAt(now, pairs[0].New)
			gone, come = gone || from != nil, come || to != nil
			switch {
			case from == nil || to == nil:
				edits = append(edits, editOf(from, to, ""))
			case areRivals(from, to):
				edits = append(edits, editOf(from, nil, ""), editOf(nil, to, ""))
			case from.files == to.files && hasAged(from, to):
				edits = append(edits, editOf(from, to, Age))
			case from.key != to.key:
				edits = append(edits, editOf(from, to, ""))
			}
		}
		for i := first; i < len(edits); i++ {
			edits[i].replaces = gone && come
		}
	}
	return edits
}

func lineAt(lines []*line, i int) *line {
	if i < 0 {
		return nil
	}
	return lines[i]
}

// areRivals reports whether two blocks belong to the teasers of different pages, so that
// neither is an edit of the other, however alike their dates and bylines are.
func areRivals(a, b *line) bool {
	return a.teaser != "" && b.teaser != "" && a.teaser != b.teaser && a.Entry != b.Entry
}

// editOf describes what became of a block. One of the two may be nil.
func editOf(from, to *line, minor string) Edit {
	shown := cmp.Or(to, from)
	edit := Edit{Heading: shown.Heading, Minor: cmp.Or(shown.minor, minor)}
	edit.Menu = (from == nil || from.InMenu) && (to == nil || to.InMenu)
	if from != nil {
		edit.from, edit.Old, edit.OldEntry = from, from.Text, from.Entry
		edit.OldTitles = from.titlesEntry()
	}
	if to != nil {
		edit.to, edit.New, edit.NewEntry = to, to.Text, to.Entry
		edit.NewTitles = to.titlesEntry()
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
