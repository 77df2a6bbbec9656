package settle

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/discover"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/extract/extracttest"
	"whatsnew/monitor/noise"
	"whatsnew/monitor/scope"
)

const origin = extracttest.Origin

var noon = time.Date(2031, time.March, 4, 12, 0, 0, 0, time.UTC)

// pages holds a site's bodies by path. In place of a body, "→/path" is a permanent redirect and notFound a first 404.
type pages map[string]string

const notFound = "404"

// with returns the site with some pages replaced, given as a path and a body in turn. An empty body removes the page.
func (p pages) with(pairs ...string) pages {
	p = maps.Clone(p)
	for pair := range slices.Chunk(pairs, 2) {
		if p[pair[0]] = pair[1]; pair[1] == "" {
			delete(p, pair[0])
		}
	}
	return p
}

// replacing returns the site with a text replaced on all its pages.
func (p pages) replacing(pairs ...string) pages {
	p = maps.Clone(p)
	for path, body := range p {
		p[path] = strings.NewReplacer(pairs...).Replace(body)
	}
	return p
}

type version struct {
	*extract.Document
	scan *discover.Page
}

func versionOf(t *testing.T, path, body string) version {
	t.Helper()
	contentType := extracttest.HTMLType
	if scope.IsFile(origin + path) {
		contentType = "text/plain"
	}
	return version{
		extracttest.ReadSource(t, extract.Source{URL: origin + path, ContentType: contentType, Body: []byte(body)},
			extract.Settings{}),
		discover.Scan(discover.Source{URL: origin + path, ContentType: contentType, Body: []byte(body)},
			scope.NewResolver(), nil),
	}
}

// differenceAt returns what a visit would find, and the last version of the page. The Kind is "" where there is no news.
func differenceAt(t *testing.T, path, old, now string) (d Difference, last version) {
	t.Helper()
	before, after := versionOf(t, path, cmp.Or(old, now)), versionOf(t, path, cmp.Or(now, old))
	d = Difference{URL: origin + path, Before: before.scan.TextHash, CheckedIn: 1, VersionAt: noon.AddDate(0, -1, 0)}
	switch target, redirects := strings.CutPrefix(now, "→"); {
	case redirects:
		d.Kind, d.Target, after = Moved, origin+target, before
	case now == notFound:
		d.Kind, after = Missing, before
	case now == "":
		d.Kind = Removed
	case old == "":
		d.Kind, d.After, d.Target = New, after.scan.TextHash, after.scan.Canonical
	default:
		found := noise.Compare(before.Document, after.Document, noise.Facts{Before: noon.Add(-time.Hour), After: noon})
		d.After, d.Target, d.Edits, d.Redesigned = after.scan.TextHash, after.scan.Canonical, compare.News(found.Edits),
			found.Redesigned
		if len(d.Edits) > 0 {
			d.Kind = Changed
		}
	}
	d.Title = cmp.Or(after.Title, scope.Name(d.URL))
	return d, after
}

// passOver gives Settle what a pass would that finds one site in place of another. Of site, it keeps Strict, Reported and Told.
func passOver(t *testing.T, before, after pages, site Site) (differences []Difference, _ Site) {
	t.Helper()
	site.Pages, site.Now, site.Pass = len(after), noon, 2
	site.Twins, site.Summaries, site.Watched = map[int64]string{}, map[uint64]*Summary{}, map[uint64]bool{}
	all, documents, watched := maps.Clone(before), map[string]*extract.Document{}, map[string]bool{}
	maps.Copy(all, after)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		d, last := differenceAt(t, path, before[path], after[path])
		documents[d.URL], watched[d.URL] = last.Document, d.Kind == "" || d.Kind == New || d.Kind == Changed
		if d.Kind == "" {
			site.Twins[d.After] = d.URL
		} else {
			differences = append(differences, d)
		}
	}
	for url, withWords := range ToSummarise(differences, site) {
		if doc := documents[url]; doc != nil {
			site.Summaries[scope.Key(url)] = Summarise(doc, withWords)
		}
	}
	for _, url := range Mentioned(differences, site) {
		site.Watched[scope.Key(url)] = watched[url]
	}
	return differences, site
}

func settled(t *testing.T, before, after pages, site Site) Result {
	t.Helper()
	differences, site := passOver(t, before, after, site)
	result := Settle(differences, site)
	if again := Settle(differences, site); !reflect.DeepEqual(result, again) {
		t.Error("settling again, as after a crash, gives another result")
	}
	return result
}

// itemsOf names the items, and returns their edits apart.
func itemsOf(result Result) (items, edits string) {
	var names []string
	for _, item := range result.Items {
		switch {
		case item.Kind == Sitewide || item.Kind == Redesign:
			names = append(names, fmt.Sprint(item.Kind, " ", len(item.URLs)))
		case item.FromURL != "":
			names = append(names, fmt.Sprint(item.Kind, " ", item.FromURL, " to ", item.URL))
		case item.Compare != "":
			names = append(names, fmt.Sprint(item.Kind, " ", item.URL, " from ", item.Compare))
		default:
			names = append(names, fmt.Sprint(item.Kind, " ", item.URL))
		}
		for _, e := range item.Edits {
			edits += e.Old + " → " + e.New + "\n"
		}
	}
	return strings.ReplaceAll(strings.Join(names, ", "), origin, ""), edits
}

// A scenario is one pass. Shows is a text that the edits of its items must have.
type scenario struct {
	before, after pages
	site          Site
	want, shows   string
}

func run(t *testing.T, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			result := settled(t, s.before, s.after, s.site)
			if items, edits := itemsOf(result); items != s.want || !strings.Contains(edits, s.shows) {
				t.Errorf("got %q, want %q showing %q; held %v; the edits are\n%s", items, s.want, s.shows, result.Held,
					edits)
			}
		})
	}
}

func page(title, content string) string {
	return "<title>" + title + `</title><header><p>Harbour Board</p></header><main><h1>` + title + "</h1>" + content +
		"</main><footer><p>Call 01632 960123</p></footer>"
}

// posts holds the title and the first paragraph of each post, by a letter that is also its path.
var posts = map[rune][2]string{
	'a': {"Anchors for sale", "Twelve used anchors go under the hammer on Saturday behind the chandlery."},
	'b': {"Buoys repainted", "Volunteers gave every channel marker two fresh coats of yellow."},
	'c': {"Crane inspected", "An engineer tested our big crane and found its cables sound."},
	'd': {"Dredging grant", "Clubs may apply for money towards deepening their moorings."},
	'e': {"Eels return", "Anglers report young eels beneath each pontoon after many quiet summers."},
	'f': {"Ferry timetable", "Boats will leave hourly once spring begins, weather permitting."},
	'g': {"Gulls nesting", "Please keep away from roofs where birds are raising chicks."},
}

func post(letter rune) string {
	return page(posts[letter][0], "<p>"+posts[letter][1]+"</p><p>Ask at the office about "+strings.ToLower(posts[letter][0])+".</p>")
}

func teasers(letters string) (markup string) {
	for _, letter := range letters {
		markup += fmt.Sprintf(`<article><h2><a href="/%c">%s</a></h2><p>%s</p><a href="/%[1]c">Read more</a></article>`,
			letter, posts[letter][0], posts[letter][1])
	}
	return markup
}

// blog is a site of posts and a home page that lists them all.
func blog(letters string) pages {
	site := pages{"/": page("News", teasers(letters))}
	for _, letter := range letters {
		site["/"+string(letter)] = post(letter)
	}
	return site
}

// handbook is a site of pages that don't link to each other.
func handbook(size int) pages {
	site := pages{}
	for n := range size {
		site[fmt.Sprintf("/%02d", n)] = page(fmt.Sprint("Part ", n),
			extracttest.Paragraph(n)+fmt.Sprintf("<p>Ask Ann Lee about part %d.</p><p>Dogs are welcome on the quay.</p>", n))
	}
	return site
}
