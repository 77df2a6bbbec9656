// Package backend does what the pages and the API both offer, so that the two differ only
// in how they show it. It takes the query parameters that they share, and its results
// marshal as the API's JSON.
package backend

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
	"whatsnew/cmd/internal/search"
	"whatsnew/cmd/internal/web/access"
	"whatsnew/monitor"
	"whatsnew/notify"
	"whatsnew/store"
)

// Backend is the daemon as the web server sees it.
type Backend struct {
	Store    *store.Store
	Catalog  *catalog.Catalog
	Monitor  *monitor.Monitor
	Notifier *notify.Notifier
	Index    *search.Index
	Log      *slog.Logger
}

// Zone returns the time zone in which days are counted and times shown.
func (b *Backend) Zone() *time.Location { return b.Catalog.Config().Zone }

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

// Explain returns the status and the message with which to answer an error. One that is
// not the client's fault goes to the log instead of the client.
func (b *Backend) Explain(r *http.Request, err error) (status int, message string) {
	if refusal, ok := errors.AsType[*RefusalError](err); ok {
		return refusal.Status, refusal.Message
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is larger than %d KB", tooLarge.Limit>>10)
	}
	if _, ok := errors.AsType[*config.Error](err); ok {
		return http.StatusBadRequest, err.Error()
	}
	if invalid, ok := errors.AsType[notify.InputError](err); ok {
		return http.StatusBadRequest, invalid.Error()
	}
	switch {
	case errors.Is(err, notify.ErrBadLink):
		return http.StatusNotFound, err.Error()
	case errors.Is(err, access.ErrNoToken), errors.Is(err, access.ErrWrongToken):
		return http.StatusUnauthorized, err.Error()
	case errors.Is(err, access.ErrTooMany):
		return http.StatusTooManyRequests, err.Error()
	case errors.Is(err, notify.ErrBusy):
		return http.StatusTooManyRequests, notify.ErrBusy.Error()
	case errors.Is(err, store.ErrNameTaken):
		return http.StatusConflict, "another site has that name; give this one a name of its own"
	case errors.Is(err, store.ErrNotFound):
		return http.StatusNotFound, "there is nothing at this address"
	case !errors.Is(err, context.Canceled):
		// The pattern and not the path, which may hold a signed link.
		b.Log.Error("a web request failed", "route", r.Pattern, "error", err)
	}
	return http.StatusInternalServerError, "something went wrong on the server; its log says what"
}

// WriteStatus sends a status with the headers that it calls for.
func WriteStatus(w http.ResponseWriter, contentType string, status int) {
	w.Header().Set("Content-Type", contentType)
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="whatsnew"`)
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "60")
	}
	w.WriteHeader(status)
}
