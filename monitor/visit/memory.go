package visit

import (
	"encoding/json"
	"slices"

	"whatsnew/monitor/compare"
	"whatsnew/store"
)

const (
	recentBodies = 4
	// leastPatience is how many visits a place must hold still for before it is unlearnt.
	leastPatience = 3
	mostPatience  = 24
	mostUntold    = 100
)

// memory is what a page's history has taught. It is stored as JSON, and most pages have none.
type memory struct {
	Earlier  []int64     `json:"earlier,omitempty"`  // the markup hashes of the versions before the last
	Refilled []uint64    `json:"refilled,omitempty"` // see noise.Facts
	Varying  []heldPlace `json:"varying,omitempty"`
	Setup    uint64      `json:"setup,omitempty"`  // see Site
	Obeyed   bool        `json:"obeyed,omitempty"` // its noindex or nofollow was obeyed
	// Assembled is set on a start page whose date is that of its article, and not of the template around it.
	Assembled bool `json:"assembled,omitempty"`
}

// heldPlace is a learnt place in which this page has varied.
type heldPlace struct {
	ID       uint64         `json:"id"`
	Untold   []compare.Edit `json:"untold,omitempty"` // what sets it apart from what subscribers last heard
	Still    int            `json:"still,omitempty"`  // visits in a row that found it as it was
	Patience int            `json:"patience"`
}

func memoryOf(page *store.Page) (m memory) {
	if page.Memory != nil {
		_ = json.Unmarshal(page.Memory, &m) // it is only a help, and is built up again if it is lost
	}
	return m
}

func (m *memory) noteVersion(in *Input) {
	if m.Setup = in.Site.Setup; in.Page.Version > 0 {
		m.Earlier = append(m.Earlier[max(len(m.Earlier)-recentBodies+1, 0):], in.Page.MarkupHash)
	}
}

func (h heldPlace) isStill() bool { return h.Still >= h.Patience }

func (m memory) hasStillPlace() bool { return slices.ContainsFunc(m.Varying, heldPlace.isStill) }

// mustReadAgain reports whether even an unchanged page must be read: a place on it has held still
// and is to be told, or its directions for robots no longer count.
func mustReadAgain(page *store.Page, obeysRobots bool) bool {
	m := memoryOf(page)
	return m.hasStillPlace() || m.Obeyed && !obeysRobots
}

// place returns the entry for a place, which it makes if it must.
func (m *memory) place(id uint64) *heldPlace {
	at := slices.IndexFunc(m.Varying, func(h heldPlace) bool { return h.ID == id })
	if at < 0 {
		at, m.Varying = len(m.Varying), append(m.Varying, heldPlace{ID: id, Patience: leastPatience})
	}
	return &m.Varying[at]
}

// add composes an edit with those that are untold, so that they lead from what was last told to what is there now.
func (h *heldPlace) add(e compare.Edit) {
	h.Still, e.Minor = 0, ""
	at := slices.IndexFunc(h.Untold, func(u compare.Edit) bool {
		return e.Old != "" && u.New == e.Old || e.Old == "" && u.New == "" && u.Old == e.New
	})
	if at >= 0 {
		e.Old, e.OldPicture, e.Cells = h.Untold[at].Old, h.Untold[at].OldPicture, nil
		h.Untold = slices.Delete(h.Untold, at, at+1)
	}
	if e.Old != e.New && len(h.Untold) < mostUntold {
		h.Untold = append(h.Untold, e)
	}
}
