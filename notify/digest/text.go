package digest

import (
	"strings"

	"github.com/rivo/uniseg"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

// Style says how text is laid out. The zero value suits mail and pipes.
type Style struct {
	Color bool // use ANSI escapes, besides the marks
	Width int  // wrap passages at this column; 0 does not wrap
}

// Select Graphic Rendition codes.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
)

const indent = "  "

// Text returns the groups as plain text, with [-removed-] and {+added+} words marked.
func Text(groups []Group, style Style) string {
	t := textWriter{Style: style}
	for i, group := range groups {
		if i > 0 {
			t.WriteString("\n")
		}
		t.WriteString(t.paint(bold, group.Site) + ": " + group.Summary + "\n")
		t.WriteString(t.paint(faint, strings.Repeat("─", min(uniseg.StringWidth(group.Site+": "+group.Summary), 40))) + "\n")
		for _, item := range group.Items {
			t.WriteString("\n")
			t.item(item)
		}
		if group.More > 0 {
			t.WriteString("\n" + t.paint(faint, "and "+number(group.More)+" more") + "\n")
		}
	}
	return t.String()
}

// EditsText returns edits in full, marked as Text marks them.
func EditsText(edits []store.Edit, style Style) string {
	t := textWriter{Style: style}
	t.passages("", passages(store.Change{}, edits, All))
	return t.String()
}

type textWriter struct {
	Style
	strings.Builder
}

func (t *textWriter) item(item Item) {
	color := yellow
	switch item.Kind {
	case store.KindNew, store.KindRecovered:
		color = green
	case store.KindRemoved, store.KindFailing:
		color = red
	}
	t.WriteString(t.paint(color, strings.ToUpper(item.Label)) + "  " + t.paint(bold, item.Title) + "\n")
	t.aside(item.URL)
	t.aside(strings.Join(item.Notes, "; "))
	if item.Value != "" {
		t.WriteString(indent + t.paint(bold, item.Value) + "\n")
	}
	t.passages(indent, item.Passages)
	t.aside(item.Rest)
	for _, page := range item.Pages {
		t.aside("· " + page)
	}
	if item.MorePages > 0 {
		t.aside("and " + text.Count(item.MorePages, "more page"))
	}
	if item.Link != "" {
		t.aside("In full: " + item.Link)
	}
}

func (t *textWriter) aside(text string) {
	if text != "" {
		t.WriteString(indent + t.paint(faint, text) + "\n")
	}
}

func (t *textWriter) passages(margin string, passages []Passage) {
	for _, passage := range passages {
		if passage.Heading != "" {
			t.WriteString(margin + t.paint(bold, "§ "+passage.Heading) + "\n")
		}
		t.WriteString(margin + t.paint(colorOf(passage.Op), passage.Sign()) + " ")
		start := len(margin) + 2
		column := start
		for _, span := range passage.Spans {
			var line strings.Builder
			color := colorOf(max(passage.Op, span.Op))
			for rest, state := passage.Marked(span), -1; rest != ""; {
				word := rest
				if t.Width > 0 {
					word, _, _, state = uniseg.FirstLineSegmentInString(rest, state)
					if column > start && column+uniseg.StringWidth(strings.TrimRight(word, " ")) >= t.Width {
						t.WriteString(t.paint(color, strings.TrimRight(line.String(), " ")) + "\n" + margin + "  ")
						line.Reset()
						column = start
					}
					column += uniseg.StringWidth(word)
				}
				line.WriteString(word)
				rest = rest[len(word):]
			}
			t.WriteString(t.paint(color, line.String()))
		}
		t.WriteString("\n")
	}
}

// Sign returns what stands before a passage in plain text.
func (p Passage) Sign() string {
	switch {
	case p.Op == diff.Removed:
		return "-"
	case p.Op == diff.Added:
		return "+"
	case len(p.Spans) > 1:
		return "~"
	}
	return "|"
}

// Marked returns one of the passage's spans as plain text shows it.
func (p Passage) Marked(span diff.Span) string {
	if p.Arrows {
		return span.Text
	}
	switch span.Op {
	case diff.Removed:
		return "[-" + span.Text + "-]"
	case diff.Added:
		return "{+" + span.Text + "+}"
	}
	return span.Text
}

func colorOf(op diff.Op) string {
	return [...]string{diff.Equal: "", diff.Removed: red, diff.Added: green}[op]
}

func (t *textWriter) paint(code, text string) string {
	if !t.Color || code == "" || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
