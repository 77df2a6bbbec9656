package noise

import (
	"slices"

	"whatsnew/monitor/extract"
)

// Rule is one way in which a difference can be no news.
type Rule struct {
	ID       string
	Reason   string
	evidence evidence
	proposes func(*candidate) bool // nil for a rule that needs more than one page, which package settle applies

	// An edit that the rule holds back, and one much like it that is news. Each is markup with
	// {before|after} in it, for the content of a page unless it starts with ^, which puts it above that.
	// A test runs them at noon UTC on 4 March 2031.
	noise, news string
}

// evidence is what a rule goes by, which decides what may overrule it.
type evidence uint8

const (
	byNature    evidence = iota // what the edit is
	byPosition                  // where it stands; a statement is news all the same
	byStamp                     // a value that is borne out
	byBehaviour                 // what the page has been seen to do
)

// The ids of the rules that other code refers to.
const (
	Varies     = "varies"
	Echo       = "echo"
	Slid       = "slid"
	Archive    = "archive"
	SharedMenu = "shared-menu"
	BuildDate  = "build-date"
	Told       = "told"
	Copy       = "copy"
	Renamed    = "same-picture"
	Upgrade    = "upgrade"
	Settings   = "settings"

	metadata = "metadata"
)

// rules is the table of all rules. The first that proposes an edit, and is not overruled, names it.
var rules = []Rule{
	{metadata, "metadata", byNature, in(extract.Metadata),
		`<img src="/a.png" alt="A {red|blue} boat">`, `<img src="/{red|blue}.png" alt="A boat">`},
	{"order", "the same entries in another order", byNature, func(c *candidate) bool { return c.Reordered },
		`<ul><li>{Ann|Bo}<li>Cy<li>{Bo|Ann}</ul>`, `<ol><li>{Ann|Bo}<li>Cy<li>{Bo|Ann}</ol>`},
	{"sheet-title", "a title above a table's header", byNature, isSheetTitle,
		"csv:{|Harbour fees\n}name,fee\nRope,5\nPaint,6\n", "csv:Fees from {March|April}\nname,fee\nRope,5\nPaint,6\n"},
	{"consent", "a consent dialog", byNature, in(extract.Consent),
		`^<div><p>We and our {41|42} partners use cookies.</p><button>Accept</button></div>`,
		`^<div><p>We and our {41|42} partners are on strike.</p><button>Accept</button></div>`},

	stampRule("age", "an age", `<p>Dodano {5 minut|2 godziny} temu</p>`, `<p>Last inspection: {2 years|3 days} ago</p>`),
	stampRule("clock", "a clock", `<p>Last updated: 4 March 2031, {11:02|11:57}</p>`, `<p>Deadline updated: {15|22} March 2031, 17:00</p>`),
	stampRule("countdown", "a countdown", `<p>Offer ends in 02:{13|08}:44</p>`, `<p>Offer ends in {02|48}:13:44</p>`),
	stampRule("duration", "how long the page took to make",
		`<p>Page generated in 0.0{13|27} seconds with {9|11} queries</p>`, `<p>Reports are generated in {5|30} seconds</p>`),
	stampRule("request-id", "a request id", `<p>Request ID: {9f8e|1a2b}7d6c5b4a3928</p>`, `<p>SHA-1: {9f8e|1a2b}7d6c5b4a3928</p>`),
	stampRule("counter", "a count of views or comments", `<p>By Ann · {1,204|1.3K} views</p>`, `<p>By Ann · {1,204|1,190} views</p>`),
	stampRule("audience", "how many are online, or have visited", `<p>{12|7} users online</p>`, `<p>Maximum: {12|7} users online</p>`),
	stampRule("weather", "the weather", `<h3>Weather in Ashby</h3><p>{14 °C, cloudy|17 °C, sunny}</p>`, `<h3>The lido</h3><p>{14 °C, closed|17 °C, open}</p>`),
	stampRule("copyright", "a copyright year", `<p>Photographs © 2001–{2030|2031} Ann Lee</p>`, `<p>Photographs of 2001–{2030|2031}</p>`),

	{Varies, "it varies by itself", byBehaviour, isInLearntPlace, "", ""},
	{"rotation", "a box of links that is refilled pass after pass", byBehaviour, isRefill, "", ""},

	{"menu", "a menu", byPosition, in(extract.Navigation),
		`^<nav><a href="/a">{Waste|Bins}</a> <a href="/b">Jobs</a></nav>`, `^<nav><a href="/a">Waste</a> <p>Call 01632 960{123|999}</p></nav>`},
	{"controls", "a control that works the page", byPosition, in(extract.Controls),
		`{|<button>Copy</button>}`, `{|<button>Buy</button>}`},
	{"widget", "suggestions, advertisements or a feedback box", byPosition, in(extract.Widget),
		`<section><h2>Related articles</h2><ul><li><a href="/{a|c}">{Tides|Knots}</a><li><a href="/b">Buoys</a></ul></section>`,
		`<section><h2>Open tenders</h2><ul><li><a href="/{a|c}">{Tides|Knots}</a><li><a href="/b">Buoys</a></ul></section>`},
	{"surroundings", "labels and links around the content, or a banner that went", byPosition, func(c *candidate) bool { return c.Around },
		`^<header>{<p>Do not drink the tap water.</p>|}</header>`, `^<header>{|<p>Do not drink the tap water.</p>}</header>`},

	{ID: Echo, Reason: "a listing repeats what is told of another page"},
	{ID: Slid, Reason: "an entry slid along a list"},
	{ID: Archive, Reason: "an archive page that came or went with a post"},
	{ID: SharedMenu, Reason: "a menu that many pages share"},
	{ID: BuildDate, Reason: "the day on which the site was built"},
	{ID: Told, Reason: "already told for the whole site"},
	{ID: Copy, Reason: "another address of a known page"},
	{ID: Renamed, Reason: "the same picture, saved again"},
	{ID: Upgrade, Reason: "an earlier release had seen it, and did not compare such things"},
	{ID: Settings, Reason: "the site's settings leave it out, or were changed"},
}

func in(areas ...string) func(*candidate) bool {
	return func(c *candidate) bool { return slices.Contains(areas, c.area()) }
}

// isSheetTitle knows a line above a sheet's header that came or went.
func isSheetTitle(c *candidate) bool {
	return (c.From == nil) != (c.To == nil) && c.Block().Row != nil && c.Block().Row.Table == nil
}
