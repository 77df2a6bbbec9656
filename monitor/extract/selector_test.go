package extract

import (
	"slices"
	"strings"
	"testing"

	"whatsnew/monitor/formats"
	"whatsnew/monitor/scope"
)

const harbourRules = `<p>Each berth holder keeps the quay clear, moors as the master directs, and makes good any damage.</p>
	<p>Nobody may swim or fish between the pontoons, or leave a dinghy on the slipway overnight.</p>`

func readWith(t testing.TB, body string, settings Settings) *Document {
	t.Helper()
	rules, err := Compile(settings)
	if err != nil {
		t.Fatal(err)
	}
	source := Source{URL: "https://example.org/", ContentType: "text/html; charset=utf-8", Body: []byte(body)}
	doc, err := NewReader(formats.NewReader(""), scope.NewResolver()).Read(t.Context(), source, rules)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// hiddenBy returns the blocks of a page that ignoring a selector takes out.
func hiddenBy(t *testing.T, selector, body string) (hidden []string) {
	t.Helper()
	left := readWith(t, body, Settings{Ignore: []string{selector}}).Blocks
	for _, b := range readWith(t, body, Settings{}).Blocks {
		if len(left) > 0 && left[0].Text == b.Text {
			left = left[1:]
		} else {
			hidden = append(hidden, b.Text)
		}
	}
	return hidden
}

func TestASelectorFindsItsPartWhereverItStandsAndNothingElse(t *testing.T) {
	card := func(name, price string) string {
		return `<div class="card"><h3><a href="/` + name + `">` + name + `</a></h3><p class="price">` + price + `</p></div>`
	}
	// The part has @ where it varies. Another of its kind takes its place when it goes.
	for _, c := range []struct{ open, part, other, end, described string }{
		{``, `<p id="tip">@</p>`, `<p>Fee 5</p>`, ``, "the part named “tip”"},
		{``, `<div class="first quote"><p>@</p></div>`, `<div class="first"><p>Fee 5</p></div>`, ``, "each part of the kind “quote”"},
		{``, `<p>Boats in port today: <b>@</b></p>`, `<p>Fee 5</p>`, ``, "the text that begins “Boats in port today:”"},
		{``, `<p>@ boats are in port</p>`, `<p>Fee 5</p>`, ``, "the text that has “boats are in port” in it"},
		{``, `<p>Ann's "pick" of the day: @</p>`, `<p>Fee 5</p>`, ``, `the text that begins “Ann's "pick" of the day:”`},
		{``, `Visitors today: @`, `<p>Fee 5</p>`, ``, "the text that begins “Visitors today:”"},
		{`<div>`, `<div>Visitors: <b>@</b></div>`, `<div>Fee 5</div>`, `</div>`, "the text that begins “Visitors:”"},
		{`<table>`, `<tr><td>Wind<td>@`, `<tr><td>Fee<td>5`, `<tr><td>Crane<td>9</table>`, "the table row “Wind”"},
		{`<table>`, `<tr><td>2031-03-04<td>@`, `<tr><td>2031-03-05<td>5`, `</table>`, "the table row “2031-03-04”"},
		{`<div>`, `<div class="plan"><div>Small</div><div class="sum">@</div></div>`,
			`<div class="plan"><div>Large</div><div class="sum">5</div></div>`, `</div>`, "the entry “Small”, its “sum” only"},
		{`<dl>`, `<dt>Wind<dd>@`, `<dt>Fee<dd>5`, `</dl>`, "the text labelled “Wind”"},
		{`<div>`, card("Rope", "@"), card("Paint", "5"), card("Oars", "6") + card("Flags", "7") + `</div>`,
			"the entry “Rope”, its “price” only"},
	} {
		t.Run(c.described, func(t *testing.T) {
			page := func(parts ...string) string {
				return `<div id="content"><h1>Harbour</h1>` + harbourRules + c.open + strings.Join(parts, "") + c.end + `</div>`
			}
			with := func(value string) string { return strings.Replace(c.part, "@", value, 1) }
			before, after := readWith(t, page(with("111"), c.other), Settings{}), readWith(t, page(with("222"), c.other), Settings{})
			at := slices.IndexFunc(after.Blocks, func(b Block) bool { return strings.Contains(b.Text, "222") })
			selector := after.Selectors().Block(at, &before.Blocks[at])
			if got := DescribeSelector(selector); got != c.described {
				t.Fatalf("%q is described as %q", selector, got)
			}
			for _, moved := range []string{page(with("333"), c.other), page(c.other, with("333"))} {
				if hidden := hiddenBy(t, selector, moved); len(hidden) != 1 || !strings.Contains(hidden[0], "333") {
					t.Errorf("%s hides %q", selector, hidden)
				}
			}
			if hidden := hiddenBy(t, selector, page(c.other)); hidden != nil {
				t.Errorf("%s hides %q when its part has gone", selector, hidden)
			}
		})
	}
}

func TestAPartThatOnlyItsPositionTellsApartHasNoSelector(t *testing.T) {
	for _, body := range []string{
		harbourRules + `<p>12</p>`,
		harbourRules + `<p>Boats in port today: 3</p><p>Boats in port today: 12</p>`,
		harbourRules + `<table><tr class="odd"><td>1<td>2<tr class="even"><td>3<td>12</table>`,
		`<div id="content">12</div>`,
	} {
		doc := readWith(t, body, Settings{})
		if selector := doc.Selectors().Block(len(doc.Blocks)-1, nil); selector != "" {
			t.Errorf("the end of %s has the selector %s", body, selector)
		}
	}
}

func TestAShortBlockIsKnownByAllOfItsText(t *testing.T) {
	const page = harbourRules + `<p>Booking closes at noon.</p><p>Book</p>`
	selector := readWith(t, page, Settings{}).Selectors().Block(3, nil)
	if hidden := hiddenBy(t, selector, page); !slices.Equal(hidden, []string{"Book"}) || DescribeSelector(selector) != "the text “Book”" {
		t.Errorf("%s, described as %q, hides %q", selector, DescribeSelector(selector), hidden)
	}
}

func TestASectionsSelectorEndsAtTheNextHeadingOfItsRank(t *testing.T) {
	const page = `<h1>Harbour</h1>` + harbourRules + `<h2>Weather</h2>Calm<p>Dry</p><h3>Tides</h3><p>High</p><h2>Fees</h2><p>Five</p>`
	selector := readWith(t, page, Settings{}).Selectors().Section(3)
	want := []string{"Weather", "Calm", "Dry", "Tides", "High"}
	if hidden := hiddenBy(t, selector, page); !slices.Equal(hidden, want) || DescribeSelector(selector) != "the section “Weather”" {
		t.Errorf("%s, described as %q, hides %q", selector, DescribeSelector(selector), hidden)
	}
	if selected := readWith(t, page, Settings{Select: []string{selector}}).Blocks; len(selected) != len(want) {
		t.Errorf("%s selects %d blocks", selector, len(selected))
	}
}

func FuzzSelectors(f *testing.F) {
	f.Add(`<div id="a">It's "bare" text here<h2>A</h2><p class="x:y b">Two<dl><dt>a<dd>1</dl><table><tr><td>b<td>5</table></div>`)
	f.Add(`a<section id="b"><h2>A<p>b</h2><x-y>Some words of its own</x-y><pre>a` + "\n" + `b</pre></section>`)
	f.Fuzz(func(t *testing.T, body string) {
		doc := readWith(t, "<html>"+body, Settings{})
		selectors := doc.Selectors()
		for i := range doc.Blocks {
			if _, err := Compile(Settings{Ignore: []string{selectors.Block(i, nil), selectors.Section(i)}}); err != nil {
				t.Error(err)
			}
		}
	})
}
