package web

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"whatsnew/cmd/internal/rig"
)

var textarea = regexp.MustCompile(`<textarea[^>]* name="([^"]*)"[^>]*>([^<]*)`)

// filledIn returns what a browser would send for a page's form, with some fields replaced.
func (a answer) filledIn(pairs ...string) url.Values {
	form := url.Values{}
	const sent = "main input:not([type=checkbox], [type=radio]), main input[checked]"
	values := a.attributes(sent, "value")
	for i, name := range a.attributes(sent, "name") {
		if form.Add(name, values[i]); slices.Contains(a.attributes("[type=checkbox][checked]", "name"), name) {
			form.Set(name, "on")
		}
	}
	for _, name := range a.attributes("main select", "name") {
		form.Set(name, a.attribute("[name="+name+"] [selected]", "value"))
	}
	for _, area := range textarea.FindAllStringSubmatch(a.body, -1) {
		form.Set(area[1], html.UnescapeString(area[2]))
	}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return form
}

func TestAnEmptyCredentialFieldKeepsWhatItHas(t *testing.T) {
	t.Parallel()
	site, _ := filled(t, "", 0)
	f := newFixture(t, nil)
	auth := func() string {
		saved := f.Catalog.ByName("a").Fetch
		return saved.Username + ":" + saved.Password.Reveal()
	}
	// The password alone is refused, and is still there after that and after a preview.
	page := f.post("/sites/new", f.get("/sites/new").filledIn("url", site.URL, "name", "a", "auth-password", "s3cret")).is(400)
	page = f.post("/sites/new", page.filledIn("auth-username", "ann", "action", "preview")).is(200, "not saved yet").lacks("s3cret")
	f.post("/sites/new", page.filledIn("auth-username", "anne")).is(303)
	f.same("added", auth(), "anne:s3cret")
	for _, step := range []struct {
		typed []string
		want  string
	}{
		{[]string{"auth-username", "bob"}, "bob:s3cret"},
		{[]string{"auth-password", "other"}, "bob:other"},
		{[]string{"auth-username", "eve", "forget", "auth"}, "eve:"},
		{[]string{"forget", "auth"}, ":"},
	} {
		f.post("/sites/a/edit", f.get("/sites/a/edit").filledIn(step.typed...)).is(303)
		f.same(fmt.Sprint(step.typed), auth(), step.want)
	}
}

func TestASavedLoginGoesToNoOtherServer(t *testing.T) {
	t.Parallel()
	site, _ := filled(t, "", 0)
	f := newFixture(t, nil)
	c := f.client()
	f.post("/sites/new", f.get("/sites/new").filledIn("url", site.URL, "name", "a", "charset", "latin2", "tags", "law\r\neu",
		"login-url", site.URL+"/login", "login-username", "ann", "login-password", "s3cret")).is(303)
	f.same("settings", c.read("/sites/a")["settings"], "map[charset:latin2 name:a tags:[law eu] url:"+site.URL+"/]")
	f.get("/sites/a/edit").lacks("s3cret")
	c.call(200, "PATCH", "/sites/a", fmt.Sprintf(`{"login": {"url": %q}}`, site.URL+"/signin"))
	f.same("password", f.Catalog.ByName("a").Login.Password.Reveal(), "s3cret")
	elsewhere := rig.NewSite(t).URL
	c.call(400, "PATCH", "/sites/a", fmt.Sprintf(`{"login": {"url": %q}}`, elsewhere))
	c.call(400, "PATCH", "/sites/a", fmt.Sprintf(`{"url": %q, "login": {"url": %[1]q}}`, elsewhere))
}

func TestAnOldFormUndoesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	c := f.client()
	c.call(201, "POST", "/sites", fmt.Sprintf(`{"name": "a", "url": %q}`, rig.NewSite(t).URL))
	opened := f.get("/sites/a/edit")
	c.call(200, "PATCH", "/sites/a", `{"depth": 3, "strict": true, "ignore": ["#ad"]}`)
	f.post("/sites/a/edit", opened.filledIn("delay", "2s")).is(303)
	saved := f.Catalog.ByName("a")
	f.same("saved", []any{saved.Depth, saved.Extract.Strict, saved.Extract.Ignore, saved.Delay}, "[3 true [#ad] 2s]")

	warned := f.post("/sites/a/edit", opened.filledIn("depth", "5")).is(400, "has become “3”")
	f.post("/sites/a/edit", warned.filledIn()).is(303)
	f.same("depth", f.Catalog.ByName("a").Depth, "5")
}

func TestASitesPageSaysHowItStands(t *testing.T) {
	t.Parallel()
	site, _ := filled(t, "", 3)
	f := newFixture(t, nil)
	c := f.client()
	stands := func() string {
		site := c.read("/sites/a")
		return fmt.Sprint(site["health"], " ", site["checking"])
	}
	added := f.post("/sites/new", url.Values{"url": {site.URL}, "name": {"a"}}).is(303).header.Get("Location")
	f.same("reload", f.get("/"+strings.TrimLeft(added, "./")).header.Get("Refresh"), "2")
	f.post("/sites/a/pause", url.Values{"paused": {"true"}}).is(303)
	f.same("paused", stands(), "paused false")
	f.post("/sites/a/pause", url.Values{"paused": {"false"}}).is(303)
	f.pass()

	site.Handle("/p1", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	f.pass()
	for state, count := range c.read("/sites/a")["pages"].(object) {
		f.same(state, len(c.list("pages", "url", "/sites/a/pages?state=%s", state)), fmt.Sprint(count))
	}
	c.call(200, "PATCH", "/sites/a", `{"delay": "1ms"}`)
	f.same("edited", stands(), "healthy false")
	c.call(200, "PATCH", "/sites/a", `{"auth": {"username": "ann", "password": "right"}}`)
	f.same("with a password", stands(), "healthy true")
}

func (f *fixture) upload(name, content string, fields ...string) answer {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for i := 0; i < len(fields); i += 2 {
		f.must(form.WriteField(fields[i], fields[i+1]))
	}
	if name != "" {
		file, err := form.CreateFormFile("file", name)
		f.must(err)
		_, err = io.WriteString(file, content)
		f.must(err)
	}
	f.must(form.Close())
	return f.ask(http.MethodPost, "/sites/import", body.String(), "Authorization", "Bearer "+token, "Content-Type", form.FormDataContentType())
}

func TestManySitesAreAddedFoundAndManagedAtOnce(t *testing.T) {
	t.Parallel()
	site, inFile := filled(t, "filed", 2)
	f := newFixture(t, rig.Keys{"sites": inFile})
	c := f.client()
	f.upload("", "").is(400, "Paste some")
	f.upload("", "", "list", site.URL+"/p0", "schedule", "whenever").is(400, "schedule", site.URL+"/p0")
	f.upload("", "", "list", site.URL+"/p0\r\n"+site.URL+"/p1\r\n", "tag", "berths").is(200, "Added 2 sites")
	jobs := fmt.Sprintf("name: zoo\nurl: %s/nowhere\n---\nurl: %[1]s/p0\n#%s\n", site.URL, strings.Repeat("x", maxBody))
	f.upload("urls.yaml", jobs).is(200, "Added 1 site from urlwatch", "already")
	f.pass()

	f.get("/sites").is(200, "In trouble 1", "404", "berths · 2")
	f.same("in trouble", c.list("sites", "name", "/sites?health=trouble"), "[zoo]")
	f.same("worst first", c.list("sites", "health", "/sites?sort=health"), "[troubled healthy healthy healthy]")
	f.same("tagged", len(c.list("sites", "name", "/sites?tag=Berths")), "2")

	f.post("/sites", url.Values{"action": {"pause"}}).is(400, "Tick the sites")
	done := f.post("/sites?health=healthy", url.Values{"action": {"pause"}, "all": {"on"}}).is(303).header.Get("Location")
	f.get(done[1:]).is(200, "Paused 2 sites. 1 other can only")
	paused := c.list("sites", "id", "/sites?health=paused")
	f.post("/sites", url.Values{"action": {"check"}, "site": paused[:1]}).is(303)
	f.same("checking", c.list("sites", "checking", "/sites?health=paused"), "[true false]")
	asked := f.post("/sites", url.Values{"action": {"delete"}, "site": paused}).is(200, "Delete 2 sites?")
	f.same("before confirming", len(c.list("sites", "name", "/sites")), "4")
	f.post("/sites", asked.filledIn("action", "delete")).is(303)
	f.same("left", c.list("sites", "name", "/sites"), "[filed zoo]")
}
