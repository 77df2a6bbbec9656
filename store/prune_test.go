package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"whatsnew/store"
	"whatsnew/store/storetest"
)

// prune prunes an hour after the last pass.
func (h *history) prune(keepDays, keepMinor int) {
	h.t.Helper()
	must(h.t, h.Prune(h.t.Context(), h.id, time.Duration(keepDays)*24*time.Hour, keepMinor, day(h.passes).Add(time.Hour)))
}

func TestPruneKeeps(t *testing.T) {
	t.Parallel()
	a := newArchive(t)
	bystander := a.addSite()
	bystander.add("bmmmcc")
	for _, c := range []struct {
		name, history       string
		keepDays, keepMinor int
		versions            string
		bodies, changes     int
	}{
		{"everything by default", "bmmcmc", 0, 10, "[1 2 3 4 5 6]", 6, 2},
		{"the end of each run", "bmmmmcmmm", 0, 2, "[1 4 5 6 8 9]", 6, 1},
		{"runs that are short, though many", "bmmcmmcmm", 0, 2, "[1 2 3 4 5 6 7 8 9]", 9, 2},
		{"the latest and what a change was from", "bmmcmm", 0, 0, "[1 3 4 6]", 4, 1},
		{"what a pending difference was from", "bmmp", 1, 0, "[3 4]", 3, 0},
		{"recent changes with both versions", "bccccc", 2, 10, "[4 5 6]", 6, 2},
		{"no body of a chain that has ended", "b" + strings.Repeat("c", 66), 1, 10, "[66 67]", 3, 1},
	} {
		h := a.addSite()
		h.add(c.history)
		h.prune(c.keepDays, c.keepMinor)
		got := fmt.Sprint(h.kept(t, 0), h.count("bodies WHERE page_id = $1", store.PageID(h.id, 0)), h.count("changes WHERE site_id = $1", h.id))
		if want := fmt.Sprint(c.versions, " ", c.bodies, c.changes); got != want {
			t.Errorf("%s: versions, bodies and changes are %s, want %s", c.name, got, want)
		}
	}
	if len(bystander.kept(t, 0)) != 6 || a.count("changes WHERE site_id = $1", bystander.id) != 2 {
		t.Error("another site was pruned")
	}
}

func TestPruneWaitsForDelivery(t *testing.T) {
	t.Parallel()
	h, ctx := newArchive(t).addSite(), t.Context()
	subscriptions := []store.Subscription{{Name: "team", SiteIDs: []int64{h.id}}}
	_, err := h.SaveSubscriptions(ctx, subscriptions, []int64{h.id}, day(1))
	must(t, err)
	h.add("bcmm")
	expect := func(when, want string) {
		t.Helper()
		h.prune(1, 0)
		if got := fmt.Sprint(h.kept(t, 0), h.count("changes")); got != want {
			t.Errorf("%s: versions and changes are %s, want %s", when, got, want)
		}
	}
	expect("owed", "[1 2 4] 1")

	owed, err := h.Owed(ctx, subscriptions[0].ID)
	must(t, err)
	ids := storetest.Value[[]int64](t, h.url, "SELECT array_agg(id) FROM changes")
	_, err = h.Assemble(ctx, store.Assembly{Subscription: subscriptions[0], At: day(5), Settlements: owed, Digests: []store.Digest{{ChangeIDs: ids}}})
	must(t, err)
	expect("in a pending digest", "[1 2 4] 1")
	storetest.Exec(t, h.url, "UPDATE digests SET state = 'failed'")
	expect("in a failed digest", "[1 2 4] 1")
	storetest.Exec(t, h.url, "UPDATE digests SET state = 'sent'")
	expect("sent", "[2 4] 0") // 2 is what the page said when the time to keep began
}

func TestPruneOldPasses(t *testing.T) {
	t.Parallel()
	h := newArchive(t).addSite()
	h.add("bcd")
	storetest.Exec(t, h.url, `
		INSERT INTO passes SELECT site_id, n, started_at, active_at, finished_at, false, 0, 0, 0, 0, 0, 0, 0, '', '{}'
		FROM passes, generate_series(4, 7000) n WHERE number = 1;
		INSERT INTO settlements (site_id, pass, settled_at, changes, minor) SELECT site_id, number, started_at, 0, 0 FROM passes WHERE number > 3;
		UPDATE sites SET passes_done = 7000`)
	h.prune(0, 10)
	if passes, first := h.count("passes"), h.count("passes WHERE number <= 6000"); passes != 1000 || first != 0 {
		t.Errorf("%d passes stay, %d of them old", passes, first)
	}
	// One has a change, and one a minor difference that a digest may yet count.
	if old := storetest.Value[[]int](t, h.url, "SELECT array_agg(pass ORDER BY pass) FROM settlements WHERE pass <= 6000"); !slices.Equal(old, []int{2, 3}) {
		t.Errorf("the settlements of passes %v stay", old)
	}
}

func TestPruningAtAnyMomentLeavesHistoryReadable(t *testing.T) {
	t.Parallel()
	a := newArchive(t)
	rapid.Check(t, func(rt *rapid.T) {
		h := a.addSite()
		for range rapid.IntRange(1, 12).Draw(rt, "passes") {
			page := rapid.IntRange(0, 1).Draw(rt, "page")
			// The pruning falls between the pass's reading of the last body and its commit.
			batch := h.pass(page, rapid.SampledFrom([]rune("cmmdp")).Draw(rt, "version"))
			if rapid.Bool().Draw(rt, "prune") {
				h.prune(rapid.IntRange(0, 3).Draw(rt, "days"), rapid.IntRange(0, 2).Draw(rt, "minor"))
			}
			must(rt, h.Commit(t.Context(), batch))
		}
		var want, exported []int32
		for page := range 2 {
			kept := h.kept(rt, page)
			if latest := h.latest[page]; latest > 0 && !slices.Contains(kept, latest) {
				rt.Fatalf("page %d has versions %v, without its latest", page, kept)
			}
			want = append(want, kept...)
		}
		must(rt, h.EachVersion(t.Context(), h.id, false, func(_ string, v store.Version, data []byte) error {
			if !bytes.Equal(data, bodyOf(v.PageID, v.Number)) {
				rt.Fatalf("version %d is exported as %q", v.Number, data)
			}
			exported = append(exported, v.Number)
			return nil
		}))
		if !slices.Equal(exported, want) {
			rt.Fatalf("exported %v of %v", exported, want)
		}
	})
	if n := a.count(`(SELECT page_id, unnest(ARRAY[from_version, to_version]) AS number FROM changes
		UNION SELECT page_id, unnest(ARRAY[from_version, to_version]) FROM pending
		EXCEPT SELECT page_id, number FROM versions) lost WHERE number > 0`); n > 0 {
		t.Errorf("%d versions of changes and pending differences are gone", n)
	}
}

func TestForgetLeavesNothingOfTheSite(t *testing.T) {
	t.Parallel()
	a := newArchive(t)
	const rowsByTable = `SELECT string_agg(tablename || ' ' || (xpath('//count/text()',
		query_to_xml('SELECT count(*) FROM ' || tablename, false, false, '')))[1], ', ' ORDER BY tablename)
		FROM pg_tables WHERE schemaname = 'public'`
	fill := func() *history {
		h := a.addSite()
		h.add("bcmp")
		storetest.Exec(t, a.url, "INSERT INTO links VALUES ($1, '')", store.PageID(h.id, 0))
		return h
	}
	kept := fill()
	before := storetest.Value[string](t, a.url, rowsByTable)
	forgotten := fill()
	late := forgotten.pass(1, 'b')

	must(t, a.Forget(t.Context(), forgotten.id))
	if err := a.Commit(t.Context(), late); !errors.Is(err, store.ErrClaimLost) {
		t.Errorf("a pass under way got %v", err)
	}
	if after := storetest.Value[string](t, a.url, rowsByTable); after != before || len(kept.kept(t, 0)) != 4 {
		t.Errorf("rows before the site: %s\nafter forgetting it: %s", before, after)
	}
	if err := a.Forget(t.Context(), forgotten.id); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("forgetting twice: %v", err)
	}
}

func TestVacuumTakesOnlyOverdueTables(t *testing.T) {
	t.Parallel()
	a := newArchive(t)
	storetest.Exec(t, a.url, `ALTER TABLE hosts SET (autovacuum_enabled = off);
		INSERT INTO hosts SELECT n, now() FROM generate_series(1, 2000) n; DELETE FROM hosts`)
	// The counts arrive when the connection above has ended.
	for deadline := time.Now().Add(time.Minute); a.count("pg_stat_user_tables WHERE n_dead_tup >= 2000") == 0 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	must(t, a.Vacuum(t.Context()))
	const vacuumed = "SELECT ARRAY(SELECT relname::text FROM pg_stat_user_tables WHERE vacuum_count > 0)"
	if tables := storetest.Value[[]string](t, a.url, vacuumed); !slices.Equal(tables, []string{"hosts"}) {
		t.Errorf("vacuumed %v", tables)
	}
}
