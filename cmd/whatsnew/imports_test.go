package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// layer names the part of the project that a package belongs to.
func layer(dir string) string {
	top, _, below := strings.Cut(dir, "/")
	if dir == "monitor/frontier" || dir == "monitor/visit" { // these decide on the store's records
		return "monitor/pages"
	}
	if top == "monitor" && below {
		return "monitor/*"
	}
	return top
}

func TestImportsRunOneWay(t *testing.T) {
	allowed := map[string][]string{
		"cmd":           {"cmd", "monitor", "monitor/pages", "monitor/*", "notify", "store"},
		"monitor":       {"monitor/pages", "monitor/*", "store"},
		"monitor/pages": {"monitor/pages", "monitor/*", "store"},
		"notify":        {"notify", "monitor/*", "store"},
		"monitor/*":     {"monitor/*"},
		"store":         {"store", "migrations"},
	}
	project, seen := os.DirFS("../.."), 0
	err := fs.WalkDir(project, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, imported := range file.Imports {
			if to, ours := strings.CutPrefix(strings.Trim(imported.Path.Value, `"`), "whatsnew/"); ours {
				if seen++; !slices.Contains(allowed[layer(path.Dir(name))], layer(to)) {
					t.Errorf("%s may not import %s", name, to)
				}
			}
		}
		return nil
	})
	if err != nil || seen == 0 {
		t.Fatalf("%d imports seen: %v", seen, err)
	}
}
