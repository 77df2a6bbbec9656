package monitor

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"testing"
	"time"

	"whatsnew/monitor/render"
	"whatsnew/store"
)

func newBrowserStage(t *testing.T) *stage {
	if _, err := exec.LookPath("chromium"); err != nil && os.Getenv("CI") == "" {
		t.Skip("this test needs chromium on PATH")
	}
	s := newStage(t)
	s.site.Render, s.site.Depth = true, 0
	return s
}

func TestSigningInAtAFormThatAScriptDraws(t *testing.T) {
	s := newBrowserStage(t)
	c := newClub(s, redirectToForm)
	c.locked(func() { c.form = fmt.Sprintf(`<div id="app"></div><script>app.innerHTML = %q</script>`, signInForm) })
	s.put("/", `<h1>Members</h1><p id="fee"></p><script>fetch("/fee").then(r => r.text()).then(t => fee.append(t))</script>`)
	s.file("/fee", "text/plain", "It costs $5.")
	if s.expect(); s.lastPass().Failure != "" {
		t.Fatal(s.lastPass().Failure)
	}
	s.file("/fee", "text/plain", "It costs $6.")
	s.expectEdits("changed /", "It costs $5. → It costs $6.")
}

func TestStepsAndScreenshots(t *testing.T) {
	s := newBrowserStage(t)
	s.site.Screenshot, s.site.FailAfter = true, 1
	s.site.Steps = []render.Step{
		{Action: render.Fill, Target: "#berth", With: "B7"},
		{Action: render.Click, Target: "#show"},
		{Action: render.Wait, Target: ".fee"},
		{Action: render.Scroll, Target: "end"},
	}
	s.put("/", `<h1>Fees</h1><input id="berth"><button id="show">Show</button><div id="out"></div><script>
		show.onclick = () => fetch("/fee/" + berth.value).then(r => r.text()).then(t => out.innerHTML = "<p class=fee>" + t)</script>`)
	s.file("/fee/B7", "text/plain", "It costs $5.")
	s.expect()
	s.file("/fee/B7", "text/plain", "It costs $6.")
	change := s.expectOne("changed /")
	s.contains("the change", editsOf(change), "It costs $5. → It costs $6.")
	var shots [2][]byte
	for i, version := range []int32{change.FromVersion, change.ToVersion} {
		shots[i], _ = s.store.Screenshot(t.Context(), change.PageID, version)
		if _, err := png.DecodeConfig(bytes.NewReader(shots[i])); err != nil {
			t.Errorf("the screenshot of version %d: %v", version, err)
		}
	}
	if bytes.Equal(shots[0], shots[1]) {
		t.Error("the two versions look the same")
	}

	s.prune(time.Hour)
	_, old := s.store.Screenshot(t.Context(), change.PageID, change.FromVersion)
	if _, err := s.store.Screenshot(t.Context(), change.PageID, change.ToVersion); err != nil || !errors.Is(old, store.ErrNotFound) {
		t.Errorf("after pruning, the old screenshot gives %v and the latest %v", old, err)
	}

	s.configure(func(site *Site) { site.Fetch.Timeout = 5 * time.Second })
	s.replace("/", `<button id="show">Show</button>`, "")
	s.contains("the reason", s.expectOne("failing /").Reason, "click", "#show")
}

// prune deletes all that `keep` lets go of once it has run out.
func (s *stage) prune(keep time.Duration) {
	s.t.Helper()
	if err := s.store.Prune(s.t.Context(), s.site.ID, keep, 10, s.now().Add(2*keep)); err != nil {
		s.t.Fatal(err)
	}
}
