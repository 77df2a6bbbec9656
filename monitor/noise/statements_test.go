package noise

import "testing"

func TestFactsAreNewsWhereverTheyStand(t *testing.T) {
	for _, example := range []string{
		`^<aside><p>Sunday: {10:00–16:00|by appointment}</p></aside>`,
		`^<aside><p>Mon–Fri 9:00–17:00{<br>Sat 9:00–12:00|}</p></aside>`,
		`^<header><p>Lun–Ven {9h–18h|9h–16h}</p></header>`,
		`^<header>{|<div><a href="/f">Office closed on 5 March because of flooding</a></div>}</header>`,
		`^<header><a href="tel:01632960{123|999}">Call us</a></header>`,
		`^<aside><a href="/t">Tickets from £{12|15}</a></aside>`,
		`^<header><p>Closed: <a href="/a">pool</a> • <a href="/b">gym</a> • <a href="/c">spa</a> {|and the whole car park}</p></header>`,
		`^<aside><p>{In stock|Out of stock}</p></aside>`,
		`^<aside><button>Buy for £{12|15}</button></aside>`,
		`^<aside><p>Harbour Ltd<br>{Hauptstraße 5|Bahnhofstraße 12}</p></aside>`,
		`^<div role="dialog" hidden><p>The office is shut on {5|12} March.</p></div>`,
		`<form>{|<p>Registration is closed until further notice.</p>}<input type="email"><button>Register</button></form>`,
		`<form><input type="email"><button {disabled|}>Register</button></form>`,
		`<p><time datetime="2031-03-01">1–{3|5} March</time></p>`,
		`<p>Copyright expires {2030|2050}</p>`,
		`<div class="job-ad"><h2>Deckhand</h2><p>Salary £{25|28},000</p></div>`,
		`<a class="btn {disabled|}" href="/book">Book now</a>`,
		`<table><tr><td>Basic<td><i class="fa fa-{check|times}"></i></table>`,
		`<p><a href="/fete"><img src="/poster-{june|july}.jpg" width="800"></a></p>`,
		`<img src="/chart.png?id={1041|1077}">`,
		`<p><a href="/job?ref={1041|1077}">Apply</a></p>`,
		`<p><a href="https://forms.example/#/form/{12|97}">Apply</a></p>`,
		`<h3>Ann</h3><img src="/{a|b}.jpg"><h3>Bo</h3><img src="/{b|a}.jpg">`,
		`<p>These slopes of the resort are open today:</p><p>{The north face and the valley run|The south face and the glacier run}</p>` +
			`<p>These slopes of the resort are shut today:</p><p>{The south face and the glacier run|The north face and the valley run}</p>`,
	} {
		if d := decide(t, example, atNoon()); len(news(d)) == 0 {
			t.Errorf("%s is no news (held by %q)", example, heldBy(d))
		}
	}
}

func TestTheirLikesWithNoFactAreNot(t *testing.T) {
	for _, example := range []string{
		`^<aside><p>{Archive|Older}</p></aside>`,
		`^<aside><a href="/t">{Tickets|Book}</a></aside>`,
		`^<div role="dialog" hidden><p>Tell us {what|how} you think of the site.</p></div>`,
		`^<header><p>Trace: • <a href="/a">a</a> • <a href="/b">b</a> • <a href="/c">c</a> • <a href="/d">d</a> • {<a href="/e">e</a>|}</p></header>`,
		`<p>Comments ({3|4})</p>`,
		`<p>{2|3}時間前</p>`,
		`<p>© 2030{|–2031} Harbour Ltd. All rights reserved.</p>`,
		`<p><a href="/fete"><img src="/thumb-{june|july}.jpg" width="800"></a><a href="/fete">The fete</a></p>`,
		`<p><a href="/job?ref={home|footer}">Apply</a></p>`,
	} {
		if d := decide(t, example, atNoon()); len(news(d)) > 0 {
			t.Errorf("%s is news: %q", example, news(d))
		}
	}
}
