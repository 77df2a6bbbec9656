package words

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func parse(t testing.TB, typed string) Query {
	t.Helper()
	q, err := ParseQuery(typed)
	if err != nil {
		t.Fatalf("%q: %v", typed, err)
	}
	return q
}

// has does what the database does with an entry and a phrase.
func has(e Entry, phrase Phrase) bool {
	lacks := func(t Term) bool { return !slices.Contains(e.Terms, t) }
	return !slices.ContainsFunc(phrase, lacks) && bytes.Contains(e.Sequence, phrase.Sequence())
}

func TestWhatFindsAText(t *testing.T) {
	for _, c := range []struct{ text, found, missed string }{
		{"PostgreSQL 15.4, released.", "postgresql 15.4 releases", "15 post"},
		{"/usr/local/bin <b> a@b.org", "local/bin b org", "bin/local"},
		{"Crème brûlée, Straße, ﬁnal", "creme-brulee STRASSE final", "cream"},
		{"Cre\u0300me", "crème", "cre"},
		{"ΟΔΟΣ", "οδός", "οδ"},
		{"東京towerの京都", "東京 tower 京都", "京東 東京都"},
		{"Parts ＡＢ－１５９００,15901", "AB-15900 15901", "AB-15901"},
		{"x " + strings.Repeat("a", 101), "x", strings.Repeat("a", 100)},
		{strings.Repeat("all work and no play ", 100_000) + "grey heron", `"grey heron"`, `"heron grey"`},
	} {
		entry := Page{Body: c.text}.Entry()
		for typed, want := range map[string]bool{c.found: true, c.missed: false} {
			for i, phrase := range parse(t, typed).Wanted {
				if has(entry, phrase) != want {
					t.Errorf("%.40q: part %d of %q: found = %t", c.text, i, typed, !want)
				}
			}
		}
	}
}

func TestWeightsFallWithPlaceAndDensity(t *testing.T) {
	filler := strings.Repeat("and so on ", 100)
	heron, last := parse(t, "heron").Wanted[0][0], 256
	for i, page := range []Page{
		{Title: "Heron", Headings: "heron", Labels: "heron", Body: strings.Repeat("heron ", 1000)},
		{Title: "Heron"},
		{Headings: "heron", Labels: "heron", Body: "heron"},
		{Headings: "heron"},
		{Labels: "heron"},
		{Body: "heron heron heron " + filler},
		{Body: "heron " + filler},
		{Body: "heron " + strings.Repeat(filler, 5)},
	} {
		entry := page.Entry()
		at, found := slices.BinarySearch(entry.Terms, heron)
		if !found || int(entry.Weights[at]) >= last {
			t.Fatalf("page %d weighs no less than the one before", i)
		}
		last = int(entry.Weights[at])
	}
}

func TestParseQuery(t *testing.T) {
	grey, heron := termOf("grey"), termOf("heron")
	for typed, want := range map[string]Query{
		"  Grey   Heron ":         {Wanted: []Phrase{{grey}, {heron}}},
		`"grey heron" -grey`:      {Wanted: []Phrase{{grey, heron}}, Unwanted: []Phrase{{grey}}},
		`“grey” -"heron grey"`:    {Wanted: []Phrase{{grey}}, Unwanted: []Phrase{{heron, grey}}},
		`"grey heron`:             {Wanted: []Phrase{{grey, heron}}},
		"--grey_heron":            {Wanted: []Phrase{{grey, heron}}},
		"grey & (!heron):* ' \\ ": {Wanted: []Phrase{{grey}, {heron}}},
	} {
		if q := parse(t, typed); !reflect.DeepEqual(q, want) {
			t.Errorf("%q gives %v, want %v", typed, q, want)
		}
	}
	for typed, want := range map[string]error{
		"": ErrNoWords, "?!": ErrNoWords, "-egret": ErrNoWords, strings.Repeat("a ", 33): ErrTooManyWords,
	} {
		if _, err := ParseQuery(typed); !errors.Is(err, want) {
			t.Errorf("%q: %v, want %v", typed, err, want)
		}
	}
}

func marked(s Snippet) (text string) {
	for _, part := range s {
		if part.Match {
			part.Text = "[" + part.Text + "]"
		}
		text += part.Text
	}
	return text
}

func TestSnippet(t *testing.T) {
	filler := strings.Repeat("and so on ", 40)
	for _, c := range []struct{ text, query, want string }{
		{"“Two Herons flew.”", "heron", "“Two [Herons] flew.”"},
		{"Its policy on police.", "policies", "Its [policy] on police."},
		{"A grey day. " + filler + "The grey heron stood. " + filler, "grey heron", "on The [grey] [heron] stood"},
		{"A heron, grey. " + filler + "A grey heron, grey.", `"grey heron"`, "A [grey heron], grey."},
		{"AB-1 and 15900. " + filler + "AB-2, AB-15900. " + filler, "ab-15900", "AB-2, [AB-15900]. and"},
		{"京の東。" + strings.Repeat("会議", 100) + "東の東京で", "東京", "東の[東京]で"},
		{"a b c", `"a b" "b c"`, "[a b][ c]"},
		{"Opening words. " + filler, "heron", "Opening words."},
	} {
		got := marked(parse(t, c.query).Snippet(c.text))
		if !strings.Contains(got, c.want) || len(got) > snippetBytes+20 {
			t.Errorf("the snippet for %q is %q, want a short one with %q", c.query, got, c.want)
		}
	}
}

func TestAnyRunOfWordsIsFoundAndMarked(t *testing.T) {
	word := rapid.SampledFrom(strings.Fields("a the heron Café 東 京 15900 AB οδός x1 unquestionably"))
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(word, 1, 300).Draw(t, "words")
		from := rapid.IntRange(0, len(words)-1).Draw(t, "from")
		run := strings.Join(words[from:min(len(words), from+rapid.IntRange(1, maxQueryWords).Draw(t, "length"))], " ")
		text := strings.Join(words, " ")
		q, err := ParseQuery(`"` + run + `"`)
		if err != nil || !has(Page{Body: text}.Entry(), q.Wanted[0]) || q.Snippet(text).FirstMatch() != run {
			t.Fatalf("%q: %v, %q", run, err, marked(q.Snippet(text)))
		}
	})
}

func FuzzSnippet(f *testing.F) {
	for _, seed := range []string{`a "b c" -d`, "½ ㎏ ﷺ", "1.2.3 ⒈", "'\\:*\x00\xff"} {
		f.Add(seed, strings.Repeat(seed, 30))
	}
	f.Fuzz(func(t *testing.T, typed, text string) {
		q, err := ParseQuery(typed)
		if err != nil || !utf8.ValidString(text) {
			return
		}
		snippet := q.Snippet(text).String()
		if !utf8.ValidString(snippet) || !strings.Contains(text, strings.Trim(snippet, "…")) {
			t.Errorf("the snippet of %q is %q", text, snippet)
		}
	})
}
