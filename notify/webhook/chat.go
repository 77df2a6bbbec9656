package webhook

import (
	"slices"
	"strings"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/text"
	"whatsnew/notify/digest"
)

const (
	// chatEntries is the most entries that a chat is shown.
	chatEntries = 25

	// maxChatURL is the longest address that is linked; a longer one would crowd out the news.
	maxChatURL = 600
)

// run is a stretch of text with one style. Its text is not yet escaped.
type run struct {
	text   string
	url    string
	bold   bool
	op     diff.Op
	arrows bool // it is part of "old → new", which needs no marks in plain text
}

// line is a line of a chat message; an empty one parts two entries.
type line []run

// service is a chat or push service.
type service struct {
	messages int  // the most for one digest
	titled   bool // the subject has a field of its own

	// encode makes one message, and reports whether it is within the service's limits.
	encode func(subject string, lines []line) (m Message, fits bool)
}

// chat fills as many messages as the service allows with the counts and the first entries.
func (s service) chat(d *digest.Digest) []Message {
	detail := digest.Detail{Entries: min(d.Len(), chatEntries), Edits: 3, Characters: 240, Pages: 3}
	if d.Len() > 5 {
		detail.Edits = 1
	}
	for ; ; detail.Entries-- {
		paragraphs := s.paragraphs(d, detail)
		if leftOut := d.LeftOut(detail); leftOut != "" {
			paragraphs = append(paragraphs, []line{{{text: leftOut}}})
		}
		messages := s.pack(d.Subject(), paragraphs)
		if len(messages) > s.messages && detail.Entries > 0 {
			continue
		}
		// The minor differences are named only where that takes no further message.
		var heldBack []line
		for _, mention := range d.HeldBack() {
			heldBack = append(heldBack, line{{text: mention}})
		}
		if fuller := s.pack(d.Subject(), append(paragraphs, heldBack)); heldBack != nil && len(fuller) == len(messages) {
			return fuller
		}
		return messages
	}
}

// paragraphs returns the lines of a digest, in sets that belong in one message.
func (s service) paragraphs(d *digest.Digest, detail digest.Detail) [][]line {
	var paragraphs [][]line
	if !s.titled {
		paragraphs = append(paragraphs, []line{{{text: d.Subject(), bold: true}}})
	}
	groups := d.View(detail)
	for _, group := range groups {
		for i, item := range group.Items {
			lines := itemLines(item)
			if i == 0 && len(groups) > 1 {
				lines = slices.Insert(lines, 0, line{{text: group.Site, bold: true}, {text: ": " + group.Summary}})
			}
			paragraphs = append(paragraphs, lines)
		}
	}
	return paragraphs
}

func itemLines(item digest.Item) []line {
	title := run{text: item.Title, bold: true}
	if len(item.URL) <= maxChatURL {
		title.url = item.URL
	}
	lines := []line{{{text: item.Label + ": "}, title}}
	if len(item.Notes) > 0 {
		lines = append(lines, line{{text: "(" + strings.Join(item.Notes, "; ") + ")"}})
	}
	if item.Value != "" {
		lines = append(lines, line{{text: item.Value, bold: true}})
	}
	for _, passage := range item.Passages {
		shown := line{{text: [...]string{diff.Equal: "│ ", diff.Removed: "│ Removed: ", diff.Added: "│ Added: "}[passage.Op]}}
		if passage.Heading != "" {
			lines = append(lines, line{{text: "§ " + passage.Heading}})
		}
		for _, span := range passage.Spans {
			shown = append(shown, run{text: span.Text, op: span.Op, arrows: passage.Arrows})
		}
		lines = append(lines, shown)
	}
	for _, page := range item.Pages {
		lines = append(lines, line{{text: "· " + text.Clip(page, 200)}})
	}
	if item.MorePages > 0 {
		lines = append(lines, line{{text: "… and " + text.Count(item.MorePages, "more page")}})
	}
	if item.Rest != "" {
		rest := line{{text: "… " + item.Rest}}
		if item.Link != "" {
			rest = append(rest, run{text: ". "}, run{text: "See it in full", url: item.Link})
		}
		lines = append(lines, rest)
	}
	return lines
}

// pack puts paragraphs into messages. One that is too long for a message of its own loses its last lines.
func (s service) pack(subject string, paragraphs [][]line) []Message {
	var (
		messages []Message
		last     []line // of the last message
	)
	for _, paragraph := range paragraphs {
		if len(last) > 0 {
			joined := slices.Concat(last, []line{nil}, paragraph)
			if m, fits := s.encode(subject, joined); fits {
				messages[len(messages)-1], last = m, joined
				continue
			}
		}
		for ; len(paragraph) > 0; paragraph = paragraph[:len(paragraph)-1] {
			if m, fits := s.encode(subject, paragraph); fits {
				messages, last = append(messages, m), paragraph
				break
			}
		}
	}
	return messages
}

// join writes lines with a function for each run.
func join(lines []line, write func(run) string) string {
	var text strings.Builder
	for i, l := range lines {
		if i > 0 {
			text.WriteByte('\n')
		}
		for _, r := range l {
			text.WriteString(write(r))
		}
	}
	return text.String()
}
