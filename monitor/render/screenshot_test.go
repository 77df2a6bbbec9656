package render

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"slices"
	"testing"
)

func TestScreenshot(t *testing.T) {
	t.Parallel()
	browser := newBrowser(t)
	var black bytes.Buffer
	if err := png.Encode(&black, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	via := &site{files: map[string]string{
		home + "black.png": black.String(),
		home: `<!doctype html><style>@font-face {font-family: own; src: url(/own.woff2)} body {margin: 0; height: 3000px; font-family: own}
			@keyframes spin {to {rotate: 1turn}} p {animation: spin 3s infinite} img {position: absolute; top: 2800px; width: 100px}</style>
			<input autofocus><p>Open today</p><img id=late alt=late>
			<script>new IntersectionObserver(e => { if (e[0].isIntersecting) late.src = "/black.png" }).observe(late)</script>`,
		home + "tall": `<div style="height: 50000px">`,
	}}
	load := func(url string) (Page, image.Image) {
		page, err := browser.Load(t.Context(), url, via, Options{Timeout: testTimeout, Screenshot: true})
		if err != nil || page.ScreenshotError != nil {
			t.Fatal(err, page.ScreenshotError)
		}
		shot, err := png.Decode(bytes.NewReader(page.Screenshot))
		if err != nil {
			t.Fatal(err)
		}
		return page, shot
	}

	first, shot := load(home)
	if size := shot.Bounds().Size(); size != image.Pt(1280, 3000) || color.GrayModel.Convert(shot.At(50, 2850)) != (color.Gray{}) {
		t.Errorf("its size is %v, and the lazy picture shows as %v", size, shot.At(50, 2850))
	}
	if !slices.Contains(via.asked(), "GET "+home+"own.woff2") {
		t.Errorf("the font is not among %q", via.asked())
	}
	if second, _ := load(home); !bytes.Equal(first.Screenshot, second.Screenshot) {
		t.Error("two screenshots of one page differ")
	}
	if _, shot := load(home + "tall"); shot.Bounds().Dy() != maxScreenshotHeight {
		t.Errorf("a tall page gives %v", shot.Bounds())
	}
}
