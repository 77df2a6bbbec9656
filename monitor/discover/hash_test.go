package discover

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"whatsnew/monitor/extract/extracttest"
)

// In a piece of markup, @ is where two bodies differ.
var (
	unreadPieces = []string{
		"<!-- @ -->", "<script>n = '@'</script>", "<style>.@ {}</style>",
		`<script nonce="@">` + strings.Repeat("@;", longCode) + "</script>",
		`<input type="hidden" value="@">`, `<meta name="csrf-token" content="@">`, `<link rel="stylesheet" href="/@.css">`,
	}
	readPieces = []string{
		"<p>@</p>", `<a href="/@">Pay</a>`, `<img src="/@.jpg">`, `<button class="@">Buy</button>`, `<input value="@">`,
		"<title>@</title>",
		`<meta name="description" content="@">`, `<meta name="robots" content="@">`, `<link rel="canonical" href="/@">`,
		`<base href="/@/">`,
		`<script type="application/ld+json">{"@type": "Offer", "price": "5", "priceCurrency": "@"}</script>`,
		`<script>document.write('<a href="/@">')</script>`, `<iframe srcdoc="@"></iframe>`,
	}
	trickyPieces = []string{
		"<svg>", "</svg>", "<math>", "<select>", "</select>", "<table>", "<td>", "<textarea>", "<noscript>",
		"</noscript>", "<xmp>", "<plaintext>",
		`<template shadowrootmode="open">`, "</template>", "<iframe>", "</iframe>", "<frameset>", "<noframes>",
		"<title/>", "<script/>", "<style/>",
		"<![CDATA[@]]>", "<!--", "-->", "<script>", "</script>", "<foreignObject>", "</math>", "<pre>", "word", " ",
		"<b>", "<label>",
		`<div itemscope itemtype="https://schema.org/Offer">`, `<meta itemprop="availability" content="@">`,
		`<link itemprop="availability" href="https://schema.org/@">`, `<input type="hidden" itemprop="price" value="@">`,
		`<meta property="product:price:amount" content="@">`,
		`<script type="application/LD+JSON">{"@type": "Offer", "availability": "@"}</script>`,
	}
)

func filled(piece, word string) string {
	return strings.ReplaceAll(strings.ReplaceAll(piece, "@", word), word+"type", "@type")
}

// checkShortcut reports whether two bodies have one MarkupHash, and fails if they then differ in anything that is read.
func checkShortcut(t *testing.T, a, b string) (equal bool) {
	t.Helper()
	first, second := scan(a), scan(b)
	if first.MarkupHash != second.MarkupHash {
		return false
	}
	if !reflect.DeepEqual(extracttest.HTML(t, a), extracttest.HTML(t, b)) {
		t.Errorf("one hash, and different documents:\n%.400s\n%.400s", a, b)
	}
	if !slices.Equal(first.Links, second.Links) || !slices.Equal(first.Robots, second.Robots) || first.Canonical != second.Canonical {
		t.Errorf("one hash, and different links or directions for robots:\n%.400s\n%.400s", a, b)
	}
	return true
}

func TestMarkupHashLeavesOutOnlyWhatIsNeverRead(t *testing.T) {
	for _, piece := range slices.Concat(unreadPieces, readPieces) {
		equal := checkShortcut(t, "<html>"+filled(piece, "InStock"), "<html>"+filled(piece, "SoldOut"))
		if equal != slices.Contains(unreadPieces, piece) {
			t.Errorf("%.80s: the hashes are equal: %v", piece, equal)
		}
	}
}

func TestEqualMarkupHashesMeanEqualDocuments(t *testing.T) {
	pieces, equal := slices.Concat(unreadPieces, readPieces, trickyPieces, trickyPieces), 0
	for seed := range uint64(5000) {
		r := rand.New(rand.NewPCG(seed, 5))
		a, b := "<html>", "<html>"
		for range 1 + r.IntN(7) {
			piece := pieces[r.IntN(len(pieces))]
			if r.IntN(3) == 0 {
				piece = unreadPieces[r.IntN(len(unreadPieces))]
			}
			a, b = a+filled(piece, "InStock"), b+filled(piece, []string{"InStock", "SoldOut"}[r.IntN(2)])
		}
		if a != b && checkShortcut(t, a, b) {
			equal++
		}
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
	if equal < 100 {
		t.Errorf("only %d different bodies had one hash, which shows too little", equal)
	}
}

func FuzzMarkupHash(f *testing.F) {
	for _, piece := range slices.Concat(unreadPieces[:3], trickyPieces) {
		f.Add(piece + "<!-- @ --><script>@</script><p>Text")
	}
	f.Fuzz(func(t *testing.T, markup string) {
		checkShortcut(t, "<html>"+filled(markup, "InStock"), "<html>"+filled(markup, "SoldOut"))
	})
}
