package web

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"whatsnew/cmd/internal/rig"
	"whatsnew/cmd/internal/search"
	"whatsnew/monitor/words"
	"whatsnew/store"
	"whatsnew/store/storetest"
)

// prose makes text whose words are as unevenly common as a language's: wa is the
// commonest, then wb, and so on.
type prose struct{ *rand.Zipf }

func newProse(seed uint64) prose {
	return prose{rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.1, 2, 50_000)}
}

func (p prose) words(count int) string {
	var text []byte
	for range count {
		text = append(text, 'w')
		for rank := p.Uint64() + 1; rank > 0; rank = (rank - 1) / 26 {
			text = append(text, byte('a'+(rank-1)%26))
		}
		text = append(text, ' ')
	}
	return string(text)
}

// largeDatabase has 1,000 public sites. Site 1 has 90,000 pages, 700,000 changes and 50,000
// passes; the others share 10,000 pages and 300,000 changes. Site 2 is crawled for real.
const largeDatabase = `
	INSERT INTO pages (id, key, family, body_hash, text_hash, links_hash, answered_by, size, length, version, depth, strikes,
		role, arrival, probe, doubt, dormant, reported, state, url, title, reason, content_type)
	SELECT (site::bigint << 32) + n, n, 0, 0, 0, 0, 0, 20000, 20000, 1, 3, 0, 0, 0, 0, 0, false, false,
		CASE n % 20 WHEN 0 THEN 'removed' ELSE 'watched' END, 'https://example.org/some/long/path/to/page-' || n, 'The title of page ' || n, '', 'text/html'
	FROM generate_series(1, 100000) n, LATERAL (SELECT CASE WHEN n <= 90000 THEN 1 ELSE 3 + n % 998 END AS site) s;

	INSERT INTO passes SELECT id, n, now(), now(), now(), false, 10, 100, 90, 10000, 90000, 0, 1, '', '{}'
	FROM sites, generate_series(1, CASE id WHEN 1 THEN 50000 ELSE 50 END) n WHERE id <> 2;
	UPDATE sites SET passes_done = CASE id WHEN 1 THEN 50000 ELSE 50 END WHERE id <> 2;
	INSERT INTO settlements (site_id, pass, settled_at, changes, minor)
	SELECT site_id, number, now() - number * interval '5 minutes', 14, 0 FROM passes;

	INSERT INTO changes (settlement_id, site_id, page_id, detected_at, from_version, to_version, pages, truncated, kind, url, title, from_url, reason, edits, whole_text)
	SELECT 0, site, (site::bigint << 32) + n % 90000, now() - (1000001 - n) * interval '30 seconds', 1, 2, 0, false,
		CASE WHEN n % 100000 = 0 THEN 'notice' WHEN n % 7 = 0 THEN 'new' WHEN n % 31 = 0 THEN 'removed' ELSE 'changed' END,
		'https://example.org/some/long/path/to/page-' || n, 'The title of page ' || n, '', '', (SELECT json_agg(json_build_object('heading', 'Fees',
			'old', 'A ticket for one adult costs ' || e || ' euros, and is good for the whole day in all of the houses.',
			'new', 'A ticket for one adult costs 12 euros, and is good for the whole day in most of the houses.')) FROM generate_series(1, 2) e), ''
	FROM generate_series(1, 1000000) n, LATERAL (SELECT CASE WHEN n % 10 < 7 THEN 1 ELSE 3 + n / 10 % 998 END AS site) s;

	INSERT INTO subscriptions (source, name, recipient, site_ids, web_sites, schedule, created_at, assembled_at, counted_to)
	SELECT 'web', 'reader' || n || '@example.org', n, '{1}', false, 'daily', now(), now(), 0 FROM generate_series(1, 1000) n;
	INSERT INTO digests (subscription_id, message_id, created_at, change_ids, changes, minor, part, parts, state, attempted_at, next_attempt_at, give_up_at)
	SELECT id, n, now(), '{1}', 1, 0, 1, 1, 'sent', now(), now(), now() FROM generate_series(1, 100) n, subscriptions;
	INSERT INTO owed SELECT s.id, t.id FROM subscriptions s, (SELECT id FROM settlements LIMIT 24) t`

func (f *fixture) fillLarge(site *rig.Site) {
	// The page that is compared has 200 paragraphs, 50 KB, and 70 versions.
	text, paragraphs := newProse(1), make([]string, 200)
	for version := range 70 {
		for i := range paragraphs {
			if version == 0 || i%50 == version%50 {
				paragraphs[i] = text.words(60)
			}
		}
		site.Page("/", "Terms", paragraphs...)
		_, err := f.Monitor.Check(f.t.Context(), search.Sites(f.Catalog)[1:2])
		f.must(err)
	}
	storetest.Exec(f.t, f.database, largeDatabase)
	var entries []store.SearchEntry
	for _, id := range storetest.Value[[]int64](f.t, f.database, `SELECT array_agg(id ORDER BY id) FROM pages`) {
		body := text.words(400)
		e := words.Page{Title: text.words(6), Headings: text.words(20), Body: body}.Entry()
		entries = append(entries, store.SearchEntry{
			PageID: id, Version: 1, Terms: e.Terms, Weights: e.Weights, Sequence: e.Sequence, Text: body,
		})
		if len(entries) == 500 {
			f.must(f.Store.SaveSearchEntries(f.t.Context(), entries))
			entries = nil
		}
	}
	storetest.Exec(f.t, f.database, "VACUUM ANALYZE")
}

// BenchmarkLargeDatabase times each page and API call with 100,000 pages and 1,000,000
// changes. Filling the database takes a few minutes.
func BenchmarkLargeDatabase(b *testing.B) {
	site := rig.NewSite(b)
	var sites []rig.Keys
	for i := range 1000 {
		sites = append(sites, rig.Keys{"name": fmt.Sprint("site", i+1), "url": fmt.Sprint(site.URL, "/?", i), "public": true, "depth": 1})
	}
	sites[1]["url"] = site.URL
	f := newFixture(b, rig.Keys{"sites": sites})
	f.fillLarge(site)

	page, longAgo := fmt.Sprint("/pages/", store.PageID(2, 0)), time.Now().AddDate(0, -10, 0).Format(time.DateOnly)
	both := []string{
		"/changes/2", "/sites", "/sites?q=nowhere", "/sites/1", "/sites/1/passes", "/sites/1/pages", "/sites/1/pages?state=removed", "/sites/1/pages?q=nowhere",
		page, page + "/versions/64", page + "/versions/64/raw", "/subscriptions",
		"/search?q=wa", "/search?q=wa+wb+wc", "/search?q=waa", "/search?q=waaa+waab", "/search?q=nowhere", "/search?q=%22wa+wb%22",
		"/search?q=%22wz+wy+wx%22", "/search?q=wa+-wb", "/search?q=wa&site=site500", "/search?q=wa&cursor=500",
	}
	paths := append([]string{
		"/sites/new", page + "?from=1&to=64&view=split&whole=true", "/deliveries", "/deliveries?unsent=true", "/deliveries?subscription=1", "/metrics", "/feed.atom",
		"anyone/feed.atom", "anyone/subscribe", "anyone/sign-in", "/api/v1/changes?limit=500", "/api/v1/digests", "/api/v1/openapi.json",
		"/api/v1" + page + "/versions", "/api/v1" + page + "/diff?from=1&to=64",
	}, both...)
	for _, path := range both {
		paths = append(paths, "/api/v1"+path)
	}
	for _, filter := range []string{"", "kind=notice", "site=site1", "site=site500&kind=moved", "until=" + longAgo} {
		paths = append(paths, "/?"+filter, "/api/v1/changes?"+filter)
	}
	for _, path := range paths {
		b.Run(strings.ReplaceAll(path, "/", "|"), func(b *testing.B) {
			path, anyone := strings.CutPrefix(path, "anyone")
			for b.Loop() {
				request, answer := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
				if !anyone {
					request.Header.Set("Authorization", "Bearer "+token)
				}
				if f.handler.ServeHTTP(answer, request); answer.Code != http.StatusOK {
					b.Fatalf("status %d: %.2000s", answer.Code, answer.Body)
				}
			}
		})
	}
}
