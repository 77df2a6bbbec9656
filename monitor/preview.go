package monitor

import (
	"context"
	"fmt"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/discover"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/robots"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// Preview is what watching a page would come to.
type Preview struct {
	URL      string // that answered
	Document *extract.Document
	Links    []PreviewLink
	Warning  string
}

// PreviewLink is one of a page's links.
type PreviewLink struct {
	URL     string
	Reason  scope.Reason // why it would not be followed; "" if it would
	Refusal string       // the same, explained
}

// outside returns a session apart from any pass, and what passes have learnt of the site.
func (m *Monitor) outside(ctx context.Context, site *Site) (*session, *siteState, error) {
	stored := []byte("{}")
	if m.store != nil && site.ID != 0 {
		var err error
		if stored, err = m.store.SiteState(ctx, site.ID); err != nil {
			return nil, nil, err
		}
	}
	state, err := loadState(site, stored)
	if err != nil {
		return nil, nil, err
	}
	s, err := m.newSession(site, state.private(ctx))
	return s, &state, err
}

// Preview fetches one address as a pass over the site would, and stores nothing.
func (m *Monitor) Preview(ctx context.Context, site *Site, url string) (*Preview, error) {
	s, state, err := m.outside(ctx, site)
	if err != nil {
		return nil, err
	}
	a, err := s.follow(ctx, url, question{start: true}, func(*answer) bool { return true })
	if err != nil {
		return nil, err
	}
	defer a.release()
	a.elsewhere = false // what answered is what is shown
	v := judge(&store.Page{URL: url, Length: -1}, a, setting{start: true, maxSize: site.Fetch.MaxSize})
	if v.meaning != content && v.meaning != measured {
		return nil, fmt.Errorf("%s: %s", a.url, plain(v.reason))
	}
	b, err := s.bodyOf(ctx, a, v.meaning, site.Render)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", a.url, s.client.Conceal(err.Error()))
	}
	preview := &Preview{URL: a.url, Warning: v.reason}
	if preview.Document, err = m.document(ctx, b, s.rules); err != nil {
		return nil, fmt.Errorf("%s: %w", a.url, err)
	}
	if preview.Document.Note != "" {
		preview.Warning = preview.Document.Note
	}

	if len(state.Roots) == 0 && url == site.URL {
		state.Roots = []string{a.url}
	}
	bounds := newBounds(site, state, m.now())
	if !site.IgnoreRobots {
		if bounds.robots, err = s.robots(ctx, bounds.root); err != nil {
			return nil, err
		}
	}
	for _, l := range s.previewLinks(preview, a, b) {
		found := PreviewLink{URL: l.url, Reason: bounds.refuses(l, l.depth(0))}
		if found.Reason != "" {
			found.Refusal = found.Reason.Explain()
		}
		preview.Links = append(preview.Links, found)
	}
	return preview, nil
}

// previewLinks returns a body's links, and warns of what would keep a pass from trusting it.
func (s *session) previewLinks(preview *Preview, a *answer, b *body) []link {
	if b.kind == formats.XML {
		entries, _ := discover.Entries(b.url, b.data, s.m.resolver) // other XML has none
		return s.entryLinks(entries)
	}
	scan := s.m.scan(b)
	if scan == nil {
		return nil
	}
	switch suspicion := compare.Suspect(a.Status, a.Header, scan); {
	case !s.site.Render && isShell(suspicion, scan, a.Body):
		preview.Warning = shellWarning
	case suspicion == compare.Challenge:
		preview.Warning = challengeReason
	case suspicion == compare.Login:
		preview.Warning = "this is a login form; `auth` or `headers` may get past it"
	}
	if _, nofollow := robots.Directives(append(a.Header.Values("X-Robots-Tag"), scan.Robots...)...); nofollow && !s.site.IgnoreRobots {
		preview.Warning = "it asks robots not to follow its links (nofollow)"
		return nil
	}
	return s.pageLinks(scan)
}
