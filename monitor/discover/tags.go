package discover

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"

	"whatsnew/monitor/robots"
	"whatsnew/monitor/scope"
)

func (s *scanner) open(tag atom.Atom, selfClosing bool) {
	s.enter(tag, selfClosing)
	switch tag {
	case atom.A, atom.Area:
		s.anchor()
	case atom.Frame, atom.Iframe:
		s.embed(string(s.attribute("src")))
	case atom.Option:
		if value := strings.TrimSpace(string(s.attribute("value"))); looksLikeURL(value) {
			s.links.add(Link{URL: value})
		}
	case atom.Embed:
		s.embeddedFile(string(s.attribute("src")))
	case atom.Object:
		s.embeddedFile(string(s.attribute("data")))
	}
	if s.onlyLinks {
		return
	}

	switch tag {
	case atom.Img:
		s.text.addAside(asideAlt, s.attribute("alt"))
	case atom.Meta:
		s.meta()
	case atom.Link:
		s.link()
	case atom.Input:
		s.input()
	case atom.Base:
		if s.base == "" {
			s.base = string(s.attribute("href"))
		}
	case atom.Script:
		s.page.Scripts = s.page.Scripts || !bytes.Contains(s.attribute("type"), []byte("json"))
	case atom.Td, atom.Th:
		s.endCell()
		s.cellStart = s.text.length()
	case atom.Del, atom.S, atom.Strike: // striking a price out changes what the page says
		s.text.mark(asideStruck)
	}
	if separates(tag) {
		s.text.space()
	}
}

// enter decides how an element's content is read.
func (s *scanner) enter(tag atom.Atom, selfClosing bool) {
	switch tag {
	case atom.Noscript, atom.Noframes, atom.Noembed, atom.Iframe:
		s.noscript = s.noscript || tag == atom.Noscript && !selfClosing
		s.tokenizer.NextIsNotRawText()
	case atom.Script, atom.Style, atom.Title, atom.Textarea, atom.Xmp, atom.Plaintext:
		if selfClosing && (s.isXHTML || s.svgDepth > 0 || tag == atom.Title) {
			s.tokenizer.NextIsNotRawText()
		} else {
			s.rawText = tag
		}
	case atom.Svg:
		if !selfClosing {
			s.svgDepth++
		}
	}
}

func (s *scanner) close(tag atom.Atom) {
	switch tag {
	case atom.Noscript:
		s.noscript = false
	case atom.Svg:
		s.svgDepth = max(0, s.svgDepth-1)
	case atom.Td, atom.Th, atom.Tr:
		s.endCell()
	case atom.Del, atom.S, atom.Strike:
		s.text.mark(asideStruck)
	}
	if separates(tag) {
		s.text.space()
	}
}

// endCell notes an empty cell, or a value that moves to the next column would go unnoticed.
func (s *scanner) endCell() {
	if s.cellStart == s.text.length() && !s.onlyLinks {
		s.text.mark(asideEmptyCell)
	}
	s.cellStart = -1
}

// separates reports whether a tag ends a word.
func separates(tag atom.Atom) bool {
	switch tag {
	case 0, atom.A, atom.Abbr, atom.Acronym, atom.B, atom.Bdi, atom.Bdo, atom.Big, atom.Cite, atom.Code, atom.Data, atom.Del,
		atom.Dfn, atom.Em, atom.Font, atom.I, atom.Ins, atom.Kbd, atom.Mark, atom.Nobr, atom.Q, atom.S, atom.Samp,
		atom.Script, atom.Small, atom.Span, atom.Strike, atom.Strong, atom.Style, atom.Time, atom.Tt, atom.U, atom.Var, atom.Wbr:
		return false
	}
	return true
}

// attributes yields those of the current tag, once.
func (s *scanner) attributes(yield func(name, value []byte) bool) {
	for more := true; more; {
		var name, value []byte
		if name, value, more = s.tokenizer.TagAttr(); !yield(name, value) {
			return
		}
	}
}

func (s *scanner) attribute(wanted string) []byte {
	for name, value := range s.attributes {
		if string(name) == wanted {
			return value
		}
	}
	return nil
}

func (s *scanner) anchor() {
	var link Link
	for name, value := range s.attributes {
		switch string(name) {
		case "href", "xlink:href":
			if len(value) > 0 && value[0] != '#' {
				link.URL = string(value)
			}
		case "rel":
			link.NoFollow = hasWord(value, "nofollow")
		case "alt":
			s.text.addAside(asideAlt, value)
		case "data-method", "data-turbo-method": // scripts turn such a link into a form
			if !bytes.EqualFold(value, []byte("get")) {
				return
			}
		}
	}
	s.links.add(link)
}

func (s *scanner) embed(href string) {
	if href = strings.TrimSpace(href); href == "" || href == "about:blank" {
		return
	}
	s.links.add(Link{URL: href, Embedded: true})
	// An empty shell often has a tracker's frame in noscript, which shows nothing.
	s.page.Frames = s.page.Frames || !s.noscript
}

func (s *scanner) embeddedFile(href string) {
	if name, _, _ := strings.Cut(href, "#"); isFileName(name) {
		s.embed(href)
	}
}

func isFileName(href string) bool { return scope.IsFile("http://host/" + href) }

func (s *scanner) meta() {
	var name, equivalent string
	var content []byte
	for key, value := range s.attributes {
		switch string(key) {
		case "name":
			name = strings.ToLower(string(bytes.TrimSpace(value)))
		case "http-equiv":
			equivalent = strings.ToLower(string(bytes.TrimSpace(value)))
		case "content":
			content = value
		}
	}
	switch {
	case name == "description":
		s.text.addAside(asideDescription, content)
	case (name == "robots" || name == robots.Agent) && len(s.page.Robots) < maxRobotsTags:
		s.page.Robots = append(s.page.Robots, tidy(content, maxTitle))
	case equivalent == "refresh":
		s.embed(refreshTarget(string(content)))
	}
}

func (s *scanner) link() {
	if raw := s.tokenizer.Raw(); bytes.Contains(raw, []byte(`rel="stylesheet"`)) || bytes.Contains(raw, []byte(`rel="preload"`)) {
		return
	}
	var rel, href, mediaType, title []byte
	for name, value := range s.attributes {
		switch string(name) {
		case "rel":
			rel = value
		case "href":
			href = value
		case "type":
			mediaType = value
		case "title":
			title = value
		}
	}
	switch {
	case hasWord(rel, "canonical") && s.canonical == "":
		s.canonical = string(href)
	// A blog has a feed of comments for every post, and those lead to no other page.
	case hasWord(rel, "alternate") && isFeedType(mediaType) && !hasWord(title, "comments"), hasWord(rel, "sitemap"), hasWord(rel, "feed"):
		s.links.add(Link{URL: string(href), Feed: true})
	}
}

func isFeedType(mediaType []byte) bool {
	name, _, _ := strings.Cut(strings.ToLower(string(mediaType)), ";")
	switch strings.TrimSpace(name) {
	case "application/rss+xml", "application/atom+xml", "application/rdf+xml":
		return true
	}
	return false
}

func (s *scanner) input() {
	var kind string
	var label []byte
	for name, value := range s.attributes {
		switch string(name) {
		case "type":
			kind = strings.ToLower(string(value))
		case "value":
			label = value
		case "alt":
			s.text.addAside(asideAlt, value)
		}
	}
	switch kind {
	case "password":
		s.page.PasswordField = true
	case "submit", "button":
		s.text.addAside(asideAlt, label)
	}
}

func hasWord(list []byte, word string) bool {
	for field := range bytes.FieldsFuncSeq(list, func(r rune) bool { return r <= ' ' || r == ',' }) {
		if strings.EqualFold(string(field), word) {
			return true
		}
	}
	return false
}
