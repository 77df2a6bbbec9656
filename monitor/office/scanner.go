package office

import (
	"bufio"
	"bytes"
	"errors"
	"html"
	"io"
	"iter"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxToken = 8 << 20
	maxDepth = 200
)

type tokenKind int

const (
	otherToken tokenKind = iota
	startToken
	textToken
)

// scanner streams XML without allocating for its tags, which makes it several
// times as fast as encoding/xml on a large sheet. Names lose their prefixes.
type scanner struct {
	tokens  *bufio.Scanner
	stopped func() bool
	err     error

	depth       int
	kind        tokenKind
	selfClosing bool
	// These last until the next token.
	name, attributes, characters []byte
}

// fullReader fills each buffer, so that a long token is not searched again after every short read.
type fullReader struct{ io.Reader }

func (r fullReader) Read(buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Reader.Read(buffer[n:])
		n += more
	}
	return n, err
}

func newScanner(from io.Reader, stopped func() bool) *scanner {
	tokens := bufio.NewScanner(fullReader{transform.NewReader(from, unicode.BOMOverride(transform.Nop))})
	tokens.Buffer(make([]byte, 16<<10), maxToken)
	tokens.Split(splitXML)
	return &scanner{tokens: tokens, stopped: stopped}
}

func splitXML(data []byte, atEOF bool) (int, []byte, error) {
	length := tokenLength(data)
	switch {
	case length > 0:
		return length, data[:length], nil
	case atEOF && len(bytes.TrimSpace(data)) > 0:
		return 0, nil, io.ErrUnexpectedEOF
	}
	return 0, nil, nil
}

// tokenLength is not positive if data ends before its first token does.
func tokenLength(data []byte) int {
	if len(data) < 2 || data[0] != '<' {
		return bytes.IndexByte(data, '<')
	}
	if data[1] == '!' {
		for _, ends := range [][2]string{{"<!--", "-->"}, {"<![CDATA[", "]]>"}} {
			if rest, ok := bytes.CutPrefix(data, []byte(ends[0])); ok {
				if _, after, closed := bytes.Cut(rest, []byte(ends[1])); closed {
					return len(data) - len(after)
				}
				return 0
			}
		}
	}
	var quote byte
	for i, c := range data {
		switch {
		case c > '>':
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '>':
			return i + 1
		}
	}
	return 0
}

func (s *scanner) next() bool {
	s.kind = otherToken
	if s.selfClosing {
		s.selfClosing = false
		s.depth--
		return true
	}
	if s.err != nil || s.stopped() {
		return false
	}
	if !s.tokens.Scan() {
		if s.err = s.tokens.Err(); s.err == nil && s.depth > 0 {
			s.err = io.ErrUnexpectedEOF
		}
		return false
	}
	switch token := s.tokens.Bytes(); {
	case token[0] != '<':
		s.kind, s.characters = textToken, unescape(token)
	case token[1] == '/':
		s.depth--
	case bytes.HasPrefix(token, []byte("<![CDATA[")):
		s.kind, s.characters = textToken, token[len("<![CDATA["):len(token)-len("]]>")]
	case token[1] != '!' && token[1] != '?':
		s.start(token[1 : len(token)-1])
	}
	if s.depth < 0 || s.depth > maxDepth {
		s.err = errors.New("its elements are unbalanced, or nested over 200 deep")
	}
	return s.err == nil
}

func (s *scanner) start(tag []byte) {
	tag, s.selfClosing = bytes.CutSuffix(tag, []byte("/"))
	from, to := 0, 0
	for ; to < len(tag) && tag[to] > ' '; to++ {
		if tag[to] == ':' {
			from = to + 1
		}
	}
	s.kind, s.name, s.attributes = startToken, tag[from:to], tag[to:]
	s.depth++
}

func unescape(text []byte) []byte {
	if bytes.IndexByte(text, '&') < 0 {
		return text
	}
	return []byte(html.UnescapeString(string(text)))
}

// within moves to the next token, and says whether it is inside the element at depth.
func (s *scanner) within(depth int) bool { return s.next() && s.depth >= depth }

// elements yields the name of each element inside the current one, at any
// depth. The loop's body may read an element to its end, or leave it to be entered.
func (s *scanner) elements() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for depth := s.depth; s.within(depth); {
			if s.kind == startToken && !yield(s.name) {
				return
			}
		}
	}
}

// skip reads the current element to its end.
func (s *scanner) skip() {
	for range s.elements() {
	}
}

// text reads the current element to its end, and gives all the text in it.
func (s *scanner) text() string {
	var text strings.Builder
	for depth := s.depth; s.within(depth); {
		if s.kind == textToken {
			text.Write(s.characters)
		}
	}
	return text.String()
}

// allAttributes yields the name and the still escaped value of each attribute of the current element.
func (s *scanner) allAttributes(yield func(name, raw []byte) bool) {
	for rest := s.attributes; ; {
		equals := bytes.IndexByte(rest, '=')
		if equals < 0 {
			return
		}
		name, quoted := bytes.TrimSpace(rest[:equals]), bytes.TrimSpace(rest[equals+1:])
		if len(quoted) == 0 {
			return
		}
		end := bytes.IndexByte(quoted[1:], quoted[0]) + 1
		if end == 0 || !yield(name, quoted[1:end]) {
			return
		}
		rest = quoted[end+1:]
	}
}

func localName(name []byte) []byte { return name[bytes.IndexByte(name, ':')+1:] }

// rawAttribute finds an attribute by its local name. After a colon, that matches only one with a prefix.
func (s *scanner) rawAttribute(wanted string) []byte {
	wanted, needsPrefix := strings.CutPrefix(wanted, ":")
	for name, raw := range s.allAttributes {
		if local := localName(name); string(local) == wanted && (!needsPrefix || len(local) < len(name)) {
			return raw
		}
	}
	return nil
}

func (s *scanner) attribute(name string) string { return string(unescape(s.rawAttribute(name))) }

// count reads an attribute that is a whole number, not negative.
func (s *scanner) count(name string, otherwise int) int {
	return parseCount(s.rawAttribute(name), otherwise)
}

func parseCount(raw []byte, otherwise int) int {
	if len(raw) > 0 {
		if n, err := strconv.ParseUint(string(raw), 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
			return int(n)
		}
	}
	return otherwise
}
