package email

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"net/mail"
	"regexp"
	"strings"
	"testing"
	"time"

	"whatsnew/notify/digest"
	"whatsnew/store"
)

// paintedPictures makes up a picture for each positive hash, and screenshots of page 1 that differ in one area.
type paintedPictures struct{}

func painted(size, area image.Rectangle, ink color.Color) ([]byte, error) {
	canvas := image.NewRGBA(size)
	draw.Draw(canvas, size, image.NewUniform(color.Gray{Y: 235}), image.Point{}, draw.Src)
	draw.Draw(canvas, area, image.NewUniform(ink), image.Point{}, draw.Src)
	var file bytes.Buffer
	err := png.Encode(&file, canvas)
	return file.Bytes(), err
}

func (paintedPictures) Picture(_ context.Context, _, hash int64) ([]byte, error) {
	if hash < 0 {
		return nil, store.ErrNotFound
	}
	return painted(image.Rect(0, 0, 600, 400), image.Rect(100, 100, 500, 300), color.RGBA{uint8(hash * 90), 120, 160, 255})
}

func (paintedPictures) Screenshot(_ context.Context, pageID int64, number int32) ([]byte, error) {
	if pageID != 1 {
		return nil, store.ErrNotFound
	}
	return painted(image.Rect(0, 0, 1280, 900), image.Rect(700, 500, 800, 530), color.Gray{Y: uint8(number * 90)})
}

// shopNews returns changes of values, cells, links and pictures.
func shopNews() []store.Change {
	const shop = "https://chandlery.example/"
	return []store.Change{{
		Kind: store.KindChanged, URL: shop + "kettle", Title: "Galley kettle", PageID: 1, FromVersion: 1, ToVersion: 2,
		Value: &store.Value{From: 49, To: 39.5, Currency: "EUR"},
		Edits: []store.Edit{
			{Row: "Price", Old: "49.00 €", New: "39.50 €"},
			{Old: "Add to basket", New: "Add to basket [unavailable]"},
			{Heading: "Gallery", Old: "Kettle, steel", New: "Kettle, enamel", OldPicture: 1, NewPicture: 2},
		},
	}, {
		Kind: store.KindChanged, URL: shop + "trade", Title: "Trade terms", PageID: 2, FromVersion: 1, ToVersion: 2, Truncated: true, MoreEdits: 31,
		Edits: []store.Edit{
			{Heading: "Rope", Row: "B-150", Old: "B-150 7.44", New: "B-150 77.77", Cells: []store.Cell{
				{Column: "Item", Old: "B-150", New: "B-150"}, {Column: "Wholesale", Old: "7.44", New: "77.77"},
			}},
			{Heading: "Rope", Row: "B-200", New: "B-200 9.10", Cells: []store.Cell{{Column: "Item", New: "B-200"}, {Column: "Wholesale", New: "9.10"}}},
			{
				Parents: []string{"9. Transfers"}, Heading: "Exceptions",
				Old: "Pay online [link: https://pay.example/chandlery]", New: "Pay online [link: https://pay.example.net/other]",
			},
			{OldPicture: -1, NewPicture: -2},
		},
	}, {
		Kind: store.KindSitewide, URL: shop, Pages: 121, URLs: []string{shop, shop + "kettle"},
		Edits: []store.Edit{{New: "Boil all tap water at the marina until further notice."}},
	}, {
		Kind: store.KindNotice, URL: shop, Title: "The site was redesigned", Reason: "the layout of 118 pages changed", Pages: 118,
		URLs: []string{shop + "about"}, Edits: []store.Edit{{Heading: "Returns", Old: "Return it within 30 days.", New: "Return it within 14 days."}},
	}}
}

func shopLetter(t *testing.T, changes []store.Change) Letter {
	t.Helper()
	for i := range changes {
		changes[i].Site, changes[i].DetectedAt = "Chandlery", time.Date(2027, time.February, 1, 7, 30, 0, 0, time.UTC)
	}
	options := digest.Options{Zone: time.UTC, Minor: 9, Mentions: []string{"menu: “Sale” added", "consent dialog reworded"}}
	letter, err := DigestLetter(t.Context(), digest.New(changes, options), paintedPictures{})
	if err != nil {
		t.Fatal(err)
	}
	return letter
}

func TestPicturesAreEmbeddedWithinTheLimit(t *testing.T) {
	var many []store.Change
	for i := range int64(30) {
		many = append(many, store.Change{Kind: store.KindChanged, URL: fmt.Sprint("https://example.org/", i), Edits: []store.Edit{{NewPicture: i + 1}}})
	}
	for want, changes := range map[int][]store.Change{3: shopNews(), maxPictures: many} {
		letter := shopLetter(t, changes)
		address := &mail.Address{Address: "a@example.org"}
		wire, err := Message{Letter: letter, ID: "msg_1"}.encode(address, address)
		sources := regexp.MustCompile(`src="([^"]*)"`).FindAllStringSubmatch(letter.HTML, -1)
		if err != nil || len(sources) != want || len(letter.Pictures) != want || !bytes.Contains(wire, []byte("multipart/related")) {
			t.Fatalf("%d sources and %d pictures, want %d; %v", len(sources), len(letter.Pictures), want, err)
		}
		for _, source := range sources {
			if id, embedded := strings.CutPrefix(source[1], "cid:"); !embedded || !bytes.Contains(wire, []byte("Content-Id: <"+id+">")) {
				t.Errorf("%s is not in the mail", source[1])
			}
		}
	}
}
