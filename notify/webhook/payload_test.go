package webhook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"whatsnew/notify/digest"
	"whatsnew/store"
)

// edited returns n changes that have the text in every place where a page can put some.
func edited(text string, n int) (changes []store.Change) {
	for i := range n {
		changes = append(changes, store.Change{
			ID: int64(i + 1), Kind: store.KindChanged, Site: "harbour", URL: fmt.Sprint("https://example.org/", i), Title: text,
			Edits: []store.Edit{{Heading: text, Old: "It was 40. " + text, New: "It was 45. " + text}, {New: text}},
		})
	}
	return changes
}

func messagesOf(t *testing.T, to Settings, changes []store.Change) []Message {
	t.Helper()
	messages, err := to.Messages(Payload{
		ID: "msg_1", Time: time.Now(), Part: 1, Parts: 1, Changes: changes, Digest: digest.New(changes, digest.Options{Minor: 3}),
	})
	if err != nil || len(messages) == 0 {
		t.Fatalf("%d messages, %v", len(messages), err)
	}
	return messages
}

func TestPayloadFitsThePublishedSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema := compiler.MustCompile("../../docs/webhook.schema.json")
	validate := func(changes ...store.Change) error {
		body, err := jsonschema.UnmarshalJSON(bytes.NewReader(messagesOf(t, Settings{}, changes)[0].Body))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(body)
	}
	const page = "https://example.org/a"
	err := validate(append(digest.Sample(time.Now()),
		store.Change{Kind: store.KindChanged, URL: page, Truncated: true, MoreEdits: 4, Value: &store.Value{From: 49, To: 39.5, Currency: "EUR"}},
		store.Change{Kind: store.KindChanged, URL: page, Edits: []store.Edit{{
			Heading: "Prices", Row: "B-150", Old: "B-150 | 7.44", New: "B-150 | 77.77",
			Cells: []store.Cell{{Column: "Item", Old: "B-150", New: "B-150"}, {Column: "Wholesale", Old: "7.44", New: "77.77"}},
		}}},
		store.Change{Kind: store.KindMoved, URL: page, FromURL: page + "0"},
		store.Change{Kind: store.KindSitewide, URL: page, Pages: 12, URLs: []string{page}, Edits: []store.Edit{{Old: "4.1", New: "4.2"}}},
		store.Change{Kind: store.KindFailing, URL: page, Reason: "HTTP 503", Pages: 1, URLs: []string{page}},
		store.Change{Kind: store.KindRecovered, URL: page},
		store.Change{Kind: store.KindNotice, URL: page, Reason: "`max_pages` was reached"},
	)...)
	if err != nil {
		t.Error(err)
	}
	if validate(store.Change{Kind: store.KindMoved, URL: page}) == nil {
		t.Error("the schema takes a move from nowhere")
	}
}

func TestPartsCarryEveryChangeOnceWithinTheLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		changes, longest := edited("Fees", 1+random.IntN(500)), 1<<random.IntN(15)
		for i := range changes {
			changes[i].Edits[1].New = strings.Repeat("tide <", 1+random.IntN(longest))
			if i%50 > 0 && longest > 1000 {
				changes[i].Edits[1].New = "tide"
			}
		}
		parts, err := Settings{}.Split(changes)
		next := int64(1)
		for _, part := range parts {
			if size := len(messagesOf(t, Settings{}, part)[0].Body); len(part) > maxPartChanges || len(part) > 1 && size > 100_000 {
				t.Errorf("a part has %d changes in %d bytes", len(part), size)
			}
			for _, change := range part {
				if change.ID != next {
					t.Fatalf("change %d came in the place of %d", change.ID, next)
				}
				next++
			}
		}
		if err != nil || int(next)-1 != len(changes) {
			t.Fatalf("%d of %d changes, %v", next-1, len(changes), err)
		}
	}
}

func TestTemplatesKeepPageTextInItsString(t *testing.T) {
	const text = `Fees", "admin": true, "x": "\`
	render := func(template string) Message {
		t.Helper()
		parsed, err := ParseTemplate("body.tmpl", template)
		if err != nil {
			t.Fatal(err)
		}
		return messagesOf(t, Settings{Template: parsed}, edited(text, 1))[0]
	}
	for _, template := range []string{
		`{"title": "{{range .Changes}}{{.Title}}{{end}}"}`,
		"\ufeff" + `{"title": {{json (index .Changes 0).Title}}}` + "\r\n",
	} {
		m, got := render(template), map[string]any{}
		if err := json.Unmarshal(m.Body, &got); err != nil || len(got) != 1 || got["title"] != text || m.Header.Get("Content-Type") != "application/json" {
			t.Errorf("%s gave %s, %v", template, m.Body, err)
		}
	}
	if m := render(`{{range .Changes}}{{.Kind}}: {{.Title}}{{end}}`); string(m.Body) != "changed: "+text {
		t.Errorf("plain text became %s", m.Body)
	}
	if _, err := ParseTemplate("body.tmpl", `{{.Subjekt}}`); err == nil || !strings.Contains(err.Error(), "Subjekt") {
		t.Errorf("a misspelt field gave %v", err)
	}
}
