package ui

import (
	"encoding/base64"
	"fmt"
	"html/template"
	"reflect"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"whatsnew/cmd/internal/service"
	"whatsnew/monitor/text"
	"whatsnew/notify/digest"
	"whatsnew/store"
)

// functions returns what templates may call.
func functions(zone func() *time.Location) template.FuncMap {
	stamp := func(t time.Time, text string) template.HTML {
		return template.HTML(fmt.Sprintf(`<time datetime="%s" title="%s">%s</time>`, t.UTC().Format(time.RFC3339),
			template.HTMLEscapeString(t.In(zone()).Format("Monday 2 January 2006, 15:04:05 MST")), template.HTMLEscapeString(text)))
	}
	return template.FuncMap{
		"clock":  func(t time.Time) template.HTML { return stamp(t, t.In(zone()).Format("15:04")) },
		"moment": func(t time.Time) template.HTML { return stamp(t, t.In(zone()).Format("2 Jan 2006, 15:04")) },
		"date":   func(t time.Time) string { return t.In(zone()).Format("2 Jan 2006") },
		"ago":    func(t time.Time) template.HTML { return stamp(t, relative(t)) },
		"next": func(t time.Time) template.HTML {
			if time.Until(t) < time.Second {
				return stamp(t, "now")
			}
			return stamp(t, relative(t))
		},
		"number":       func(n any) string { return humanize.Comma(integer(n)) },
		"bytes":        func(n int64) string { return humanize.Bytes(uint64(max(n, 0))) },
		"count":        count,
		"percent":      func(part, whole int64) string { return fmt.Sprintf("%d%%", 100*part/max(whole, 1)) },
		"took":         took,
		"short":        short,
		"prose":        prose,
		"sentence":     func(message string) template.HTML { return prose(sentence(message)) },
		"capitalize":   func(word any) string { return Capitalize(fmt.Sprint(word)) },
		"typed":        typedForm,
		"inlinePNG":    inlinePNG,
		"asset":        asset,
		"headline":     digest.Headline,
		"valueText":    digest.ValueText,
		"brief":        brief,
		"stretches":    stretchesOf,
		"reported":     service.ReportedRows,
		"pictureEdits": pictureEdits,
		"valueChart":   valueChartOf,
		"matchLink":    matchLink,
		"kinds":        store.Kinds,
		"states":       service.PageStates,
		"list":         func(items ...string) []string { return items },
		"pack":         pack,
	}
}

func integer(n any) int64 { return reflect.ValueOf(n).Int() }

func count(n any, noun string) string {
	return humanize.Comma(integer(n)) + " " + english.PluralWord(int(integer(n)), noun, "")
}

func relative(t time.Time) string {
	now := time.Now()
	if ahead := t.Sub(now); ahead > time.Hour {
		t = now.Add(ahead.Round(time.Hour)) // or a pass that has just ended would be due "in 5 hours" of 6
	}
	switch text := humanize.RelTime(t, now, "ago", ""); {
	case text == "now":
		return "just now"
	case t.After(now):
		return "in " + strings.TrimSpace(text)
	default:
		return text
	}
}

func took(pass store.Pass) string {
	if pass.FinishedAt == nil {
		return "under way"
	}
	length := pass.FinishedAt.Sub(pass.StartedAt)
	if length < time.Minute {
		return fmt.Sprintf("%.1f\u00a0s", max(length.Seconds(), 0.1))
	}
	return length.Round(time.Second).String()
}

// short returns an address as people say it.
func short(url string) string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(url, "https://"), "http://"), "/")
}

// Capitalize gives a text a capital letter.
func Capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence makes one of a message that is written as an error is. A key, a path or an
// address at its start keeps its spelling.
func sentence(message string) string {
	if first, _, _ := strings.Cut(message, " "); !strings.ContainsAny(first, ":_./") {
		message = Capitalize(message)
	}
	return strings.TrimSuffix(message, ".") + "."
}

var backquoted = text.Pattern("`([^`]+)`")

// prose shows a message with what it has in backquotes as code.
func prose(message string) template.HTML {
	return template.HTML(backquoted().ReplaceAllString(template.HTMLEscapeString(message), "<code>$1</code>"))
}

// inlinePNG is the address of a picture that is stored nowhere.
func inlinePNG(png []byte) template.URL {
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png))
}

// pack makes one argument for a template of names and values.
func pack(pairs ...any) view {
	packed := view{}
	for i := 0; i+1 < len(pairs); i += 2 {
		packed[fmt.Sprint(pairs[i])] = pairs[i+1]
	}
	return packed
}
