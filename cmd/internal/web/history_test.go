package web

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"whatsnew/cmd/internal/rig"
	"whatsnew/store"
	"whatsnew/store/storetest"
)

func (f *fixture) firstPage(site string) string {
	return "/" + f.get("/sites/"+site+"/pages").attribute("tbody a", "href")
}

func TestTheTimelineMarksWhatIsNewSinceTheLastVisit(t *testing.T) {
	t.Parallel()
	site, keys := filled(t, "a", 2)
	f := newFixture(t, rig.Keys{"sites": keys})
	f.pass()
	cookie := ""
	unread := func(path string) int {
		page := f.ask(http.MethodGet, path, "", "Authorization", "Bearer "+token, "Cookie", cookie).is(200)
		cookie, _, _ = strings.Cut(page.header.Get("Set-Cookie"), ";")
		return len(page.attributes(".unread", "class"))
	}
	leave := func() { cookie = cookie[:strings.LastIndex(cookie, "-")] + "-1" }
	edit := func(revision int) {
		site.Edit(0, revision)
		f.pass()
	}
	edit(1)
	f.same("a first visit", unread("/"), "0")
	leave()
	edit(2)
	f.same("a visit to other changes", unread("/?kind=removed"), "0")
	leave()
	f.same("the next visit, and a reload", []int{unread("/"), unread("/")}, "[1 1]")
	leave()
	f.same("a later visit", unread("/"), "0")
	edit(3)
	f.same("marking as read", []int{unread("/"), unread("/?read=3"), unread("/")}, "[1 0 0]")

	storetest.Exec(t, f.database, `UPDATE changes SET kind = 'sitewide' WHERE id = 1`)
	f.same("changed", f.client().list("changes", "kind", "/changes?kind=changed,sitewide&kind=changed"), "[changed changed sitewide]")
	f.same("changed alone", len(f.client().list("changes", "kind", "/changes?kind=changed")), "3")
}

func TestTheWholePageLeavesNothingOutUnsaid(t *testing.T) {
	t.Parallel()
	site, keys := filled(t, "a", 0)
	f := newFixture(t, rig.Keys{"sites": keys})
	filler := strings.Repeat("Nothing in this sentence is ever altered. ", 40)
	publish := func(items, fee string) {
		var body strings.Builder
		for i := range 5100 {
			fmt.Fprintf(&body, "<p>Clause %d applies.", i)
		}
		site.File("/", "text/html", "<title>Terms</title><main>"+body.String()+"<ul>"+items+"</ul><h2>Fees</h2><p>"+filler+
			"The fee for part AB-15900 is "+fee+" euros.</main>")
		f.pass()
	}
	publish("<li>Herons nest here.<li>Otters swim here.<li>Lions sleep here.", "ten")
	publish("<li>Otters swim here.<li>Lions sleep here.<li>Herons nest here.", "twelve")

	f.get("/").is(200, "<ins>twelve</ins>", "See the whole change")
	change := f.get("/changes/1").is(200, "<ins>twelve</ins>", "…").lacks(filler)
	link := change.attribute("a[href*=whole]", "href")
	address, anchor, _ := strings.Cut(link[1:], "#")
	whole := f.get(address).is(200, "<ins>twelve</ins>", filler, "of 5,105", `id="`+anchor+`"`)
	f.same("a reordered item", strings.Count(whole.body, "Herons nest here."), "1")
	f.get(whole.attribute(".part a", "href")[1:]).is(200, "Clause 4000 ")

	address, anchor, _ = strings.Cut(f.get("/search?q=AB-15900").attribute(".hit h2 a", "href"), "#")
	f.get("/"+address).is(200, "<mark>AB-15900</mark>", `id="`+anchor+`"`)
}

func TestPagingTheVersionsKeepsTheChosenOnes(t *testing.T) {
	t.Parallel()
	site, keys := filled(t, "a", 0)
	f := newFixture(t, rig.Keys{"sites": keys})
	for revision := range 17 {
		site.Page("/", "Berth", rig.Sentence(0, revision))
		f.pass()
	}
	path := f.firstPage("a")
	newest := f.get(path + "?to=16")
	older := f.get(path + "?" + newest.filledIn("cursor", newest.attribute("button[name=cursor]", "value")).Encode())
	f.get(path+"?"+older.filledIn("from", "1").Encode()).is(200, "Version 1 → 16")
}

func TestTheVersionOnADateIsFoundThroughAMove(t *testing.T) {
	t.Parallel()
	site, keys := filled(t, "City hall", 0)
	f := newFixture(t, rig.Keys{"sites": keys})
	c := f.client()
	publish := func(path, fee, day string) {
		site.Page("/", "Home", rig.Link(path))
		site.Page(path, "Fees", rig.Sentence(0, 0), rig.Sentence(1, 0), "The fee is "+fee+" euros.")
		f.pass()
		storetest.Exec(t, f.database, `WITH v AS (UPDATE versions SET fetched_at = $1 WHERE fetched_at > '2021-01-01'),
			c AS (UPDATE changes SET detected_at = $1 WHERE detected_at > '2021-01-01')
			UPDATE passes SET started_at = $1, finished_at = $1 WHERE started_at > '2021-01-01'`, "2020-03-"+day+" 12:00:30Z")
	}
	publish("/old", "ten", "01")
	publish("/old", "ten", "05")
	publish("/old", "eleven", "10")
	site.Handle("/old", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/fees.html", http.StatusMovedPermanently)
	})
	publish("/fees.html", "twelve", "20")

	old, now := "/pages/"+c.list("pages", "id", "/sites/1/pages?q=old")[0], "/pages/"+c.list("pages", "id", "/sites/1/pages?q=fees")[0]
	f.get(now).is(200, "its earlier versions", "<del>eleven</del>")
	f.get(old).is(200, "its later versions")
	for _, page := range []string{old, now} {
		at := func(date string) answer { return f.get(page + "/at?date=" + url.QueryEscape(date)) }
		at("3 March 2020").is(200, "is ten euros", "before that on 2020-03-01 12:00, and after it on 2020-03-05 12:00", "next version was first seen")
		at("7.3.2020").is(200, "is ten euros", "before that on 2020-03-05", "between the two")
		at("2020-03-10 11:00").is(200, "is ten euros")
		at("2020-03-10 12:00").is(200, "is eleven euros")
		at("2020-03-10").is(200, "is eleven euros", "during that day")
		at("today").is(200, "is twelve euros", "No later version")
		at("2020-02-01").is(404, "2020-03-01 12:00")
		at("03/04/2020").is(400, "3 April or 4 March")
		at("2999-01-01").is(400, "still to come")
	}
	f.same("name", f.get(now+"/versions/1/raw").header.Get("Content-Disposition"), "attachment; filename=City-hall_fees_2020-03-20_v1.txt")
}

// square returns a white PNG with a black square at a height.
func square(t testing.TB, top int) []byte {
	canvas := image.NewRGBA(image.Rect(0, 0, 400, 300))
	draw.Draw(canvas, canvas.Bounds(), image.White, image.Point{}, draw.Src)
	draw.Draw(canvas, image.Rect(top, top, top+40, top+40), image.Black, image.Point{}, draw.Src)
	var data bytes.Buffer
	if err := png.Encode(&data, canvas); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestAChangeShowsItsCellsPicturesAndValue(t *testing.T) {
	t.Parallel()
	site, keys := filled(t, "a", 1)
	f := newFixture(t, rig.Keys{"sites": keys})
	for revision := range 3 {
		site.Edit(0, revision)
		f.pass()
	}
	edits := []store.Edit{
		{Parents: []string{"9. Transfers"}, Heading: "Exceptions", Row: "B-150", Old: "B-150 | 9 | 7.44", New: "B-150 | 9 | 77.77",
			Cells: []store.Cell{{Column: "Part", Old: "B-150", New: "B-150"}, {Column: "Retail", Old: "9", New: "9"}, {Column: "Wholesale", Old: "7.44", New: "77.77"}}},
		{Old: "Picture: map.png", New: "Picture: plan.png", OldPicture: -7, NewPicture: 8},
	}
	const value = `UPDATE changes SET value = json_build_object('from', $2::float, 'to', $3::float, 'currency', 'EUR') WHERE id = $1`
	storetest.Exec(t, f.database, value, 1, 49, 39.5)
	storetest.Exec(t, f.database, value, 2, 39.5, 1250)
	storetest.Exec(t, f.database, `UPDATE changes SET edits = $1, truncated = true, more_edits = 7, from_version = 0 WHERE id = 1`, edits)
	storetest.Exec(t, f.database, `INSERT INTO pictures SELECT 1, hash, $1 FROM unnest('{-7, 8, 9}'::bigint[]) hash`, square(t, 0))
	storetest.Exec(t, f.database, `INSERT INTO screenshots SELECT page_id, 2, $1::bytea FROM changes WHERE id = 2
		UNION SELECT page_id, 3, $2 FROM changes WHERE id = 2`, square(t, 50), square(t, 200))

	f.get("/").is(200, "49.00 → 39.50 EUR, down 19%", "See 7 more edits")
	f.get("/sites/a").is(200, "Lowest</span> <b>39.50", "Highest</span> <b>1,250.00")
	f.same("points", len(f.client().read("/sites/a")["values"].([]any)[0].(object)["points"].([]any)), "3")
	page := f.get("/changes/1").is(200, "9. Transfers › Exceptions", ">Wholesale</th>", `"><del>7.44</del><ins>77.77</ins></td>`, "7 more edits")
	f.same("pictures", page.attributes(".pictures img", "src"), "[changes/1/pictures/-7 changes/1/pictures/8 changes/1/pictures/after]")
	f.same("type", f.get("/changes/1/pictures/-7").is(200).header.Get("Content-Type"), "image/png")
	f.get("/changes/1/pictures/9").is(404)
	f.open("/changes/1/pictures/8").is(303)
	f.open("/change/forged/pictures/8").is(404)

	for name, top := range map[string]int{"before": 50, "after": 200} {
		if shown := f.get("/changes/2/pictures/" + name).is(200); !hasColour(t, shown.body, top+20) || hasColour(t, shown.body, 140) {
			t.Errorf("the screenshot %s is not outlined at its square, and only there", name)
		}
	}
}

// hasColour reports whether a line of a PNG has a pixel that is not grey.
func hasColour(t *testing.T, data string, y int) bool {
	picture, err := png.Decode(strings.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	for x := range picture.Bounds().Dx() {
		if r, g, b, _ := picture.At(x, y).RGBA(); r != g || g != b {
			return true
		}
	}
	return false
}
