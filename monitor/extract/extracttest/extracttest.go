// Package extracttest makes pages and documents for the tests of the packages that compare them.
package extracttest

import (
	"fmt"
	"strings"
	"testing"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/scope"
)

// The site that the pages are on, and their usual Content-Type.
const (
	Origin   = "https://example.org"
	HTMLType = "text/html; charset=utf-8"
)

// ReadSource reads a body under a site's settings, and ends the test if it can't.
func ReadSource(t testing.TB, source extract.Source, settings extract.Settings) *extract.Document {
	t.Helper()
	rules, err := extract.Compile(settings)
	if err != nil {
		t.Fatal(err)
	}
	doc, err := extract.NewReader(formats.NewReader(""), scope.NewResolver()).Read(t.Context(), source, rules)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// Read reads a body that was served at /page.
func Read(t testing.TB, contentType, body string, settings extract.Settings) *extract.Document {
	t.Helper()
	return ReadSource(t, extract.Source{URL: Origin + "/page", ContentType: contentType, Body: []byte(body)}, settings)
}

// HTML reads a page under the default settings.
func HTML(t testing.TB, body string) *extract.Document {
	t.Helper()
	return Read(t, HTMLType, body, extract.Settings{})
}

// Paragraph is long enough to be prose, and differs with n.
func Paragraph(n int) string {
	return fmt.Sprintf("<p>Clause %d of the harbour rules says that each berth holder keeps the quay clear, "+
		"moors as the harbour master directs, and makes good whatever damage the vessel does to the pontoons, "+
		"the ladders or the lights along the wall.</p>", n)
}

// Paragraphs returns the paragraphs from 0 up to count.
func Paragraphs(count int) (text string) {
	for n := range count {
		text += Paragraph(n)
	}
	return text
}

// InMain puts markup amid a page's content.
func InMain(markup string) string {
	return "<title>Harbour</title><main><h1>Harbour</h1>" + Paragraph(1) + markup + Paragraph(2) + "</main>"
}

// Variants splits "a {b|c} d" into "a b d" and "a c d".
func Variants(text string) (before, after string) {
	for {
		head, rest, found := strings.Cut(text, "{")
		before, after = before+head, after+head
		if !found {
			return before, after
		}
		choice, tail, _ := strings.Cut(rest, "}")
		old, now, _ := strings.Cut(choice, "|")
		before, after, text = before+old, after+now, tail
	}
}

// Versions reads both variants of a page.
func Versions(t testing.TB, page string) (before, after *extract.Document) {
	t.Helper()
	old, now := Variants(page)
	return HTML(t, old), HTML(t, now)
}
