package discover

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"whatsnew/monitor/scope"
)

const (
	// MaxSitemapSize is the sitemap protocol's limit on one file, uncompressed.
	MaxSitemapSize = 50 << 20
	// maxEntries is five times what the protocol allows.
	maxEntries = 250_000
	maxDate    = 64
)

// ErrNotAList says that a body is neither a sitemap nor a feed.
var ErrNotAList = errors.New("not a sitemap or a feed")

// Entry is a page, or another sitemap, that a sitemap or feed lists.
type Entry struct {
	URL     string
	Date    string // as written; "" if there is none
	Sitemap bool   // an entry of a sitemap index
}

// Entries reads a sitemap (XML, an index or plain text, gzipped or not) or a
// feed (RSS, RDF or Atom) that was found at a canonical URL. Of one that is
// damaged or over a limit it returns the entries up to there, and an error.
func Entries(url string, body []byte, r *scope.Resolver) ([]Entry, error) {
	body, unpackErr := unpack(body)
	body = bytes.TrimSpace(UTF8(body, "text/xml; charset=utf-8"))
	list := entryList{url: url, resolver: r}
	var err error
	if bytes.HasPrefix(body, []byte("<")) {
		err = list.readXML(body)
	} else {
		err = list.readLines(body, unpackErr != nil)
	}
	return list.entries, cmp.Or(unpackErr, err)
}

func unpack(body []byte) ([]byte, error) {
	if bytes.HasPrefix(body, []byte("\x1f\x8b")) {
		unpacker, err := gzip.NewReader(bytes.NewReader(body))
		if err == nil {
			body, err = io.ReadAll(io.LimitReader(unpacker, MaxSitemapSize+1))
		}
		if err != nil {
			return body, fmt.Errorf("the sitemap's gzip data is damaged: %w", err)
		}
	}
	if len(body) > MaxSitemapSize {
		return body[:MaxSitemapSize], fmt.Errorf("the sitemap is larger than %d MB; the rest is not read", MaxSitemapSize>>20)
	}
	return body, nil
}

type entryList struct {
	url      string
	resolver *scope.Resolver
	entries  []Entry
	bytes    int
}

func (l *entryList) add(base, href, date string, isSitemap bool) error {
	href = strings.TrimSpace(href)
	if href == "" || strings.ContainsRune(href, utf8.RuneError) {
		return nil
	}
	if len(l.entries) == maxEntries || l.bytes > MaxSitemapSize {
		return fmt.Errorf("the sitemap or feed is too long; only its first %d entries are read", len(l.entries))
	}
	if url, ok := resolve(l.resolver, l.url, base, href); ok {
		l.entries = append(l.entries, Entry{URL: url, Date: tidy([]byte(date), maxDate), Sitemap: isSitemap})
		l.bytes += len(url)
	}
	return nil
}

func (l *entryList) readLines(body []byte, isCut bool) error {
	if !isAbsolute(string(body[:min(len(body), len("https://"))])) {
		return ErrNotAList
	}
	if isCut {
		body = body[:bytes.LastIndexAny(body, "\r\n")+1]
	}
	for line := range bytes.FieldsFuncSeq(body, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if href := string(bytes.TrimSpace(line)); isAbsolute(href) {
			if err := l.add(l.url, href, "", false); err != nil {
				return err
			}
		}
	}
	return nil
}

func isAbsolute(href string) bool {
	scheme, _, found := strings.Cut(href, "://")
	return found && (strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http"))
}

// readXML goes by the names of elements and not by their nesting, so depth costs
// nothing and markup that a feed failed to escape does no harm.
func (l *entryList) readXML(body []byte) error {
	for i, c := range body {
		if isIllegalInXML(rune(c)) {
			body = append(body[:i:i], bytes.Map(dropIllegal, body[i:])...)
			break
		}
	}
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }

	var (
		root, itemName string
		base           = l.url
		current        *item
	)
	for {
		token, err := decoder.RawToken()
		if err != nil {
			if root == "" {
				return ErrNotAList
			}
			line, _ := decoder.InputPos()
			return fmt.Errorf("the sitemap or feed is damaged or cut off at line %d", line)
		}
		switch t := token.(type) {
		case xml.StartElement:
			switch {
			case root == "":
				if root, itemName = t.Name.Local, itemNameIn(t.Name.Local); itemName == "" {
					return ErrNotAList
				}
				base = l.rebase(base, t)
			case current != nil:
				current.open(t)
			case t.Name.Local == itemName:
				current = &item{name: t.Name, base: l.rebase(base, t)}
			}
		case xml.CharData:
			if current != nil && current.field != nil && len(*current.field) <= scope.MaxURL {
				*current.field += string(t)
			}
		case xml.EndElement:
			switch {
			case current == nil && t.Name.Local == root:
				return nil
			case current == nil:
			case t.Name != current.name:
				current.close(t)
			default:
				if err := l.add(current.base, current.address(), cmp.Or(current.updated, current.published), itemName == "sitemap"); err != nil {
					return err
				}
				current = nil
			}
		}
	}
}

func isIllegalInXML(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }

func dropIllegal(r rune) rune {
	if isIllegalInXML(r) {
		return -1
	}
	return r
}

func (l *entryList) rebase(base string, element xml.StartElement) string {
	if url, ok := l.resolver.Resolve(base, attribute(element, "base")); ok && len(url) <= scope.MaxURL {
		return url
	}
	return base
}
