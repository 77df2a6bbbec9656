// Package service holds the queries and edits that the commands, the API and the pages
// share, so that the three differ only in how they show them. Lists take the API's query
// parameters, and results marshal as its JSON.
package service

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/search"
	"whatsnew/monitor"
	"whatsnew/notify"
	"whatsnew/store"
)

// Parts is what a service works with.
type Parts struct {
	Store    *store.Store
	Catalog  *catalog.Catalog
	Monitor  *monitor.Monitor
	Notifier *notify.Notifier
	Index    *search.Index
	Log      *slog.Logger
}

// Zone returns the time zone in which days are counted and times shown.
func (p Parts) Zone() *time.Location { return p.Catalog.Config().Zone }

// Service has a type for each subject. All are safe for concurrent use.
type Service struct {
	Parts
	Sites      *Sites
	Editor     *Editor
	Filters    *Filters
	Noise      *Noise
	Importer   *Importer
	Changes    *Changes
	Pages      *Pages
	History    *History
	Moves      *Moves
	Proofs     *Proofs
	Pictures   *Pictures
	Deliveries *Deliveries
}

// New returns the service.
func New(p Parts) *Service {
	sites, moves := &Sites{p.Store, p.Catalog}, &Moves{p.Store}
	editor := &Editor{p.Store, p.Catalog, p.Monitor, sites}
	return &Service{
		Parts:      p,
		Sites:      sites,
		Editor:     editor,
		Filters:    &Filters{p.Store, p.Monitor, sites, editor},
		Noise:      &Noise{p.Store, p.Monitor, sites},
		Importer:   &Importer{p.Catalog},
		Changes:    &Changes{p.Store, sites},
		Pages:      &Pages{p.Store, p.Monitor, p.Index, sites},
		History:    &History{p.Store, p.Monitor, sites, moves},
		Moves:      moves,
		Proofs:     &Proofs{p.Store, sites, moves},
		Pictures:   &Pictures{store: p.Store},
		Deliveries: newDeliveries(p),
	}
}

// RefusalError is an error that the client caused and may read.
type RefusalError struct {
	Status  int
	Message string
}

func (r *RefusalError) Error() string { return r.Message }

// Refuse returns a *RefusalError.
func Refuse(status int, format string, args ...any) error {
	return &RefusalError{status, fmt.Sprintf(format, args...)}
}

// named turns store.ErrNotFound into a refusal that says what is missing.
func named(err error, format string, args ...any) error {
	if errors.Is(err, store.ErrNotFound) {
		return Refuse(http.StatusNotFound, "there is no "+format, args...)
	}
	return err
}

// invalid refuses what was typed.
func invalid(format string, args ...any) error { return Refuse(http.StatusBadRequest, format, args...) }

// IsInvalid reports whether an error refuses what was typed.
func IsInvalid(err error) bool {
	refusal, ok := errors.AsType[*RefusalError](err)
	return ok && refusal.Status == http.StatusBadRequest
}
