package config

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func badFiles(t testing.TB) []string {
	t.Helper()
	paths, _ := filepath.Glob("testdata/bad/*.yaml")
	if len(paths) == 0 {
		t.Fatal("there are no bad files")
	}
	return paths
}

// TestBadFiles holds each file to the "# error LINE: MESSAGE" lines at its end.
// The files' secrets are all hunter2, which no message may show.
func TestBadFiles(t *testing.T) {
	t.Setenv("EMPTY", "")
	t.Setenv("PASSWORD", "hunter2")
	for _, path := range badFiles(t) {
		_, want, _ := strings.Cut(readText(t, path), "# error ")
		want = path + ":" + strings.ReplaceAll(strings.TrimSpace(want), "# error ", path+":")
		_, err := Load(path, "1.0", NeedAll)
		if _, ok := errors.AsType[*Error](err); !ok || err.Error() != want || strings.Contains(want, "hunter2") {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
}

func TestUnsetVariableStopsOnlyWhatNeedsIt(t *testing.T) {
	const text = "sites:\n- example.com\n- {url: example.org, headers: {X-Key: '${WHATSNEW_UNSET}'}}\n"
	_, err := load(t, text, NeedSites)
	wantError(t, err, "${WHATSNEW_UNSET} is not set")
	cfg, err := load(t, text, NeedDelivery)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "the other site's error", cfg.RequireSites(cfg.Sites[0].Site), nil)
	wantError(t, cfg.RequireSites(cfg.Sites[1].Site), "${WHATSNEW_UNSET} is not set")
}

func TestVariablesStayOutOfAddressesAndNames(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/KEY", "hunter2\n")
	t.Setenv("CREDENTIALS_DIRECTORY", dir)
	t.Setenv("PASSWORD", "hunter2/@#")
	t.Setenv("WHOLE", "https://example.net/feed?key=hunter2")
	sites := mustLoad(t, "sites:\n- https://ann:${PASSWORD}@example.org/${KEY}?a=${KEY}\n- ${WHOLE}\n").Sites
	for _, site := range sites {
		if strings.Contains(site.URL+site.Name, "hunter2") {
			t.Errorf("the secret shows in %s, named %s", site.URL, site.Name)
		}
	}
	wantEqual(t, "the secrets", []string{sites[0].Fetch.Password.Reveal(), sites[0].Fetch.Variables["KEY"].Reveal()}, []string{"hunter2/@#", "hunter2"})
}

func TestSitesFromTheWebReachNoFilesOrVariables(t *testing.T) {
	for keys, want := range map[string]string{
		`{"url": "example.org/${HOME}"}`:                       "for the configuration file only",
		`{"url": "example.org", "headers": {"X": "${HOME}"}}`:  "for the configuration file only",
		`{"url": "example.org", "ca_file": "ca.pem"}`:          "in the configuration file only",
		`{"url": "example.org", "client_cert": ["my.pem"]}`:    "in the configuration file only",
		`{"url": "example.org", "select": "div[", "depth": 0}`: `select: "div[" is not a CSS selector`,
		`["example.org"]`: "expected one JSON object",
	} {
		_, err := Defaults("1.0").SiteFromJSON([]byte(keys))
		wantError(t, err, want)
	}
}

// FuzzRead checks that any file is read, or refused with a line that it has.
func FuzzRead(f *testing.F) {
	for _, path := range append(badFiles(f), "../../../config.example.yaml") {
		f.Add(readText(f, path))
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := newReader("config.yaml")
		r.remote = true // so that it opens no files
		cfg := r.config(r.parse([]byte(text)), "1.0")
		for _, problem := range r.problems {
			if problem.Message == "" || problem.Line < 0 || problem.Line > len(text)+1 {
				t.Errorf("the problem is %+v", problem)
			}
		}
		for _, site := range cfg.Sites {
			if len(r.problems) == 0 && (site.URL == "" || site.Name == "") {
				t.Errorf("a site has no address or name: %+v", site)
			}
		}
	})
}
