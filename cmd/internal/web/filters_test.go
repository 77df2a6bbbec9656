package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"whatsnew/cmd/internal/rig"
)

// news runs a pass, and returns the paths of the pages that it reports.
func (c *client) news(site *rig.Site) (paths []string) {
	c.t.Helper()
	before := len(c.list("changes", "url", "/changes"))
	c.pass()
	all := c.list("changes", "url", "/changes")
	for _, address := range all[:len(all)-before] {
		paths = append(paths, strings.TrimPrefix(address, site.URL))
	}
	return paths
}

func TestIgnoringAPartHidesThatPartAloneUntilItIsUndone(t *testing.T) {
	t.Parallel()
	site, f := rig.NewSite(t), newFixture(t, nil)
	c := f.client()
	site.Page("/", "Zoo", "Animal of the day: heron", "The fee is ten euros.", rig.Link("/fees"))
	site.Page("/fees", "Zoo", "Children pay two euros.")
	f.post("/sites/new", url.Values{"url": {site.URL}, "name": {"zoo"}}).is(303)
	f.pass()
	site.Page("/", "Zoo", "Animal of the day: otter", "The fee is ten euros.", rig.Link("/fees"))
	f.pass()

	history := "/pages/" + c.list("pages", "id", "/sites/zoo/pages")[0]
	form := url.Values{"selector": {f.get(history).attribute("[name=selector]", "value")}}
	f.post("/sites/zoo/ignore", form).is(200, "on 1 of the 2 pages", "Animal of the day: otter").lacks("The fee", "Children")
	f.get("/sites/zoo").is(200).lacks("Animal of the day")
	f.post("/sites/zoo/edit", url.Values{"url": {site.URL}, "selector": form["selector"]}).is(200, "from 1 of the 2 pages")
	form.Set("confirmed", "true")
	f.post("/sites/zoo/ignore", form).is(303)
	rules := f.get("/sites/zoo").is(200, "Ignores the text that begins “Animal of the day:”")

	site.Page("/", "Zoo", "The fee is ten euros.", "Animal of the day: lion", rig.Link("/fees"))
	site.Page("/fees", "Zoo", "Children pay three euros.")
	f.same("news after the part moved", c.news(site), "[/fees]")
	site.Page("/", "Zoo", "The fee is twelve euros.", "Animal of the day: lion", rig.Link("/fees"))
	f.same("news of what took its place", c.news(site), "[/]")

	undo := url.Values{"key": {"ignore"}, "value": {rules.attribute("#filters [name=value]", "value")}}
	f.post("/sites/zoo/filters/remove", undo).is(303)
	f.post("/sites/zoo/filters/remove", undo).is(404)
	site.Page("/", "Zoo", "The fee is twelve euros.", "Animal of the day: tapir", rig.Link("/fees"))
	f.same("news after undoing", c.news(site), "[/]")

	site.Page("/", "Zoo", "The fee is twelve euros.", rig.Link("/fees"))
	f.pass()
	f.get(history).is(200, "tapir").lacks(`name="selector"`)
	f.post("/sites/zoo/ignore", url.Values{"selector": {"main"}}).is(200, "Nothing would be left of 2 pages")
}

func TestThePreviewShowsAllThatIsReadAndLetsPartsBeChosen(t *testing.T) {
	t.Parallel()
	site := rig.NewSite(t)
	site.File("/", "text/html", `<main><h1>Zoo</h1><p>Animal of the day: heron</p><img src="/heron.jpg" alt="A heron">
		<h2>Fees</h2><p>Adults pay <s>twelve</s> ten euros, <a href="/pay">online</a> too.</p><button disabled>Book</button></main>`)
	f := newFixture(t, rig.Keys{"defaults": rig.Keys{"delay": "0s", "ignore": []string{".ad"}}})
	press := func(name, value string) answer {
		return f.post("/sites/new", url.Values{"url": {site.URL}, name: {value}}).is(200)
	}
	preview := press("action", "preview").is(200, "[picture: heron.jpg]", "struck out: twelve", "no longer available", "/pay</span>")
	parts := preview.attributes("[name=watch-part]", "value")
	press("selector", parts[1]).is(200, "“Animal of the day: heron” is ignored", ">.ad\n//p[").lacks(">Animal of the day")
	press("watch-part", parts[2]).is(200, "Only the section “Fees” is watched", "Adults pay").lacks("Animal of the day")
	f.same("sites saved", len(f.client().list("sites", "name", "/sites")), "0")
}

// varyingSite serves a line that differs in every answer.
func varyingSite(t *testing.T) *rig.Site {
	site := rig.NewSite(t)
	var answers atomic.Int64
	site.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><main><h1>Zoo</h1><p>%s</p><p>Your lucky number is %d</p></main>`, rig.Sentence(0, 0), answers.Add(7))
	})
	return site
}

func TestWhatIsLearntAsNoiseCanBeMadeNewsAndMinorAgain(t *testing.T) {
	t.Parallel()
	site := varyingSite(t)
	f := newFixture(t, rig.Keys{"sites": []rig.Keys{{"name": "zoo", "url": site.URL}}})
	c := f.client()
	f.pass()
	f.same("news while it is learnt", c.news(site), "[]")
	action := "/" + f.get("/sites/zoo").is(200, "Your lucky number is", "Make it news").attribute("#noise form", "action")
	f.post(action, url.Values{"reported": {"true"}}).is(303)
	f.get("/sites/zoo").is(200, "news again")
	f.same("news once asked for", c.news(site), "[/]")
	f.post(action, url.Values{"reported": {"false"}}).is(303)
	f.same("news after undoing", c.news(site), "[]")
	f.post("/sites/zoo/noise/0", nil).is(404)
}

func TestANofollowStartPageIsTroubleWithNoPagesToBlame(t *testing.T) {
	t.Parallel()
	site := rig.NewSite(t)
	site.File("/", "text/html", `<meta name="robots" content="nofollow"><p>Welcome. `+rig.Link("/fees"))
	f := newFixture(t, rig.Keys{"sites": []rig.Keys{{"name": "zoo", "url": site.URL}}})
	f.pass()
	f.get("/sites/zoo").is(200, "says nofollow").lacks("state=failing")
	f.get("/sites").is(200, "says nofollow")
	f.same("health", f.client().read("/sites/zoo")["health"], "troubled")
}
