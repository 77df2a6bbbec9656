package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whatsnew/cmd/internal/rig"
	"whatsnew/migrations"
	"whatsnew/store/storetest"
)

// testdata/schemas holds a backup of each schema, with what its release read from that database.
// Once a release has shipped, its two files are never written again.
var writeSchema = flag.Bool("write-schema", false, "have TestWriteSchema save a backup of the current schema")

// schemaFile names the current schema's backup or reading.
func schemaFile(extension string) string {
	files, _ := fs.Glob(migrations.Files, "*.sql")
	number, _, _ := strings.Cut(files[len(files)-1], "_")
	path, _ := filepath.Abs(filepath.Join("testdata", "schemas", number+extension))
	return path
}

// oldHarbour is the installation that the backups are of.
type oldHarbour struct {
	app    *rig.App
	site   *rig.Site
	hooks  map[string]*rig.Hook
	yearly rig.Keys
}

func newOldHarbour(t *testing.T) *oldHarbour {
	h := &oldHarbour{app: rig.New(t), site: rig.NewSiteAt(t, "127.77.0.1:18077")}
	h.hooks = map[string]*rig.Hook{"prompt": rig.NewHook(t), "yearly": rig.NewHook(t)}
	h.app.Watch(h.site.URL, rig.Keys{"name": "harbour", "schedule": "0 0 1 1 *", "delay": "20ms"})
	h.app.Subscribe(rig.Keys{"name": "prompt", "webhook": h.hooks["prompt"].URL})
	h.yearly = h.app.Subscribe(rig.Keys{"name": "yearly", "webhook": h.hooks["yearly"].URL, "schedule": "0 0 1 1 *"})
	return h
}

// edits returns the site's history, one step a pass.
func (h *oldHarbour) edits() []func() {
	tides := func(stamp string) {
		h.site.File("/p3", "text/html", "<title>Tides</title><main><p>High water is at noon, and low water at six.</main><footer>Page made at "+stamp+"</footer>")
	}
	return []func(){
		func() {
			h.site.Fill(6)
			tides("09:00:01")
			h.site.File("/p4", "application/json", `{"fee": 12, "harbour": "Ærøskøbing"}`)
		},
		func() {
			h.site.Fill(7)
			h.site.Edit(0, 1)
			h.site.Handle("/p2", answerWith(http.StatusGone))
			tides("10:30:02")
		},
		func() {
			h.site.Edit(0, 2)
			h.site.File("/p4", "application/json", `{"fee": 14, "harbour": "Ærøskøbing"}`)
		},
		func() { h.site.Edit(1, 1) },
	}
}

// reading is all that can be seen of a database. It has only the fields that every release must keep.
type reading struct {
	Rows    map[string]int // by table
	Token   string
	Pages   []struct{ Site, URL, Title, State string }
	History map[string][]oldVersion
	Found   []struct{ URL string }
}

type oldVersion struct {
	Version   int    `json:"version"`
	FetchedAt string `json:"fetched_at"`
	Minor     any    `json:"minor"`
	Body      string
}

func (h *oldHarbour) read(t *testing.T) (r reading) {
	r.Rows, r.History = map[string]int{}, map[string][]oldVersion{}
	for _, table := range storetest.Value[[]string](t, h.app.Database(),
		`SELECT array_agg(tablename::text) FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^(river|goose)_'`) {
		r.Rows[table] = storetest.Value[int](t, h.app.Database(), `SELECT count(*) FROM `+table)
	}
	r.Token = h.app.OK("token")
	h.app.JSON(&r.Pages, "pages")
	for _, page := range r.Pages {
		var versions []oldVersion
		h.app.JSON(&versions, "history", page.URL)
		for i, v := range versions {
			versions[i].Body = h.app.OK("show", page.URL, "--raw", "--version", fmt.Sprint(v.Version))
		}
		r.History[page.URL] = versions
	}
	h.app.JSON(&r.Found, "search", "tides")
	return r
}

func TestWriteSchema(t *testing.T) {
	if !*writeSchema {
		t.Skip("it runs with -write-schema")
	}
	h := newOldHarbour(t)
	edits := h.edits()
	for _, edit := range edits[:2] {
		edit()
		h.app.Check()
	}
	// One digest stays unsent, and one pass is cut short with a difference pending.
	edits[2]()
	h.hooks["prompt"].Answer(http.StatusBadGateway)
	h.app.Fails(1, "not sent", "check")
	edits[3]()
	h.site.Forget()
	h.site.Handle("/p5", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	check := h.app.Start("check")
	rig.Until(t, "the last pass", func() bool { return h.site.Count("/p5") > 0 })
	check.Stop()
	storetest.Exec(t, h.app.Database(), `
		INSERT INTO sessions VALUES ('\x01', now());
		INSERT INTO pictures (site_id, hash, data) VALUES (1, 1, 'a small copy');
		INSERT INTO screenshots SELECT min(page_id), 1, 'a screenshot' FROM versions;
		INSERT INTO reported_places VALUES (1, 1);
		INSERT INTO recipients VALUES ('hash', now());
		INSERT INTO signups (address, mailbox, site_ids, schedule, created_at) VALUES ('a@example.org', 'a@example.org', '{1}', 'daily', now())`)
	h.read(t) // makes the token and the search index
	r := h.read(t)
	for table, rows := range r.Rows {
		if rows == 0 {
			t.Fatalf("nothing has put a row in %s", table)
		}
	}
	h.app.OK("backup", schemaFile(".backup"))
	text, _ := json.MarshalIndent(r, "", " ")
	if err := os.WriteFile(schemaFile(".json"), text, 0o644); err != nil {
		t.Fatal(err)
	}
}

// layout lists a database's columns, indexes and constraints.
func layout(t *testing.T, url string) []string {
	return storetest.Value[[]string](t, url, `SELECT array_agg(line ORDER BY line) FROM (
		SELECT concat_ws(' ', table_name, column_name, udt_name, is_nullable, column_default) FROM information_schema.columns WHERE table_schema = 'public'
		UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
		UNION ALL SELECT conname::text FROM pg_constraint WHERE connamespace = 'public'::regnamespace AND contype <> 'n'
	) lines (line)`)
}

func TestEachSchemaIsMigratedAndReadBackWhole(t *testing.T) {
	t.Parallel()
	backups, _ := filepath.Glob(filepath.Join(filepath.Dir(schemaFile("")), "*.backup"))
	if !slices.Contains(backups, schemaFile(".backup")) {
		t.Error("the current schema has no backup; run: go test ./cmd/whatsnew -run TestWriteSchema -write-schema")
	}
	fresh := rig.New(t)
	fresh.OK("token")
	for _, backup := range backups {
		t.Run(filepath.Base(backup), func(t *testing.T) {
			h := newOldHarbour(t)
			h.app.OK("restore", backup)
			if got, want := layout(t, h.app.Database()), layout(t, fresh.Database()); !slices.Equal(got, want) {
				t.Fatalf("migrating gives another schema than starting afresh; was a migration edited?\nmigrated: %q\nafresh: %q", got, want)
			}
			h.requireReading(t, strings.TrimSuffix(backup, ".backup")+".json")

			// The pass is finished, nothing else is news, and each subscription gets what it was owed.
			for _, edit := range h.edits() {
				edit()
			}
			delete(h.yearly, "schedule")
			checkFinds(t, h.app, "changed /p1")
			checkFinds(t, h.app)
			for name, want := range map[string][]string{
				"prompt": {"changed /p0", "changed /p1", "changed /p4"},
				"yearly": {"changed /p0", "changed /p0", "changed /p1", "changed /p4", "new /p6", "removed /p2"},
			} {
				if got := h.hooks[name].Changes().News(); !slices.Equal(got, want) {
					t.Errorf("%s got %q, want %q", name, got, want)
				}
			}
			h.site.Edit(0, 3)
			if news := checkFinds(t, h.app, "changed /p0").Changes[0]; !slices.Equal(news.Removed, []string{rig.Sentence(0, 2)}) {
				t.Errorf("a later edit shows as %+v", news)
			}
		})
	}
}

func (h *oldHarbour) requireReading(t *testing.T, file string) {
	var want reading
	text, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(text, &want)
	}
	if err != nil {
		t.Fatal(err)
	}
	got := h.read(t)
	for table := range got.Rows {
		// The search index is rebuilt and not kept; Found shows that it works.
		if _, old := want.Rows[table]; !old || strings.HasPrefix(table, "search_") {
			delete(got.Rows, table)
			delete(want.Rows, table)
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("it reads back as\n%+v\nand not\n%+v", got, want)
	}
}

// It is not parallel, since the backup's site has one address.
func TestEditsMadeDuringAnUpgradeFromSchema3AreNews(t *testing.T) {
	h := newOldHarbour(t)
	backup, _ := filepath.Abs(filepath.Join("testdata", "schemas", "0003.backup"))
	h.app.OK("restore", backup)
	for _, edit := range h.edits() {
		edit()
	}
	h.site.Edit(5, 1)
	// That release would not have seen this edit.
	stored := h.app.OK("show", h.site.URL+"/p6", "--raw")
	h.site.File("/p6", "text/html", strings.Replace(stored, rig.Sentence(6, 0), "<del>"+rig.Sentence(6, 0)+"</del>", 1))
	checkFinds(t, h.app, "changed /p1", "changed /p5", "changed /p6")
	checkFinds(t, h.app)
}
