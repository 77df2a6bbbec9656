// Package settle turns the differences that a pass found, page by page, into the items that are
// worth telling: it pairs moves, gives the addresses of one page one item, holds back echoes and
// folds what many pages share. It is given all that it needs, and does no I/O.
package settle

import (
	"slices"
	"time"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/noise"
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
	Redesign Kind = "notice"   // of items only
	Missing  Kind = "missing"  // of differences only: not found once, which is no news unless the page has moved
	Shrunk   Kind = "shrunk"   // of differences only: it has lost most of its text, which the next pass will tell
)

// Difference is what a pass found at one address.
type Difference struct {
	Kind          Kind
	URL, Title    string
	Before, After int64          // hashes that suggest which pages have the same text
	Target        string         // where it redirects to, or its rel=canonical
	Edits         []compare.Edit // the news, if it changed
	Redesigned    bool
	NoIndex       bool
	CheckedIn     int       // the pass that last checked the page before this
	VersionAt     time.Time // when it last had a version
}

// Site is what settling must know of the site. Addresses are by scope.Key.
type Site struct {
	Pages  int  // how many it has
	Strict bool // nothing is minor
	Now    time.Time
	Pass   int // its number

	Twins     map[int64]string    // by the hash of its text, a watched page that has no difference
	Reported  map[uint64]Kind     // the last item of late about an address; a move is Removed and New
	Summaries map[uint64]*Summary // of the pages that ToSummarise names, where they can be read
	Watched   map[uint64]bool     // of the addresses that Mentioned names
	Told      Told
}

// Item is one piece of news.
type Item struct {
	Kind    Kind
	Of      int // the difference that it tells of; of a move, the old address's
	URL     string
	FromURL string
	Title   string // of a new file, the words of the link to it
	Edits   []compare.Edit
	// Compare, if set, is a page whose last version before the item is to be compared with the page at URL, for the edits.
	Compare string
	URLs    []string // of Sitewide and Redesign, all its pages; else the page's other addresses
}

// Result is what settling makes of the differences. A difference that is in none of its
// lists is covered by the item of another.
type Result struct {
	Items []Item         // in the order of their differences, after those about the whole site
	Held  map[int]string // why a difference proved to be minor
	Left  []int          // the Missing pages that proved to have moved
	Told  Told           // for the next settlement
}

// A finding is a difference while it is being settled.
type finding struct {
	Difference
	index   int
	covered bool // by the item of another finding, or not worth one
	held    string
	movedTo string
	compare string
	aliases []string
	label   string
}

type settler struct {
	Site
	findings []*finding
}

// folded marks an edit that an item about the whole site shows.
const folded = "folded"

// Settle settles differences together. The same input gives the same result.
func Settle(differences []Difference, site Site) Result {
	s := &settler{Site: site}
	for i, d := range differences {
		if d.Edits = slices.Clone(d.Edits); d.Kind == New {
			d.Before = 0 // what a page said before it was removed is of no account
		}
		s.findings = append(s.findings, &finding{Difference: d, index: i})
	}
	pairRedirects(s)
	mergeTwins(s)
	pairMoves(s)
	holdCopies(s)
	result := Result{Held: map[int]string{}, Told: site.Told.recent(site.Now)}
	if !s.Strict {
		pairReplacedDocuments(s)
		holdTemplate(s)
		holdEchoes(s)
		result.Items = foldRedesign(s, result.Told)
	}
	result.Items = append(result.Items, foldSitewide(s, result.Told)...)
	for _, f := range s.findings {
		if f.Kind == Moved && differences[f.index].Kind == Missing {
			result.Left = append(result.Left, f.index)
		}
		edits := compare.News(f.Edits)
		switch {
		case f.held != "":
			result.Held[f.index] = f.held
		case f.covered, f.Kind == Missing, f.Kind == Shrunk:
		case f.Kind == Moved:
			result.Items = append(result.Items, Item{Kind: Moved, Of: f.index, URL: f.movedTo, FromURL: f.URL, Compare: f.compare})
		case f.Kind != Changed || len(edits) > 0 || f.compare != "":
			result.Items = append(result.Items, Item{Kind: f.Kind, Of: f.index, URL: f.URL, Title: f.label, Edits: edits, URLs: f.aliases, Compare: f.compare})
		case !slices.ContainsFunc(f.Edits, func(e compare.Edit) bool { return e.Minor == folded }):
			result.Held[f.index] = noise.Reason(f.Edits)
		}
	}
	return result
}

// open returns the findings of these kinds that nothing accounts for yet.
func (s *settler) open(kinds ...Kind) (findings []*finding) {
	for _, f := range s.findings {
		if !f.covered && f.held == "" && slices.Contains(kinds, f.Kind) {
			findings = append(findings, f)
		}
	}
	return findings
}

// arrivals returns the new pages that nothing accounts for yet, by key.
func (s *settler) arrivals() map[uint64]*finding {
	arrivals := map[uint64]*finding{}
	for _, f := range s.open(New) {
		arrivals[scope.Key(f.URL)] = f
	}
	return arrivals
}

// summary returns what is known of a page's text, which may be nothing.
func (s *settler) summary(url string) *Summary {
	if summary := s.Summaries[scope.Key(url)]; summary != nil {
		return summary
	}
	return &Summary{}
}

func (s *settler) isWatched(url string) bool { return s.Watched[scope.Key(url)] }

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
