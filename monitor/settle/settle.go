// Package settle turns the differences that a pass found, page by page, into the
// items that are worth telling: it pairs moves, gives addresses of one page one
// item, holds back listings and folds what many pages share. It does no I/O.
package settle

import (
	"cmp"
	"slices"
	"strings"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/scope"
)

// Kind is the kind of a difference or of an item.
type Kind string

// The kinds. Those that items have are spelt as changes spell them.
const (
	New      Kind = "new"
	Changed  Kind = "changed"
	Removed  Kind = "removed"
	Moved    Kind = "moved"    // of a difference: by a permanent redirect
	Sitewide Kind = "sitewide" // of items only
	Missing  Kind = "missing"  // of differences only: not found once, which is no news unless the page has moved
)

// Reasons why a difference is held back, besides those of compare.
const (
	Listing = "listing"
	Shared  = "navigation that many pages share"
)

// Difference is what a pass found at one address.
type Difference struct {
	Kind          Kind
	URL, Title    string
	Before, After int64          // hashes of all the page's text
	Target        string         // where it redirects to, or its rel=canonical
	Edits         []compare.Edit // the news, if it changed
}

// Site answers for the pages of a site as they now stand.
type Site interface {
	// Watched reports whether an address is a page of the site that works.
	Watched(url string) bool
	// Twin returns a watched page that has this text and no difference, or "".
	Twin(text int64) (url string)
	// Told returns New or Removed if a page has lately been reported to have come to or left an address, or "".
	Told(url string) Kind
	// Document reads the last version of a page, or returns nil.
	Document(url string) *extract.Document
}

// Settings are what else settling must know of the site.
type Settings struct {
	Pages  int  // how many it has
	Strict bool // nothing is minor
}

// Item is one piece of news.
type Item struct {
	Kind    Kind
	Of      int // the difference that it tells of; of a move, the old address's
	URL     string
	FromURL string
	Edits   []compare.Edit
	URLs    []string // of Sitewide, all its pages; else the page's other addresses
}

// Result is what settling makes of the differences. One that it does not name is told by another's item.
type Result struct {
	Items []Item         // in the order of their differences, after the Sitewide ones
	Held  map[int]string // why a difference proved to be minor
	Left  []int          // the Missing pages that proved to have moved
}

// A finding is a difference while it is being settled.
type finding struct {
	Difference
	index   int
	told    bool // by an item of another finding, or not worth one
	held    string
	movedTo string
	aliases []string
}

type settler struct {
	Site
	Settings
	findings []*finding
	sitewide []Item
}

// Settle settles differences together. The same input gives the same result.
func Settle(differences []Difference, site Site, settings Settings) Result {
	s := &settler{Site: site, Settings: settings}
	for i, d := range differences {
		if d.Edits = slices.Clone(d.Edits); d.Kind == New {
			d.Before = 0 // what a page said before it was removed is of no account
		}
		s.findings = append(s.findings, &finding{Difference: d, index: i})
	}
	s.pairRedirects()
	s.mergeTwins()
	s.pairMoves()
	s.holdCopies()
	if !s.Strict {
		s.holdListings()
		s.holdTemplate()
	}
	s.fold()

	result := Result{Items: s.sitewide, Held: map[int]string{}}
	for _, f := range s.findings {
		if f.Kind == Moved && differences[f.index].Kind == Missing {
			result.Left = append(result.Left, f.index)
		}
		edits := f.news()
		switch {
		case f.held != "":
			result.Held[f.index] = f.held
		case f.told, f.Kind == Missing:
		case f.Kind == Moved:
			result.Items = append(result.Items, Item{Kind: Moved, Of: f.index, URL: f.movedTo, FromURL: f.URL, Edits: edits})
		case f.Kind != Changed || len(edits) > 0:
			result.Items = append(result.Items, Item{Kind: f.Kind, Of: f.index, URL: f.URL, Edits: edits, URLs: f.aliases})
		case !slices.ContainsFunc(f.Edits, func(e compare.Edit) bool { return e.Minor == folded }):
			result.Held[f.index] = compare.Difference{Edits: f.Edits}.MinorReason()
		}
	}
	return result
}

func (f *finding) news() []compare.Edit { return compare.Difference{Edits: f.Edits}.News() }

// open returns the findings of these kinds that nothing accounts for yet.
func (s *settler) open(kinds ...Kind) (findings []*finding) {
	for _, f := range s.findings {
		if !f.told && f.held == "" && slices.Contains(kinds, f.Kind) {
			findings = append(findings, f)
		}
	}
	return findings
}

// groupBy returns the values that share a key, in the order in which they first come.
func groupBy[V any, K comparable](values []V, key func(V) K) (groups [][]V) {
	places := map[K]int{}
	for _, value := range values {
		k := key(value)
		place, known := places[k]
		if !known {
			place, places[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[place] = append(groups[place], value)
	}
	return groups
}

// place is the same for the spellings of one address that servers treat alike: /a, /a/ and /a/index.html.
func place(url string) uint64 {
	origin, path, query := scope.Split(url)
	if slash := strings.LastIndexByte(path, '/'); slash >= 0 {
		if name, _, _ := strings.Cut(strings.ToLower(path[slash+1:]), "."); name == "index" || name == "default" {
			path = path[:slash]
		}
	}
	return scope.Key(origin + cmp.Or(strings.TrimSuffix(path, "/"), "/") + "?" + query)
}
