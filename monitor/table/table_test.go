package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func TestTheSameTableHoweverItIsSaved(t *testing.T) {
	const want = `["Item" "Price"] [["Nut, small" "1,50"] ["Bolt" "2,25"]]`
	for name, text := range map[string]string{
		"commas":           "Item,Price\n\"Nut, small\",\"1,50\"\nBolt,\"2,25\"\n",
		"semicolons":       "\ufeffItem;Price\r\nNut, small;1,50\r\nBolt;2,25",
		"tabs":             "Item\t\tPrice\rNut, small\t\t1,50\rBolt\t\t2,25\r",
		"bars":             "| Item | Price |\n| Nut, small | 1,50 |\n| Bolt | 2,25 |\n",
		"a separator line": "sep=^\nItem^Price\nNut, small^1,50\nBolt^2,25\n",
		"blanks":           "\n;;;\n;\"Item\"; \"Price\";\n\n;Nut, small ;1,50;\n;;;\n;Bolt;2,25\n",
		"titles":           "Prices, spring\nIn euros;\n\nItem;Price\nNut, small;1,50\nBolt;2,25\n",
	} {
		table, err := Parse(text)
		if got := fmt.Sprintf("%q %q", table.Header, table.Rows); err != nil || got != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestLayout(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   `{[] [] []}`,
		"Nut,1.50\nBolt,2":                   `{[] [] [["Nut" "1.50"] ["Bolt" "2"]]}`,
		"Region,2026,2027\nNorth,5,7":        `{[] ["Region" "2026" "2027"] [["North" "5" "7"]]}`,
		",Price\nNut,1":                      `{[] ["" "Price"] [["Nut" "1"]]}`,
		"As of,May\na,b,c,d\n1,2,3,4":        `{["As of | May"] ["a" "b" "c" "d"] [["1" "2" "3" "4"]]}`,
		"a,b\n5\" nail,\"two\nlines\",extra": `{[] ["a" "b"] [["5\" nail" "two\nlines" "extra"]]}`,
	} {
		if table, err := Parse(text); err != nil || fmt.Sprintf("%q", table) != want {
			t.Errorf("%q: got %q, %v", text, table, err)
		}
	}
}

func TestLimit(t *testing.T) {
	if _, err := Parse(strings.Repeat(strings.Repeat(",", 999)+"x\n", MaxCells/1000+1)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func FuzzParseLosesNoText(f *testing.F) {
	f.Add("Title\n\na;\"b\"\"c\";d\r\n1;\"2\n;3")
	letters := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }), "")
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := Parse(text)
		got := strings.Join(slices.Concat(table.Title, table.Header, slices.Concat(table.Rows...)), "")
		if err != nil || letters(got) != letters(text) && !strings.Contains(strings.ToLower(text), "sep=") {
			t.Errorf("got %q, %v", table, err)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	text := strings.Repeat("B-150,Hex bolt,7.44,2027-01-04,in stock,12,North,box\n", 50_000)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse(text); err != nil {
			b.Fatal(err)
		}
	}
}
