package visit

import (
	"context"
	"slices"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/discover"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/fetch"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/frontier"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/secret"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

// The content types of bodies that are not what the server sent.
const (
	renderedType = "text/html; charset=utf-8; whatsnew=rendered"
	metadataType = "text/plain; charset=utf-8; whatsnew=measured"
)

// Reading is how a site's bodies are read.
type Reading struct {
	Reader     *extract.Reader
	Resolver   *scope.Resolver
	Settings   extract.Settings
	Rules      *extract.Rules
	Variables  map[string]secret.Text // whose values are never stored or shown
	FormerURLs []string
}

// body is what stands for a page in one answer or version, with what has been made of it so far.
type body struct {
	extract.Source // with the values of variables concealed
	served         []byte
	kind           formats.Kind
	hash           uint64 // of served

	scanned *discover.Page
	doc     *extract.Document
	err     error
}

func (r *Reading) newBody(url, contentType string, data []byte) *body {
	b := &body{Source: extract.Source{URL: url, ContentType: contentType, Body: data, FormerURLs: r.FormerURLs}, served: data, hash: xxhash.Sum64(data)}
	b.kind = formats.Detect(contentType, url, data)
	if b.kind < formats.PDF && len(r.Variables) > 0 {
		b.Body = fetch.ConcealText(r.Variables, data)
	}
	return b
}

// bodyOf returns the body that is compared: the one served, the browser's, or a file's date and size.
func (r *Reading) bodyOf(a *Answer, kind Kind) *body {
	switch {
	case a.body != nil:
	case kind == MetadataOnly:
		a.body = r.newBody(a.URL, metadataType, metadataOf(a))
	case a.Rendered != nil:
		a.body = r.newBody(a.URL, renderedType, a.Rendered.HTML)
	default:
		a.body = r.newBody(a.URL, text.Line(a.Header.Get("Content-Type")), a.Body)
	}
	return a.body
}

func (r *Reading) source(b *body) discover.Source {
	source := discover.Source{URL: b.URL, ContentType: b.ContentType, Charset: r.Settings.Charset, Body: b.served}
	if b.ContentType == renderedType {
		source.Charset = ""
	}
	return source
}

// scan finds the links of an HTML body, unless known says that its markup is not new. It returns nil for any other body.
func (r *Reading) scan(b *body, known func(markupHash int64) bool) *discover.Page {
	if b.scanned == nil && b.kind == formats.HTML {
		b.scanned = discover.Scan(r.source(b), r.Resolver, known)
	}
	return b.scanned
}

func (r *Reading) document(ctx context.Context, b *body) (*extract.Document, error) {
	if b.doc == nil && b.err == nil {
		rules := r.Rules
		switch b.ContentType {
		case metadataType: // filters are for the page's own text, and stamps are all that this has
			rules, _ = extract.Compile(extract.Settings{Strict: true}) // it has nothing that could fail
		case renderedType:
			rules = rules.WithoutCharset()
		}
		b.doc, b.err = r.Reader.Read(ctx, b.Source, rules)
	}
	return b.doc, b.err
}

// unfiltered reads a body without the site's filters.
func (r *Reading) unfiltered(ctx context.Context, b *body) (*extract.Document, error) {
	if !r.filters() {
		return r.document(ctx, b)
	}
	plain := *r
	plain.Rules, _ = extract.Compile(extract.Settings{Charset: r.Settings.Charset}) // it has nothing that could fail
	return plain.document(ctx, &body{Source: b.Source})
}

// Document reads a stored version of a page under the site's present rules.
func (r *Reading) Document(ctx context.Context, url string, stored *store.Body) (*extract.Document, error) {
	return r.document(ctx, r.newBody(url, stored.ContentType, stored.Data))
}

func (r *Reading) picksAPart() bool { return len(r.Settings.Select) > 0 || r.Settings.JQ != "" }

func (r *Reading) filters() bool {
	return r.picksAPart() || len(r.Settings.Ignore)+len(r.Settings.IgnoreText) > 0
}

// textHash suggests which other page may be the same.
func (r *Reading) textHash(b *body) int64 {
	if scan := r.scan(b, nil); scan != nil {
		return scan.TextHash
	}
	if b.ContentType == metadataType { // many files have one size and date
		return int64(b.hash ^ xxhash.Sum64String(scope.Name(b.URL)))
	}
	return int64(b.hash)
}

// title returns a page's own title, or else the last part of its address.
func (r *Reading) title(b *body) string {
	switch {
	case b.scanned != nil:
		return string(fetch.ConcealText(r.Variables, []byte(b.scanned.Title)))
	case b.doc != nil && b.doc.Title != "":
		return text.Line(b.doc.Title)
	}
	return scope.Name(b.URL)
}

func (r *Reading) linksOf(found []discover.Link) []frontier.Link {
	links := make([]frontier.Link, len(found))
	for i, l := range found {
		links[i] = frontier.Link{URL: fetch.ConcealURL(r.Variables, l.URL), Kind: frontier.Plain, Date: l.Date}
		switch {
		case l.Sitemap:
			links[i].Kind = frontier.Sitemap
		case l.Feed:
			links[i].Kind = frontier.Feed
		case l.Embedded:
			links[i].Kind = frontier.Embedded
		case l.NoFollow:
			links[i].Kind = frontier.NoFollow
		}
	}
	return links
}

// LinksTo reports whether an answer is a page with a link that is wanted.
func (r *Reading) LinksTo(a *Answer, wanted func(url string) bool) bool {
	if a.Response == nil || len(a.Body) == 0 {
		return false
	}
	scan := r.scan(r.bodyOf(a, Content), nil)
	return scan != nil && slices.ContainsFunc(scan.Links, func(l discover.Link) bool { return wanted(l.URL) })
}
