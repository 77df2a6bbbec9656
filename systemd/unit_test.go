// Package systemd holds the unit and the Debian packaging, which its tests check with systemd's own tools.
package systemd

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// install copies the unit, with the drop-ins named, to a new folder and returns its path there.
func install(t *testing.T, dropIns ...string) string {
	t.Helper()
	if _, err := exec.LookPath("systemd-analyze"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	unit := filepath.Join(t.TempDir(), "whatsnew.service")
	copies := map[string]string{"whatsnew.service": unit}
	for _, name := range dropIns {
		copies[name] = filepath.Join(unit+".d", name)
	}
	if err := os.Mkdir(unit+".d", 0o755); err != nil {
		t.Fatal(err)
	}
	for from, to := range copies {
		text, err := os.ReadFile(from)
		if err == nil { // verify wants the programs to exist
			err = os.WriteFile(to, []byte(strings.ReplaceAll(string(text), "/usr/bin/whatsnew", "/bin/true")), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return unit
}

func TestUnit(t *testing.T) {
	for _, c := range []struct {
		name     string
		dropIns  []string
		exposure string // the most allowed, in tenths
	}{
		{"as shipped", nil, "20"},
		{"with Chromium", []string{"chromium.conf"}, "25"},
	} {
		t.Run(c.name, func(t *testing.T) {
			unit := install(t, c.dropIns...)
			// A value that systemd ignores is only a warning, so any output is a failure.
			output, err := exec.Command("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", unit).CombinedOutput()
			if err != nil || len(output) > 0 {
				t.Errorf("verify: %v\n%s", err, output)
			}
			output, err = exec.Command("systemd-analyze", "security", "--offline=true", "--threshold="+c.exposure, unit).CombinedOutput()
			if err != nil {
				t.Errorf("security: %v\n%s", err, output)
			}
			_, score, _ := strings.Cut(string(output), "Overall ")
			t.Log(score)
		})
	}
}
