package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"whatsnew/cmd/internal/rig"
	"whatsnew/store/storetest"
)

func TestBackupCarriesThePrivateDatabaseToAServerAndBack(t *testing.T) {
	t.Parallel()
	app := rig.NewPrivate(t)
	app.Write("notes.txt", "Keep this.")
	app.Fails(1, "no database", "backup", "all.backup")
	app.Fails(1, "not a file that `whatsnew backup` wrote", "restore", "notes.txt")
	if _, err := os.Stat(app.Path("state")); err == nil {
		t.Error("a command that failed has made a database")
	}

	h := newHarbour(t, app, 1, 3, nil)
	h.hook.Answer(502)
	h.edit(0, 0)
	app.Fails(1, "not sent", "check")
	app.Fails(2, "is not a backup", "backup", "notes.txt")
	app.Fails(1, "can't be written", "backup", "no/such/folder")
	app.OK("backup", "all.backup")
	if info, err := os.Stat(app.Path("all.backup")); err != nil || info.Mode() != 0o600 {
		t.Errorf("the backup: %v, %v", info, err)
	}
	app.Fails(1, "already has data", "restore", "all.backup")

	app.Config["database"] = storetest.URL(t)
	app.OK("restore", "all.backup")
	h.edit(0, 1)
	app.Fails(1, "not sent", "check")
	backup := app.OK("backup", "-")

	delete(app.Config, "database")
	app.Config["state_dir"] = app.Path("new state")
	if err := syscall.Mkfifo(app.Path("pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	go func() { _ = os.WriteFile(app.Path("pipe"), []byte(backup), 0) }() // restore fails if this does
	app.OK("restore", "pipe")
	h.hook.Answer(200)
	h.edit(0, 0)
	app.Check()
	if behind := h.audit(); len(behind) > 0 || len(h.hook.Changes()) != 3 {
		t.Errorf("got %v, and not %q", h.hook.Changes(), behind)
	}
	if drafts, _ := filepath.Glob(app.Path(".*backup*")); drafts != nil {
		t.Errorf("left behind: %v", drafts)
	}
}

func TestExport(t *testing.T) {
	t.Parallel()
	h := newHarbour(t, rig.New(t), 2, 1, nil)
	h.editAll()
	h.app.Check()
	holds := func(archive string) string {
		return fmt.Sprint(strings.Count(archive, "WARC-Type: resource\r\n"),
			strings.Count(archive, rig.Sentence(0, 0)), strings.Count(archive, rig.Sentence(0, 1)))
	}
	if got := holds(h.app.OK("export", h.sites[0].URL, "--latest")); got != "2 0 1" {
		t.Errorf("records, old and new versions: %s", got)
	}

	h.app.OK("export", "--output", "all.warc.gz")
	packed, _ := os.ReadFile(h.app.Path("all.warc.gz"))
	archive, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	if text, err := io.ReadAll(archive); err != nil || holds(string(text)) != "6 2 2" {
		t.Errorf("records, old and new versions: %s, %v", holds(string(text)), err)
	}
	h.app.Fails(2, "no site is named", "export", "nothing")
}

func TestForgetBesideADaemon(t *testing.T) {
	t.Parallel()
	h := newHarbour(t, rig.New(t), 2, 1, nil)
	h.editAll()
	h.app.Check()
	h.app.Daemon()
	h.app.Fails(2, "empty", "forget", "")
	if said := h.app.OK("forget", h.sites[0].URL); !strings.Contains(said, "new baseline") {
		t.Errorf("it said %q", said)
	}

	// The site is still in the file, so the daemon goes on watching it.
	versions := func(site int) int {
		return strings.Count(h.app.Run("history", "--json", h.sites[site].URL+"/p0").Stdout, `"version"`)
	}
	rig.Until(t, "a new baseline", func() bool { return versions(0) > 0 })
	if got := []int{versions(0), versions(1)}; !slices.Equal(got, []int{1, 2}) {
		t.Errorf("the sites have %v versions", got)
	}
	h.editAll()
	h.awaitAll()
}
