package visit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/discover"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/frontier"
	"whatsnew/monitor/robots"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

// read works out what a successful answer's body means.
func read(ctx context.Context, in *Input, r Result) (_ Result, err error) {
	a, page := in.Answer, &in.Page
	b := in.Site.bodyOf(a, r.Kind)
	hash := int64(b.hash ^ in.salt())
	r.SameValidators = sameValidators(page, a.Header)
	mustRead := isFromSchema3(page) || mustReadAgain(page, in.Site.ObeysRobots)
	switch {
	case hash == page.BodyHash && !mustRead:
		if r.SameValidators && a.Conditional && page.Probe == store.ProbeConditional {
			r.Page.Probe = store.ProbeHead
		}
		r.holdStill(in)
	case !mustRead && in.hasKnownMarkup(b):
		r.holdStill(in)
	default:
		r.Page.State, r.Page.Reason = store.Watched, r.Reason
		if r, err = readChanged(ctx, in, r, b); err != nil || r.Need != 0 || r.Kind != Content && r.Kind != MetadataOnly {
			return r, err
		}
	}
	r.accept(in, b, hash)
	return r, nil
}

// salt is the site's, mixed with the answer's directions for robots.
func (in *Input) salt() uint64 {
	if directives := in.directives(); len(directives) > 0 {
		return in.Site.Salt ^ xxhash.Sum64String(strings.Join(directives, "\n"))
	}
	return in.Site.Salt
}

func (in *Input) isLastSeen(b *body) bool { return int64(b.hash^in.salt()) == in.Page.BodyHash }

func (in *Input) directives() []string {
	if !in.Site.ObeysRobots {
		return nil
	}
	return in.Answer.Header["X-Robots-Tag"]
}

// hasKnownMarkup reports whether a body differs from the last one only in what is never read.
func (in *Input) hasKnownMarkup(b *body) bool {
	settings, page := &in.Site.Settings, &in.Page
	if page.BodyHash == 0 || len(settings.Select)+len(settings.Ignore) > 0 || page.ContentType != b.ContentType { // a selector may pick a script
		return false
	}
	known := func(markupHash int64) bool { return markupHash^int64(in.salt()) == page.MarkupHash }
	scan := in.Site.scan(b, known)
	return scan != nil && known(scan.MarkupHash)
}

// readChanged reads a body that may say something new.
func readChanged(ctx context.Context, in *Input, r Result, b *body) (Result, error) {
	if in.Page.Role == store.RolePicture {
		return readPicture(in, r, b), nil
	}
	var links []frontier.Link
	if in.Page.Role != store.RolePage || b.kind == formats.XML {
		entries, err := discover.Entries(in.Site.source(b), in.Site.Resolver)
		links = in.Site.linksOf(entries)
		if err == nil && !in.Site.IsStart && in.Page.Role == store.RolePage && in.Page.Version == 0 {
			r.Page.Role = store.RoleFeed // its news is the pages that it lists
		}
		if r.Page.Role != store.RolePage {
			return readList(in, r, links, err), nil
		}
	}
	directives := in.directives()
	if scan := in.Site.scan(b, nil); scan != nil {
		if v, isPage := checkAppearance(ctx, &r, in, b); !isPage {
			return refuse(in, r, v), nil
		}
		if links = withSiblings(in.Site.linksOf(scan.Links), b.URL); in.Site.ObeysRobots {
			directives = slices.Concat(directives, scan.Robots)
		}
	}
	said := robots.Directives(directives...)
	if obeyed := said.NoIndex || said.NoFollow; obeyed || in.Page.Memory != nil {
		r.remember(func(m *memory) { m.Obeyed = obeyed })
	}
	r.Page.NoIndex = said.NoIndex && !in.Site.IsStart
	if r.Page.NoIndex && (in.Page.Version == 0 || said.NotForUs || in.Page.State == store.Removed) {
		r.Page.State, r.Page.Reason, r.Unindexed = store.Skipped, "it asks robots not to index it (noindex)", true
		if r.Page.Arrival = max(r.Page.Arrival, store.FoundViaNewPage); in.Page.State == store.Removed {
			r.Page.State = store.Removed
		}
		r.setPageLinks(in, links, said.NoFollow)
		return r, nil
	}
	r, err := buildVersion(ctx, in, r, b)
	if err == nil && r.Need == 0 && (r.Kind == Content || r.Kind == MetadataOnly) {
		r.setPageLinks(in, append(links, r.linksOfDocument(in, b)...), said.NoFollow)
	}
	return r, err
}

// readList deals with a sitemap or feed. One that is damaged fails, and what can be read of it is followed all the same.
func readList(in *Input, r Result, links []frontier.Link, damage error) Result {
	if errors.Is(damage, formats.ErrNotAList) {
		return refuse(in, r, Verdict{Kind: Missing, Reason: damage.Error()})
	}
	if damage != nil {
		r.Page.State, r.Page.FailureCount = store.Failing, in.Page.FailureCount+1
		r.Page.Reason = "only a part of the sitemap or feed can be read: " + text.Line(damage.Error())
	}
	if r.setLinks(in, links); r.Need == 0 {
		r.Altered, r.Links = true, links // for their dates, even if they are the same links
	}
	return r
}

// isFromSchema3 reports whether a page's HTML was last read by the release of schema 3, which
// did not look at links, states and pictures, and so kept no version when only those differed.
func isFromSchema3(page *store.Page) bool {
	return page.MarkupHash == 0 && page.Version > 0 && formats.Detect(page.ContentType, page.URL, nil) == formats.HTML
}

// NeedsPreviousFirst reports whether PlanWith must see a page's last version before the page is asked for.
func NeedsPreviousFirst(page *store.Page) bool { return isFromSchema3(page) && page.BodyHash != 0 }

// PlanWith returns the plan for such a page. Its validators are of the last bytes seen, which must
// be downloaded again unless they are the ones that were stored.
func PlanWith(in *Input) Plan {
	if in.previousIsLastSeen() {
		return in.Plan
	}
	return in.Plan.InFull()
}

func (in *Input) previousBody() *body {
	if in.previous == nil {
		in.previous = in.Site.newBody(in.Page.URL, in.Previous.ContentType, in.Previous.Data)
	}
	return in.previous
}

func (in *Input) previousIsLastSeen() bool {
	return int64(in.previousBody().hash^in.Site.Salt) == in.Page.BodyHash
}

// reread gives an unchanged page of schema 3 its hashes, its value and its pictures, from the stored body.
func reread(ctx context.Context, in *Input, r Result) (Result, error) {
	b := in.previousBody()
	scan := in.Site.scan(b, nil)
	doc, err := in.Site.document(ctx, b)
	if scan == nil || err != nil {
		return r, ctx.Err()
	}
	r.Page.MarkupHash, r.Page.TextHash = scan.MarkupHash^int64(in.Site.Salt), scan.TextHash
	r.noteDocument(doc)
	if r.needs(in, NeedStoredLinks) {
		return r, nil
	}
	r.setLinks(in, append(slices.Collect(frontier.DecodeLinks(in.StoredLinks)), picturesOf(doc)...))
	return r, nil
}

// leadsToSignIn reports whether a redirect has led to a login form.
func leadsToSignIn(ctx context.Context, in *Input) bool {
	a, asked := in.Answer, in.Page.URL
	if !a.Elsewhere || a.Response == nil || scope.SameAddress(asked, a.URL) || strings.TrimSuffix(a.URL, "/") == asked {
		return false
	}
	return in.Site.IsSignInForm(ctx, a)
}

func (in *Input) answeredBy() int64 { return int64(scope.Key(in.Answer.URL) ^ in.Site.Salt) }
