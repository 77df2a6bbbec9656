package ui

import (
	"html/template"
	"reflect"
	"slices"
	"strings"

	"whatsnew/cmd/internal/service"
	"whatsnew/monitor/diff"
	"whatsnew/notify/digest"
	"whatsnew/store"
)

// excerpt is a change's edits, or some of them.
type excerpt struct {
	Edits   []shownEdit
	More    bool // something is left out or cut short
	LeftOut int  // edits
}

type shownEdit struct {
	Heading string // if it is not that of the edit before
	Op      service.Op
	Text    template.HTML
}

// brief returns the most telling edits of a change, each cut down to its changed sentences.
func brief(c store.Change, edits int) excerpt {
	const characters = 300
	e := excerpt{LeftOut: max(len(c.Edits)-edits, 0) + c.MoreEdits}
	passages := digest.Excerpt(c, edits, characters)
	e.More = c.Truncated || e.LeftOut > 0 || !reflect.DeepEqual(passages, digest.Excerpt(c, edits, digest.All))
	for _, passage := range passages {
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

// pictureEdits returns the edits of a change that have a picture to show.
func pictureEdits(c store.Change) []store.Edit {
	return slices.DeleteFunc(slices.Clone(c.Edits), func(e store.Edit) bool { return e.OldPicture == 0 && e.NewPicture == 0 })
}

// markUp escapes and marks spans. It leaves out those of one fate, unless that is Equal.
func markUp(spans []diff.Span, without diff.Op) template.HTML {
	var html strings.Builder
	for _, span := range spans {
		escaped := template.HTMLEscapeString(span.Text)
		switch span.Op {
		case diff.Equal:
			html.WriteString(escaped)
		case without:
		case diff.Added:
			html.WriteString("<ins>" + escaped + "</ins>")
		default:
			html.WriteString("<del>" + escaped + "</del>")
		}
	}
	return template.HTML(html.String())
}
