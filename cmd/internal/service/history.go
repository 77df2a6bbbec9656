package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"whatsnew/monitor"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

// History reads and compares the versions of a page.
type History struct {
	store   *store.Store
	monitor *monitor.Monitor
	sites   *Sites
	moves   *Moves
}

var errNoVersion = Refuse(http.StatusNotFound, "no version of this page is stored")

// Version is one stored body of a page.
type Version struct {
	Number      int32     `json:"version"`
	FetchedAt   time.Time `json:"fetched_at"`
	Size        int64     `json:"size"`
	ContentType string    `json:"content_type"`
	Minor       bool      `json:"minor"`
	Reason      string    `json:"reason,omitempty"` // why it is minor
	PageID      int64     `json:"page_id"`
	URL         string    `json:"url"`
}

func (p Page) version(v store.Version) Version {
	return Version{v.Number, v.FetchedAt.UTC(), v.Size, v.ContentType, v.Minor != "", v.Minor, p.ID, p.URL}
}

// Versions lists a page's versions, newest first; the minor ones only if minor is true.
func (h *History) Versions(ctx context.Context, page Page, query url.Values) (List[Version], error) {
	p := params{Values: query}
	limit, before, minor := p.limit(), cmp.Or(p.cursor(), math.MaxInt64), p.flag("minor")
	if p.err != nil {
		return List[Version]{}, p.err
	}
	versions, err := h.store.VersionsBefore(ctx, page.ID, before, minor, limit+1)
	listed := cut(versions, limit, func(v store.Version) string { return decimal(v.Number) })
	return convert(listed, page.version), err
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
	return page.version(found[0]), nil
}

// VersionText is a version with its text under today's rules.
type VersionText struct {
	Version
	Text
}

// Text reads one version of a page. The parameter start chooses a part of a long one; each
// mark is a text to point out, and without start the part is the one that has most of them.
func (h *History) Text(ctx context.Context, page Page, number int64, query url.Values) (VersionText, error) {
	p := params{Values: query}
	start := p.start()
	if p.err != nil {
		return VersionText{}, p.err
	}
	v, doc, err := h.Read(ctx, page, number)
	return VersionText{v, textOf(doc, start, query["mark"])}, err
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
	return File{fileName(page, v, body.Data, h.sites.zone()), body.Data}, nil
}

// fileName names a version by site, page and date. Text gets the extension txt, so that
// opening a saved page runs none of its scripts.
func fileName(page Page, v Version, body []byte, zone *time.Location) string {
	slug := func(name string) string {
		words := strings.FieldsFunc(name, func(r rune) bool { return !text.IsAlphanumeric(r) && r != '.' })
		return strings.Trim(fmt.Sprintf("%.40s", strings.Join(words, "-")), ".-")
	}
	name := ""
	if address, err := url.Parse(page.URL); err == nil {
		name = path.Base(address.Path)
	}
	extension := slug(path.Ext(name))
	name = cmp.Or(slug(strings.TrimSuffix(name, path.Ext(name))), "index")
	switch sniffed := http.DetectContentType(body); {
	case sniffed == "application/pdf":
		extension = "pdf"
	case strings.HasPrefix(sniffed, "text/"):
		extension = "txt"
	case extension == "":
		extension = "bin"
	}
	return fmt.Sprintf("%s_%s_%s_v%d.%s", slug(page.Site), name, v.FetchedAt.In(zone).Format(time.DateOnly), v.Number, extension)
}
