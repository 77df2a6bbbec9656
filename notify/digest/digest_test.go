package digest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"whatsnew/store"
)

const page = "https://example.org/p"

func changed(edits ...store.Edit) store.Change {
	return store.Change{Kind: store.KindChanged, Site: "shop", URL: page, Title: "Prices", Edits: edits}
}

func priced(from, to float64) store.Change {
	change := changed()
	change.Value = &store.Value{From: from, To: to, Currency: "EUR"}
	return change
}

// row returns the edit of a table row, each side given as cells between bars.
func row(before, after string) store.Edit {
	edit := store.Edit{Old: before, New: after}
	olds, news := strings.Split(before+"||", "|"), strings.Split(after+"||", "|")
	for i, column := range []string{"Item", "Wholesale", "Retail"} {
		edit.Cells = append(edit.Cells, store.Cell{Column: column, Old: olds[i], New: news[i]})
	}
	if edit.Row = news[0]; after == "" {
		edit.Row = olds[0]
	}
	return edit
}

// body returns the text of the one entry that the changes make, from below its address.
func body(edits int, options Options, changes ...store.Change) string {
	whole := Text(New(changes, options).View(Detail{Entries: All, Edits: edits, Characters: 300, Pages: 2}), Style{})
	_, rest, _ := strings.Cut(whole, page+"\n")
	return strings.ReplaceAll(strings.TrimSpace(rest), "\n  ", "\n")
}

func TestHowAnEditReads(t *testing.T) {
	const prose = "Delivery is free on all orders over %d euros within the city."
	for want, edit := range map[string]store.Edit{
		"~ B-150, Wholesale: 7.44 → 77.77":                   row("B-150|7.44|9", "B-150|77.77|9"),
		"~ B-150, Wholesale: 7 → 8; Retail: (empty) → 9":     row("B-150|7|", "B-150|8|9"),
		"~ Item: B-150 → B-151":                              row("B-150|7|9", "B-151|7|9"),
		"+ Item: B-150 · Wholesale: 7":                       row("", "B-150|7|"),
		"- Item: B-150 · Wholesale: 7 · Retail: 9":           row("B-150|7|9", ""),
		"~ Kettle: 49 € → 39 €":                              {Row: "Kettle", Old: "49 €", New: "39 €"},
		"~ Kettle: In stock → Sold out":                      {Row: "Kettle", Old: "In stock", New: "Sold out"},
		"+ Kettle":                                           {Row: "Kettle", New: "Kettle"},
		"~ Add to basket{+ [unavailable]+}":                  {Old: "Add to basket", New: "Add to basket [unavailable]"},
		"| a picture was replaced":                           {OldPicture: 1, NewPicture: 2},
		"§ 9. Transfers › Exceptions\n+ None.":               {Parents: []string{"Prices", "9. Transfers"}, Heading: "Exceptions", New: "None."},
		"§ 9. Transfers\n+ Exceptions":                       {Parents: []string{"9. Transfers"}, Heading: "Exceptions", New: "Exceptions"},
		`~ Pay here, link "here": /a → /b`:                   {Old: `Pay here. [link "here": /a]`, New: `Pay here. [link "here": /b]`},
		"~ Pay, link: https://a.example → https://b.example": {Old: "Pay [link: https://a.example]", New: "Pay [link: https://b.example]"},
		"~ B-150, Retail: Delivery is free on all orders over [-20 euros-]{+50 euros+} within the city.": row(
			"B-150|7|"+fmt.Sprintf(prose, 20), "B-150|7|"+fmt.Sprintf(prose, 50)),
	} {
		if got := body(All, Options{}, changed(edit)); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestRunOfChangesIsOneEntry(t *testing.T) {
	stock := func(card, before, after string) store.Change {
		return changed(store.Edit{Row: card, Old: before, New: after})
	}
	for want, run := range map[string][]store.Change{
		"changed 2 times\n~ B-150, Wholesale: 7 → 8; Retail: 9 → 10": {changed(row("B-150|7|9", "B-150|8|9")), changed(row("B-150|8|9", "B-150|8|10"))},
		"changed 2 times\n~ B-150, Retail: 9 → 10":                   {changed(row("B-150|7|9", "B-150|8|9")), changed(row("B-150|8|9", "B-150|7|10"))},
		"changed 2 times\n+ Item: B-150 · Wholesale: 8":              {changed(row("", "B-150|7|")), changed(row("B-150|7|", "B-150|8|"))},
		"changed 2 times\n~ B-150, Wholesale: 7 → 8":                 {changed(row("B-150|7|9", "")), changed(row("", "B-150|8|9"))},
		"changed 2 times\n~ Kettle: Yes → No\n~ Pan: No → Yes":       {stock("Kettle", "Yes", "No"), stock("Pan", "No", "Yes")},
		"changed and changed back\n~ Kettle: Yes → No":               {stock("Kettle", "Yes", "No"), stock("Kettle", "No", "Yes")},
		"changed 3 times\n49.00 → 39.50 EUR, down 19%":               {priced(49, 44), changed(), priced(44, 39.5)},
		"changed and changed back":                                   {priced(49, 44), priced(44, 49)},
	} {
		if got := body(All, Options{}, run...); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
	swap := func(before, after int64) store.Change {
		return changed(store.Edit{OldPicture: before, NewPicture: after})
	}
	if edits := Merge([]store.Change{swap(1, 2), swap(2, 3)}).Edits; len(edits) != 1 || edits[0].OldPicture != 1 || edits[0].NewPicture != 3 {
		t.Errorf("pictures: %+v", edits)
	}
}

func TestCutEntryShowsTheMostTellingEdits(t *testing.T) {
	var edits []store.Edit
	for i := range 4 {
		edits = append(edits,
			store.Edit{Old: fmt.Sprint(i+1, ". Rules"), New: fmt.Sprint(i+2, ". Rules")},
			store.Edit{Old: fmt.Sprint("Reviewed ", i+1, " March 2026"), New: fmt.Sprint("Reviewed ", i+3, " May 2027")},
			store.Edit{Old: fmt.Sprint("Ask Acme about ", i), New: fmt.Sprint("Ask Apex about ", i)},
			row(fmt.Sprint(i, "|7|9"), fmt.Sprint(i+1, "|7|9")))
	}
	change := changed(append(edits, store.Edit{New: "No refunds."})...)
	change.Truncated, change.MoreEdits = true, 100
	if got, want := body(2, Options{}, change), "~ Ask [-Acme-]{+Apex+} about 0\n+ No refunds.\nand 115 more edits"; got != want {
		t.Errorf("got\n%s", got)
	}
	if got := body(1, Options{Asked: NewKeywords([]string{"5. RULES"}).InEdit}, change); !strings.Contains(got, "Rules") {
		t.Errorf("with a keyword:\n%s", got)
	}
}

func TestSubjects(t *testing.T) {
	sitewide := func(edit store.Edit) store.Change {
		return store.Change{Kind: store.KindSitewide, Site: "shop", Pages: 121, Edits: []store.Edit{edit}}
	}
	boil := sitewide(store.Edit{New: "Boil all tap water."})
	moved := changed(store.Edit{New: "Free"})
	moved.Kind, moved.FromURL = store.KindMoved, page+"0"
	for want, changes := range map[string][]store.Change{
		"“Boil all tap water.” on 121 pages":                 {boil},
		"“Boil all tap water.” on 121 pages; 1 page changed": {changed(), boil},
		"“Removed: Free parking.” on 121 pages":              {sitewide(store.Edit{Old: "Free parking."})},
		"“We close at 18:00 today.” on 121 pages":            {sitewide(store.Edit{Old: "We close at 17:00 today.", New: "We close at 18:00 today."})},
		"2 site-wide edits":                                  {boil, boil},
		"“Prices” 49.00 → 39.50 EUR, down 19%":               {priced(49, 39.5)},
		"“Prices” moved and changed":                         {moved},
	} {
		if got := New(changes, Options{}).Subject(); got != "shop: "+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestValueText(t *testing.T) {
	for want, value := range map[string]store.Value{
		"1,150.00 → 1,250.50 EUR, up 9%": {From: 1150, To: 1250.5, Currency: "EUR"},
		"900 → 1,200 JPY, up 33%":        {From: 900, To: 1200, Currency: "JPY"},
		"1.125 → 1.130, up less than 1%": {From: 1.125, To: 1.13},
		"1,000 → 1, down 99%":            {From: 1000, To: 1},
		"0 → 3":                          {To: 3},
		"-2.5 → 1.0":                     {From: -2.5, To: 1},
	} {
		if got := ValueText(value); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRedesignShowsItsEditsAndPages(t *testing.T) {
	notice := changed(store.Edit{New: "No refunds."})
	notice.Kind, notice.Reason, notice.Pages, notice.URLs = store.KindNotice, "redesigned", 40, []string{page + "1", page + "2", page + "3"}
	if got, want := body(3, Options{}, notice), "redesigned\n+ No refunds.\n· "+page+"1\n· "+page+"2\nand 38 more pages"; got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestMinorDifferencesAreNamedInAFewLines(t *testing.T) {
	for want, options := range map[string]Options{
		"": {},
		"2 minor differences held back (menus, time stamps and the like).": {Minor: 2},
		"1 minor difference held back:|· a b":                              {Minor: 1, Mentions: []string{"a\nb"}},
		"9 minor differences held back, among them:|· a|· b|· c|· d|· e":   {Minor: 9, Mentions: strings.Fields("a b c d e f")},
	} {
		if got := strings.Join(New(nil, options).HeldBack(), "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// However a table is edited step by step, the merged change leads from its first state to its last.
func TestMergedRowsLeadFromFirstToLast(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		first := []string{"a|1|1", "b|1|1", ""}
		last := slices.Clone(first)
		run := []store.Change{changed()}
		for range 1 + random.IntN(6) {
			var edits []store.Edit
			for i, before := range last {
				after := []string{before, "", fmt.Sprintf("%c|%d|%d", 'a'+i, random.IntN(3), random.IntN(3))}[random.IntN(3)]
				if last[i] = after; after != before {
					edits = append(edits, row(before, after))
				}
			}
			run = append(run, changed(edits...))
		}
		var want []store.Edit
		for i := range first {
			if first[i] != last[i] {
				want = append(want, row(first[i], last[i]))
			}
		}
		got := Merge(run).Edits
		slices.SortFunc(got, func(a, b store.Edit) int { return strings.Compare(a.Row, b.Row) })
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("%v gave\n%v, want\n%v", run, got, want)
		}
	}
}
