package words

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestList(t *testing.T) {
	for text, want := range map[string]string{
		"PostgreSQL 15.4, released.":    "postgresql 15.4 released",
		"/usr/local/bin <b> a@b.org":    "usr local bin b a b org",
		"Crème brûlée, Straße, ﬁnal":    "creme brulee strasse final",
		"Cre\u0300me":                   "creme",
		"ΟΔΟΣ οδός":                     "οδοσ οδοσ",
		"東京tower":                       "東 京 tower",
		"x " + strings.Repeat("a", 101): "x",
	} {
		if got := strings.TrimSpace(List(text, 1000)); got != want {
			t.Errorf("List(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestListReachesTheEndOfABook(t *testing.T) {
	list := List(strings.Repeat("all work and no play ", 100_000)+"heron", 200_000)
	if len(list) > 200_000 || !strings.HasSuffix(list, " heron ") {
		t.Errorf("got %d bytes, ending in %q", len(list), list[len(list)-20:])
	}
}

func TestParseQuery(t *testing.T) {
	for typed, want := range map[string]string{
		"  Grey   Heron ":     "grey & heron",
		`"grey heron" -egret`: "grey <-> heron & !(egret)",
		`“grey heron” -"a b"`: "grey <-> heron & !(a <-> b)",
		`"unclosed phrase`:    "unclosed <-> phrase",
		"--dry-run":           "dry <-> run",
		"a & (b | !c):* ' \\": "a & b & c",
		"max_wal_size 東京":     "max <-> wal <-> size & 東 <-> 京",
	} {
		if q, err := ParseQuery(typed); err != nil || q.Match != want {
			t.Errorf("ParseQuery(%q) = %q, %v; want %q", typed, q.Match, err, want)
		}
	}
	for typed, want := range map[string]error{"": ErrNoWords, "?!": ErrNoWords, "-egret": ErrNoWords, strings.Repeat("a ", 33): ErrTooManyWords} {
		if _, err := ParseQuery(typed); !errors.Is(err, want) {
			t.Errorf("ParseQuery(%q): %v, want %v", typed, err, want)
		}
	}
}

func TestSnippet(t *testing.T) {
	filler := strings.Repeat("and so on ", 40)
	for _, c := range []struct{ text, query, stems, want string }{
		{"Two Herons flew.", "heron", "heron", "Two [Herons] flew."},
		{"Its policy.", "policies", "polici", "Its [policy]."},
		{"A grey day. " + filler + "The grey heron stood. " + filler, "grey heron", "grey heron", "The [grey] [heron] stood"},
		{filler + "the last heron", "heron", "heron", "the last [heron]"},
		{"Opening words. " + filler, "heron", "heron", "Opening words."},
	} {
		q, _ := ParseQuery(c.query)
		var got string
		for _, part := range q.Snippet(c.text, strings.Fields(c.stems)) {
			if part.Match {
				part.Text = fmt.Sprintf("[%s]", part.Text)
			}
			got += part.Text
		}
		if !strings.Contains(got, c.want) || len(got) > 200 {
			t.Errorf("snippet for %q is %q, want a short one with %q", c.query, got, c.want)
		}
	}
}

// What is typed must reach to_tsquery as words and our own operators, and nothing else.
func FuzzQuery(f *testing.F) {
	for _, seed := range []string{`a "b c" -d`, "½ ㎏ ﷺ", "1.2.3 ⒈", "'\\:*\x00\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		q, err := ParseQuery(typed)
		if err != nil {
			return
		}
		words := strings.NewReplacer(" & ", "", " <-> ", "", "!(", "", ")", "", ".", "").Replace(q.Match)
		if strings.ContainsFunc(words, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }) {
			t.Errorf("%q became %q", typed, q.Match)
		}
		if snippet := q.Snippet(typed, nil).String(); utf8.ValidString(typed) && !utf8.ValidString(snippet) {
			t.Errorf("the snippet of %q is %q", typed, snippet)
		}
	})
}
