package ui

import (
	"html/template"
	"strings"

	"whatsnew/cmd/internal/service"
	"whatsnew/monitor/diff"
	"whatsnew/notify/digest"
	"whatsnew/store"
)

// excerpt is a change's edits, or the first of them.
type excerpt struct {
	Edits []shownEdit
	More  bool
}

type shownEdit struct {
	Heading string // if it is not that of the edit before
	Op      service.Op
	Text    template.HTML
}

// brief returns the first edits of a change, each cut down to its changed sentences.
func brief(c store.Change, edits int) excerpt { return excerptOf(c, edits, 300) }

// inFull returns all the edits that a change holds.
func inFull(c store.Change) excerpt { return excerptOf(c, len(c.Edits), digest.All) }

func excerptOf(c store.Change, edits, characters int) excerpt {
	e := excerpt{More: c.Truncated || len(c.Edits) > edits}
	for _, passage := range digest.Excerpt(c, edits, characters) {
		shown := shownEdit{passage.Heading, service.Edited, markUp(passage.Spans, diff.Equal)}
		switch {
		case passage.Op == diff.Added:
			shown.Op = service.Added
		case passage.Op == diff.Removed:
			shown.Op = service.Removed
		case c.Kind == store.KindNew:
			shown.Op = service.Equal
		}
		if strings.HasPrefix(c.Title, shown.Heading) { // the headline says it
			shown.Heading = ""
		}
		e.Edits = append(e.Edits, shown)
	}
	return e
}

// marked is a row's text with its changed words marked: in one run, and for each side.
type marked struct{ Both, Old, New template.HTML }

func marks(row service.Row) marked {
	if row.Op != service.Edited {
		before, after := template.HTML(template.HTMLEscapeString(row.Old)), template.HTML(template.HTMLEscapeString(row.New))
		return marked{max(before, after), before, after} // they are equal, or one is empty
	}
	spans := digest.MarkWords(store.Edit{Old: row.Old, New: row.New})
	return marked{markUp(spans, diff.Equal), markUp(spans, diff.Added), markUp(spans, diff.Removed)}
}

// markUp escapes and marks spans. It leaves out those of one fate, unless that is Equal.
func markUp(spans []diff.Span, without diff.Op) template.HTML {
	var html strings.Builder
	for _, span := range spans {
		text := template.HTMLEscapeString(span.Text)
		switch span.Op {
		case diff.Equal:
			html.WriteString(text)
		case without:
		case diff.Added:
			html.WriteString("<ins>" + text + "</ins>")
		default:
			html.WriteString("<del>" + text + "</del>")
		}
	}
	return template.HTML(html.String())
}
