package webhook

import (
	"mime"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf16"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/text"
	"whatsnew/notify/digest"
)

// The most that one message holds.
const (
	slackLimit   = 4000   // characters: Slack's advice, past which it splits a message
	discordLimit = 2000   // characters
	teamsLimit   = 18_000 // bytes of JSON; the limit of 28 KB is on the message that Teams makes of them
	ntfyLimit    = 4000   // bytes; at 4,096 the message becomes an attachment
	appriseLimit = 1800   // characters; Apprise has no limit, but with a title this fits Discord's
)

func serviceOf(format Format) (s service, isChat bool) {
	s, isChat = map[Format]service{
		Slack:   {messages: 3, encode: slack},
		Discord: {messages: 5, encode: discord},
		Teams:   {messages: 2, encode: teams},
		Ntfy:    {messages: 1, titled: true, encode: ntfy}, // each one rings a phone
		Apprise: {messages: 1, titled: true, encode: apprise},
	}[format]
	return s, isChat
}

// length counts as JavaScript does, which is never less than a count of code points.
func length(text string) int { return len(utf16.Encode([]rune(text))) }

func slack(_ string, lines []line) (Message, bool) {
	text := join(lines, func(r run) string {
		text := aroundAddresses(r.text, slackText, func(address string) string {
			switch {
			case r.url != "": // a link's label cannot hold another
				return slackEscape(address)
			case strings.Contains(address, "://"):
				return "<" + slackEscape(address) + ">"
			}
			return "<mailto:" + address + "|" + address + ">"
		})
		if r.url != "" {
			if strings.HasSuffix(r.url, "://"+r.text) { // a page without a title
				text = slackEscape(r.text)
			}
			text = "<" + slackEscape(safeURL(r.url)) + "|" + text + ">"
		}
		switch { // a mark counts only at a word's edge, which the gap gives it
		case r.bold:
			return enclose("*", text)
		case r.op == diff.Removed:
			return gap + enclose("~", text) + gap
		case r.op == diff.Added:
			return gap + enclose("*", text) + gap
		}
		return text
	})
	return jsonMessage(map[string]any{"text": text, "unfurl_links": false, "unfurl_media": false}), length(text) <= slackLimit
}

func slackEscape(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}

// slackUnderscores matches underscores at the edge of a word.
var slackUnderscores = text.Pattern(`\b_+|_+\b`)

// slackText puts look-alikes in the place of mrkdwn's marks, which have no escape. An
// underscore inside a word, as in a file's name, is no mark.
func slackText(text string) string {
	lookAlikes := func(marks string) string { return strings.Repeat("ˍ", len(marks)) }
	text = slackUnderscores().ReplaceAllStringFunc(defuse(text), lookAlikes)
	return strings.NewReplacer("*", "∗", "~", "∼", "`", "ˋ").Replace(slackEscape(text))
}

func discord(_ string, lines []line) (Message, bool) {
	// Marks that count only at the start of a line need no escape, as page text is never there.
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "~", `\~`, "`", "\\`",
		"|", `\|`, "[", `\[`, "]", `\]`, "://", `\://`)
	text := join(lines, func(r run) string {
		text := escape.Replace(defuseProse(r.text))
		switch {
		case r.bold || r.op == diff.Added:
			text = enclose("**", text)
		case r.op == diff.Removed:
			text = enclose("~~", text)
		}
		if r.url != "" {
			text += " <" + safeURL(r.url) + ">"
		}
		return text
	})
	const suppressEmbeds = 1 << 2
	body := map[string]any{"content": text, "allowed_mentions": map[string]any{"parse": []string{}}, "flags": suppressEmbeds}
	return jsonMessage(body), length(text) <= discordLimit
}

// teams writes an Adaptive Card of text runs, which take no Markdown.
func teams(_ string, lines []line) (Message, bool) {
	var body []any
	for i, l := range lines {
		if l == nil {
			continue
		}
		var inlines []any
		for _, r := range l {
			words := strings.ReplaceAll(defuseProse(r.text), "{{", "{"+gap+"{") // as in {{DATE(…)}}
			inline := map[string]any{"type": "TextRun", "text": words}
			if r.bold || r.op == diff.Added {
				inline["weight"] = "Bolder"
			}
			switch r.op {
			case diff.Added:
				inline["color"] = "Good"
			case diff.Removed:
				inline["color"], inline["strikethrough"] = "Attention", true
			}
			if r.url != "" {
				inline["selectAction"] = map[string]any{"type": "Action.OpenUrl", "url": safeURL(r.url)}
			}
			inlines = append(inlines, inline)
		}
		block := map[string]any{"type": "RichTextBlock", "inlines": inlines, "spacing": "None"}
		if i > 0 && lines[i-1] == nil {
			block["spacing"] = "Medium"
		}
		body = append(body, block)
	}
	m := jsonMessage(map[string]any{"type": "message", "attachments": []any{map[string]any{
		"contentType": "application/vnd.microsoft.card.adaptive",
		"content": map[string]any{
			"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.2",
			"msteams": map[string]any{"width": "Full"}, "body": body,
		},
	}}})
	return m, len(m.Body) <= teamsLimit
}

func plain(lines []line, escape func(string) string) string {
	return join(lines, func(r run) string {
		text := digest.Passage{Arrows: r.arrows}.Marked(diff.Span{Op: r.op, Text: escape(r.text)})
		if r.url != "" {
			text += "\n" + safeURL(r.url)
		}
		return text
	})
}

// ntfy shows a body as it is, unless a header asks for Markdown.
func ntfy(subject string, lines []line) (Message, bool) {
	text := plain(lines, func(text string) string { return text })
	header := http.Header{
		"Content-Type": {"text/plain; charset=utf-8"},
		"Title":        {mime.BEncoding.Encode("utf-8", strings.ReplaceAll(subject, "=?", "= ?"))},
	}
	for _, l := range lines {
		for _, r := range l {
			if r.url != "" && header["Click"] == nil &&
				!strings.ContainsFunc(r.url, func(r rune) bool { return r > unicode.MaxASCII }) {
				header.Set("Click", safeURL(r.url))
			}
		}
	}
	return Message{header, []byte(text)}, len(text) <= ntfyLimit
}

func apprise(subject string, lines []line) (Message, bool) {
	text := plain(lines, defuseProse)
	body := map[string]any{"title": defuseProse(subject), "body": text, "type": "info", "format": "text"}
	return jsonMessage(body), length(text) <= appriseLimit
}
