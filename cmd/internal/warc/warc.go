// Package warc writes web archives in the WARC 1.1 format (ISO 28500:2017).
package warc

import (
	"cmp"
	"crypto/rand"
	"crypto/sha1"
	"encoding/base32"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

// Writer writes one archive.
type Writer struct {
	out    io.Writer
	gzip   *gzip.Writer // nil for a plain archive
	infoID string
}

type field struct{ name, value string }

// NewWriter begins an archive with its warcinfo record. With compress, each record is a
// gzip member of its own, as indexing and replay tools expect of a .warc.gz.
func NewWriter(out io.Writer, compress bool, software string, now time.Time) (*Writer, error) {
	w := &Writer{out: out, infoID: newID()}
	if compress {
		w.gzip = gzip.NewWriter(out)
	}
	info := fields(nil, field{"software", software}, field{"format", "WARC File Format 1.1"})
	return w, w.record(now, info,
		field{"WARC-Type", "warcinfo"},
		field{"WARC-Record-ID", w.infoID},
		field{"Content-Type", "application/warc-fields"})
}

// Resource adds a body as it was served. This is the record type for content that is kept
// without its HTTP headers.
func (w *Writer) Resource(url string, fetchedAt time.Time, contentType string, body []byte) error {
	return w.record(fetchedAt, body,
		field{"WARC-Type", "resource"},
		field{"WARC-Record-ID", newID()},
		field{"WARC-Warcinfo-ID", w.infoID},
		field{"WARC-Target-URI", url},
		field{"Content-Type", cmp.Or(contentType, "application/octet-stream")})
}

func (w *Writer) record(date time.Time, block []byte, own ...field) error {
	// SHA-1 in base 32 is what archives use to find duplicates; it guards nothing here.
	sum := sha1.Sum(block)
	header := fields([]byte("WARC/1.1\r\n"), append(own,
		field{"WARC-Date", date.UTC().Format("2006-01-02T15:04:05.000000Z")},
		field{"WARC-Block-Digest", "sha1:" + base32.StdEncoding.EncodeToString(sum[:])},
		field{"Content-Length", strconv.Itoa(len(block))})...)

	out := w.out
	if w.gzip != nil {
		w.gzip.Reset(w.out)
		out = w.gzip
	}
	for _, part := range [][]byte{append(header, "\r\n"...), block, []byte("\r\n\r\n")} {
		if _, err := out.Write(part); err != nil {
			return err
		}
	}
	if w.gzip != nil {
		return w.gzip.Close()
	}
	return nil
}

// fields appends one line for each, whatever white space a server put in a value.
func fields(text []byte, list ...field) []byte {
	for _, f := range list {
		text = fmt.Appendf(text, "%s: %s\r\n", f.name, strings.Join(strings.Fields(f.value), " "))
	}
	return text
}

// newID returns a random (version 4) UUID as a record id.
func newID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("<urn:uuid:%x-%x-%x-%x-%x>", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
