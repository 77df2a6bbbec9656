package webhook

import (
	"encoding/json"
	"net/http"
	"time"

	"whatsnew/notify/digest"
	"whatsnew/store"
)

// A part of a JSON digest holds at most so many changes, and more than one only within
// so many bytes: Express refuses a body over 100 KB unless it is told otherwise.
const (
	maxPartChanges = 200
	maxPartBytes   = 90_000
)

// Payload is a digest, or one part of a large one.
type Payload struct {
	ID          string
	Time        time.Time
	Part, Parts int
	Test        bool // it is the sample that `test-notify` sends
	Changes     []store.Change
	Digest      *digest.Digest // of Changes
}

// Split divides changes into the parts that are each sent under an id of their own.
// Only JSON is split, as the other formats summarise.
func (s Settings) Split(changes []store.Change) ([][]store.Change, error) {
	if _, isChat := serviceOf(s.Format); isChat || s.Template != nil {
		return [][]store.Change{changes}, nil
	}
	var parts [][]store.Change
	start, size := 0, 0
	for i, change := range changes {
		encoded, err := json.Marshal(change)
		if err != nil {
			return nil, err
		}
		if size += len(encoded) + 1; i > start && (size > maxPartBytes || i-start == maxPartChanges) {
			parts, start, size = append(parts, changes[start:i]), i, len(encoded)
		}
	}
	return append(parts, changes[start:]), nil
}

// Messages returns the requests that carry a payload, in order.
func (s Settings) Messages(p Payload) ([]Message, error) {
	if s.Template != nil {
		m, err := execute(s.Template, p)
		return []Message{m}, err
	}
	if service, isChat := serviceOf(s.Format); isChat {
		return service.chat(p.Digest), nil
	}
	return []Message{jsonMessage(envelope(p))}, nil
}

// envelope is the body that docs/webhook.schema.json describes.
func envelope(p Payload) any {
	type data struct {
		ID       string         `json:"id"`
		Subject  string         `json:"subject"`
		Part     int            `json:"part"`
		Parts    int            `json:"parts"`
		Minor    int            `json:"minor"`
		Mentions []string       `json:"mentions,omitempty"`
		Test     bool           `json:"test,omitempty"`
		Changes  []store.Change `json:"changes"`
	}
	return struct {
		Type      string    `json:"type"`
		Timestamp time.Time `json:"timestamp"`
		Data      data      `json:"data"`
	}{"whatsnew.digest", p.Time.UTC(), data{
		p.ID, p.Digest.Subject(), p.Part, p.Parts, p.Digest.Minor, p.Digest.Mentions, p.Test, p.Changes,
	}}
}

func jsonMessage(value any) Message {
	body, _ := json.Marshal(value) // only text, numbers and stored times, which cannot fail
	return Message{http.Header{"Content-Type": {"application/json"}}, body}
}
