package store

import (
	"context"
	"math"

	"github.com/jackc/pgx/v5"
)

// State is how a page stands.
type State string

// The states of a page.
const (
	Queued  State = "queued" // linked, and not asked for yet
	Watched State = "watched"
	Failing State = "failing"
	Removed State = "removed"
	Skipped State = "skipped"
)

// Role says what an address is read for.
type Role int16

// The roles. Like the other small numbers of a page, they are stored: add, never renumber.
const (
	RolePage    Role = iota
	RoleSitemap      // read for its entries alone
	RoleFeed         // likewise
	RoleAsset        // an image, script or the like: never asked for again
	RolePicture      // shown by a page, and checked for having been overwritten
)

// Arrival says how a page came into view, and so whether its first version is news.
type Arrival int16

// The ways of arriving.
const (
	FoundInBaseline Arrival = iota // with the baseline, or for another reason of ours
	FoundViaNewPage                // through a page that was itself new
	FoundViaNewLink                // through a link that a known page, sitemap or feed gained
)

// Probe is how a page is asked whether it has changed.
type Probe int16

// The probes.
const (
	ProbeConditional Probe = iota
	ProbeHead              // its server ignores conditional requests
	ProbeNoHead            // and refuses HEAD as well
	ProbeHeadOnly          // never downloaded: an archive, a program or too large
)

// Unconfirmed is what a page's last answer suggested and the next one must confirm.
type Unconfirmed int16

// What can be unconfirmed.
const (
	NothingUnconfirmed Unconfirmed = iota
	SeemsMissing
	SeemsShrunk
)

// PageID returns the id of a site's page number n, counted from 0.
func PageID(siteID int64, n int) int64 { return siteID<<32 | int64(n) }

// PageNumber returns a page's number within its site.
func PageNumber(pageID int64) int { return int(pageID & math.MaxUint32) }

// SiteOf returns the id of a page's site.
func SiteOf(pageID int64) int64 { return pageID >> 32 }

// pageRange returns the lowest and highest id that a site's pages can have.
func pageRange(siteID int64) (first, last int64) { return siteID << 32, siteID<<32 | math.MaxUint32 }

// Outline is the part of a page that a pass keeps in memory for the whole site.
type Outline struct {
	Key      int64
	Family   int64
	TextHash int64
	Version  int32 // the latest; 0 if there is none
	Depth    int32
	Role     Role
	Arrival  Arrival
	Dormant  bool // gone and no longer linked, so not checked
	State    State
}

// Page is all that is known of an address, apart from its versions and links.
type Page struct {
	ID int64
	Outline
	URL         string
	Title       string
	Reason      string // for its state
	ContentType string
	Size        int64
	BodyHash    int64
	MarkupHash  int64 // of the bytes that the reader reads; 0 if an earlier release read the page last
	SaidHash    int64 // of what the reader made of them; 0 if that is not known
	LinksHash   int64

	ETag         []byte
	LastModified []byte
	Length       int64 // Content-Length as served, or -1
	AnsweredBy   int64 // key of the address that the validators belong to
	Probe        Probe

	Unconfirmed  Unconfirmed
	FailureCount int32 // passes in a row that it failed
	Reported     bool  // named in a `failing` change
	Memory       []byte
	NoIndex      bool     // it is watched, and has come to say noindex
	Value        *float64 // its price, or the number that select or jq picks
}

const (
	outlineColumns = `key, family, text_hash, version, depth, role, arrival, dormant, state`
	pageColumns    = outlineColumns + `, id, url, title, reason, content_type, size, body_hash, links_hash,
		etag, last_modified, length, answered_by, probe, doubt, strikes, reported, memory, markup_hash, said_hash, noindex, value`
	selectPages = `SELECT ` + pageColumns + ` FROM pages `
)

// The conversions to plain types keep pgx off its reflective path.
func (o *Outline) fields(list []any) []any {
	return append(list, &o.Key, &o.Family, &o.TextHash, &o.Version, &o.Depth,
		(*int16)(&o.Role), (*int16)(&o.Arrival), &o.Dormant, (*string)(&o.State))
}

func (p *Page) fields(list []any) []any {
	return append(p.Outline.fields(list), &p.ID, &p.URL, &p.Title, &p.Reason, &p.ContentType, &p.Size, &p.BodyHash,
		&p.LinksHash, &p.ETag, &p.LastModified, &p.Length, &p.AnsweredBy, (*int16)(&p.Probe), (*int16)(&p.Unconfirmed),
		&p.FailureCount, &p.Reported, &p.Memory, &p.MarkupHash, &p.SaidHash, &p.NoIndex, &p.Value)
}

func (p *Page) values() []any {
	return []any{p.Key, p.Family, p.TextHash, p.Version, p.Depth, int16(p.Role), int16(p.Arrival), p.Dormant,
		string(p.State), p.ID, p.URL, p.Title, p.Reason, p.ContentType, p.Size, p.BodyHash, p.LinksHash,
		p.ETag, p.LastModified, p.Length, p.AnsweredBy, int16(p.Probe), int16(p.Unconfirmed), p.FailureCount, p.Reported, p.Memory,
		p.MarkupHash, p.SaidHash, p.NoIndex, p.Value}
}

func (s *Store) pages(ctx context.Context, where string, args ...any) ([]*Page, error) {
	var fields []any
	return all(ctx, s, func(row pgx.CollectableRow) (*Page, error) {
		p := new(Page)
		fields = p.fields(fields[:0])
		return p, row.Scan(fields...)
	}, selectPages+where, args...)
}

// Pages returns the pages with these ids, in no order.
func (s *Store) Pages(ctx context.Context, ids []int64) ([]*Page, error) {
	return s.pages(ctx, `WHERE id = ANY ($1)`, ids)
}

// Page returns one page.
func (s *Store) Page(ctx context.Context, id int64) (*Page, error) {
	found, err := s.Pages(ctx, []int64{id})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNotFound
	}
	return found[0], nil
}

// PagesByKey returns the page that each site holds under an address's key.
func (s *Store) PagesByKey(ctx context.Context, key int64) ([]*Page, error) {
	return s.pages(ctx, `WHERE key = $1 ORDER BY id`, key)
}

// TroubledPages returns a site's pages, sitemaps and feeds that once worked and are failing, unconfirmed, or
// were reported as failing.
func (s *Store) TroubledPages(ctx context.Context, siteID int64) ([]*Page, error) {
	first, last := pageRange(siteID)
	return s.pages(ctx, `WHERE id BETWEEN $1 AND $2 AND (version > 0 OR role IN (1, 2) AND links_hash <> 0)
		AND (strikes > 0 OR doubt <> 0 OR reported) ORDER BY id`,
		first, last)
}

// Titles returns the titles of up to so many of a site's first pages.
func (s *Store) Titles(ctx context.Context, siteID int64, limit int) ([]string, error) {
	first, last := pageRange(siteID)
	return all(ctx, s, pgx.RowTo[string], `SELECT title FROM pages WHERE id BETWEEN $1 AND $2 AND version > 0 AND content_type LIKE '%html%'
		ORDER BY id LIMIT $3`, first, last, limit)
}
