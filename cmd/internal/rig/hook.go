package rig

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"testing"
)

// Change is a change as whatsnew's JSON has it.
type Change struct {
	ID                             int64
	Kind, Site, URL, Title, Reason string
	FromURL                        string `json:"from_url"`
	Added, Removed, URLs           []string
	Pages                          int
}

// Changes is a list of them.
type Changes []Change

// News returns the kind and path of each change, as in "changed /p1", sorted.
func (list Changes) News() (news []string) {
	for _, change := range list {
		address, _ := url.Parse(change.URL)
		news = append(news, change.Kind+" "+address.RequestURI())
	}
	slices.Sort(news)
	return news
}

// Hook receives webhooks.
type Hook struct {
	URL string

	mu     sync.Mutex
	status int
	posts  []Post
}

// Post is one attempt at a delivery.
type Post struct {
	ID      string // webhook-id
	Header  http.Header
	Body    []byte
	Status  int     // that it was answered with
	Changes Changes // if the body is in the JSON format
}

// NewHook starts a receiver that accepts everything.
func NewHook(t testing.TB) *Hook {
	h := &Hook{status: http.StatusOK}
	h.URL = serve(t, listen(t), func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the sender has died
		}
		var payload struct{ Data struct{ Changes Changes } }
		_ = json.Unmarshal(body, &payload) // other formats leave it empty
		h.mu.Lock()
		defer h.mu.Unlock()
		h.posts = append(h.posts, Post{r.Header.Get("Webhook-Id"), r.Header, body, h.status, payload.Data.Changes})
		if h.status == HangUp {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(h.status)
	})
	return h
}

// HangUp is the status for accepting a post and dropping the connection before the answer.
const HangUp = 299

// Answer sets the status that posts get from now on.
func (h *Hook) Answer(status int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.status = status
}

// Posts returns every attempt, in order.
func (h *Hook) Posts() []Post {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clip(h.posts)
}

// Changes returns what a receiver ends up with that drops a post whose id it has accepted before.
func (h *Hook) Changes() (changes Changes) {
	accepted := map[string]bool{}
	for _, post := range h.Posts() {
		if post.Status/100 == 2 && !accepted[post.ID] {
			accepted[post.ID], changes = true, append(changes, post.Changes...)
		}
	}
	return changes
}
