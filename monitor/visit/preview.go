package visit

import (
	"context"
	"errors"
	"slices"

	"whatsnew/monitor/discover"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/frontier"
	"whatsnew/monitor/robots"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

// Preview is what a visit would make of an answer.
type Preview struct {
	Document *extract.Document
	Links    []frontier.Link
	Warning  string // what would keep a pass from trusting it, or from comparing its text
}

// PreviewOf reads an answer as if it were the start page's. An error says why it is not the page.
func PreviewOf(ctx context.Context, site *Site, a *Answer) (p Preview, err error) {
	v := Classify(&store.Page{URL: a.URL, Length: -1}, a, site)
	if v.Kind != Content && v.Kind != MetadataOnly {
		return p, errors.New(text.Line(v.Reason))
	}
	b := site.bodyOf(a, v.Kind)
	if p.Document, err = site.document(ctx, b); err != nil {
		return p, err
	}
	if p.Warning = v.Reason; p.Document.Note != "" {
		p.Warning = p.Document.Note
	} else if p.Document.Garbled {
		p.Warning = GarbledWarning
	}
	if b.kind == formats.XML {
		entries, _ := discover.Entries(site.source(b), site.Resolver) // other XML has none
		p.Links = site.linksOf(entries)
	}
	scan := site.scan(b, nil)
	if scan == nil {
		return p, nil
	}
	switch looks := site.appearanceOf(ctx, a, b); {
	case looks == shell && a.Rendered == nil:
		p.Warning = ShellWarning
	case looks == challenge:
		p.Warning = challengeReason
	case looks == signIn:
		p.Warning = "this is a login form; `login`, `auth` or `headers` may get past it"
	}
	if p.Links = site.linksOf(scan.Links); site.ObeysRobots &&
		robots.Directives(slices.Concat(a.Header["X-Robots-Tag"], scan.Robots)...).NoFollow {
		p.Warning, p.Links = "it asks robots not to follow its links (nofollow)", nil
	}
	return p, nil
}

// GarbledWarning is for a body that is not valid in its charset.
const GarbledWarning = "its text is not valid in its charset, which is UTF-8 unless another is declared; name the right one in `charset`"
