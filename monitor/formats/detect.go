package formats

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
	"unicode/utf8"

	"whatsnew/monitor/scope"
)

// Kind says how a body is compared.
type Kind int

// The kinds of body.
const (
	HTML Kind = iota
	Plain
	CSV
	JSON
	XML
	PDF
	Other   // a document that is compared by hash
	Archive // an archive or a program, compared by HEAD's date and size
	Asset   // an image, media, a style, a script or a font
)

func (k Kind) String() string {
	return [...]string{"HTML", "text", "CSV", "JSON", "XML", "PDF", "document", "archive", "asset"}[k]
}

const (
	byteOrderMark = "\ufeff"
	// sniffLength is how far into a body its signature may lie; PDF readers allow this much.
	sniffLength = 1024
)

// Detect tells the kind of a body from its Content-Type and its content. With
// a nil body it judges by the type alone. The name in url only settles what
// both leave open, such as whether a zip file is an archive or a document.
func Detect(contentType, url string, body []byte) Kind {
	kind, declared := byType(MediaType(contentType))
	named := byName(url)
	if len(body) == 0 {
		switch {
		case !declared && named == Archive:
			return Archive
		case kind == Archive && named == Other:
			return Other
		}
		return kind
	}

	start := opening(body)
	switch {
	case kind == HTML && hasPrefixFold(start, "<!doctype html", "<html"):
		return HTML
	case bytes.HasPrefix(start, []byte("%PDF-")):
		return PDF
	case isBinary(body):
		return binaryKind(kind, declared, named, body)
	}
	if kind = textKind(kind, declared, start, body); kind == Plain && named == CSV {
		return CSV
	}
	return kind
}

func binaryKind(kind Kind, declared bool, named Kind, body []byte) Kind {
	sniffed, known := byType(MediaType(http.DetectContentType(body)))
	switch {
	case declared && (kind == Other || kind == Asset || kind == PDF):
		return kind
	case isPackagedDocument(body) || (named == Other && (sniffed == Archive || kind == Archive)):
		return Other
	case kind == Archive || sniffed == Archive || named == Archive || isProgram(body):
		return Archive
	case known && sniffed == Asset:
		return Asset
	case bytes.Contains(body[:min(len(body), sniffLength)], []byte("%PDF-")):
		return PDF
	case kind == HTML || kind == JSON || kind == XML:
		return kind // a stray control character does not stop a page being one
	case declared && utf8.Valid(body):
		return kind
	}
	return Other
}

func textKind(kind Kind, declared bool, start, body []byte) Kind {
	// Servers hand out text/html and text/plain for whatever they don't know.
	vague := !declared || kind == HTML || kind == Plain
	switch {
	case kind == Asset:
		return Asset
	case (kind != Plain || !declared) && isHTML(start):
		return HTML
	case vague && hasPrefixFold(start, "{", "[") && json.Valid(bytes.TrimPrefix(body, []byte(byteOrderMark))):
		return JSON
	case vague && isFeed(start):
		return XML
	case declared && kind == HTML:
		return HTML
	case vague && hasPrefixFold(start, "<?xml") && !isHTML(start):
		return XML
	case declared && kind != Other: // text under a type that we don't know is still text
		return kind
	case hasPrefixFold(start, `{\rtf`, "%!PS"):
		return Other
	case strings.HasPrefix(http.DetectContentType(start), "text/html"):
		return HTML
	}
	return Plain
}

// opening is the start of a body, past any byte order mark and white space.
func opening(body []byte) []byte {
	start := bytes.TrimLeft(bytes.TrimPrefix(body, []byte(byteOrderMark)), " \t\r\n\f")
	return start[:min(len(start), sniffLength)]
}

func hasPrefixFold(start []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(start) >= len(prefix) && strings.EqualFold(string(start[:len(prefix)]), prefix) {
			return true
		}
	}
	return false
}

// firstElement skips XML declarations, processing instructions and comments.
func firstElement(start []byte) []byte {
	for {
		switch {
		case hasPrefixFold(start, "<?"):
			_, start, _ = bytes.Cut(start, []byte("?>"))
		case hasPrefixFold(start, "<!--"):
			_, start, _ = bytes.Cut(start, []byte("-->"))
		default:
			return start
		}
		start = bytes.TrimSpace(start)
	}
}

func isHTML(start []byte) bool {
	return hasPrefixFold(firstElement(start), "<!doctype html", "<html")
}

func isFeed(start []byte) bool {
	return hasPrefixFold(firstElement(start), "<rss", "<feed", "<rdf:RDF", "<urlset", "<sitemapindex")
}

func isBinary(body []byte) bool {
	sniffed := http.DetectContentType(body)
	if strings.HasPrefix(sniffed, "text/") || sniffed == "application/postscript" {
		return false
	}
	// Some signatures are plain letters ("BM", "ID3") that a text may start with.
	return bytes.ContainsFunc(body[:min(len(body), sniffLength)], func(r rune) bool {
		return r < ' ' && !strings.ContainsRune("\t\n\f\r\x1b", r)
	})
}

// isPackagedDocument recognises the zip files of OpenDocument, EPUB and Office
// Open XML by the member that each must have.
func isPackagedDocument(body []byte) bool {
	const firstName = 30 // the length of a zip member's header
	return bytes.HasPrefix(body, []byte("PK\x03\x04")) && len(body) > firstName &&
		(bytes.HasPrefix(body[firstName:], []byte("mimetype")) || bytes.Contains(body, []byte("[Content_Types].xml")))
}

// isProgram knows the signatures of programs and archives that net/http doesn't.
func isProgram(body []byte) bool {
	return hasPrefixFold(body, "\x7fELF", "MZ", "!<arch>", "BZh", "\xfd7zXZ", "7z\xbc\xaf", "\x28\xb5\x2f\xfd")
}

// MediaType returns a Content-Type without its parameters.
func MediaType(contentType string) string {
	media, _, _ := strings.Cut(contentType, ";")
	media, _, _ = strings.Cut(media, ",")
	return strings.ToLower(strings.TrimSpace(media))
}

// byType is the kind that a media type stands for; declared is false for the
// types that say nothing.
func byType(media string) (kind Kind, declared bool) {
	group, subtype, _ := strings.Cut(media, "/")
	subtype = strings.TrimPrefix(subtype, "x-")
	switch group {
	case "image", "audio", "video", "font":
		return Asset, true
	}
	switch subtype {
	case "html", "xhtml+xml":
		return HTML, true
	case "", "*", "octet-stream", "binary", "unknown", "download", "force-download":
		return Other, false
	case "pdf":
		return PDF, true
	case "json", "ndjson", "jsonl":
		return JSON, true
	case "xml":
		return XML, true
	case "csv", "comma-separated-values", "tab-separated-values":
		return CSV, true
	case "yaml", "toml", "sh", "sql", "tex":
		return Plain, true
	case "rtf":
		return Other, true
	case "css", "javascript", "ecmascript", "wasm", "ogg", "manifest+json", "shockwave-flash",
		"font-woff", "font-woff2", "font-ttf", "font-otf", "font-sfnt", "vnd.ms-fontobject":
		return Asset, true
	case "zip", "zip-compressed", "gzip", "tar", "gtar", "compress", "compressed", "bzip", "bzip2", "xz", "zstd",
		"7z-compressed", "rar", "rar-compressed", "vnd.rar", "java-archive", "iso9660-image", "apple-diskimage",
		"executable", "msdownload", "msdos-program", "msi", "vnd.microsoft.portable-executable", "rpm",
		"redhat-package-manager", "debian-package", "vnd.debian.binary-package", "vnd.android.package-archive":
		return Archive, true
	}
	switch {
	case strings.HasSuffix(subtype, "+json"):
		return JSON, true
	case strings.HasSuffix(subtype, "+xml"):
		return XML, true
	case group == "text":
		return Plain, true
	}
	return Other, true
}

// byName gives Archive, Other or CSV for the names of archives, documents and
// tables, and HTML for all else.
func byName(url string) Kind {
	switch scope.TypeOf(url) {
	case scope.Archive:
		return Archive
	case scope.Document:
		return Other
	case scope.Table:
		return CSV
	}
	return HTML
}
