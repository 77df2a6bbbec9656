package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

var codings = []string{"gzip", "br", "zstd", "deflate"}

func compress(coding, text string) string {
	var packed bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "gzip":
		w = gzip.NewWriter(&packed)
	case "br":
		w = brotli.NewWriterLevel(&packed, 2)
	case "zstd":
		w, _ = zstd.NewWriter(&packed)
	default:
		w = zlib.NewWriter(&packed)
	}
	_, _ = io.WriteString(w, text)
	w.Close()
	return packed.String()
}

// answered asks a server that writes raw and hangs up.
func answered(t *testing.T, raw string, r Request) (*Response, error) {
	origin := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, raw)
	})
	r.URL = origin + "/"
	return newClient(t, origin, Settings{MaxSize: 100_000}).Do(t.Context(), r)
}

func coded(coding, body string) string {
	return "HTTP/1.0 200 OK\r\nContent-Encoding: " + coding + "\r\n\r\n" + body
}

func TestBodiesAreDecoded(t *testing.T) {
	text := strings.Repeat("0123456789", 10_000) // just what the limit allows
	cases := map[string]string{
		"utf-8":    text,
		"X-GZIP":   compress("gzip", text) + "<!-- served from a cache -->",
		"x-gzip":   compress("gzip", text) + "\n",
		"GZIP":     compress("gzip", text[:7]) + compress("gzip", text[7:]),
		"Deflate":  compress("deflate", text)[2:], // without zlib's header
		"gzip, br": compress("br", compress("gzip", text)),
	}
	for _, coding := range codings {
		cases[coding] = compress(coding, text)
	}
	for range 2 { // the second time with used decoders and buffers
		for coding, body := range cases {
			r, err := answered(t, coded(coding, body), Request{})
			if err != nil || string(r.Body) != text || r.TooLarge || r.Wire != int64(len(body)) {
				t.Fatalf("%s: %.60v, %v", coding, fmt.Sprint(r), err)
			}
			r.Release()
		}
	}
}

func TestBrokenAnswersAreErrors(t *testing.T) {
	cases := map[string]string{
		"": "closed the connection early",
		"HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nhalf":                  "cut off",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n": "cut off",
		"HTTP/1.1 200 OK\r\nX: " + strings.Repeat("a", 2*maxHeaderBytes):     "headers exceeded",
		"SSH-2.0 hello\r\n\r\n":                    "malformed",
		coded("gzip", "<p>this is not compressed"): "not compressed as Content-Encoding says",
		coded("br, br, br", "x"):                   "too many times",
	}
	var text strings.Builder
	for n := range 5000 {
		fmt.Fprintln(&text, n*n)
	}
	for _, coding := range codings {
		body := compress(coding, text.String())
		for _, length := range []int{3, len(body) / 2, len(body) - 1} {
			cases[coded(coding, body[:length])] = "cut off"
		}
	}
	for raw, want := range cases {
		if _, err := answered(t, raw, Request{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q, %d bytes: error %v, want %q", raw, len(raw), err, want)
		}
	}
}

func TestErrorStatusOutweighsItsBrokenBody(t *testing.T) {
	r, err := answered(t, "HTTP/1.1 404 No\r\nContent-Length: 10\r\n\r\nhalf", Request{})
	if err != nil || r.Status != http.StatusNotFound {
		t.Errorf("got %v, %v", r, err)
	}
}

func TestBombsStopAtTheLimit(t *testing.T) {
	for _, coding := range codings {
		r, err := answered(t, coded(coding, compress(coding, strings.Repeat("a", 20<<20))), Request{})
		if err != nil || !r.TooLarge || len(r.Body) != 100_000 {
			t.Errorf("%s: %.60v, %v", coding, fmt.Sprint(r), err)
		}
	}
}

func TestEndlessBodiesStopAtTheLimit(t *testing.T) {
	for coding, piece := range map[string]string{"identity": "more", "gzip": compress("gzip", "")} {
		origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", coding)
			for r.Context().Err() == nil {
				fmt.Fprint(w, piece)
			}
		})
		if r := do(t, newClient(t, origin, Settings{MaxSize: 1000}), Request{URL: origin + "/"}); !r.TooLarge || r.Wire > 200_000 {
			t.Errorf("%s: too large %v, after %d bytes", coding, r.TooLarge, r.Wire)
		}
	}
}

func TestBodiesThatAreNotRead(t *testing.T) {
	const large = "HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\nContent-Length: 100001\r\n\r\nbeginning"
	if r, err := answered(t, large, Request{}); err != nil || !r.TooLarge || r.Wire != 0 || r.Length != 100_001 {
		t.Errorf("over the limit: %+v, %v", r, err)
	}
	if r, err := answered(t, large, Request{MaxSize: 5}); err != nil || !r.TooLarge || string(r.Body) != "begin" {
		t.Errorf("the first bytes: %+v, %v", r, err)
	}
	if r, err := answered(t, large, Request{Wanted: func(kind string) bool { return kind != "video/mp4" }}); err != nil ||
		len(r.Body) > 0 || r.Wire != 0 {
		t.Errorf("not wanted: %+v, %v", r, err)
	}
}

func TestDrippingBodyTimesOut(t *testing.T) {
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			fmt.Fprint(w, "<p>")
			_ = http.NewResponseController(w).Flush()
			time.Sleep(10 * time.Millisecond)
		}
	})
	wantAll(t, failure(t, newClient(t, origin, Settings{Timeout: 200 * time.Millisecond}), origin+"/"), "timed out", "200ms")

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	if _, err := newClient(t, origin, Settings{}).Do(ctx, Request{URL: origin + "/"}); !errors.Is(err, context.Canceled) {
		t.Errorf("stopping the pass gives %v", err)
	}
}
