package noise

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract/extracttest"
)

func sentence(r *rand.Rand) string {
	words := strings.Fields("quay rope tide berth ferry lamp wall buoy crane sail moors lifts paints shuts the a each 7 12 350")
	picked := make([]string, 2+r.IntN(25))
	for i := range picked {
		picked[i] = words[r.IntN(len(words))]
	}
	return "The " + strings.Join(picked, " ") + "."
}

func sentences(r *rand.Rand) []string {
	all := make([]string, 1+r.IntN(30))
	for i := range all {
		all[i] = sentence(r)
	}
	return all
}

// themed lays sentences out in one of many templates, cut into blocks at random, with surroundings that differ each time.
func themed(r *rand.Rand, text []string) string {
	body := "<h1>Harbour</h1><div>"
	for _, s := range text {
		body += s + []string{" ", "<br>", "</div><div>", "</div>\n<p></p><div class=b>"}[r.IntN(4)]
	}
	body += fmt.Sprintf("</div><p>Posted %d minutes ago</p>", 2+r.IntN(50))
	menu := fmt.Sprintf(`<a href="/a">Home</a><br><a href="/b">Offer %d</a><br><a href="/c">Help</a>`, r.IntN(100))
	return fmt.Sprintf([]string{
		`<nav>%s</nav><main>%s</main><footer>© %d Harbour</footer>`,
		`<div id="menu">%s</div><div id="content">%s</div><div id="footer">© %d Harbour</div>`,
		`<header>%s</header><article>%s</article><div role="contentinfo">© %d Harbour</div>`,
	}[r.IntN(3)], menu, body, 2000+r.IntN(30))
}

func TestARedesignIsNeverNewsAndOneWordAlwaysIs(t *testing.T) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 1))
		text := sentences(r)
		before := extracttest.HTML(t, themed(r, text))
		if d := Compare(before, extracttest.HTML(t, themed(r, text)), atNoon()); len(news(d)) > 0 {
			t.Fatalf("seed %d: a redesign made news: %q", seed, news(d))
		}
		at := r.IntN(len(text))
		words := strings.Fields(text[at])
		words[r.IntN(len(words))] = "whale"
		text[at] = strings.Join(words, " ")
		if got := news(Compare(before, extracttest.HTML(t, themed(r, text)), atNoon())); !strings.Contains(strings.Join(got, ""), "whale") {
			t.Fatalf("seed %d: the new word is not in %q", seed, got)
		}
	}
}

func TestEditsAccountForEveryBlock(t *testing.T) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 2))
		old := sentences(r)
		now := slices.DeleteFunc(append(sentences(r), old...), func(string) bool { return r.IntN(3) == 0 })
		r.Shuffle(r.IntN(len(now)+1), func(i, j int) { now[i], now[j] = now[j], now[i] })
		list := func(items []string) string { return "<h1>Harbour</h1><ul><li>" + strings.Join(items, "<li>") + "</ul>" }
		balance := map[string]int{}
		for _, s := range old {
			balance[s]++
		}
		for _, s := range now {
			balance[s]--
		}
		d := Compare(extracttest.HTML(t, list(old)), extracttest.HTML(t, list(now)), atNoon())
		for _, e := range compare.News(d.Edits) {
			balance[e.Old]--
			balance[e.New]++
		}
		for text, count := range balance {
			if text != "" && count != 0 {
				t.Fatalf("seed %d: the news is off by %d for %q", seed, count, text)
			}
		}
	}
}

// largePairs returns pairs of pages that are hard on one step or another.
func largePairs(blocks int) map[string][2]string {
	r := rand.New(rand.NewPCG(1, 3))
	repeat := func(block func(n int) string) string {
		var page strings.Builder
		for n := range blocks {
			page.WriteString(block(n))
		}
		return page.String()
	}
	both := func(block func(n int) string) [2]string { return [2]string{repeat(block), repeat(block)} }
	return map[string][2]string{
		"rewritten":   both(func(int) string { return "<p>" + sentence(r) }),
		"shuffled":    both(func(int) string { return fmt.Sprintf("<li>Berth %d", r.IntN(blocks)) }),
		"look-alikes": both(func(int) string { return "<p>" + strings.Repeat("a ", 1+r.IntN(4)) }),
		"table": both(func(n int) string {
			return fmt.Sprintf("<table><tr><td>%d<td>%d views<td>%d</table>", n, r.IntN(9), r.IntN(9))
		}),
		"teasers": both(func(int) string {
			return fmt.Sprintf(`<article><h2><a href="/%d">Post %[1]d</a></h2><p>More</article>`, r.IntN(blocks))
		}),
		"one block": both(func(int) string { return sentence(r) }),
		"nested":    both(func(int) string { return `<div class="menu share"><p>` + sentence(r) }),
	}
}

func TestLargePagesAreCompared(t *testing.T) {
	for name, pair := range largePairs(1000) {
		if len(news(Compare(extracttest.HTML(t, pair[0]), extracttest.HTML(t, pair[1]), atNoon()))) == 0 {
			t.Errorf("%s: no news", name)
		}
	}
}

func FuzzCompare(f *testing.F) {
	f.Add(extracttest.InMain("<p>Posted 3 minutes ago<ul><li>a<li>b</ul>"),
		extracttest.InMain("<p>Posted 4 minutes ago<ul><li>b<li>a</ul>"))
	f.Add(`<table><tr><td><b>a</b> | <i>b</i><td>• c</table>`, `<p>a|b<pre>c</pre><a href="a.pdf">©2031</a>`)
	f.Fuzz(func(t *testing.T, a, b string) {
		before, after := extracttest.HTML(t, "<html>"+a), extracttest.HTML(t, "<html>"+b)
		if len(Compare(before, before, atNoon()).Edits) > 0 {
			t.Error("a page differs from itself")
		}
		for _, e := range Compare(before, after, atNoon()).Edits {
			if e.Old == e.New && !e.Reordered {
				t.Errorf("an edit alters nothing: %+v", e)
			}
		}
	})
}
