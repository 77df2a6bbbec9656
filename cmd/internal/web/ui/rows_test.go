package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"whatsnew/cmd/internal/service"
	"whatsnew/store"
)

func TestAChangedRowTakesItsNeighboursIntoItsTable(t *testing.T) {
	same := func(text string) service.Row {
		return service.Row{Op: service.Equal, Edit: store.Edit{Old: text, New: text}}
	}
	changed := service.Row{Op: service.Edited, Edit: store.Edit{
		Row: "B", Old: "B | 9 | 7", New: "B | 9 | 8",
		Cells: []store.Cell{{Column: "Part", Old: "B", New: "B"}, {Column: "Retail", Old: "9", New: "9"}, {Column: "Trade", Old: "7", New: "8"}},
	}}
	var got []string
	for _, s := range stretchesOf([]service.Row{
		same("Prices"), same("Part | Retail | Trade"), same("A | 4 | 3"), changed, same("<C> | 2 | 1"), same("Terms | Imprint"),
	}, true) {
		got = append(got, fmt.Sprint(s.Columns))
		for _, row := range s.Rows {
			got = append(got, cmp.Or(string(row.Text.Both), fmt.Sprint(row.Cells)))
		}
	}
	want := []string{
		"[]", "Prices",
		"[{Part false} {Retail true} {Trade false}]",
		"[{A false} {4 false} {3 false}]",
		"[{B false} {9 false} {<del>7</del><ins>8</ins> true}]",
		"[{&lt;C&gt; false} {2 false} {1 false}]",
		"[]", "Terms | Imprint",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestALinksTargetIsMarkedWhole(t *testing.T) {
	edit := store.Edit{Old: "Pay [link: https://pay.a.example/]", New: "Pay [link: https://a-pay.example/]"}
	want := marked{
		Both: "Pay, link: <del>https://pay.a.example/</del> → <ins>https://a-pay.example/</ins>",
		Old:  "Pay, link: <del>https://pay.a.example/</del>",
		New:  "Pay, link: <ins>https://a-pay.example/</ins>",
	}
	if got := showRow(service.Row{Op: service.Edited, Edit: edit}, true, false).Text; got != want {
		t.Errorf("got %q", got)
	}
}
