package monitor

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"regexp"
	"strings"
	"testing"
	"time"

	"whatsnew/monitor/extract"
	"whatsnew/store"
)

var alternatives = regexp.MustCompile(`\{([^{|}]*)\|([^{|}]*)\}`)

// side gives markup with {before|after} in it as it is before (1) or after (2).
func side(markup string, which int) string {
	return alternatives.ReplaceAllString(markup, fmt.Sprint("${", which, "}"))
}

// wordlessEdits are things that a visitor would notice, though the words of the content stay as they are.
var wordlessEdits = []struct{ path, markup, shown string }{
	{"/link", `<p class="x"><a href="https://pay.example/{harbour|other}">Pay online</a></p>`, "pay.example/other"},
	{"/struck", `<p class="x">{The hall has a kitchen.|<del>The hall has a kitchen.</del>}</p>`, "kitchen"},
	{"/button", `<p class="x"><button{ disabled|}>Book a berth</button></p>`, "Book a berth"},
	{"/tick", `<p class="x"><label><input type="checkbox"{| checked}> Dredging is done</label></p>`, "Dredging"},
	{"/bar", `<p class="x">Raised <progress max="100" value="{20|80}"></progress></p>`, "80"},
	{"/frame", `<div class="x">Live <iframe src="https://video.example/{aaa|bbb}"></iframe></div>`, "bbb"},
	{"/picture", `<p class="x">Notice <img src="https://files.example/{open|closed}.png" width="600" height="300"></p>`, "closed.png"},
}

func TestWordlessEditsAreNewsUnlessFilteredOut(t *testing.T) {
	for name, c := range map[string]struct {
		settings extract.Settings
		isNews   bool
	}{
		"by default":         {extract.Settings{}, true},
		"strict":             {extract.Settings{Strict: true}, true},
		"selected":           {extract.Settings{Select: []string{".x"}}, true},
		"ignored":            {extract.Settings{Ignore: []string{".x"}}, false},
		"something selected": {extract.Settings{Select: []string{"h1"}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.site.Extract = c.settings
			var paths, want []string
			for _, e := range wordlessEdits {
				if paths = append(paths, e.path); c.isNews {
					want = append(want, "changed "+e.path)
				}
				s.article(e.path, e.path, babble(e.path), side(e.markup, 1))
			}
			s.hub(paths...)
			s.replace("/", "<h1>", `<h1 class="x">`)
			s.expect()
			for _, e := range wordlessEdits {
				s.article(e.path, e.path, babble(e.path), side(e.markup, 2))
			}
			changes := s.expect(want...)
			for _, e := range wordlessEdits {
				if c.isNews {
					s.contains(e.path, editsOf(changes["changed "+e.path]), e.shown)
				}
			}
		})
	}
}

func TestStatementsInTheSurroundingsAreToldOnce(t *testing.T) {
	s := newStage(t)
	publish := func(banner, menu, hours string) {
		for _, path := range []string{"/", "/a", "/b"} {
			s.put(path, "<header>"+banner+"<nav>"+anchor("/a", menu)+anchor("/b", "Jobs")+"</nav></header><main><h1>Page</h1>"+
				babble(path)+"</main><footer><p>Open Monday to Friday, "+hours+"</p></footer>")
		}
	}
	const banner = `<div role="alert">Do not drink the tap water.</div>`
	publish("", "Waste", "9:00–17:00")
	s.expect()
	publish("", "Waste", "9:00–13:00")
	s.contains("the hours", editsOf(s.expectOne("sitewide 3")), "9:00–13:00")
	publish(banner, "Waste", "9:00–13:00")
	s.expectEdits("sitewide 3", "→ Do not drink the tap water.")
	publish("", "Bins", "9:00–13:00")
	s.expect()
	s.contains("the mentions", fmt.Sprint(s.report.Mentions), "tap water")
	publish(banner, "Bins", "9:00–13:00")
	s.expect("sitewide 3")

	s.configure(func(site *Site) { site.Extract.Strict = true })
	publish(banner, "Rubbish", "9:00–13:00")
	if names, _ := s.pass(); len(names) == 0 {
		t.Error("strict held back an edit of the menu")
	}
}

// poster is a picture with a dark box at a distance from its left edge.
func poster(left int) image.Image {
	picture := image.NewRGBA(image.Rect(0, 0, 400, 240))
	draw.Draw(picture, picture.Bounds(), image.NewUniform(color.RGBA{250, 240, 200, 255}), image.Point{}, draw.Src)
	draw.Draw(picture, image.Rect(left, 60, left+90, 180), image.Black, image.Point{}, draw.Src)
	return picture
}

// servePicture serves a PNG, or a JPEG if it is given a quality.
func (s *stage) servePicture(path string, picture image.Image, quality int) {
	var data bytes.Buffer
	var err error
	contentType := "image/png"
	if quality == 0 {
		err = png.Encode(&data, picture)
	} else {
		contentType, err = "image/jpeg", jpeg.Encode(&data, picture, &jpeg.Options{Quality: quality})
	}
	if err != nil {
		s.t.Fatal(err)
	}
	s.file(path, contentType, data.String())
}

func TestPictures(t *testing.T) {
	s := newStage(t)
	s.article("/", "Notices", `<p>See the notice.</p><img src="/notice.jpg" alt="">`)
	s.servePicture("/notice.jpg", poster(20), 90)
	s.expect()
	s.servePicture("/notice.jpg", poster(20), 60)
	s.expect()

	copies := func(change store.Change) (old, now error) {
		t.Helper()
		if len(change.Edits) != 1 {
			t.Fatalf("the edits are %q", editsOf(change))
		}
		_, old = s.store.Picture(t.Context(), s.site.ID, change.Edits[0].OldPicture)
		_, now = s.store.Picture(t.Context(), s.site.ID, change.Edits[0].NewPicture)
		return old, now
	}
	s.servePicture("/notice.jpg", poster(150), 60)
	overwritten := s.expectOne("changed /")
	if err := errors.Join(copies(overwritten)); err != nil {
		t.Errorf("the copies of an overwritten picture: %v", err)
	}
	s.expect()

	s.servePicture("/saved.png", poster(150), 0)
	s.replace("/", "/notice.jpg", "/saved.png")
	s.expect()

	s.servePicture("/other.png", poster(280), 0)
	s.replace("/", "/saved.png", "/other.png")
	swapped := s.expectOne("changed /")
	if err := errors.Join(copies(swapped)); err != nil {
		t.Errorf("the copies of a swapped picture: %v", err)
	}

	s.prune(time.Hour)
	gone, _ := copies(overwritten)
	if _, shown := copies(swapped); shown != nil || !errors.Is(gone, store.ErrNotFound) {
		t.Errorf("after pruning, the first picture gives %v and the one on show %v", gone, shown)
	}
	s.servePicture("/other.png", poster(20), 0)
	s.expect("changed /")
}

func TestAPictureAmongManyWordsIsCheckedOnceInVerifyEvery(t *testing.T) {
	s := newStage(t)
	s.article("/", "Report", babble(1), babble(2), babble(3), `<img src="/chart.png" alt="">`)
	s.servePicture("/chart.png", poster(20), 0)
	s.expect()
	s.servePicture("/chart.png", poster(200), 0)
	if s.expect(); s.count("GET /chart.png") > 0 {
		t.Error("it was fetched in the next pass")
	}
	s.advance(s.site.VerifyEvery + time.Minute)
	s.expect("changed /")
}

func TestAnIgnoredPictureIsNotFetched(t *testing.T) {
	s := newStage(t)
	s.site.Extract.Ignore = []string{".webcam"}
	s.article("/", "Quay", `<p>The quay today.</p><img class="webcam" src="/quay.png" alt="">`)
	for _, left := range []int{20, 200} {
		s.servePicture("/quay.png", poster(left), 0)
		if s.expect(); s.count("GET /quay.png") > 0 {
			t.Error("it was fetched")
		}
	}
}

func TestValues(t *testing.T) {
	offer := `<script type="application/ld+json">{"@type": "Product", "name": "Kettle",
		"offers": {"@type": "Offer", "price": "%s", "priceCurrency": "EUR"}}</script><h1>Kettle</h1>` + babble(1)
	for name, c := range map[string]struct {
		settings                    extract.Settings
		contentType, page, from, to string
		want                        store.Value
	}{
		"offer": {extract.Settings{}, "text/html", offer, "49.00", "39.50", store.Value{From: 49, To: 39.5, Currency: "EUR"}},
		"select": {extract.Settings{Select: []string{"b"}}, "text/html", `<html lang="de"><p>Preis: <b>%s €</b>`, "1.250,50", "1.199,00",
			store.Value{From: 1250.5, To: 1199, Currency: "EUR"}},
		"jq": {extract.Settings{JQ: ".left"}, "application/json", `{"left": %s, "of": 20}`, "12", "3", store.Value{From: 12, To: 3}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.site.Extract, s.site.Depth = c.settings, 0
			s.file("/", c.contentType, strings.Replace(c.page, "%s", c.from, 1))
			s.expect()
			s.file("/", c.contentType, strings.Replace(c.page, "%s", c.to, 1))
			if got := s.expectOne("changed /").Value; got == nil || *got != c.want {
				t.Errorf("the value is %+v, want %+v", got, c.want)
			}
		})
	}
}
