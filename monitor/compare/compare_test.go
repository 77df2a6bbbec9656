package compare

import (
	"slices"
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
