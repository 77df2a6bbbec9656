package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"whatsnew/monitor"
	"whatsnew/monitor/extract"
	"whatsnew/store"
)

// History reads and compares the versions of a page.
type History struct {
	store   *store.Store
	monitor *monitor.Monitor
	sites   *Sites
}

// Version is one stored body of a page.
type Version struct {
	Number      int32     `json:"version"`
	FetchedAt   time.Time `json:"fetched_at"`
	Size        int64     `json:"size"`
	ContentType string    `json:"content_type"`
	Minor       bool      `json:"minor"`
	Reason      string    `json:"reason,omitempty"` // why it is minor
}

func version(v store.Version) Version {
	return Version{v.Number, v.FetchedAt.UTC(), v.Size, v.ContentType, v.Minor != "", v.Minor}
}

// Versions lists a page's versions, newest first; the minor ones only if minor is true.
func (h *History) Versions(ctx context.Context, page Page, query url.Values) (List[Version], error) {
	p := params{Values: query}
	limit, before, minor := p.limit(), cmp.Or(p.cursor(), math.MaxInt64), p.flag("minor")
	if p.err != nil {
		return List[Version]{}, p.err
	}
	versions, err := h.store.VersionsBefore(ctx, page.ID, before, minor, limit+1)
	return convert(cut(versions, limit, func(v store.Version) string { return decimal(v.Number) }), version), err
}

func (h *History) version(ctx context.Context, page Page, number int64) (Version, error) {
	if number < 1 || number > int64(page.Version) {
		return Version{}, Refuse(http.StatusNotFound, "there is no version %d; they run from 1 to %d", number, page.Version)
	}
	found, err := h.store.VersionsBefore(ctx, page.ID, number+1, true, 1)
	if err != nil {
		return Version{}, err
	}
	if len(found) == 0 || int64(found[0].Number) != number {
		return Version{}, Refuse(http.StatusNotFound, "version %d has been pruned; the page's history lists those that are kept", number)
	}
	return version(found[0]), nil
}

// VersionText is a version with its text under today's rules.
type VersionText struct {
	Version
	Text
}

// Text reads one version of a page.
func (h *History) Text(ctx context.Context, page Page, number int64) (VersionText, error) {
	v, doc, err := h.Read(ctx, page, number)
	return VersionText{v, textOf(doc)}, err
}

// Read returns a version with what it says under today's rules.
func (h *History) Read(ctx context.Context, page Page, number int64) (Version, *extract.Document, error) {
	v, err := h.version(ctx, page, number)
	if err != nil {
		return v, nil, err
	}
	doc, err := h.monitor.Document(ctx, h.sites.rules(page.Of), page.stored, v.Number)
	if errors.Is(err, monitor.ErrUnreadable) {
		err = Refuse(http.StatusUnprocessableEntity, "%v", err)
	}
	return v, doc, err
}

// All returns every version of a page, oldest first.
func (h *History) All(ctx context.Context, page Page) ([]Version, error) {
	versions, err := h.store.Versions(ctx, page.ID)
	return convert(List[store.Version]{Items: versions}, version).Items, err
}

// File is a version's body as it was served.
type File struct {
	Name string
	Data []byte
}

// File returns a version byte for byte.
func (h *History) File(ctx context.Context, page Page, number int64) (File, error) {
	v, err := h.version(ctx, page, number)
	if err != nil {
		return File{}, err
	}
	body, err := h.store.Body(ctx, page.ID, v.Number)
	if err != nil {
		return File{}, err
	}
	extension := "bin"
	if strings.Contains(v.ContentType, "pdf") {
		extension = "pdf"
	} else if strings.HasPrefix(http.DetectContentType(body.Data), "text/") {
		extension = "txt"
	}
	return File{fmt.Sprintf("page-%d-version-%d.%s", page.ID, v.Number, extension), body.Data}, nil
}
