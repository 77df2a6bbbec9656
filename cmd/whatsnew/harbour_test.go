package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"whatsnew/cmd/internal/rig"
)

// harbour is a few watched sites and a receiver, with a record of the edits against which
// to audit what was received.
type harbour struct {
	t         *testing.T
	app       *rig.App
	hook      *rig.Hook
	sites     []*rig.Site
	revisions [][]int // the latest, by site and page
	baseline  int     // pages that each site began with
}

// newHarbour returns one whose baseline is taken.
func newHarbour(t *testing.T, app *rig.App, sites, pages int, keys rig.Keys) *harbour {
	t.Helper()
	h := &harbour{t: t, app: app, hook: rig.NewHook(t), baseline: pages}
	app.Subscribe(rig.Keys{"webhook": h.hook.URL})
	for range sites {
		site := rig.NewSite(t)
		site.Fill(pages)
		app.Watch(site.URL, rig.Keys{"schedule": "@every 1s"}, keys)
		h.sites, h.revisions = append(h.sites, site), append(h.revisions, make([]int, pages))
	}
	app.Check()
	return h
}

func (h *harbour) edit(site, page int) {
	h.revisions[site][page]++
	h.sites[site].Edit(page, h.revisions[site][page])
}

func (h *harbour) editSome(random *rand.Rand, edits int) {
	for range edits {
		site := random.IntN(len(h.sites))
		h.edit(site, random.IntN(len(h.revisions[site])))
	}
}

func (h *harbour) editAll() {
	for site, pages := range h.revisions {
		for page := range pages {
			h.edit(site, page)
		}
	}
}

func (h *harbour) addPage(site int) {
	h.revisions[site] = append(h.revisions[site], 0)
	h.sites[site].Fill(len(h.revisions[site]))
}

// requests counts those that all the sites have had.
func (h *harbour) requests() (count int) {
	for _, site := range h.sites {
		count += len(site.Requests())
	}
	return count
}

// awaitAll waits until the receiver knows the latest revision of every page.
func (h *harbour) awaitAll() {
	h.t.Helper()
	var behind []string
	defer func() {
		if h.t.Failed() {
			h.t.Logf("not received: %q", behind)
		}
	}()
	rig.Until(h.t, "every change", func() bool {
		behind = h.audit()
		return len(behind) == 0
	})
}

// audit fails the test if the receiver has been told anything twice, or with a gap: each change
// to a page must begin with the text that the last one ended with. It returns the revisions
// that the receiver has yet to hear of.
func (h *harbour) audit() (behind []string) {
	h.t.Helper()
	digests := map[string]rig.Changes{}
	for _, post := range h.hook.Posts() {
		if first, again := digests[post.ID]; again && fmt.Sprint(first) != fmt.Sprint(post.Changes) {
			h.t.Fatalf("digest %s came as %v and again as %v", post.ID, first, post.Changes)
		}
		digests[post.ID] = post.Changes
	}

	known, current := map[string]string{}, map[string]string{} // by URL
	for site, pages := range h.revisions {
		for page, revision := range pages {
			url := fmt.Sprint(h.sites[site].URL, "/p", page)
			if current[url] = rig.Sentence(page, revision); page < h.baseline {
				known[url] = rig.Sentence(page, 0)
			}
		}
	}
	received := map[int64]bool{}
	for _, change := range h.hook.Changes() {
		switch {
		case received[change.ID]:
			h.t.Fatalf("in two digests: %+v", change)
		case change.Kind == "failing" || change.Kind == "recovered" || change.Kind == "changed" && strings.HasSuffix(change.URL, "/"):
		case change.Kind == "new" && known[change.URL] == "" && len(change.Added) > 0,
			change.Kind == "changed" && slices.Equal(change.Removed, []string{known[change.URL]}):
			known[change.URL] = change.Added[len(change.Added)-1]
		default:
			h.t.Fatalf("after %q came %+v", known[change.URL], change)
		}
		received[change.ID] = true
	}
	maps.DeleteFunc(current, func(url, text string) bool { return known[url] == text })
	return slices.Sorted(maps.Values(current))
}
