// Package sample serves the small site of a made-up library that `whatsnew demo` watches.
package sample

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// Name is what the site is called.
const Name = "Harbour Library"

// Edits says what Edit does.
const Edits = `The site is edited: a fee and an opening time change, a post appears, a page moves and
   one goes. Every page's footer gets a new build stamp, too, and that is no news.`

// Site is the sample site on loopback.
type Site struct {
	URL    string
	server *http.Server
	edited atomic.Bool
	began  time.Time
}

// Serve starts the site.
func Serve(ctx context.Context) (*Site, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Site{URL: "http://" + listener.Addr().String() + "/", began: time.Now().UTC()}
	s.server = &http.Server{Handler: s, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.server.Serve(listener) }() // it ends with Close
	return s, nil
}

// Edit switches the site to its second state.
func (s *Site) Edit() { s.edited.Store(true) }

// Close stops the site.
func (s *Site) Close() { s.server.Close() }

const layout = `<!doctype html><html lang="en"><title>%[1]s</title>
<header><nav><a href="/">Home</a> <a href="/hours">Hours</a> <a href="/fees">Fees</a> <a href="/news/">News</a> %[4]s</nav></header>
<main><h1>%[1]s</h1>%[2]s</main>
<footer>Harbour Library. Built %[3]s.</footer>`

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	edited := s.edited.Load()
	built, menu := s.began.Add(-time.Minute), `<a href="/rooms">Rooms</a> <a href="/fax">Fax</a>`
	if edited {
		built, menu = s.began, `<a href="/study-rooms">Rooms</a>`
	}
	page, found := pages(edited)[r.URL.Path]
	switch {
	case edited && r.URL.Path == "/rooms":
		http.Redirect(w, r, "/study-rooms", http.StatusMovedPermanently)
	case edited && r.URL.Path == "/fax":
		http.Error(w, "Gone", http.StatusGone)
	case !found:
		http.NotFound(w, r)
	default:
		body := fmt.Sprintf(layout, page.title, page.content, built.Format(time.DateTime), menu)
		w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(body))))
		http.ServeContent(w, r, "page.html", time.Time{}, strings.NewReader(body))
	}
}

type page struct{ title, content string }

func pages(edited bool) map[string]page {
	const (
		hours = `<table><tr><td>Monday to Friday<td>9:00 to 19:00<tr><td>Saturday<td>10:00 to %s<tr><td>Sunday<td>closed</table>`
		fees  = `<h2>Membership</h2><p>A library card is free for everyone who lives, works or studies in town.
			<h2>Late returns</h2><p>A late book costs %s cents a day, up to 5 euros for each book.`
		scans   = `The harbour maps of 1890 to 1950 have been scanned, and can be viewed in the reading room.`
		repairs = `Bring a lamp, a bicycle or a coat on the first Saturday of each month, and volunteers will help you mend it.`
		teaser  = `<article><h2><a href="%s">%s</a></h2><p>%s</article>`
	)
	rooms := page{"Study rooms", `<p>Four quiet rooms with a screen and a whiteboard can be booked at the desk, for two hours at a time.`}
	news := fmt.Sprintf(teaser, "/news/maps", "Old harbour maps scanned", scans)
	site := map[string]page{
		"/":          {Name, `<p>Borrow books, films and tools at the old customs house on the quay.`},
		"/hours":     {"Opening hours", fmt.Sprintf(hours, "14:00")},
		"/fees":      {"Fees", fmt.Sprintf(fees, "20")},
		"/news/":     {"News", news},
		"/news/maps": {"Old harbour maps scanned", "<p>" + scans},
		"/rooms":     rooms,
		"/fax":       {"Fax service", `<p>Send a fax from the front desk for 50 cents a page.`},
	}
	if edited {
		maps.Copy(site, map[string]page{
			"/hours":            {"Opening hours", fmt.Sprintf(hours, "16:00")},
			"/fees":             {"Fees", fmt.Sprintf(fees, "35")},
			"/news/":            {"News", fmt.Sprintf(teaser, "/news/repair-cafe", "A repair café opens", repairs) + news},
			"/news/repair-cafe": {"A repair café opens", "<p>" + repairs},
			"/study-rooms":      rooms,
		})
	}
	return site
}
