package text

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"unicode/utf8"
)

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		body   string
		labels []string
		want   string
		valid  bool
	}{
		{"Geb\xc3\xbchr", nil, "Gebühr", true},
		{"\ufeffGebühr", nil, "Gebühr", true},
		{"Geb\xfchr", nil, "Geb%FChr", false},
		{"\ufeffGeb\xfchr", nil, "Geb%FChr", false},
		{"Geb\xfchr", []string{"", "no such", "latin1", "utf-8"}, "Gebühr", true},
		{"\xff\xfea\x00\xfc\x00", []string{"latin1"}, "aü", true},
		{"\x93\xfa\xff\x96\x7b", []string{Label(`text/html; Charset="Shift_JIS"`)}, "日%FF本", false},
	} {
		charset, _ := Charset(c.labels...)
		if got, valid := Decode([]byte(c.body), charset); string(got) != c.want || valid != c.valid {
			t.Errorf("%q as %q gives %q, %v", c.body, c.labels, got, valid)
		}
	}
}

func TestDifferentBytesNeverDecodeAlike(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	charset, _ := Charset()
	for range 5000 {
		body := make([]byte, 1+r.IntN(12))
		for i := range body {
			body[i] = "ab \x80\xa9\xc3\xe2\x82\xf0\x9f\xd0"[r.IntN(11)]
		}
		other := bytes.Clone(body)
		other[r.IntN(len(other))] ^= 1
		a, _ := Decode(body, charset)
		b, _ := Decode(other, charset)
		if bytes.Equal(a, b) || !utf8.Valid(a) {
			t.Fatalf("%q and %q give %q and %q", body, other, a, b)
		}
	}
}

func TestTidying(t *testing.T) {
	for got, want := range map[string]string{
		Clean(" a\u00a0\n b\u00ad\x00c "):       "a bc",
		Harmless("a\nb\x1b\u202e"):              "a b\ufffd",
		Fold("STRAßE  ﬁn É"):                    "strasse fin é",
		FoldAccents("Ærø Café"):                 "ærø cafe",
		Clip("one two three four", 16):          "one two three…",
		Clip("ééééé", 5):                        "ééééé",
		Clip("éééééé", 5):                       "éééé…",
		From("éab", 1):                          "…ab",
		Count(1200, "page"):                     "1,200 pages",
		WithoutNumbers("1,250.50 at 09:30, 7."): "# at #:#, #.",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
