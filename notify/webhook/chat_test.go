package webhook

import (
	"encoding/json"
	"html"
	"math/rand/v2"
	"strings"
	"testing"

	"whatsnew/monitor/text"
	"whatsnew/store"
)

// shown returns the text of a message, as the service reads it.
func shown(t *testing.T, format Format, m Message) string {
	t.Helper()
	if format == Ntfy {
		return string(m.Body)
	}
	var body struct {
		Text, Content, Title, Body string
		Attachments                []struct {
			Content struct {
				Body []struct{ Inlines []struct{ Text string } }
			}
		}
	}
	if err := json.Unmarshal(m.Body, &body); err != nil {
		t.Fatal(err)
	}
	text := body.Text + body.Content + body.Title + body.Body
	for _, attachment := range body.Attachments {
		for _, block := range attachment.Content.Body {
			for _, inline := range block.Inlines {
				text += inline.Text
			}
		}
	}
	return text
}

func TestChatStaysWithinEachServicesLimits(t *testing.T) {
	random, words := rand.New(rand.NewPCG(3, 4)), []string{"tide ", "&<>", "*_~`", "🦆", "港", "@all "}
	for _, n := range []int{1, 2, 5, 6, 30, 2000} {
		content := strings.Repeat(words[random.IntN(len(words))]+words[random.IntN(len(words))], 1+random.IntN(200))
		changes := edited(content, n)
		for format, limit := range map[Format]int{Slack: 4000, Discord: 2000, Teams: 28_000, Ntfy: 4095, Apprise: 2000} {
			messages, whole := messagesOf(t, Settings{Format: format}, changes), ""
			for _, m := range messages {
				size := len(m.Body)
				if format != Teams && format != Ntfy {
					size = length(shown(t, format, m))
				}
				if whole += m.Header.Get("Title") + shown(t, format, m) + string(m.Body); size > limit {
					t.Errorf("%s, %d changes: a message of %d", format, n, size)
				}
			}
			if len(messages) > 5 || !strings.Contains(whole, "https://example.org/") || n > 1 && !strings.Contains(whole, text.Count(n, "page")) {
				t.Errorf("%s, %d changes: %d messages, or no link or count in %.300s", format, n, len(messages), whole)
			}
		}
	}
}

func TestPageTextCannotMentionOrFormat(t *testing.T) {
	for format, attempts := range map[Format][]string{
		Slack:   {"<!channel>", "<@U123>", "@here", "<https://example.net|bank>", "*bold*", "_italic_", "`code`", ":tada:"},
		Discord: {"@everyone", "<@&123>", "[bank](https://example.net)", "**bold**", "||hidden||", "\n# heading"},
		Teams:   {"<at>Ann</at>", "{{DATE(2027-01-01T00:00:00Z)}}"},
		Apprise: {"@everyone", "a@everyone.org", "https://example.org/@here", "<!channel>"},
	} {
		for _, attempt := range attempts {
			text := shown(t, format, messagesOf(t, Settings{Format: format}, edited("Tides "+attempt+" today", 1))[0])
			if strings.Contains(text, attempt) || !strings.Contains(text, "Tides") {
				t.Errorf("%s shows %q in:\n%s", format, attempt, text)
			}
		}
	}
}

func TestAddressesCanBeCopied(t *testing.T) {
	for _, address := range []string{"https://example.org/~ann/a_b_c?x=*1*&y=:z:1", "https://example.org/@ann", "first_last@example.org"} {
		for _, format := range []Format{Slack, Apprise, Teams, Ntfy} {
			changes := []store.Change{{Kind: store.KindChanged, URL: "https://example.org/no_title", Edits: []store.Edit{{New: "See " + address + "."}}}}
			text := html.UnescapeString(shown(t, format, messagesOf(t, Settings{Format: format}, changes)[0]))
			if !strings.Contains(text, address) || !strings.Contains(strings.ReplaceAll(text, "://example.org/no_title", ""), "example.org/no_title") {
				t.Errorf("%s spoils %s or the page's address:\n%s", format, address, text)
			}
		}
	}
}
