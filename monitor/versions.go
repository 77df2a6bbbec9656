package monitor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/ondemand"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// ErrUnreadable says that a stored body gives no text under the site's present rules.
var ErrUnreadable = errors.New("can't be read as text")

// Document reads a stored version of a page under the site's present rules.
func (m *Monitor) Document(ctx context.Context, site *Site, page *store.Page, version int32) (*extract.Document, error) {
	rules, err := extract.Compile(site.Extract)
	if err != nil {
		return nil, err
	}
	stored, err := m.store.Body(ctx, page.ID, version)
	if err != nil {
		return nil, err
	}
	doc, err := m.document(ctx, storedBody(page, stored), rules)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("version %d %w: %w", version, ErrUnreadable, err)
	}
	return doc, err
}

func storedBody(page *store.Page, stored *store.Body) *body {
	return &body{url: page.URL, contentType: stored.ContentType, data: stored.Data, kind: formats.Detect(stored.ContentType, page.URL, stored.Data)}
}

func (m *Monitor) document(ctx context.Context, b *body, rules *extract.Rules) (*extract.Document, error) {
	if b.contentType == measuredType { // filters are for the page's own text, and stamps are all that this has
		var err error
		if rules, err = extract.Compile(extract.Settings{Strict: true}); err != nil {
			return nil, err
		}
	}
	return m.reader.Read(ctx, extract.Source{URL: b.url, ContentType: b.contentType, Body: b.data}, rules)
}

// textHash is equal for two bodies only if they are one version whatever the filters.
func (m *Monitor) textHash(b *body) int64 {
	if scan := m.scan(b); scan != nil {
		return int64(scan.TextHash)
	}
	return int64(xxhash.Sum64(b.data))
}

func (s *Site) filtered() bool {
	e := s.Extract
	return len(e.Select)+len(e.Ignore)+len(e.IgnoreText)+len(e.JQ) > 0
}

// keep stores a body as the page's next version if it is one, with its pending difference.
// If the body proves not to be the page, or is held, it gives the verdict instead.
func (p *pass) keep(ctx context.Context, o *outcome, b *body) error {
	hash, first := p.m.textHash(b), o.page.Version == 0
	back := !first && o.page.State == store.Removed
	chosen := len(p.site.Extract.Select) > 0 || p.site.Extract.JQ != ""
	if !first && !back && hash == o.page.TextHash && !chosen && (b.contentType == renderedType) == (o.page.ContentType == renderedType) {
		return nil
	}

	var doc *extract.Document
	// A first visit needs no tree, and no PDF engine, unless it must find out whether the page can be read.
	if !first || chosen || b.kind == formats.JSON || b.kind == formats.XML {
		done, err := p.m.turnToCompare(ctx, b)
		if err != nil {
			return err
		}
		defer done()
		if doc, err = p.m.document(ctx, b, p.rules); err != nil {
			o.verdict = verdict{meaning: failed, reason: err.Error()}
			if first && chosen && !o.start { // a selector need not fit every page of a site
				o.verdict.meaning, o.after.Arrival = skipped, max(o.page.Arrival, store.ArrivedBeneath)
			}
			return ctx.Err()
		}
	}

	version := store.Version{PageID: o.page.ID, Number: o.page.Version + 1, FetchedAt: p.m.now(), ContentType: b.contentType}
	pending := &store.Pending{
		PageID: o.page.ID, Kind: store.KindNew, DetectedAt: version.FetchedAt,
		ToVersion: version.Number, TextBefore: o.page.TextHash, TextAfter: hash,
	}
	if b.scan != nil {
		pending.Target = p.client.Conceal(b.scan.Canonical)
	}
	var previous *store.Body
	if !first {
		var err error
		if previous, err = p.m.store.Body(ctx, o.page.ID, o.page.Version); err != nil {
			return err
		}
	}
	switch {
	case first && o.page.Arrival == store.ArrivedQuietly:
		pending = nil
	case back && hash == o.page.TextHash:
		pending.ToVersion, o.pending = o.page.Version, pending
		return nil
	case !first && !back:
		difference, isVersion := p.differ(ctx, o, storedBody(o.page, previous), b, doc)
		if !isVersion || ctx.Err() != nil {
			return ctx.Err()
		}
		if version.Minor = difference.minor; version.Minor != "" {
			pending = nil
			break
		}
		var err error
		pending.Kind, pending.FromVersion = store.KindChanged, o.page.Version
		if pending.Difference, err = json.Marshal(compare.Difference{Edits: difference.News()}); err != nil {
			return err
		}
	}

	packed, err := store.Pack(version, b.data, previous)
	if err != nil {
		return err
	}
	o.version, o.pending, o.altered = packed, pending, pending != nil
	o.after.Version, o.after.TextHash, o.after.Title = version.Number, hash, title(b, doc)
	if doc != nil && doc.Note != "" {
		o.after.Reason = doc.Note
	}
	return nil
}

type difference struct {
	compare.Difference
	minor string // why it is no news
}

// differ compares two bodies under today's rules, and reports whether the new one is a version.
func (p *pass) differ(ctx context.Context, o *outcome, old, b *body, doc *extract.Document) (d difference, isVersion bool) {
	switch {
	case (old.contentType == renderedType) != (b.contentType == renderedType) && old.kind == b.kind:
		return difference{minor: "`render` was switched"}, true
	case (old.contentType == measuredType) != (b.contentType == measuredType) && o.sameFile:
		return difference{minor: "`max_size` was changed"}, true
	}
	before, err := p.m.document(ctx, old, p.rules)
	switch {
	case errors.Is(err, ondemand.ErrBroken):
		o.verdict = verdict{meaning: failed, reason: err.Error()}
		return d, false
	case err != nil && p.site.filtered():
		return difference{minor: "the filters were changed, and do not fit the version before"}, true
	case err != nil:
		before = &extract.Document{} // a first version is stored unread, and may prove unreadable
	}
	d.Difference = compare.Versions(before, doc, o.page.Memory)
	outage := ""
	if d.Shrunk && !doc.Strict {
		outage = compare.Outage(doc)
	}
	switch {
	case d.Same:
		// What the filters leave out is kept too, or taking them away would make news of it.
		hash := p.m.textHash(b)
		if d.minor = "left out by the filters"; p.site.filtered() && p.m.textHash(old) != hash {
			return d, true
		}
		o.after.TextHash = hash
		return d, false
	case outage != "":
		o.verdict = verdict{meaning: failed, reason: "it says only: " + outage}
		return d, false
	case d.Shrunk && o.page.Doubt != store.DoubtShrunk:
		o.verdict = verdict{meaning: shrunk, reason: "its text has shrunk to under half; the next pass will tell whether that lasts"}
		return d, false
	case len(d.News()) == 0:
		d.minor = d.MinorReason()
	}
	o.after.Memory, d.Memory = d.Memory, nil
	return d, true
}

// title returns a page's own title, or else the last part of its address.
func title(b *body, doc *extract.Document) string {
	switch {
	case b.scan != nil:
		return plain(b.scan.Title)
	case doc != nil && doc.Title != "":
		return plain(doc.Title)
	}
	_, name, _ := scope.Split(b.url)
	return plain(path.Base(name))
}
