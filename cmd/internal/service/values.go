package service

import (
	"cmp"
	"slices"
	"time"

	"whatsnew/store"
)

// mostSeries is how many pages' values a site's report has.
const mostSeries = 6

// Series is a page's value over time.
type Series struct {
	PageID   int64   `json:"page_id"`
	URL      string  `json:"url"`
	Title    string  `json:"title"`
	Currency string  `json:"currency,omitempty"`
	Points   []Point `json:"points"` // oldest first; each holds until the next
	Lowest   Point   `json:"lowest"`
	Highest  Point   `json:"highest"`
}

// Point is a value with the time at which it was first seen.
type Point struct {
	At       time.Time `json:"at"`
	Value    float64   `json:"value"`
	ChangeID int64     `json:"change_id,omitempty"` // that brought it
}

func seriesOf(changes []store.ValueChange) []Series {
	all := []Series{}
	for _, c := range changes {
		if len(all) == 0 || all[len(all)-1].PageID != c.PageID {
			all = append(all, Series{PageID: c.PageID})
		}
		s := &all[len(all)-1]
		if s.Points == nil || s.Currency != c.Value.Currency { // amounts in another currency are not on this scale
			s.Points = []Point{{At: c.Since.UTC(), Value: c.Value.From}}
		}
		s.URL, s.Title, s.Currency = c.URL, c.Title, c.Value.Currency
		s.Points = append(s.Points, Point{c.DetectedAt.UTC(), c.Value.To, c.ChangeID})
	}
	byValue := func(a, b Point) int { return cmp.Compare(a.Value, b.Value) }
	for i, s := range all {
		all[i].Lowest, all[i].Highest = slices.MinFunc(s.Points, byValue), slices.MaxFunc(s.Points, byValue)
	}
	return all
}
