package monitor

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/discover"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/render"
	"whatsnew/monitor/robots"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// The content types of bodies that are not what the server sent.
const (
	renderedType = "text/html; charset=utf-8; whatsnew=rendered"
	measuredType = "text/plain; charset=utf-8; whatsnew=measured"
)

const (
	shellWarning    = "its text is filled in by scripts; set `render: true` to watch that"
	challengeReason = "the site answers with a bot challenge"
)

// body is what stands for a page in one answer.
type body struct {
	url         string
	contentType string
	data        []byte
	kind        formats.Kind
	scan        *discover.Page // of HTML
}

// bodyOf returns the body that is compared: the one served, the browser's, or a file's date and size.
func (s *session) bodyOf(ctx context.Context, a *answer, meaning meaning, inBrowser bool) (*body, error) {
	if meaning == measured {
		return &body{url: a.url, contentType: measuredType, data: measure(a), kind: formats.Plain}, nil
	}
	b := &body{url: a.url, contentType: plain(a.Header.Get("Content-Type")), data: a.Body}
	b.kind = formats.Detect(b.contentType, b.url, b.data)
	if !inBrowser || b.kind != formats.HTML {
		return b, nil
	}
	s.m.asking.Add(1)
	defer s.m.asking.Add(-1)
	var err error
	b.contentType = renderedType
	rendered, err := s.m.browser.Load(ctx, a.url, &browserTransport{shell: a, rest: s.client},
		render.Options{WaitFor: s.site.WaitFor, Timeout: s.site.Fetch.Timeout})
	b.data = rendered.HTML
	return b, err
}

// browserTransport answers the browser's first request with the page that was fetched in its turn.
type browserTransport struct {
	shell  *answer
	served atomic.Bool
	rest   http.RoundTripper
}

func (t *browserTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.served.Swap(true) {
		return t.rest.RoundTrip(request)
	}
	header := t.shell.Header.Clone()
	header.Del("Content-Encoding")
	header.Del("Content-Length")
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(bytes.NewReader(t.shell.Body)), Request: request}, nil
}

// scan takes the first look at an HTML body.
func (m *Monitor) scan(b *body) *discover.Page {
	if b.scan == nil && b.kind == formats.HTML {
		b.scan = discover.Scan(b.url, b.contentType, b.data, m.resolver)
	}
	return b.scan
}

// isLogin reports whether a redirect has led to a login form.
func (p *pass) isLogin(t *task, a *answer) bool {
	if a.Response == nil || sameAddress(t.url, a.url) || strings.TrimSuffix(a.url, "/") == t.url {
		return false
	}
	contentType := a.Header.Get("Content-Type")
	scan := p.m.scan(&body{url: a.url, contentType: contentType, data: a.Body, kind: formats.Detect(contentType, a.url, a.Body)})
	return scan != nil && compare.Suspect(a.Status, a.Header, scan) == compare.Login
}

// read works out what a successful answer's body means, and leaves it in the verdict.
func (p *pass) read(ctx context.Context, o *outcome, a *answer) error {
	b, err := p.bodyOf(ctx, a, o.verdict.meaning, p.site.Render && o.page.Role == store.RolePage)
	if err != nil {
		o.verdict = verdict{meaning: failed, reason: p.client.Conceal(err.Error())}
		return ctx.Err()
	}
	directives := a.Header["X-Robots-Tag"]
	hash := xxhash.Sum64(b.data) ^ p.salt
	if len(directives) > 0 && !p.site.IgnoreRobots {
		hash ^= xxhash.Sum64String(strings.Join(directives, "\n"))
	}
	o.sameFile = sameValidators(o.page, a.Header)
	if int64(hash) != o.page.BodyHash {
		o.after.State, o.after.Reason = store.Watched, o.verdict.reason
		if err := p.readChanged(ctx, o, a, b, directives); err != nil {
			return err
		}
		if o.verdict.meaning != content && o.verdict.meaning != measured {
			o.after.State = o.page.State
			return nil
		}
	} else if o.sameFile && a.conditional && o.page.Probe == store.ProbeConditional {
		o.after.Probe = store.ProbeHead
	}

	after := &o.after
	after.URL, after.BodyHash, after.Size, after.ContentType = o.url, int64(hash), int64(len(b.data)), b.contentType
	after.Doubt, after.Strikes = store.NoDoubt, 0
	after.ETag, after.LastModified, after.Length, after.AnsweredBy = nil, nil, a.Length, int64(scope.Key(a.url)^p.salt)
	if b.contentType != renderedType { // an unchanged shell says nothing of what its scripts fetch
		if etag, lastModified := validators(a.Header, p.m.now()); etag != "" || lastModified != "" {
			after.ETag, after.LastModified = []byte(etag), []byte(lastModified)
		}
	}
	if o.verdict.meaning == measured {
		after.Probe, after.Size = store.ProbeHeadOnly, max(a.Length, 0)
	} else if after.Probe == store.ProbeHeadOnly {
		after.Probe = store.ProbeConditional
	}
	return nil
}

// readChanged reads a body whose bytes are not the last ones.
func (p *pass) readChanged(ctx context.Context, o *outcome, a *answer, b *body, directives []string) error {
	var links []link
	if o.page.Role != store.RolePage || b.kind == formats.XML {
		entries, err := discover.Entries(b.url, b.data, p.m.resolver)
		switch {
		case o.page.Role != store.RolePage && err != nil:
			o.verdict = verdict{meaning: missing, reason: "it is no sitemap or feed"}
			return nil
		case err == nil && o.page.Role == store.RolePage && !o.start && o.page.Version == 0:
			o.after.Role = store.RoleFeed // its news is the pages that it lists
		}
		links = p.entryLinks(entries)
		if o.after.Role != store.RolePage {
			o.altered = true
			return p.noteLinks(ctx, o, links)
		}
	}
	if scan := p.m.scan(b); scan != nil {
		if !p.trusts(o, a, scan) {
			return nil
		}
		links, directives = p.pageLinks(scan), slices.Concat(directives, scan.Robots)
	}
	var noindex, nofollow bool
	if len(directives) > 0 && !p.site.IgnoreRobots {
		noindex, nofollow = robots.Directives(directives...)
	}
	if nofollow {
		links = nil
	}
	if noindex && !o.start {
		o.after.State, o.after.Reason = store.Skipped, "it asks robots not to index it (noindex)"
		o.after.Arrival = max(o.after.Arrival, store.ArrivedBeneath)
	} else if err := p.keep(ctx, o, b); err != nil || o.verdict.meaning == shrunk {
		return err
	}
	return p.noteLinks(ctx, o, links)
}

// trusts reports whether an HTML body can be the page. If not, it gives the verdict.
func (p *pass) trusts(o *outcome, a *answer, scan *discover.Page) bool {
	suspicion := compare.Suspect(a.Status, a.Header, scan)
	if !p.site.Render && isShell(suspicion, scan, a.Body) {
		o.shell, o.after.Reason = true, shellWarning
	}
	if o.page.Version > 0 && int64(scan.TextHash) == o.page.TextHash {
		return true // whatever it looks like, it is what was accepted before
	}
	switch {
	case suspicion == compare.Challenge:
		o.verdict = verdict{failed, challengeReason, true}
	case suspicion == compare.Soft404 && (o.page.Version > 0 || !o.start):
		o.verdict = verdict{meaning: missing, reason: `the page says "not found"`}
	case suspicion == compare.Blank && o.page.Version > 0:
		o.verdict = verdict{meaning: failed, reason: "the page is blank"}
	default:
		return true
	}
	return false
}

// isShell reports whether scripts fill a page: all of it, or the space between the site's header and footer.
func isShell(suspicion compare.Suspicion, scan *discover.Page, data []byte) bool {
	const longestFrame = 3000 // bytes of text
	return suspicion == compare.Shell ||
		suspicion == compare.None && scan.Scripts && !scan.Frames && scan.TextLen <= longestFrame && render.HasEmptyMount(data)
}

// noteLinks stores a page's links if they differ, and finds which are gained and which dropped.
func (p *pass) noteLinks(ctx context.Context, o *outcome, links []link) error {
	lines := encodeLinks(links)
	if hash := int64(xxhash.Sum64(lines)); hash == o.page.LinksHash {
		if o.after.Role != store.RolePage {
			o.links = links // for their dates
		}
		return nil
	}
	if o.page.LinksHash != 0 {
		stored, err := p.m.store.Links(ctx, o.page.ID)
		if err != nil {
			return err
		}
		o.dropped = markGained(links, stored)
		if p.markRestless(ctx, o, links) {
			lines = encodeLinks(links)
		}
	}
	o.links, o.after.LinksHash = links, int64(xxhash.Sum64(lines))
	o.stored = store.PackLinks(o.page.ID, lines)
	return nil
}

// markRestless finds links that a page makes up for each request, which would be new
// pages on every pass. When a page has swapped a link for an unknown one like it, the
// page is fetched once more, and a link that is not there again is not followed.
func (p *pass) markRestless(ctx context.Context, o *outcome, links []link) (marked bool) {
	if len(o.dropped) == 0 || o.verdict.meaning != content || o.after.Role != store.RolePage || p.site.Render {
		return false
	}
	swapped := map[string]bool{}
	for _, url := range o.dropped {
		swapped[o.bounds.scope.Family(url)] = true
	}
	var suspects []*link
	p.mu.Lock()
	for i, l := range links {
		if !l.gained || !swapped[o.bounds.scope.Family(l.url)] || o.bounds.refuses(l, l.depth(o.page.Depth)) != "" {
			continue
		}
		if _, known := p.ledger.find(int64(scope.Key(l.url))); !known {
			suspects = append(suspects, &links[i])
		}
	}
	p.mu.Unlock()
	if len(suspects) == 0 {
		return false
	}

	a, err := p.follow(ctx, o.url, o.question.inFull(), func(a *answer) bool { return p.worthFollowing(o.task, a) })
	defer a.release()
	if err != nil || a.Response == nil || a.Status != http.StatusOK {
		return false
	}
	again := p.pageLinks(discover.Scan(a.url, a.Header.Get("Content-Type"), a.Body, p.m.resolver))
	steady := make(map[uint64]bool, len(again))
	for _, l := range again {
		steady[scope.Key(l.url)] = true
	}
	if len(again) < len(links)/2 {
		return false // this answer is not the page, and proves nothing
	}
	for _, l := range suspects {
		if !steady[scope.Key(l.url)] {
			l.kind, marked = linkRestless, true
		}
	}
	return marked
}
