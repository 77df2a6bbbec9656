// Package reply holds what the pages, the API and the feed do alike in answering a request.
package reply

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"mime"
	"net/http"
	"strconv"

	"whatsnew/cmd/internal/config"
	"whatsnew/cmd/internal/service"
	"whatsnew/cmd/internal/web/access"
	"whatsnew/notify"
	"whatsnew/store"
)

// Explain returns the status and the message with which to answer an error. One that is
// not the client's fault goes to the log instead of the client.
func Explain(log *slog.Logger, r *http.Request, err error) (status int, message string) {
	if refusal, ok := errors.AsType[*service.RefusalError](err); ok {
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
		log.Error("a web request failed", "route", r.Pattern, "error", err)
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

// PathID reads a number from the request's path. What is no number names nothing, as 0 does.
func PathID(r *http.Request, name string) int64 {
	id, err := strconv.ParseInt(r.PathValue(name), 10, 64)
	if err != nil || id < 0 {
		return 0
	}
	return id
}

// Download sends a file so that no browser will run or render it.
func Download(w http.ResponseWriter, file service.File) {
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = w.Write(file.Data) // the client has gone
}
