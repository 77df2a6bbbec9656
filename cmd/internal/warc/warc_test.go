package warc

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"net/textproto"
	"regexp"
	"strconv"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readRecord(t *testing.T, r *bufio.Reader) (textproto.MIMEHeader, string) {
	t.Helper()
	lines := textproto.NewReader(r)
	if version, err := lines.ReadLine(); version != "WARC/1.1" {
		t.Fatalf("a record begins with %q, %v", version, err)
	}
	header, err := lines.ReadMIMEHeader()
	check(t, err)
	length, err := strconv.Atoi(header.Get("Content-Length"))
	check(t, err)
	block := make([]byte, length+4)
	_, err = io.ReadFull(r, block)
	check(t, err)
	if end := string(block[length:]); end != "\r\n\r\n" {
		t.Fatalf("a record ends with %q", end)
	}
	return header, string(block[:length])
}

func archive(t *testing.T, compress bool) *bytes.Buffer {
	t.Helper()
	var file bytes.Buffer
	at := time.Date(2026, 3, 1, 13, 0, 0, 5000, time.FixedZone("", 3600))
	w, err := NewWriter(&file, compress, "whatsnew/1", at)
	check(t, err)
	check(t, w.Resource("https://example.org/a", at, "text/plain\r\nWARC-Type: response", []byte("abc")))
	check(t, w.Resource("https://example.org/b", at, "", []byte("\x00\r\n\r\nWARC/1.1\r\n")))
	return &file
}

func TestRecords(t *testing.T) {
	r := bufio.NewReader(archive(t, false))
	info, _ := readRecord(t, r)
	id := regexp.MustCompile(`^<urn:uuid:[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}>$`)
	if info.Get("WARC-Type") != "warcinfo" || !id.MatchString(info.Get("WARC-Record-ID")) {
		t.Errorf("the first record is %v", info)
	}

	header, _ := readRecord(t, r)
	for name, want := range map[string]string{
		"WARC-Type":         "resource",
		"WARC-Target-URI":   "https://example.org/a",
		"WARC-Date":         "2026-03-01T12:00:00.000005Z",
		"WARC-Warcinfo-ID":  info.Get("WARC-Record-ID"),
		"WARC-Block-Digest": "sha1:VGMT4NSHA2AWVOR6EVYXQUGCNSONBWE5", // of "abc"
		"Content-Type":      "text/plain WARC-Type: response",
	} {
		if got := header.Values(name); len(got) != 1 || got[0] != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}

	header, block := readRecord(t, r)
	if block != "\x00\r\n\r\nWARC/1.1\r\n" || header.Get("Content-Type") != "application/octet-stream" {
		t.Errorf("the last record is %v %q", header, block)
	}
}

func TestEachRecordIsAGzipMember(t *testing.T) {
	file := archive(t, true)
	for _, want := range []string{"", "https://example.org/a", "https://example.org/b"} {
		member, err := gzip.NewReader(file)
		check(t, err)
		member.Multistream(false)
		r := bufio.NewReader(member)
		header, _ := readRecord(t, r)
		if rest, err := io.ReadAll(r); err != nil || len(rest) > 0 || header.Get("WARC-Target-URI") != want {
			t.Errorf("the member for %q holds %v and then %q, %v", want, header, rest, err)
		}
	}
}
