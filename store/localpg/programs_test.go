package localpg

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o755))
}

// machine has no PostgreSQL until a test installs one, and downloads from a loopback mirror.
type machine struct {
	dir, stateDir string
	source        source
	requests      atomic.Int32
}

func newMachine(t *testing.T, mirror http.HandlerFunc) *machine {
	t.Helper()
	m := &machine{dir: t.TempDir(), stateDir: t.TempDir()}
	check(t, os.Chmod(filepath.Dir(m.dir), 0o755))
	check(t, os.Chmod(m.dir, 0o755))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.requests.Add(1)
		mirror(w, r)
	}))
	t.Cleanup(server.Close)
	m.source = source{installed: []string{m.dir + "/installed/*/bin"}, shared: m.dir + "/shared", mirror: server.URL}
	return m
}

func (m *machine) install(t *testing.T, folder, version string) string {
	t.Helper()
	bin := filepath.Join(m.dir, folder, "bin")
	write(t, bin+"/postgres", fmt.Sprintf("#!/bin/sh\necho 'postgres (PostgreSQL) %s'\n", version))
	return bin
}

func (m *machine) hasData(t *testing.T, major string) string {
	t.Helper()
	path := filepath.Join(m.stateDir, homeName, dataDir, "PG_VERSION")
	write(t, path, major+"\n")
	return path
}

func (m *machine) open(t *testing.T) error {
	_, err := open(t.Context(), m.stateDir, true, &Server{source: m.source, log: quiet})
	return err
}

func (m *machine) programs(t *testing.T) string {
	t.Helper()
	h, err := openHome(m.stateDir, true)
	check(t, err)
	defer h.close()
	s := &Server{home: h, source: m.source, log: quiet}
	check(t, s.findPrograms(t.Context()))
	return s.bin
}

func TestChoiceOfPrograms(t *testing.T) {
	m := newMachine(t, http.NotFound)
	m.install(t, "installed/9", "9.6.1")
	older := m.install(t, "installed/15", "15.4")
	newest := m.install(t, "installed/by-hand", "17beta2")
	earlier := m.install(t, "shared/postgresql-16.1.0-sum/postgresql-16.1.0", "16.1")

	if got := m.programs(t); got != newest {
		t.Errorf("new data gets %s", got)
	}
	for major, want := range map[string]string{"15": older, "16": earlier} {
		m.hasData(t, major)
		if got := m.programs(t); got != want {
			t.Errorf("data of version %s gets %s", major, got)
		}
	}
	if m.requests.Load() != 0 {
		t.Error("the mirror was asked")
	}
}

func TestDataThatCannotBeServedIsLeftAlone(t *testing.T) {
	for version, says := range map[string][]string{
		"15": {"PostgreSQL 15", "version 17", "apt install postgresql-15", "whatsnew restore"},
		"":   {"damaged", "whatsnew restore"},
	} {
		m := newMachine(t, http.NotFound)
		m.install(t, "installed/17", "17.1")
		path := m.hasData(t, version)
		wantError(t, m.open(t), says...)
		if text, err := os.ReadFile(path); err != nil || string(text) != version+"\n" {
			t.Errorf("the data was touched: %q, %v", text, err)
		}
	}
}

func TestFailedDownloadSaysWhatToInstall(t *testing.T) {
	m := newMachine(t, http.NotFound)
	wantError(t, m.open(t), "404", "apt install postgresql)")
	m.hasData(t, "16")
	wantError(t, m.open(t), "404", "apt install postgresql-16")
}

func TestDownloadWithAnotherChecksumIsRefused(t *testing.T) {
	m := newMachine(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "not the release") })
	wantError(t, m.open(t), "SHA-256 mismatch", "apt install postgresql")
	if left := glob([]string{m.source.shared + "/" + downloaded, filepath.Join(m.stateDir, homeName, downloadsDir, downloaded)}); len(left) > 0 {
		t.Errorf("it was unpacked to %v", left)
	}
}

func TestRootsDownloadIsOpenedToTheServersUser(t *testing.T) {
	bin := filepath.Join(t.TempDir(), "bin")
	check(t, os.Mkdir(bin, 0o700))
	check(t, os.WriteFile(bin+"/postgres", nil, 0o700))
	check(t, os.WriteFile(bin+"/notes", nil, 0o600))
	check(t, openToAll(bin))
	for path, want := range map[string]os.FileMode{bin: 0o755, bin + "/postgres": 0o755, bin + "/notes": 0o644} {
		info, err := os.Stat(path)
		check(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}
