package catalog_test

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
	"whatsnew/store"
	"whatsnew/store/storetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// opener returns a function that opens a catalog, on one database, with these sites in its file.
func opener(t *testing.T) func(sites string) (*catalog.Catalog, error) {
	st := must(store.Open(t.Context(), storetest.URL(t)))
	t.Cleanup(st.Close)
	return func(sites string) (*catalog.Catalog, error) {
		path := filepath.Join(t.TempDir(), "config.yaml")
		if err := os.WriteFile(path, []byte("sites: "+sites), 0o600); err != nil {
			t.Fatal(err)
		}
		return catalog.Open(t.Context(), st, must(config.Load(path, "test", 0)), slog.New(slog.DiscardHandler))
	}
}

func TestASiteIsKnownByItsNameElseByItsURL(t *testing.T) {
	open := opener(t)
	first := must(open(`[{name: a, url: a.example}]`)).ByName("a").ID
	for _, step := range []struct {
		sites, name string
		same        bool
	}{
		{`[{name: a, url: b.example}]`, "a", true},
		{`[{name: renamed, url: b.example}]`, "renamed", true},
		{`[{name: other, url: c.example}]`, "other", false},
		{`[{name: twin, url: b.example}, {name: renamed, url: b.example}]`, "twin", false},
		{`[{name: either, url: b.example}]`, "either", false},
		{`[{name: renamed, url: b.example}]`, "renamed", true},
	} {
		if id := must(open(step.sites)).ByName(step.name).ID; id == 0 || (id == first) != step.same {
			t.Errorf("%s: %q has id %d, and the first site %d", step.sites, step.name, id, first)
		}
	}
}

func TestSitesFromTheWebReachOtherProcesses(t *testing.T) {
	open := opener(t)
	one, two := must(open(`[{name: a, url: a.example}]`)), must(open(`[{name: b, url: b.example}]`))
	fromFile := two.ByName("b")
	added := must(save(t, one, 0, []byte(`{"name": "w", "url": "w.example"}`)))
	must(save(t, one, added.ID, []byte(`{"name": "w", "url": "w.example", "depth": 3}`)))
	if err := two.Refresh(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := two.ByID(added.ID); got == nil || got.Depth != 3 || two.ByName("a") != nil || two.ByName("b") != fromFile {
		t.Errorf("the other process has %v", two.Sites())
	}
	if _, err := save(t, one, 0, []byte(`{"name": "b", "url": "x.example"}`)); !errors.Is(err, store.ErrNameTaken) {
		t.Errorf("adding a name of another file: %v", err)
	}
	if _, err := save(t, one, fromFile.ID, []byte(`{"url": "x.example"}`)); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("editing a site from a file: %v", err)
	}
	if _, err := open(`[{name: w, url: elsewhere.example}]`); err == nil {
		t.Error("a file took the name of a site from the web for another address")
	}
}

func TestARememberedURLKeepsItsFlagsAndThenItsHistory(t *testing.T) {
	open := opener(t)
	c := must(open(`[{name: a.example, url: "https://elsewhere.example"}]`))
	first := must(c.Remember(t.Context(), "https://ann:secret@a.example", map[string]any{"depth": 1, "delay": "3s"}))
	again := must(c.Remember(t.Context(), "a.example", map[string]any{"depth": 2}))
	if want := `{"delay":"3s","depth":1,"max_pages":200,"url":"https://a.example/"}`; string(first.Keys) != want || first.Fetch.Username != "ann" {
		t.Errorf("stored %s, want %s", first.Keys, want)
	}
	if again.ID != first.ID || again.Depth != 2 || again.Delay != first.Delay || again.ID == c.ByName("a.example").ID {
		t.Errorf("first %+v, then %+v", first, again)
	}
	if id := must(open(`[{name: kept, url: a.example}]`)).ByName("kept").ID; id != first.ID {
		t.Errorf("made permanent, it has id %d, not %d", id, first.ID)
	}
}

func save(t *testing.T, c *catalog.Catalog, id int64, keys []byte) (*catalog.Site, error) {
	saved := must(c.Save(t.Context(), catalog.Edit{ID: id, Keys: keys}))[0]
	return saved.Site, saved.Err
}
