package webhook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"text/template"
	"text/template/parse"
	"time"

	"whatsnew/monitor/text"
	"whatsnew/notify/digest"
	"whatsnew/store"
)

// templateData is what a template is given.
type templateData struct {
	ID      string
	Time    time.Time
	Subject string
	Minor   int
	Test    bool
	Changes []templateChange

	digest *digest.Digest
}

// Text returns the digest as plain text.
func (d templateData) Text() string {
	detail := digest.Detail{Entries: chatEntries, Edits: 3, Characters: 240, Pages: 3}
	return strings.TrimSpace(digest.Text(d.digest.View(detail), digest.Style{}) + "\n" + d.digest.LeftOut(detail))
}

type templateChange struct {
	store.Change
	Added, Removed []string
}

// encoded is text that is JSON already.
type encoded string

// ParseTemplate reads the text of a `template` file, and tries it on a sample; name is its path.
// In a template that writes JSON, values are escaped for use inside a string.
func ParseTemplate(name, content string) (*template.Template, error) {
	now := time.Now()
	changes := digest.Sample(now)
	sample := Payload{ID: "msg_sample", Time: now, Changes: changes, Digest: digest.New(changes, digest.Options{})}
	read := func() (*template.Template, error) {
		return template.New(name).Funcs(template.FuncMap{
			"join": func(separator string, texts []string) string { return strings.Join(texts, separator) },
			"clip": func(characters int, content string) string { return text.Clip(content, characters) },
			"json": func(value any) (encoded, error) {
				content, err := json.Marshal(value)
				return encoded(content), err
			},
			"inString": inString,
		}).Parse(strings.TrimPrefix(content, "\ufeff"))
	}

	escaping, err := read()
	if err != nil {
		return nil, err
	}
	for _, t := range escaping.Templates() {
		escapeActions(t.Root)
	}
	m, err := execute(escaping, sample)
	if err != nil || isJSON(m.Body) {
		return escaping, err
	}
	return read()
}

// escapeActions ends each action that prints with a call of inString.
func escapeActions(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 {
				node.Pipe.Cmds = append(node.Pipe.Cmds,
					&parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier("inString")}})
			}
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		}
		escapeActions(branch.List)
		escapeActions(branch.ElseList)
	}
}

func inString(value any) (encoded, error) {
	if text, done := value.(encoded); done {
		return text, nil
	}
	quoted, err := json.Marshal(fmt.Sprint(value))
	return encoded(quoted[1 : len(quoted)-1]), err
}

func isJSON(body []byte) bool {
	body = bytes.TrimSpace(body)
	return json.Valid(body) && (body[0] == '{' || body[0] == '[')
}

func execute(t *template.Template, p Payload) (Message, error) {
	data := templateData{
		ID: p.ID, Time: p.Time.UTC(), Subject: p.Digest.Subject(), Minor: p.Digest.Minor, Test: p.Test,
		digest: p.Digest,
	}
	for _, change := range p.Changes {
		added, removed := change.Blocks()
		data.Changes = append(data.Changes, templateChange{change, added, removed})
	}
	var body bytes.Buffer
	if err := t.Execute(&body, data); err != nil {
		return Message{}, err
	}
	contentType := "text/plain; charset=utf-8"
	if isJSON(body.Bytes()) {
		contentType = "application/json"
	}
	return Message{http.Header{"Content-Type": {contentType}}, body.Bytes()}, nil
}
