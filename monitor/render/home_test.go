package render

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestHomeIsShortAndOutlivesOnlyItsProcess(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), strings.Repeat("long", 10)))
	var homes [3]*os.File
	for i := range homes {
		if i == 2 {
			homes[0].Close() // as when its process is killed
		}
		home, err := newHome()
		if err != nil || len(home.Name()) > 54 || os.WriteFile(filepath.Join(home.Name(), "file"), nil, 0o600) != nil {
			t.Fatalf("got %v, %v", home, err)
		}
		homes[i] = home
		defer removeHome(home)
	}
	_, abandoned := os.Stat(homes[0].Name())
	_, inUse := os.Stat(homes[1].Name())
	if !os.IsNotExist(abandoned) || inUse != nil {
		t.Errorf("the abandoned folder gives %v, and the one in use %v", abandoned, inUse)
	}
}
