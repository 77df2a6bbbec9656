package compare

import (
	"slices"
	"strings"
	"testing"

	"whatsnew/monitor/extract/extracttest"
)

func differ(t *testing.T, page string) Difference {
	t.Helper()
	return Versions(extracttest.Versions(t, page))
}

func spelt(d Difference) (edits []string) {
	for _, e := range d.Edits {
		edits = append(edits, e.Old+" → "+e.New)
	}
	return edits
}

func TestMarkupMakesNoVersion(t *testing.T) {
	for _, markup := range []string{
		`<p class="{a|b}">Tides{ |   &nbsp;}turn<!-- {1|2} --></p><script>n = {1|2}</script>`,
		"<p>Tides turn.{ |</p><p>}Boats swing.</p>",
		"{<p>Tides turn.<br>Boats|<div>Tides</div><div>turn. Boats} swing.",
		"{<table><tr><td>Rope</td><td>$5</td></tr></table>|<div><div>Rope</div><div>$5</div></div>}",
		"{<p>• Rope<br>• Paint</p>|<ul><li>Rope<li>Paint</ul>}",
		"<p><span>Updated</span>{ |}<span>May</span>{ |}.</p>",
		"<table><tr><td>Rope<td><b>new</b>{ |}<i>cheap</i></table>",
		"<p>Caf{é|e\u0301} har{|\u00ad}bour</p>{|<p>\u200d</p>}",
		"<p>港口{\n|}规则</p>",
		`<h2 id="a">Tides{| <a href="#a">¶</a>}</h2>`,
		`<p><a href="/form.pdf?v={1|2}&X-Amz-Signature={a|b}">Form</a></p>`,
		`<p>Write to {a@x.op|<span data-cfemail="2a4b6a5204455a">[email protected]</span>}</p>`,
	} {
		if d := differ(t, extracttest.InMain(markup)); len(d.Edits) > 0 {
			t.Errorf("%s: %q", markup, spelt(d))
		}
	}
}

func TestAnotherFileIsNamed(t *testing.T) {
	got := spelt(differ(t, extracttest.InMain(`<p><a href="/form-{2030|2031}.pdf">Form</a></p>`)))
	if want := []string{"Form [link: https://example.org/form-2030.pdf] → Form [link: https://example.org/form-2031.pdf]"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestABlockThatBecomesSurroundingsIsNoEdit(t *testing.T) {
	if d := differ(t, "<h1>Harbour</h1>"+extracttest.Paragraphs(3)+"<{div|footer}>Run by the harbour board</{div|footer}>"); len(d.Edits) > 0 {
		t.Errorf("%q", spelt(d))
	}
}
func TestLengthsAndLoss(t *testing.T) {
	long := extracttest.Paragraphs(4)
	for page, want := range map[string]struct{ halved, mostLost bool }{
		"<h1>Harbour</h1>{" + long + "|<p>Busy</p>}":                                      {true, true},
		"<h1>Harbour</h1>{" + long + "|" + extracttest.Paragraphs(3) + "}":                {false, false},
		"<h1>Harbour</h1>{" + long + "|" + strings.ReplaceAll(long, "quay", "pier") + "}": {false, false},
		"<h1>Harbour</h1>{" + long + "|<p>" + strings.Repeat("Back soon. ", 90) + "}":     {false, true},
	} {
		if d := differ(t, page); d.NewLength*2 < d.OldLength != want.halved || d.Lost()*2 > d.OldLength != want.mostLost {
			t.Errorf("%.40s: from %d bytes to %d, and %d lost; want %+v", page[len(page)-40:], d.OldLength, d.NewLength,
				d.Lost(), want)
		}
	}
}

func TestARedesignIsKnownByItsMarkup(t *testing.T) {
	text := "<h1>Harbour rules</h1>" + extracttest.Paragraphs(3) + "<p>Dogs are {welcome|banned}.</p>"
	if d := differ(t, "<main>"+text+"</main>"); d.Redesigned {
		t.Error("an edit is taken for a redesign")
	}
	d := differ(t, `{<div id="page">|<main><article class="post">}`+text)
	if !d.Redesigned || len(d.Edits) != 1 || !slices.Equal(d.Edits[0].Novel, []string{"banned", "welcome"}) {
		t.Errorf("got %+v", d)
	}
}

// FuzzEqualHashesLeaveNothingToCompare guards the shortcut by which a visit skips the comparison.
func FuzzEqualHashesLeaveNothingToCompare(f *testing.F) {
	f.Add(`<ul><li><a href="/a">A</a><li>B</ul><img src="a.jpg">`, `<ol><li><a href="/a">A</a><li>B</ol><img src="a.jpg">`)
	f.Add("<table><tr><th>A<th>B<tr><td>1<td><s>2</s></table>", "<p>A | B<p>1 | <s>2</s>")
	f.Add("<h2>A</h2><p>B<footer>C</footer>", "<p>A<h2>B</h2><p>C")
	f.Fuzz(func(t *testing.T, a, b string) {
		before, after := extracttest.HTML(t, "<html>"+a), extracttest.HTML(t, "<html>"+b)
		if d := Versions(before, after); before.Hash() == after.Hash() && len(d.Edits) > 0 {
			t.Errorf("the hashes are equal, and the edits are %q", spelt(d))
		}
	})
}
