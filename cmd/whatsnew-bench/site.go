package main

import (
	"bytes"
	"fmt"
	"html"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// site is the folder that nginx serves.
type site struct {
	root     string
	pages    []string // paths under root
	bytes    int
	edits    int       // calls of edit
	lastWord string    // is on the last page alone
	clock    time.Time // dates the files, far enough back for Last-Modified to be relied on
}

// makeSite writes copies of the pages in from, no two alike, and a start page that links to them all.
func makeSite(from, root string, copies, grow int) (*site, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(name, ".html") {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s holds no .html file", from)
	}

	s := &site{root: root, clock: time.Now().Add(-24 * time.Hour)}
	index := []byte("<!doctype html><meta charset=utf-8><title>All pages</title><body><ul>")
	for i, name := range names {
		var page []byte
		for k := range grow {
			part, err := os.ReadFile(filepath.Join(from, names[(i+k)%len(names)]))
			if err != nil {
				return nil, err
			}
			if k == 0 {
				page = part
			} else {
				start, end := bodyOf(part)
				page = withContent(page, part[start:end])
			}
		}
		if !bytes.Contains(page, []byte("<body")) { // which the dynamic pass puts its script before
			page = append(page, "<body>"...)
		}
		for n := range copies {
			path := fmt.Sprintf("%d/%s", n, name)
			s.lastWord = fmt.Sprintf("page%dcopy%d", i, n)
			content := withContent(page, []byte("<p>This is "+s.lastWord+".</p>"))
			if err := s.write(path, content); err != nil {
				return nil, err
			}
			s.pages, s.bytes = append(s.pages, path), s.bytes+len(content)
			index = fmt.Appendf(index, `<li><a href="%s">%s</a>`, html.EscapeString(escaped(path)), html.EscapeString(path))
		}
	}
	return s, s.write("index.html", index)
}

func escaped(path string) string { return (&url.URL{Path: path}).EscapedPath() }

// bodyOf returns the bounds of what is inside a page's body element, or of the page if it has none.
func bodyOf(page []byte) (start, end int) {
	if at := bytes.Index(page, []byte("<body")); at >= 0 {
		start = at + bytes.IndexByte(page[at:], '>') + 1
	}
	if end = bytes.LastIndex(page, []byte("</body>")); end < start {
		end = len(page)
	}
	return start, end
}

// withContent adds to the end of a page's content.
func withContent(page, more []byte) []byte {
	_, end := bodyOf(page)
	if main := bytes.LastIndex(page, []byte("</main>")); main >= 0 {
		end = main
	}
	return bytes.Join([][]byte{page[:end], more, page[end:]}, nil)
}

func (s *site) write(path string, content []byte) error {
	file := filepath.Join(s.root, path)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(file, content, 0o644); err != nil {
		return err
	}
	return os.Chtimes(file, s.clock, s.clock)
}

// edit gives every hundredth page a sentence of its own, and returns how many that were.
func (s *site) edit() (edited int, err error) {
	s.clock, s.edits = s.clock.Add(time.Minute), s.edits+1
	for i := s.edits % min(100, len(s.pages)); i < len(s.pages); i += 100 {
		page, err := os.ReadFile(filepath.Join(s.root, s.pages[i]))
		if err != nil {
			return 0, err
		}
		sentence := fmt.Appendf(nil, "<p>Rule %d now applies to case %d.</p>", s.edits, i)
		if err := s.write(s.pages[i], withContent(page, sentence)); err != nil {
			return 0, err
		}
		edited++
	}
	return edited, nil
}
