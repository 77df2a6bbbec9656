package text

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Charset returns the encoding that the first known label names, and false and UTF-8 if none does.
func Charset(labels ...string) (_ encoding.Encoding, named bool) {
	for _, label := range labels {
		if label == "" {
			continue
		}
		if charset, err := htmlindex.Get(strings.Trim(label, `"' `)); err == nil && charset != encoding.Replacement {
			return charset, true
		}
	}
	return unicode.UTF8, false
}

// Label returns the charset that a Content-Type names, or "".
func Label(contentType string) string {
	_, label, _ := strings.Cut(strings.ToLower(contentType), "charset=")
	label, _, _ = strings.Cut(label, ";")
	label, _, _ = strings.Cut(label, ",")
	return label
}

// Decode returns a body as UTF-8, and whether it was valid in the charset. A byte order mark
// outranks the charset. An invalid byte is written as in an address (%FC), so that different
// bytes never give equal text. The result may be part of body.
func Decode(body []byte, charset encoding.Encoding) (decoded []byte, valid bool) {
	if rest, marked := bytes.CutPrefix(body, []byte("\ufeff")); marked { // BOMOverride would not check what follows
		body, charset = rest, unicode.UTF8
	}
	if charset == unicode.UTF8 && utf8.Valid(body) {
		return body, true
	}
	decoder := unicode.BOMOverride(charset.NewDecoder())
	decoded, _, _ = transform.Bytes(decoder, body) // decoders replace what they can't read
	if !bytes.ContainsRune(decoded, utf8.RuneError) {
		return decoded, true
	}
	return withInvalidBytes(body, decoder), false
}

// withInvalidBytes decodes a character at a time, which shows the bytes that each replacement stands for.
func withInvalidBytes(body []byte, decoder transform.Transformer) (decoded []byte) {
	decoder.Reset()
	for err := transform.ErrShortDst; errors.Is(err, transform.ErrShortDst); {
		var room [utf8.UTFMax]byte
		var written, read int
		if written, read, err = decoder.Transform(room[:], body, true); read == 0 {
			break
		}
		before, after, replaced := bytes.Cut(room[:written], []byte("\ufffd"))
		decoded = append(decoded, before...)
		for _, c := range body[:read] {
			if replaced && c >= utf8.RuneSelf {
				decoded = fmt.Appendf(decoded, "%%%02X", c)
			}
		}
		decoded, body = append(decoded, after...), body[read:]
	}
	return decoded
}

// MetaLabel returns the charset that an HTML meta element with these attributes declares, or "".
func MetaLabel(charset, httpEquiv, content string) string {
	if charset == "" && strings.EqualFold(strings.TrimSpace(httpEquiv), "content-type") {
		charset = Label(content)
	}
	if strings.HasPrefix(strings.ToLower(charset), "utf-16") { // the element could not have been read if it were
		return "utf-8"
	}
	return charset
}
