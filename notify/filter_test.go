package notify

import (
	"regexp"
	"strings"
	"testing"

	"whatsnew/notify/digest"
	"whatsnew/store"
	"whatsnew/store/storetest"
)

func pattern(expression string) *regexp.Regexp {
	parsed, _ := ParsePattern(expression)
	return parsed
}

func TestWhatAFilterWants(t *testing.T) {
	edit := func(kind store.Kind, sides ...string) store.Change {
		change := store.Change{Kind: kind}
		for i := 0; i < len(sides); i += 2 {
			change.Edits = append(change.Edits, store.Edit{Old: sides[i], New: sides[i+1]})
		}
		return change
	}
	reworded := func(sides ...string) store.Change { return edit(store.KindChanged, sides...) }
	cut := func(kind store.Kind, lines ...string) store.Change {
		return store.Change{Kind: kind, Truncated: kind != store.KindRemoved, WholeText: strings.Join(lines, "\n")}
	}
	value := func(from, to float64) store.Change {
		return store.Change{Kind: store.KindChanged, Value: &store.Value{From: from, To: to}}
	}
	when := func(conditions ...Condition) filter { return filter{When: conditions} }
	inStock, cheap := Condition{Added: pattern("in stock")}, Condition{Below: new(40.0)}
	secondCell := reworded("In stock | Sold out", "In stock | In stock")
	secondCell.Edits[0].Cells = []store.Cell{{Old: "In stock", New: "In stock"}, {Old: "Sold out", New: "In stock"}}
	both := reworded("Sold out", "In stock")
	both.Value = &store.Value{From: 49, To: 39}

	for name, c := range map[string]struct {
		filter
		wanted, unwanted []store.Change
	}{
		"added": {when(inStock), []store.Change{
			reworded("Sold out", "IN STOCK"), reworded("", "In stock"), secondCell, edit(store.KindNew, "", "In stock"),
			cut(store.KindChanged, "a", "b", "", "In stock"), cut(store.KindNew, "In stock", "a"), {Kind: store.KindFailing},
		}, []store.Change{
			reworded("In stock. Ask.", "In stock. Do ask."), reworded("In stock", "Sold out"), {Kind: store.KindMoved},
			cut(store.KindChanged, "In stock", "In stock now", "In stock", ""),
		}},
		"removed": {when(Condition{Removed: pattern("sold out|^$")}), []store.Change{
			reworded("Sold out", "In stock"), reworded("Sold out", ""), cut(store.KindChanged, "", "a", "Sold out", ""), cut(store.KindRemoved, "a", "Sold out"),
		}, []store.Change{reworded("", "Sold out"), reworded("Sold out!", "Sold out"), cut(store.KindNew, "Sold out")}},
		"numbers": {when(Condition{Numbers: true}), []store.Change{
			reworded("Fee 40", "Fee 45"), reworded("It is 5", "It is -5"), reworded("٤٠", "٤٥"), reworded("49 €", "", "", "Now 39 €"), value(1, 2),
			cut(store.KindChanged, "a", "b", "Fee 40", "Fee 45"),
		}, []store.Change{
			reworded("Each 40", "Every 40"), reworded("", "Room 12"), edit(store.KindNew, "", "Fee 40"),
			reworded("[picture: a1.jpg]", "[picture: a2.jpg]"),
			reworded("Pay [link: https://example.org/1]", "Pay [link: https://example.org/2]"),
		}},
		"below":    {when(cheap), []store.Change{value(44, 39.5), value(30, 35)}, []store.Change{value(44, 40), value(39, 45), reworded("49", "39")}},
		"between":  {when(Condition{Above: new(10.0), Below: new(20.0)}), []store.Change{value(5, 15)}, []store.Change{value(5, 10), value(5, 25)}},
		"all keys": {when(Condition{Added: inStock.Added, Below: cheap.Below}), []store.Change{both}, []store.Change{value(49, 39), reworded("", "In stock")}},
		"a list":   {when(inStock, cheap), []store.Change{value(49, 39), reworded("", "In stock")}, []store.Change{value(49, 48)}},
		"folded edits": {filter{Kinds: []store.Kind{store.KindChanged}, NoHealth: true}, []store.Change{
			edit(store.KindMoved, "a", "b"), edit(store.KindNotice, "a", "b"), edit(store.KindSitewide, "a", "b"),
		}, []store.Change{{Kind: store.KindMoved}, {Kind: store.KindNotice}, edit(store.KindNew, "", "a")}},
		"a keyword in a notice": {filter{Keywords: digest.NewKeywords([]string{"fee"}), NoHealth: true},
			[]store.Change{edit(store.KindNotice, "", "Fee")}, []store.Change{edit(store.KindNotice, "", "Hours")}},
	} {
		for want, changes := range map[bool][]store.Change{true: c.wanted, false: c.unwanted} {
			for _, change := range changes {
				if c.wants(change) != want {
					t.Errorf("%s: want %v for %+v", name, want, change)
				}
			}
		}
	}
}

func TestConditionIsTriedOnWhatWasCut(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	s := r.subscription("stock")
	s.When = []Condition{{Added: pattern("in stock")}}
	w := newWorld(t, s)
	w.must(w.settle("docs", 0,
		store.Change{Kind: store.KindChanged, Title: "came", Truncated: true, WholeText: "Sold out\nIn stock\n"},
		store.Change{Kind: store.KindChanged, Title: "went", Truncated: true, WholeText: "In stock\nSold out\n"}))
	w.tick()
	expect(t, "digests", r.titles(), "[[came]]")
}

func TestLimitOnASiteWithNoValueIsToldOnce(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	s := r.subscription("cheap")
	s.When = []Condition{{Below: new(40.0)}}
	w := newWorld(t, s)
	expect(t, "before a pass", w.tick(), "[]")
	for site, value := range map[string]*float64{"docs": nil, "blog": new(49.0)} {
		page := &store.Page{ID: w.sites[site]<<32 | 1}
		w.must(w.store.Commit(t.Context(), &store.Batch{State: []byte("{}"), Pass: &store.Pass{SiteID: w.sites[site], Number: 1}, Pages: []*store.Page{page}}))
		storetest.Exec(t, w.database, `UPDATE pages SET state = 'watched', value = $2 WHERE id = $1`, page.ID, value)
	}
	storetest.Exec(t, w.database, `UPDATE sites SET passes_done = 1`)
	for range 2 {
		w.tick()
		w.restart(s)
	}
	expect(t, "digests", r.titles(), "[[No value to compare]]")
	if body := r.all()[0].body; !strings.Contains(body, `"site":"docs"`) {
		t.Error(body)
	}
}
