package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/extract/extracttest"
)

// named writes each edit as "row, column: old → new", leaving out what only changed places.
func named(d Difference) (edits []string) {
	for _, e := range d.Edits {
		if e.Reordered {
			continue
		}
		if e.Cells == nil || e.Old == "" || e.New == "" {
			edits = append(edits, strings.TrimPrefix(e.Row+": "+e.Old+" → "+e.New, ": "))
			continue
		}
		for _, c := range e.Cells {
			if c.Old != c.New {
				edits = append(edits, fmt.Sprintf("%s, %s: %s → %s", e.Row, c.Column, c.Old, c.New))
			}
		}
	}
	return edits
}

func TestRecordsArePairedByWhatNamesThem(t *testing.T) {
	const plans = "<table><tr><th>Plan<th>Price"
	card := func(name, price string) string {
		return fmt.Sprintf(`<div class="card"><h3>%s</h3><p>%s</p></div>`, name, price)
	}
	for name, c := range map[string]struct {
		markup string
		want   []string
	}{
		"prices that take each other's values": {
			plans + "<tr><td>Basic<td>€{5|10}<tr><td>Standard<td>€{10|15}<tr><td>Plus<td>€{15|20}</table>",
			[]string{"Basic, Price: €5 → €10", "Standard, Price: €10 → €15", "Plus, Price: €15 → €20"},
		},
		"a row that moves and changes": {
			plans + "{<tr><td>Basic<td>€5|}<tr><td>Standard<td>€10<tr><td>Plus<td>€15{|<tr><td>Basic<td>€25}</table>",
			[]string{"Basic, Price: €5 → €25"},
		},
		"rows behind a running number": {
			"<table><tr><th>No.<th>Boat<th>Points<tr><td>1<td>Gull<td>{9|12}<tr><td>2<td>Tern<td>7<tr><td>3<td>Skua<td>4</table>",
			[]string{"Gull, Points: 9 → 12"},
		},
		"rows named by two columns": {
			"<table><tr><th>Day<th>Boat<th>Fare<tr><td>Mon<td>Gull<td>$5<tr><td>Mon<td>Tern<td>${6|8}<tr><td>Tue<td>Gull<td>$5</table>",
			[]string{"Mon, Tern, Fare: $6 → $8"},
		},
		"a cell that is emptied": {
			"<table><tr><th>Boat<th>Note<th>Fare<tr><td>Gull<td>{Full|}<td>$5<tr><td>Tern<td>Full<td>$6</table>",
			[]string{"Gull, Note: Full → "},
		},
		"cards in another order": {
			"{" + card("Rope", "$5") + "|" + card("Oar", "$5") + "}" + card("Paint", "$7") + "{" + card("Oar",
				"$9") + "|" + card("Rope", "$5") + "}",
			[]string{"Oar: $9 → $5"},
		},
		"list items": {
			"<ul><li>Basic: €{5|10}<li>Standard: €{10|15}</ul>",
			[]string{"Basic: €5 → Basic: €10", "Standard: €10 → Standard: €15"},
		},
		"an entry that is retitled": {
			`<ul><li><a href="/a">{Tides of May|High water}</a><li><a href="/b">Knots</a></ul>`,
			[]string{"Tides of May → High water"},
		},
		"unrelated headlines": {
			`<ul><li>{<a href="/a">Council opens the new quay</a>|<a href="/c">Council shuts the old baths</a>}<li><a href="/b">Knots</a></ul>`,
			[]string{" → Council shuts the old baths", "Council opens the new quay → "},
		},
		"an entry that goes to another heading": {
			`<h2>Open</h2><ul><li>Sails{<li>Dredging|}</ul><h2>Closed</h2><ul><li>Lamps{|<li>Dredging}</ul>`,
			[]string{" → Dredging", "Dredging → "},
		},
		"a lone figure": {
			"<dl><dt>Berths free</dt><dd>{12|9}</dd><dt>Berths taken</dt><dd>40</dd></dl>",
			[]string{"Berths free: 12 → 9"},
		},
	} {
		got := named(differ(t, extracttest.InMain(c.markup)))
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(c.want))) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSheetsAreComparedByRowAndColumn(t *testing.T) {
	const old = "Part,Wholesale,Retail\nB-149,3.10,4.00\nB-150,7.44,9.00\n"
	for now, want := range map[string][]string{
		"Part,Wholesale,Retail\nB-149,3.10,4.00\nB-150,77.77,9.00\n": {"B-150, Wholesale: 7.44 → 77.77"},
		"Retail;Part;Wholesale\n9.00;B-150;77.77\n4.00;B-149;3.10\n": {"B-150, Wholesale: 7.44 → 77.77"},
		"Retail;Part;Wholesale\n9.00;B-150;7.44\n4.00;B-149;3.10\n":  nil,
		"Part,Wholesale,Retail\nB-150,7.44,9.00\n":                   {"B-149: B-149 | 3.10 | 4.00 → "},
		"Part,Trade,Retail\nB-149,3.10,4.00\nB-150,7.44,9.00\n":      {"Part | Wholesale | Retail → Part | Trade | Retail"},
		"Part,Wholesale,Retail\nB-149,3.10,4.00\nB-150,9.00,7.44\n": {
			"B-150, Wholesale: 7.44 → 9.00", "B-150, Retail: 9.00 → 7.44",
		},
		"Part,Wholesale,Retail\nB-149,3.10,4.00\nB-150,7.44,9.00\nB-150,1,2\n": {"B-150:  → B-150 | 1 | 2"},
	} {
		read := func(body string) *extract.Document { return extracttest.Read(t, "text/csv", body, extract.Settings{}) }
		if got := named(Versions(read(old), read(now))); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", now, got, want)
		}
	}
}

func TestAnEditHasTheWholePathOfItsSection(t *testing.T) {
	const fee = "<p>The fee is ${5|7}.</p>"
	for markup, want := range map[string]string{
		"<h2>9. Transfers</h2><p>Text</p><h3>Exceptions</h3>" + fee:              "Rules › 9. Transfers › Exceptions",
		"<h2>9. Transfers</h2><h3>Exceptions</h3><p>Text</p><h2>Fees</h2>" + fee: "Rules › Fees",
		"<h2>Fees</h2><h4>Dogs</h4><p>Text</p><h3>Cats</h3>" + fee:               "Rules › Fees › Cats",
		"<h2>Fees</h2><aside><h2>Elsewhere</h2></aside><h2>Dues</h2>" + fee:      "Rules › Dues",
	} {
		d := differ(t, "<h1>Rules</h1>"+markup)
		if len(d.Edits) != 1 {
			t.Errorf("%s: %q", markup, spelt(d))
		} else if got := strings.Join(append(d.Edits[0].Parents, d.Edits[0].Heading), " › "); got != want {
			t.Errorf("%s: got %s, want %s", markup, got, want)
		}
	}
}

func TestAnEntryKnowsWhereInItsListItStood(t *testing.T) {
	list := func(names string) *extract.Document {
		var items string
		for _, name := range names {
			items += fmt.Sprintf(`<li><a href="/%c">Notice %[1]c</a>`, name)
		}
		return extracttest.HTML(t, extracttest.InMain("<ul>"+items+"</ul>"))
	}
	for versions, want := range map[[2]string]Edge{
		{"abc", "bc"}: Top | LongList,
		{"abc", "ab"}: Bottom | LongList,
		{"abc", "ac"}: LongList,
		{"ab", "xab"}: Top | LongList,
	} {
		if d := Versions(list(versions[0]), list(versions[1])); len(d.Edits) != 1 || d.Edits[0].OldEdge|d.Edits[0].NewEdge != want {
			t.Errorf("%s: got %+v, want the edge %03b", versions, d.Edits, want)
		}
	}
}
