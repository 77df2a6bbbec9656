package formats

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/html"

	"whatsnew/monitor/text"
)

const (
	// MaxSitemapSize is the sitemap protocol's limit on one file, uncompressed.
	MaxSitemapSize = 50 << 20
	// maxEntries is five times what the protocol allows.
	maxEntries = 250_000
	maxDate    = 64
)

// ErrNotAList says that a body is neither a sitemap nor a feed.
var ErrNotAList = errors.New("it is no sitemap or feed")

// Entry is a page, or another sitemap, that a sitemap or feed lists.
type Entry struct {
	Address string    // as written
	Bases   [2]string // the xml:base of the document and of the entry, if they have one
	Date    string    // as written; "" if there is none
	Sitemap bool      // it is an entry of a sitemap index
}

// List reads a sitemap (XML, an index or plain text, gzipped or not) or a feed (RSS, RDF, Atom or
// JSON Feed). Of one that is damaged or over a limit it returns the entries that can be read, and an error.
func List(contentType string, body []byte, charset string) ([]Entry, error) {
	body, unpackErr := unpack(body)
	body, _ = decode(body, contentType, charset)
	var (
		l   list
		err error
	)
	switch body = bytes.TrimSpace(body); {
	case bytes.HasPrefix(body, []byte("<")):
		err = l.readXML(body)
	case bytes.HasPrefix(body, []byte("{")):
		err = l.readJSON(body)
	default:
		err = l.readLines(body, unpackErr != nil)
	}
	return l, cmp.Or(unpackErr, err)
}

func unpack(body []byte) ([]byte, error) {
	if bytes.HasPrefix(body, []byte("\x1f\x8b")) {
		unpacker, err := gzip.NewReader(bytes.NewReader(body))
		if err == nil {
			body, err = io.ReadAll(io.LimitReader(unpacker, MaxSitemapSize+1))
		}
		if err != nil {
			return body, fmt.Errorf("its gzip data is damaged: %w", err)
		}
	}
	if len(body) > MaxSitemapSize {
		return body[:MaxSitemapSize], fmt.Errorf("it is larger than %d MB, and the rest is not read", MaxSitemapSize>>20)
	}
	return body, nil
}

type list []Entry

func (l *list) add(e Entry) error {
	if len(*l) == maxEntries {
		return fmt.Errorf("it is too long, and only its first %s are read", text.Count(maxEntries, "page"))
	}
	if e.Date = text.Clip(e.Date, maxDate); e.Address != "" {
		*l = append(*l, e)
	}
	return nil
}

func isAbsolute(href string) bool { return hasPrefixFold([]byte(href), "https://", "http://") }

func (l *list) readLines(body []byte, isCut bool) error {
	if !hasPrefixFold(body, "https://", "http://") {
		return ErrNotAList
	}
	if isCut {
		body = body[:bytes.LastIndexAny(body, "\r\n")+1]
	}
	for line := range bytes.FieldsFuncSeq(body, isLineEnd) {
		if href := string(bytes.TrimSpace(line)); isAbsolute(href) {
			if err := l.add(Entry{Address: href}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *list) readJSON(body []byte) error {
	var feed struct {
		Version string
		Items   []struct {
			URL       string
			Modified  string `json:"date_modified"`
			Published string `json:"date_published"`
		}
	}
	if err := json.Unmarshal(body, &feed); err != nil || !strings.Contains(feed.Version, "jsonfeed.org") {
		return ErrNotAList
	}
	for _, item := range feed.Items {
		if err := l.add(Entry{Address: item.URL, Date: cmp.Or(item.Modified, item.Published)}); err != nil {
			return err
		}
	}
	return nil
}

// entryNames gives the element that holds one entry, by the name of the root.
var entryNames = map[string]string{"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "RDF": "item", "feed": "entry"}

// readXML takes each entry out of the tree as it ends, so that a long list needs little memory.
func (l *list) readXML(body []byte) error {
	var parser xmlParser
	parser.closed = func(n *html.Node) error {
		root := parser.document.FirstChild
		if entryNames[root.Data] == "" {
			return ErrNotAList
		}
		if n.Data != entryNames[root.Data] || n == root {
			return nil
		}
		for n.PrevSibling != nil {
			n.Parent.RemoveChild(n.PrevSibling)
		}
		parser.elements = 0
		return l.add(Entry{
			Address: addressOf(n), Bases: [2]string{attributeOf(root, "base"), attributeOf(n, "base")}, Sitemap: n.Data == "sitemap",
			Date: contentOf(childOf(n, "lastmod", "updated", "modified", "pubDate", "published", "date")),
		})
	}
	root, err := parser.parse(body)
	if root == nil || entryNames[root.Data] == "" {
		return ErrNotAList
	}
	return err
}
