package discover

import (
	"bytes"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"whatsnew/monitor/scope"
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

// Page is what one run over an HTML body tells.
type Page struct {
	Title     string
	Canonical string
	Links     []Link   // distinct, in order
	LinksCut  bool     // the page has more links than are kept
	Robots    []string // the contents of meta tags named robots or whatsnew

	// TextHash covers all text, hidden or not, with the title, alt text, the meta
	// description and the links to files. Markup and the amount of white space
	// don't change it, so equal hashes spare a comparison.
	TextHash uint64
	TextLen  int    // bytes of text, less the title and with white space collapsed
	Opening  string // the first 2 KB of that text

	Frames        bool // it shows other pages, in frames or by a meta refresh
	Scripts       bool
	PasswordField bool
}

var scanners = sync.Pool{New: func() any { return &scanner{text: newTextHash()} }}

// scanner is the state of one run. Its buffers serve page after page.
type scanner struct {
	page  *Page
	text  *textHash
	links linkSet

	tokenizer *html.Tokenizer
	rawText   atom.Atom // the element whose content the next token is, if that is not markup
	isXHTML   bool
	svgDepth  int
	noscript  bool
	hasTitle  bool
	cellStart int // the text's length where the open table cell began, or -1

	base, canonical string
	written         []byte // markup that scripts write
	onlyLinks       bool   // while that is read
}

// Scan reads the HTML page at a canonical URL in one run of the tokenizer. It
// takes any bytes, at any depth of nesting, and keeps no reference to body.
func Scan(url, contentType string, body []byte, r *scope.Resolver) *Page {
	body, encoding := decode(body, contentType)
	s := scanners.Get().(*scanner)
	page := &Page{}
	s.page, s.isXHTML, s.cellStart = page, strings.Contains(contentType, "xhtml"), -1
	s.run(body)
	if len(s.written) > 0 {
		s.onlyLinks = true
		s.run(s.written)
	}

	base := url
	if declared, ok := r.Resolve(url, s.base); ok && s.base != "" && len(declared) <= scope.MaxURL {
		base = declared
	}
	if s.canonical != "" {
		page.Canonical, _ = resolve(r, url, base, s.canonical)
	}
	page.Links, page.LinksCut = s.links.resolve(func(href string) (string, bool) {
		link, ok := resolve(r, url, base, encodeQuery(href, encoding))
		if ok && scope.IsFile(link) {
			s.text.addAside(asideFile, []byte(scope.FileLink(link)))
		}
		return link, ok
	})
	page.TextHash, page.TextLen, page.Opening = s.text.finish()

	*s = scanner{text: s.text, links: s.links}
	scanners.Put(s)
	return page
}

func (s *scanner) run(body []byte) {
	s.tokenizer, s.rawText = html.NewTokenizer(bytes.NewReader(body)), 0
	replace := false
	for {
		kind := s.tokenizer.Next()
		raw := s.tokenizer.Raw()
		body = body[len(raw):]
		within := s.rawText
		s.rawText = 0
		switch kind {
		case html.ErrorToken:
			return
		case html.TextToken:
			s.addText(within, raw)
		case html.StartTagToken, html.SelfClosingTagToken:
			replace = replace || len(raw) > longTag
			s.open(tagOf(raw[len("<"):]), kind == html.SelfClosingTagToken)
		case html.EndTagToken:
			s.close(tagOf(raw[len("</"):]))
		case html.CommentToken:
			if data, ok := bytes.CutPrefix(raw, []byte("<![CDATA[")); ok && s.svgDepth > 0 && !s.onlyLinks {
				s.text.add(data)
			}
		}
		if s.rawText == atom.Script || s.rawText == atom.Style {
			if n := codeLength(body, s.rawText); n >= longCode {
				s.addText(s.rawText, body[:n])
				body, s.rawText, replace = body[n:], 0, true
			}
		}
		if replace && s.rawText == 0 {
			s.tokenizer, replace = html.NewTokenizer(bytes.NewReader(body)), false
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
	case s.onlyLinks || within == atom.Style:
		return
	case within == atom.Script:
		s.written = appendWritten(s.written, raw)
		return
	case bytes.IndexByte(raw, '&') >= 0:
		raw = s.tokenizer.Text()
	}
	if within == atom.Title && s.svgDepth == 0 && !s.hasTitle {
		s.hasTitle, s.page.Title = true, tidy(raw, maxTitle)
		s.text.addAside(asideTitle, raw)
		return
	}
	s.text.add(raw)
}
