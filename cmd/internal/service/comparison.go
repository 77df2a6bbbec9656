package service

import (
	"context"
	"errors"
	"math"
	"net/url"
	"slices"
	"time"

	"whatsnew/monitor/extract"
	"whatsnew/store"
)

// Comparison is the difference between two versions under today's rules.
type Comparison struct {
	From  *Version `json:"from"` // nil when To is the oldest
	To    Version  `json:"to"`
	Rows  []Row    `json:"rows"`
	News  int      `json:"news"`  // rows that differ and are not minor
	Minor int      `json:"minor"` // rows that differ and are minor, shown or not
	Part
	Whole       bool `json:"-"`
	MinorHidden bool `json:"-"`
}

// Compare is Difference for the parameters from, to and minor, cut down to what a page
// shows. With whole, no unchanged blocks are left out. Of very many rows it gives those from
// start on, or else those around the first difference.
func (h *History) Compare(ctx context.Context, page Page, query url.Values) (*Comparison, error) {
	p := params{Values: query}
	from, to := p.version("from"), p.version("to")
	minor, whole, start := p.flag("minor"), p.flag("whole"), p.start()
	if p.err != nil {
		return nil, p.err
	}
	c, err := h.Difference(ctx, page, from, to, minor)
	if err != nil {
		return nil, err
	}
	if c.MinorHidden = !minor && !c.To.Minor && c.Minor > 0 && c.News > 0; c.MinorHidden {
		c.Rows = withoutMinor(c.Rows)
	}
	if c.Whole = whole || c.From == nil; !c.Whole {
		c.Rows = withGaps(c.Rows)
	}
	c.Rows, c.Part = partOf(c.Rows, start, slices.IndexFunc(c.Rows, Row.Differs))
	return c, nil
}

// Difference compares two versions of a page. With from 0, it takes the one before to.
// With to 0, it ends at the last change or, with minor, at the latest version; from 0 is
// then the version before the last change.
func (h *History) Difference(ctx context.Context, page Page, from, to int64, minor bool) (*Comparison, error) {
	if page.Version == 0 {
		return nil, errNoVersion
	}
	var err error
	changed := to
	if to == 0 {
		if changed, err = h.previous(ctx, page, math.MaxInt64, false); err != nil {
			return nil, err
		}
		if to = changed; minor || to == 0 {
			to = int64(page.Version)
		}
		if changed <= 1 { // the page has had no news
			changed = to
		}
	}
	if from == 0 {
		// Even a minor predecessor is the right one: the difference from it is what was reported.
		if from, err = h.previous(ctx, page, changed, true); err != nil {
			return nil, err
		}
	}

	// A page's first version follows its last one at the address that it moved from.
	fromPage := page
	if from == 0 && changed == 1 {
		if old, err := h.moves.movedFrom(ctx, page); err == nil {
			fromPage, from = old.Page, int64(old.Version)
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}

	var c Comparison
	var before, after *extract.Document
	if c.To, after, err = h.Read(ctx, page, to); err != nil {
		return nil, err
	}
	fetched := [2]time.Time{c.To.FetchedAt, c.To.FetchedAt}
	if before = after; from != 0 {
		c.From = new(Version)
		if *c.From, before, err = h.Read(ctx, fromPage, from); err != nil {
			return nil, err
		}
		fetched[0] = c.From.FetchedAt
	}
	rules := h.sites.rules(page.Of)
	edits, err := h.monitor.Compare(ctx, rules, before, after, fetched)
	if err != nil {
		return nil, err
	}
	c.Rows = rowsOf(before, after, edits)
	for _, row := range c.Rows {
		if row.Minor != "" {
			c.Minor++
		} else if row.Differs() {
			c.News++
		}
	}
	return &c, nil
}

// previous returns the number of the latest version before one, or 0.
func (h *History) previous(ctx context.Context, page Page, number int64, minor bool) (int64, error) {
	found, err := h.store.VersionsBefore(ctx, page.ID, number, minor, 1)
	if err != nil || len(found) == 0 {
		return 0, err
	}
	return int64(found[0].Number), nil
}
