package noise

import (
	"fmt"
	"strings"
	"testing"

	"whatsnew/monitor/extract/extracttest"
)

// document is a long page with no semantic markup, and with something above and below its text.
func document(above, below string) string {
	return "<body>" + above + `<div class="x1"><h1>Harbour rules</h1>` + extracttest.Paragraphs(15) + "</div>" + below + "</body>"
}

// toggle shows and hides something, and spells with ! and . which steps were news.
func toggle(t *testing.T, pages ...string) string {
	t.Helper()
	var (
		facts  = atNoon()
		alerts string
	)
	for step := range 6 {
		d := Compare(extracttest.HTML(t, pages[step%len(pages)]), extracttest.HTML(t, pages[(step+1)%len(pages)]), facts)
		if facts.Refilled = Refilled(d.Edits, facts.Refilled); len(news(d)) > 0 {
			alerts += "!"
		} else {
			alerts += "."
		}
	}
	return alerts
}

func TestWhatComesAndGoes(t *testing.T) {
	var siteMap strings.Builder
	for n := range 12 {
		if n%4 == 0 {
			siteMap.WriteString("<div>Section</div>")
		}
		fmt.Fprintf(&siteMap, `<div><a href="/s%d">Page %c</a></div>`, n, 'a'+n)
	}
	const never, onComing, always = "......", "!.!.!.", "!!!!!!"
	for name, c := range map[string]struct{ above, below, want string }{
		"consent": {
			"", `<div><p>We and our 842 partners use cookies.</p><button>Accept all</button><button>Settings</button></div>`, never,
		},
		"consent in Dutch": {`<div><p>Wij gebruiken cookies.</p><button>Akkoord</button></div>`, "", never},
		"survey": {
			"", `<div><p>Could you spare two minutes to tell us what you think?</p><button>Sure</button><button>No thanks</button></div>`, onComing,
		},
		"sign-up": {
			"", `<div><h3>Hear from us</h3><label>Your address</label><input name="a"><button>Send</button></div>`, never,
		},
		"chat":              {"", `<div style="position: fixed; bottom: 0"><p>Hello! How can I help?</p></div>`, onComing},
		"utility overlay":   {"", `<div class="fixed bottom-0 z-50"><p>Get the app</p></div>`, never},
		"site map":          {"", "<div>" + siteMap.String() + "</div>", never},
		"promotion":         {`<div class="promo-bar">Meet our new boat. <a href="/boat">Learn more</a></div>`, "", onComing},
		"label":             {"", `<div>Powered by Quayside</div>`, always},
		"sales talk":        {"", `<div><h3>Ready to cast off?</h3><p>Join the thousands who moor with us.</p></div>`, always},
		"notice above":      {`<div>The ferry does not run in this wind.</div>`, "", always},
		"notice below":      {"", `<div>Applications are open</div>`, always},
		"dismissible alarm": {`<div>The north quay is closed until further notice. <button>×</button></div>`, "", onComing},
		"alarm in a banner": {
			`<div class="banner">Our offices are closed on account of the storm. <a href="/storm">More</a></div>`, "",
			onComing,
		},
		"price":     {"", `<div>Day ticket $5 <input name="n"></div>`, always},
		"date":      {"", `<div>Next sailing 3 March</div>`, always},
		"file":      {"", `<div><a href="/tides.pdf">Tides</a></div>`, always},
		"paragraph": {"", `<p>No dogs</p>`, always},
		"section":   {"", "<div><h2>Annex</h2>" + extracttest.Paragraph(99) + "</div>", always},
		"question": {
			"", `<div><button aria-expanded="false">May I fish?</button><div hidden>Only from the wall.</div></div>`,
			always,
		},
	} {
		if got := toggle(t, document("", ""), document(c.above, c.below)); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestOnlyABoxOfLinksBesideTheTextIsTakenToRotate(t *testing.T) {
	for name, c := range map[string]struct {
		page func(topic string) string
		want string
	}{
		"links below the text": {func(topic string) string {
			return document("", box(topic))
		}, "!!...."},
		"links under a heading of their own": {func(topic string) string {
			return document("", strings.Replace(box(topic), "<ul>", "<h3>Zajímavosti</h3><ul>", 1))
		}, "!!...."},
		"a bare list that carries the text on": {func(topic string) string {
			return document("", strings.NewReplacer("<div>", "", "</div>", "").Replace(box(topic)))
		}, "!!!!!!"},
		"links within the text": {func(topic string) string {
			middle := extracttest.Paragraph(7)
			return strings.Replace(document("", ""), middle, middle+box(topic), 1)
		}, "!!!!!!"},
		"links with a price": {func(topic string) string {
			return document("", strings.ReplaceAll(box(topic), "</a>", " for $5</a>"))
		}, "!!!!!!"},
		"links to files": {func(topic string) string {
			return document("", box(topic+".pdf"))
		}, "!!!!!!"},
		"words that lead nowhere": {func(topic string) string {
			return document("", "<div>Mind the "+topic+"</div>")
		}, "!!!!!!"},
	} {
		if got := toggle(t, c.page("ropes"), c.page("hats"), c.page("tides")); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestTheTextIsNeverJudgedByItsHistory(t *testing.T) {
	for _, page := range []string{
		strings.Replace(document("", ""), extracttest.Paragraph(7), extracttest.Paragraph(7)+"{|<div>No dogs</div>}", 1),
		"<h1>Ferry</h1><div>" + extracttest.Paragraphs(2) + "</div><div>{|No dogs}</div>",
	} {
		before, after := extracttest.Variants(page)
		if got := toggle(t, before, after); got != "!!!!!!" {
			t.Error(got)
		}
	}
}

func TestWhatFollowsThePageIsScaffolding(t *testing.T) {
	probe := "{|<div>" + strings.Repeat("wide ", 100) + "</div><span>mmmlli</span>}"
	for _, page := range []string{
		document("", "<footer>© 2031 Harbour</footer>"+probe),
		`<div id="root"><h1>Harbour rules</h1>` + extracttest.Paragraphs(40) + "</div>" + probe,
	} {
		if d := differ(t, strings.Replace(page, extracttest.Paragraphs(15), extracttest.Paragraphs(40), 1)); len(news(d)) > 0 {
			t.Errorf("%.40s: news %.100q", page, news(d))
		}
	}
}
