// Package discover finds the links in pages, sitemaps and feeds, and what else
// a first look at a page can tell without building its tree.
package discover

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

// UTF8 returns a body as valid UTF-8 with no byte order mark, decoded as
// contentType or the body itself declares. It may return part of body.
func UTF8(body []byte, contentType string) []byte {
	text, _ := decode(body, contentType)
	return text
}

// decode also returns the encoding that the body was in, or nil for UTF-8.
func decode(body []byte, contentType string) ([]byte, encoding.Encoding) {
	from, name, _ := charset.DetermineEncoding(body, contentType)
	if name == "utf-8" {
		from = nil
	} else {
		body, _ = from.NewDecoder().Bytes(body) // decoders replace what they can't read
	}
	if !utf8.Valid(body) {
		body = bytes.ToValidUTF8(body, []byte("\ufffd"))
	}
	return bytes.TrimPrefix(body, []byte("\ufeff")), from
}
