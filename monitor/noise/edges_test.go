package noise

import (
	"fmt"
	"strings"
	"testing"
)

// document is a long page with no semantic markup, and with something above and below its text.
func document(above, below string) string {
	return "<body>" + above + `<div class="x1"><h1>Harbour rules</h1>` + paragraphs(15) + "</div>" + below + "</body>"
}

// toggle shows and hides something, and spells with ! and . which steps were news.
func toggle(t *testing.T, pages ...string) string {
	t.Helper()
	var (
		memory []byte
		alerts string
	)
	for step := range 6 {
		d := Versions(html(t, pages[step%len(pages)]), html(t, pages[(step+1)%len(pages)]), memory)
		if memory = d.Memory; len(d.News()) > 0 {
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
	const never, always = "......", "!!!!!!"
	for name, c := range map[string]struct{ above, below, want string }{
		"consent":           {"", `<div><p>We and our 842 partners use cookies.</p><button>Accept all</button><button>Settings</button></div>`, never},
		"consent in Dutch":  {`<div><p>Wij gebruiken cookies.</p><button>Akkoord</button></div>`, "", never},
		"survey":            {"", `<div><p>Could you spare two minutes to tell us what you think?</p><button>Sure</button><button>No thanks</button></div>`, never},
		"sign-up":           {"", `<div><h3>Hear from us</h3><label>Your address</label><input name="a"><button>Send</button></div>`, never},
		"chat":              {"", `<div style="position: fixed; bottom: 0"><p>Hello! How can I help?</p></div>`, never},
		"utility overlay":   {"", `<div class="fixed bottom-0 z-50"><p>Get the app</p></div>`, never},
		"site map":          {"", "<div>" + siteMap.String() + "</div>", never},
		"promotion":         {`<div class="promo-bar">Meet our new boat. <a href="/boat">Learn more</a></div>`, "", never},
		"label":             {"", `<div>Powered by Quayside</div>`, "!....."},
		"sales talk":        {"", `<div><h3>Ready to cast off?</h3><p>Join the thousands who moor with us.</p></div>`, "!!...."},
		"notice above":      {`<div>The ferry does not run in this wind.</div>`, "", always},
		"notice below":      {"", `<div>Applications are open</div>`, always},
		"dismissible alarm": {`<div>The north quay is closed until further notice. <button>×</button></div>`, "", always},
		"alarm in a banner": {`<div class="banner">Our offices are closed on account of the storm. <a href="/storm">More</a></div>`, "", always},
		"price":             {"", `<div>Day ticket $5 <input name="n"></div>`, always},
		"date":              {"", `<div>Next sailing 3 March</div>`, always},
		"file":              {"", `<div><a href="/tides.pdf">Tides</a></div>`, always},
		"paragraph":         {"", `<p>No dogs</p>`, always},
		"section":           {"", "<div><h2>Annex</h2>" + paragraph(99) + "</div>", always},
		"question":          {"", `<div><button aria-expanded="false">May I fish?</button><div hidden>Only from the wall.</div></div>`, "!!...."},
	} {
		if got := toggle(t, document("", ""), document(c.above, c.below)); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestRotationAtTheFringeIsLearnt(t *testing.T) {
	tip := func(text string) string { return document("", "<div>"+text+"</div>") }
	if got := toggle(t, tip("Mind the ropes"), tip("Wear a hat"), tip("Watch the tide")); got != "!!...." {
		t.Error(got)
	}
}

func TestTheTextIsNeverJudgedByItsHistory(t *testing.T) {
	for _, page := range []string{
		strings.Replace(document("", ""), paragraph(7), paragraph(7)+"{|<div>No dogs</div>}", 1),
		"<h1>Ferry</h1><div>" + paragraphs(2) + "</div><div>{|No dogs}</div>",
	} {
		before, after := variants(page)
		if got := toggle(t, before, after); got != "!!!!!!" {
			t.Error(got)
		}
	}
}

func TestWhatFollowsThePageIsScaffolding(t *testing.T) {
	probe := "{|<div>" + strings.Repeat("wide ", 100) + "</div><span>mmmlli</span>}"
	for _, page := range []string{
		document("", "<footer>© 2031 Harbour</footer>"+probe),
		`<div id="root"><h1>Harbour rules</h1>` + paragraphs(40) + "</div>" + probe,
	} {
		if d := differ(t, strings.Replace(page, paragraphs(15), paragraphs(40), 1)); len(d.News()) > 0 {
			t.Errorf("news: %.100q", news(d))
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	var memory []byte
	before := html(t, document("", ""))
	for n := range 200 {
		after := html(t, document("", fmt.Sprintf("<div>Tip %d</div>", n)))
		memory, before = Versions(before, after, memory).Memory, after
	}
	if len(memory) != 4*longestMemory {
		t.Errorf("the memory has %d bytes", len(memory))
	}
}
