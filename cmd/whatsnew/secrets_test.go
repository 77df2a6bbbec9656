package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"whatsnew/cmd/internal/rig"
	"whatsnew/store/storetest"
)

func TestAVariableThatThePageRepeatsIsNeitherStoredNorSent(t *testing.T) {
	t.Parallel()
	const key = "k3y-0f-the-harbour"
	app, site, hook := rig.New(t), rig.NewSite(t), rig.NewHook(t)
	app.Env = append(app.Env, "KEY="+key)
	app.Watch(site.URL + "/?key=${KEY}")
	app.Subscribe(rig.Keys{"webhook": hook.URL})
	publish := func(page int) {
		next := fmt.Sprintf("/p%d?key=%s", page, key)
		site.File("/?key="+key, "text/html", fmt.Sprintf(`<title>Key %s</title><link rel="canonical" href="/?key=%[1]s">`+
			`<p>Next, with %[1]s: %s</p>`+
			`<p><a href="%[2]s">More</a> <a href="/data?key=%[1]s">Data</a> <a href="/old?key=%[1]s">Old</a>`, key, next))
		site.Page(next, "Page for "+key, rig.Sentence(page, 0))
		site.File("/data?key="+key, "application/json", fmt.Sprintf(`{"next": %q}`, site.URL+next))
		site.Handle("/old?key="+key, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, next, http.StatusFound) })
	}
	publish(1)
	seen := app.OK("check")
	publish(2)
	seen += app.OK("check")
	outputHas(t, strings.Join(hook.Changes().News(), " "), "changed /data", "new /p2")

	for _, post := range hook.Posts() {
		seen += string(post.Body)
	}
	var pages []struct{ URL, State string }
	app.JSON(&pages, "pages")
	for _, page := range pages {
		if seen += page.URL; page.State == "watched" {
			seen += app.OK("show", page.URL) + app.OK("show", page.URL, "--raw")
		}
	}
	if strings.Contains(seen, key) {
		t.Errorf("the key is shown:\n%s", seen)
	}
	const tables = `SELECT array_agg(tablename::text) FROM pg_tables WHERE schemaname = 'public'`
	for _, table := range storetest.Value[[]string](t, app.Database(), tables) {
		holds := `SELECT EXISTS (SELECT FROM ` + table + ` r
			WHERE strpos(r::text, $1) + strpos(r::text, encode(convert_to($1, 'UTF8'), 'hex')) > 0)`
		if storetest.Value[bool](t, app.Database(), holds, key) {
			t.Errorf("the table %s holds the key", table)
		}
	}
}
