package ui

import (
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
)

//go:embed templates assets
var files embed.FS

// templates holds each page by its file's name, with the layout and the shared parts.
type templates map[string]*template.Template

// lazyTemplates parses on first use, which a daemon that nobody visits never pays for.
func lazyTemplates(zone func() *time.Location) func() templates {
	return sync.OnceValue(func() templates {
		shared := template.Must(template.New("").Option("missingkey=error").Funcs(functions(zone)).
			ParseFS(files, "templates/shared/*.html"))
		pages, _ := fs.Glob(files, "templates/*.html") // the pattern is sound
		all := templates{}
		for _, page := range pages {
			all[strings.TrimSuffix(path.Base(page), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(files, page))
		}
		return all
	})
}

// asset returns an asset's address, which changes with its content.
func asset(name string) (string, error) {
	content, err := files.ReadFile("assets/" + name)
	return fmt.Sprintf("assets/%s?v=%x", name, xxhash.Sum64(content)), err
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	http.ServeFileFS(w, r, files, "assets/"+r.PathValue("name"))
}
