package discover

import (
	"bytes"
	"cmp"
	"strings"

	"whatsnew/monitor/text"

	"golang.org/x/net/html/atom"

	"whatsnew/monitor/robots"
	"whatsnew/monitor/scope"
)

func (s *scanner) open(tag atom.Atom, selfClosing bool) {
	s.unread = false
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
		s.image()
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
	case atom.Style:
		s.unread = !selfClosing
	case atom.Script:
		kind := s.attribute("type")
		isData := bytes.Contains(kind, []byte("ld+json"))
		s.unread, s.page.Scripts = !selfClosing && !isData, s.page.Scripts || !bytes.Contains(kind, []byte("json"))
	}
}

func (s *scanner) close(tag atom.Atom) {
	switch tag {
	case atom.Noscript:
		s.noscript = false
	case atom.Svg:
		s.svgDepth = max(0, s.svgDepth-1)
	}
	if last := len(s.doubtful) - 1; last >= 0 && s.doubtful[last] == tag && isDoubtful(tag) {
		s.doubtful = s.doubtful[:last]
	}
}

// isDoubtful knows the elements in which the parser and a tokenizer by itself may disagree on what is a script or a comment.
func isDoubtful(tag atom.Atom) bool {
	switch tag {
	case atom.Svg, atom.Math, atom.Select, atom.Iframe, atom.Noframes, atom.Noembed, atom.Frameset, atom.Template:
		return true
	}
	return false
}

// enter decides how an element's content is read.
func (s *scanner) enter(tag atom.Atom, selfClosing bool) {
	if isDoubtful(tag) && (!selfClosing || tag != atom.Svg) {
		s.doubtful = append(s.doubtful, tag)
	}
	switch tag {
	case atom.Noscript, atom.Noframes, atom.Noembed, atom.Iframe:
		s.noscript = s.noscript || tag == atom.Noscript && !selfClosing
		s.tokenizer.NextIsNotRawText()
	case atom.Script, atom.Style, atom.Title, atom.Textarea, atom.Xmp, atom.Plaintext:
		if selfClosing && (s.isXHTML || s.svgDepth > 0 || tag == atom.Title) {
			s.tokenizer.NextIsNotRawText()
			if s.svgDepth == 0 { // the parser does not take it to be closed
				s.doubtful = append(s.doubtful, tag)
			}
		} else {
			s.rawText = tag
		}
	case atom.Svg:
		if !selfClosing {
			s.svgDepth++
		}
	}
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

func (s *scanner) link() {
	if raw := s.tokenizer.Raw(); bytes.Contains(raw, []byte(`rel="stylesheet"`)) || bytes.Contains(raw, []byte(`rel="preload"`)) {
		s.unread = !bytes.Contains(raw, []byte("itemprop"))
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
	case hasWord(rel, "alternate") && isFeedType(mediaType, href) &&
		!hasWord(title, "comments"), hasWord(rel, "sitemap"), hasWord(rel, "feed"):
		s.links.add(Link{URL: string(href), Feed: true})
	}
}

func isFeedType(mediaType, href []byte) bool {
	name, _, _ := strings.Cut(strings.ToLower(string(mediaType)), ";")
	switch strings.TrimSpace(name) {
	case "application/rss+xml", "application/atom+xml", "application/rdf+xml", "application/feed+json":
		return true
	case "application/json": // as JSON Feed 1.0 has it, and as WordPress names its API
		return bytes.Contains(href, []byte("feed"))
	}
	return false
}

func hasWord(list []byte, word string) bool {
	for field := range bytes.FieldsFuncSeq(list, func(r rune) bool { return r <= ' ' || r == ',' }) {
		if strings.EqualFold(string(field), word) {
			return true
		}
	}
	return false
}

func (s *scanner) meta() {
	var name, equivalent, content, charset string
	isProperty := false
	for key, value := range s.attributes {
		switch string(key) {
		case "name":
			name = strings.ToLower(string(bytes.TrimSpace(value)))
		case "http-equiv":
			equivalent = strings.ToLower(string(bytes.TrimSpace(value)))
		case "content":
			content = string(value)
		case "charset":
			charset = string(value)
		case "itemprop":
			isProperty = true
		}
	}
	s.charset = cmp.Or(s.charset, text.MetaLabel(charset, equivalent, content))
	switch {
	case (name == "robots" || name == robots.Agent) && len(s.page.Robots) < maxRobotsTags:
		s.page.Robots = append(s.page.Robots, name+": "+text.Line(content))
	case equivalent == "refresh":
		s.embed(refreshTarget(content))
	default:
		s.unread = name != "description" && name != "keywords" && equivalent+charset == "" && !isProperty
	}
}

func (s *scanner) input() {
	isProperty := bytes.Contains(s.tokenizer.Raw(), []byte("itemprop"))
	kind := s.attribute("type")
	s.page.PasswordField = s.page.PasswordField || bytes.EqualFold(kind, []byte("password"))
	s.unread = bytes.EqualFold(kind, []byte("hidden")) && !isProperty
}

func (s *scanner) image() {
	const most = 100
	for name, value := range s.attributes {
		if bytes.Contains(name, []byte("src")) && !bytes.HasPrefix(value, []byte("data:")) && len(s.page.Images) < most {
			s.page.Images = append(s.page.Images, string(value))
		}
	}
}
