package noise

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/extract/extracttest"
)

// priceList returns a header and its rows.
func priceList(r *rand.Rand) [][]string {
	goods := []string{"Rope", "Paint, blue", `Pin 3"`, "Chain; short", "Café crème", "Oar"}
	rows := [][]string{{"Part", "Name", "Price", "Stock"}}
	for n := range 2 + r.IntN(20) {
		price := fmt.Sprintf("%d.%02d", r.IntN(90), r.IntN(100))
		rows = append(rows, []string{fmt.Sprint("B-", 100+n), goods[r.IntN(len(goods))], price, fmt.Sprint(r.IntN(4))})
	}
	return rows
}

// saved writes a table in one of the ways in which people and programs do.
func saved(r *rand.Rand, rows [][]string) string {
	separator, end := []string{",", ";", "\t"}[r.IntN(3)], []string{"\n", "\r\n"}[r.IntN(2)]
	columns, quotesAll := []int{0, 1, 2, 3}, r.IntN(2) == 0
	if r.IntN(2) == 0 {
		columns = r.Perm(len(columns))
	}
	if rows = slices.Clone(rows); r.IntN(2) == 0 {
		r.Shuffle(len(rows)-1, func(i, j int) { rows[i+1], rows[j+1] = rows[j+1], rows[i+1] })
	}
	file := []string{"", "\ufeff", "Harbour prices" + end,
		"Harbour prices" + strings.Repeat(separator, 3) + end + end}[r.IntN(4)]
	for _, row := range rows {
		var cells []string
		for _, column := range columns {
			cell := row[column]
			if quotesAll || strings.ContainsAny(cell, separator+`"`) {
				cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
			cells = append(cells, cell)
		}
		file += strings.Join(cells, separator) + end
		if r.IntN(8) == 0 {
			file += strings.Repeat(separator, 3*r.IntN(2)) + end
		}
	}
	return file
}

func TestATableIsTheSameHoweverItIsSavedAndOneCellIsNews(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 4))
		rows := priceList(r)
		old := saved(r, rows)
		compareWith := func(now string) compare.Difference {
			return Compare(extracttest.Read(t, "text/csv", old, extract.Settings{}),
				extracttest.Read(t, "text/csv", now, extract.Settings{}), atNoon())
		}
		if now := saved(r, rows); len(news(compareWith(now))) > 0 {
			t.Fatalf("seed %d: %q and %q differ: %q", seed, old, now, news(compareWith(now)))
		}
		row := rows[1+r.IntN(len(rows)-1)]
		want := compare.Cell{Column: "Price", Old: row[2], New: "777.77"}
		row[2] = want.New
		now := saved(r, rows)
		d := compareWith(now)
		if edits := compare.News(d.Edits); len(edits) != 1 || !slices.Contains(edits[0].Cells, want) {
			t.Fatalf("seed %d: %q and %q give %q, want %+v", seed, old, now, news(d), want)
		}
	}
}
