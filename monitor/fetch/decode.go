package fetch

import (
	"bufio"
	"compress/flate"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	maxCodings    = 2
	maxZstdWindow = 8 << 20 // RFC 9659
)

var (
	gzipDecoders   = sync.Pool{New: func() any { return &gzipDecoder{source: bufio.NewReaderSize(nil, 16<<10)} }}
	brotliDecoders = sync.Pool{New: func() any { return brotli.NewReader(nil) }}
	zstdDecoders   = sync.Pool{New: func() any {
		// With a concurrency of 1 it starts no goroutines, so it needs no Close.
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		return decoder
	}}
)

// contentCodings lists the codings to undo, outermost first. Like browsers, it
// passes over what servers put there by mistake, such as "utf-8".
func contentCodings(header http.Header) []string {
	var codings []string
	for _, value := range header["Content-Encoding"] {
		for coding := range strings.SplitSeq(value, ",") {
			switch coding = strings.ToLower(strings.TrimSpace(coding)); coding {
			case "gzip", "x-gzip", "br", "zstd", "deflate":
				codings = append(codings, coding)
			}
		}
	}
	slices.Reverse(codings)
	return codings
}

// openDecoder returns a reader of what source decodes to, and a function to call when done with it.
func openDecoder(coding string, source io.Reader) (decoder io.Reader, release func(), err error) {
	switch coding {
	case "br":
		d := brotliDecoders.Get().(*brotli.Reader)
		return d, func() { brotliDecoders.Put(d) }, d.Reset(source)
	case "zstd":
		d := zstdDecoders.Get().(*zstd.Decoder)
		return d, func() { zstdDecoders.Put(d) }, d.Reset(source)
	case "deflate": // never asked for, so not worth a pool
		buffered := bufio.NewReader(source)
		// Some servers leave out zlib's header (RFC 1950, 2.2), and browsers take that too.
		if header, _ := buffered.Peek(2); len(header) == 2 && (header[0]&0x0f != 8 || binary.BigEndian.Uint16(header)%31 != 0) {
			return flate.NewReader(buffered), func() {}, nil
		}
		d, err := zlib.NewReader(buffered)
		return d, func() {}, err
	}
	d := gzipDecoders.Get().(*gzipDecoder)
	d.source.Reset(source)
	return d, func() { gzipDecoders.Put(d) }, d.openMember()
}

type gzipDecoder struct {
	source *bufio.Reader
	gzip   gzip.Reader
}

func (d *gzipDecoder) openMember() error {
	err := d.gzip.Reset(d.source)
	d.gzip.Multistream(false)
	return err
}

// Read passes over junk after a complete stream, as browsers do.
func (d *gzipDecoder) Read(p []byte) (int, error) {
	n, err := d.gzip.Read(p)
	if errors.Is(err, io.EOF) {
		if next, _ := d.source.Peek(2); string(next) == "\x1f\x8b" {
			err = d.openMember()
		}
	}
	return n, err
}
