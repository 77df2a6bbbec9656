package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func canvas(width, height int, paper color.Color) *image.RGBA {
	to := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(to, to.Rect, image.NewUniform(paper), image.Point{}, draw.Src)
	return to
}

func write(to *image.RGBA, ink color.Color, size, x, y int, lines ...string) *image.RGBA {
	face := must(opentype.NewFace(must(opentype.Parse(goregular.TTF)), &opentype.FaceOptions{Size: float64(size), DPI: 72}))
	for i, line := range lines {
		(&font.Drawer{Dst: to, Src: image.NewUniform(ink), Face: face, Dot: fixed.P(x, y+i*size*2)}).DrawString(line)
	}
	return to
}

// menu draws a canteen's menu. A photographed one has less contrast, uneven light and grain.
func menu(width, textSize int, photographed bool, special string) *image.RGBA {
	to := write(canvas(width, width*3/4, color.White), color.Black, textSize, width/10, width/10,
		"Monday: lentil soup 4.50", "Tuesday: fish and chips 7.20", special, "Thursday: risotto 6.10", "Friday: pizza 5.90")
	random := rand.New(rand.NewPCG(1, 2))
	for i := 0; photographed && i < len(to.Pix); i += 4 {
		light := 50 + 40*(i/4%width)/width + random.IntN(12) + int(to.Pix[i])/2
		to.Pix[i], to.Pix[i+1], to.Pix[i+2] = uint8(light+15), uint8(light+8), uint8(light)
	}
	return to
}

func asPNG(from image.Image) []byte {
	var out bytes.Buffer
	must(0, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&out, from))
	return out.Bytes()
}

func asJPEG(from image.Image, quality int) []byte {
	var out bytes.Buffer
	must(0, jpeg.Encode(&out, from, &jpeg.Options{Quality: quality}))
	return out.Bytes()
}

func resized(from *image.RGBA, scale float64, with draw.Scaler) *image.RGBA {
	to := image.NewRGBA(image.Rectangle{Max: scaled(from.Rect.Size(), scale)})
	with.Scale(to, to.Rect, from, from.Rect, draw.Src, nil)
	return to
}

func fingerprintOf(data []byte) []byte {
	_, fingerprint, err := Small(data)
	return must(fingerprint, err)
}

func TestSameTellsEditsFromRecompression(t *testing.T) {
	for _, c := range []struct {
		width, textSize int
		photographed    bool
	}{{400, 13, false}, {1200, 20, false}, {640, 20, true}, {1600, 36, true}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			picture := menu(c.width, c.textSize, c.photographed, "Wednesday: beef stew 6.80")
			original := fingerprintOf(asJPEG(picture, 92))
			for name, data := range map[string][]byte{
				"as PNG":     asPNG(picture),
				"quality 75": asJPEG(picture, 75),
				"quality 50": asJPEG(picture, 50),
				"at 80%":     asJPEG(resized(picture, 0.8, draw.CatmullRom), 85),
				"at 50%":     asJPEG(resized(picture, 0.5, draw.BiLinear), 85),
			} {
				if !Same(original, fingerprintOf(data)) {
					t.Errorf("%s, it differs", name)
				}
			}
			for _, edit := range []string{"beef stew 8.80", "beef stew 6.30", "beef stew 6.90", "beet stew 6.80", "leek stew 6.80"} {
				edited := menu(c.width, c.textSize, c.photographed, "Wednesday: "+edit)
				for _, quality := range []int{92, 70} {
					if Same(original, fingerprintOf(asJPEG(edited, quality))) {
						t.Errorf("%q at quality %d is missed", edit, quality)
					}
				}
			}
		})
	}
}

func TestSameSeesMoreThanBrightness(t *testing.T) {
	animation := func(last color.Color) []byte {
		var out bytes.Buffer
		frames := []*image.Paletted{image.NewPaletted(image.Rect(0, 0, 9, 9), palette.Plan9), image.NewPaletted(image.Rect(0, 0, 9, 9), palette.Plan9)}
		frames[1].Set(4, 4, last)
		must(0, gif.EncodeAll(&out, &gif.GIF{Image: frames, Delay: []int{10, 10}}))
		return out.Bytes()
	}
	lettering := func(text string) []byte {
		return asPNG(write(canvas(200, 60, color.Transparent), color.White, 20, 10, 40, text))
	}
	for name, pair := range map[string][2][]byte{
		"red and green":    {asPNG(canvas(50, 50, color.RGBA{200, 0, 0, 255})), asPNG(canvas(50, 50, color.RGBA{0, 102, 0, 255}))},
		"another shape":    {asPNG(canvas(50, 50, color.White)), asPNG(canvas(50, 80, color.White))},
		"white on nothing": {lettering("Open"), lettering("Closed")},
		"a later frame":    {animation(color.White), animation(color.Black)},
	} {
		if Same(fingerprintOf(pair[0]), fingerprintOf(pair[1])) {
			t.Errorf("%s: taken for the same", name)
		}
	}
}

func TestLossyWebPHasItsTrueColours(t *testing.T) {
	webp := must(os.ReadFile("testdata/red-on-white.webp"))
	want := canvas(64, 64, color.White)
	draw.Draw(want, image.Rect(0, 0, 32, 64), image.NewUniform(color.RGBA{200, 0, 0, 255}), image.Point{}, draw.Src)
	if !Same(fingerprintOf(webp), fingerprintOf(asPNG(want))) {
		t.Error("it differs from the picture that it was made from")
	}
}

func TestExifOrientationIsApplied(t *testing.T) {
	upright := write(canvas(160, 80, color.White), color.Black, 30, 5, 35, "Top left")
	sideways := image.NewRGBA(image.Rect(0, 0, 80, 160)) // turned anticlockwise, which 6 undoes
	for y := range 80 {
		for x := range 160 {
			sideways.Set(y, 159-x, upright.At(x, y))
		}
	}
	exif := "\xff\xe1\x00\x1eExif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00"
	if !Same(fingerprintOf(slices.Insert(asJPEG(sideways, 90), 2, []byte(exif)...)), fingerprintOf(asPNG(upright))) {
		t.Error("the picture is not turned upright")
	}
}

func TestSmall(t *testing.T) {
	small, fingerprint, err := Small(asJPEG(menu(1600, 36, true, ""), 90))
	if err != nil || small.Width != 600 || small.Height != 450 || len(small.Data) > 40_000 || len(fingerprint) > 60_000 {
		t.Errorf("got %d × %d in %d bytes, a fingerprint of %d, and %v", small.Width, small.Height, len(small.Data), len(fingerprint), err)
	}
	huge := append(binary.LittleEndian.AppendUint32([]byte("GIF89a"), 6000<<16|6000), 0, 0, 0)
	if _, _, err := Small(huge); !errors.Is(err, ErrTooLarge) {
		t.Errorf("36 megapixels: %v", err)
	}
	if _, _, err := Small([]byte("<svg/>")); !errors.Is(err, ErrFormat) {
		t.Errorf("SVG: %v", err)
	}
	if _, _, err := Small(small.Data[:len(small.Data)/2]); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("half a file: %v", err)
	}
}

func TestChangedAreas(t *testing.T) {
	// The sidebar stays where it is when the main column moves.
	page := func(lines ...string) []byte {
		to := write(canvas(800, 100+30*len(lines), color.White), color.Black, 15, 200, 50, lines...)
		return asPNG(write(to, color.Black, 13, 10, 50, "Home", "News", "About us", "Contact"))
	}
	lines := []string{"Opening hours and fees", "The pool opens at nine", "Adults pay 5 euros", "Children swim for free", "Towels can be hired"}
	before := page(lines...)
	if areas := must(ChangedAreas(before, before)); len(areas.Before)+len(areas.After) > 0 {
		t.Errorf("unchanged: %v", areas)
	}
	lines[4] = "Towels can be bought"
	after := page(slices.Insert(lines, 1, "CLOSED ON MONDAY")...)
	areas := must(ChangedAreas(before, after))
	within := func(areas []image.Rectangle, want ...image.Rectangle) bool {
		return slices.EqualFunc(areas, want, image.Rectangle.In)
	}
	if !within(areas.After, image.Rect(190, 60, 370, 90), image.Rect(190, 180, 370, 210)) ||
		!within(areas.Before, image.Rect(190, 150, 370, 180)) {
		t.Fatalf("got %v", areas)
	}
	outlined := must(decode(must(Outline(after, areas.After))))
	if corner := areas.After[0].Min.Sub(image.Pt(5, 5)); outlined.At(corner.X, corner.Y) != (color.RGBA{0xe0, 0x10, 0x70, 0xff}) {
		t.Error("no frame is drawn")
	}
	if crop := must(Crop(after, areas.After[0])); crop.Width != 600 || crop.Height > 160 {
		t.Errorf("the crop is %d × %d", crop.Width, crop.Height)
	}
}

func FuzzMetadata(f *testing.F) {
	f.Add([]byte("\xff\xd8\xff\xe1\x00\x1eExif\x00\x00II\x2a\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00\x06\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		isAnimated(data)
		if turned := orient(canvas(2, 3, color.White), orientation(data)); !turned.Opaque() {
			t.Error("pixels are lost")
		}
	})
}
