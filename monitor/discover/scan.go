// Package discover finds the links in pages, sitemaps and feeds, without building a tree. It does not
// read what a page says; that is the job of extract.
package discover

import (
	"bytes"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding"

	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
)

const (
	maxTitle      = 500
	maxRobotsTags = 16
	// longTag is the size of a tag after which the tokenizer is replaced. It clears
	// a table of attribute names at every tag, and that table never shrinks.
	longTag = 2 << 10
	// longCode is the size of a script or style from which skipping it saves more than a new tokenizer costs.
	longCode = 512
)

// MaxShortText is the most text that a Page keeps.
const MaxShortText = 1200

// Source is a body as it was served at a canonical URL.
type Source struct {
	URL, ContentType string
	Charset          string // the site's, which overrides what is declared
	Body             []byte
}

// Page is what one run of the tokenizer over an HTML body tells.
type Page struct {
	Title     string
	Canonical string
	Links     []Link   // distinct, in order
	Images    []string // the sources of img elements, as written
	Robots    []string // its meta tags for robots or whatsnew, written as in X-Robots-Tag

	// MarkupHash covers every byte but those that neither extract nor this package reads: comments,
	// styles, scripts, hidden fields and most meta and link elements. Equal hashes spare a comparison.
	MarkupHash int64
	// TextHash covers the runs of text between tags. It only suggests which other page may be the same.
	TextHash  int64
	TextLen   int    // roughly, in bytes
	ShortText string // those runs as written, if they have at most MaxShortText bytes

	Frames        bool // it shows other pages, in frames or by a meta refresh
	Scripts       bool
	PasswordField bool
	OffersData    bool // it may have schema.org data
	Garbled       bool // it is not valid in its charset
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// scanner is the state of one run. Its set of links serves page after page.
type scanner struct {
	page         *Page
	links        linkSet
	markup, text xxhash.Digest
	short        []byte

	tokenizer *html.Tokenizer
	rawText   atom.Atom // the element whose content the next token is, if that is not markup
	unread    bool      // the current tag, or the raw text after it, is left out of the markup's hash
	// doubtful holds the open elements in which the parser may cut tokens otherwise. Nothing there is left out.
	doubtful []atom.Atom
	isXHTML  bool
	svgDepth int
	noscript bool
	hasTitle bool

	base, canonical, charset string
	written                  []byte // markup that scripts write
	onlyLinks                bool   // while that is read
}

// Scan reads an HTML page. It takes any bytes, at any depth of nesting, and keeps no reference to the
// body. A page whose MarkupHash is known has nothing new, and its links are not worked out.
func Scan(source Source, r *scope.Resolver, known func(markupHash int64) bool) *Page {
	charset, named := text.Charset(source.Charset, text.Label(source.ContentType))
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	s.scan(source, charset)
	if declared, _ := text.Charset(s.charset); !named && declared != charset {
		charset = declared
		s.scan(source, charset)
	}
	page := s.page
	if known != nil && known(page.MarkupHash) {
		return page
	}
	base := rebase(r, source.URL, s.base)
	if s.canonical != "" {
		page.Canonical, _ = resolve(r, source.URL, base, s.canonical)
	}
	page.Links = s.links.resolve(func(href string) (string, bool) { return resolve(r, source.URL, base, encodeQuery(href, charset)) })
	return page
}

func (s *scanner) scan(source Source, charset encoding.Encoding) {
	body, valid := text.Decode(source.Body, charset)
	s.links.reset()
	*s = scanner{page: &Page{Garbled: !valid}, links: s.links, short: s.short[:0], isXHTML: strings.Contains(source.ContentType, "xhtml")}
	s.markup.Reset()
	s.text.Reset()
	s.run(body)
	if len(s.written) > 0 {
		s.onlyLinks = true
		s.run(s.written)
	}
	if s.page.TextLen <= MaxShortText {
		s.page.ShortText = string(s.short)
	}
	s.page.OffersData = bytes.Contains(body, []byte("priceCurrency"))
	s.page.MarkupHash, s.page.TextHash, s.tokenizer = int64(s.markup.Sum64()), int64(s.text.Sum64()), nil
}

func (s *scanner) run(body []byte) {
	s.tokenizer, s.rawText = html.NewTokenizer(bytes.NewReader(body)), 0
	replace, hashed, at := false, 0, 0
	// Runs of tokens are hashed at once, when a part that is left out ends them.
	leaveOut := func(start int, tag atom.Atom) {
		if len(s.doubtful) == 0 {
			_, _ = s.markup.Write(body[hashed:start]) // it never fails
			_, _ = s.markup.WriteString("\x00" + tag.String())
			hashed = at
		}
	}
	for {
		kind, start := s.tokenizer.Next(), at
		at += len(s.tokenizer.Raw())
		raw, within := body[start:at], s.rawText
		s.rawText = 0
		switch kind {
		case html.ErrorToken:
			_, _ = s.markup.Write(body[hashed:])
			return
		case html.TextToken:
			if s.addText(within, raw); within != 0 && s.unread {
				leaveOut(start, 0)
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			replace = replace || len(raw) > longTag
			tag := tagOf(raw[len("<"):])
			if s.open(tag, kind == html.SelfClosingTagToken); s.unread {
				leaveOut(start, tag)
			}
		case html.EndTagToken:
			s.close(tagOf(raw[len("</"):]))
		case html.CommentToken:
			leaveOut(start, 0)
		}
		if s.rawText == atom.Script || s.rawText == atom.Style {
			if n := codeLength(body[at:], s.rawText); n >= longCode {
				at += n
				if s.addText(s.rawText, body[at-n:at]); s.unread {
					leaveOut(at-n, 0)
				}
				s.rawText, replace = 0, true
			}
		}
		if replace && s.rawText == 0 {
			s.tokenizer, replace = html.NewTokenizer(bytes.NewReader(body[at:])), false
		}
	}
}

// codeLength finds the end tag of the script or style that body starts in, many times faster
// than the tokenizer. It returns 0 if there is none, or if "<!--" makes the rules subtle.
func codeLength(body []byte, element atom.Atom) int {
	name := element.String()
	for at := 0; ; at++ {
		next := bytes.IndexByte(body[at:], '<')
		if at += next; next < 0 || at+len("</")+len(name) >= len(body) || bytes.HasPrefix(body[at:], []byte("<!--")) {
			return 0
		}
		tag, after := body[at+len("</"):][:len(name)], body[at+len("</")+len(name)]
		if body[at+1] == '/' && bytes.EqualFold(tag, []byte(name)) && strings.IndexByte("> \t\r\n\f/", after) >= 0 {
			return at
		}
	}
}

// tagOf names the tag that raw starts with. The tokenizer's own TagName allocates.
func tagOf(raw []byte) atom.Atom {
	var name [len("blockquote")]byte
	for i, c := range raw {
		if c == '>' || c <= ' ' || c == '/' {
			return atom.Lookup(name[:i])
		}
		if i == len(name) {
			break
		}
		name[i] = c | 0x20 // digits have that bit already
	}
	return 0
}

func (s *scanner) addText(within atom.Atom, raw []byte) {
	switch {
	case s.onlyLinks:
		return
	case within == atom.Style:
		s.unread = s.unread && !bytes.Contains(raw, []byte("line-through")) // extract reads which classes strike text out
		return
	case within == atom.Script:
		s.written = appendWritten(s.written, raw)
		return
	case within == atom.Title && s.svgDepth == 0 && !s.hasTitle:
		s.hasTitle, s.page.Title = true, text.Clip(text.Clean(string(s.tokenizer.Text())), maxTitle)
	}
	raw = bytes.TrimSpace(raw)
	if s.page.TextLen += len(raw); s.page.TextLen <= MaxShortText && len(raw) > 0 {
		s.short = append(append(s.short, raw...), ' ')
	}
	_, _ = s.text.Write(raw)
}
