package service

import (
	"context"
	"fmt"
	"strings"

	"whatsnew/monitor"
	"whatsnew/store"
)

// Noise shows what has been learnt to vary by itself, and makes it news again.
type Noise struct {
	store   *store.Store
	monitor *monitor.Monitor
	sites   *Sites
}

// Place is a part of a site's pages that differed between answers seconds apart.
type Place struct {
	ID       string `json:"id"`
	Heading  string `json:"heading,omitempty"`
	Example  string `json:"example"`
	URL      string `json:"url"`      // where it was seen
	Reported bool   `json:"reported"` // it has been made news again
}

func placeOf(p monitor.Place) Place {
	return Place{fmt.Sprintf("%08x", p.ID()>>32), p.Heading, p.Example, p.URL, p.Reported}
}

func placesOf(learnt []monitor.Place) []Place {
	places := make([]Place, len(learnt))
	for i, p := range learnt {
		places[i] = placeOf(p)
	}
	return places
}

// List lists a site's places, oldest first.
func (n *Noise) List(ctx context.Context, site Site) ([]Place, error) {
	learnt, err := n.monitor.Places(ctx, n.sites.rules(site))
	return placesOf(learnt), err
}

// SetReported makes the differences in a place news, or minor again.
func (n *Noise) SetReported(ctx context.Context, site Site, id string, reported bool) (Place, error) {
	learnt, err := n.monitor.Places(ctx, n.sites.rules(site))
	if err != nil {
		return Place{}, err
	}
	for _, p := range learnt {
		if p.Reported = reported; strings.EqualFold(placeOf(p).ID, strings.TrimSpace(id)) {
			return placeOf(p), n.store.SetPlaceReported(ctx, site.ID, int64(p.ID()), reported)
		}
	}
	return Place{}, named(store.ErrNotFound,
		"place %.20q among what is learnt of %s; one that holds still is unlearnt", id, site.Name)
}
