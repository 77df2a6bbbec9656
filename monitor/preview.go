package monitor

import (
	"context"
	"fmt"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/visit"
)

// Preview is what watching a page would come to.
type Preview struct {
	URL        string // that answered
	Document   *extract.Document
	Links      []PreviewLink
	Warning    string
	Screenshot []byte // PNG, if the site has `screenshot`
}

// PreviewLink is one of a page's links.
type PreviewLink struct {
	URL     string
	Reason  scope.Reason // why it would not be followed; "" if it would
	Refusal string       // the same, explained
}

// Preview fetches one address as a pass over the site would, and stores nothing.
func (i Inspector) Preview(ctx context.Context, site *Site, url string) (*Preview, error) {
	state, err := i.stateOf(ctx, site)
	if err != nil {
		return nil, err
	}
	c, err := openAccount(ctx, i.shared, site, state)
	if err != nil {
		return nil, err
	}
	a, err := c.fetch(ctx, url, visit.Plan{Start: url == site.URL}, func(*visit.Answer) bool { return true })
	if err != nil {
		return nil, err
	}
	if len(state.Roots) == 0 && url == site.URL {
		state.Roots = []string{a.URL}
	}
	bounds, robotsErr := c.bounds(ctx, state.Roots)
	a.Elsewhere = false // what answered is what is shown
	seen, err := visit.PreviewOf(ctx, &visit.Site{
		Reading: *c.reading, Bounds: bounds, IsStart: true, MaxSize: site.Fetch.MaxSize, ObeysRobots: !site.IgnoreRobots,
	}, a)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.URL, err)
	}
	preview := &Preview{URL: a.URL, Document: seen.Document, Warning: seen.Warning}
	if a.Rendered != nil {
		preview.Screenshot = a.Rendered.Screenshot
	}
	for _, l := range seen.Links {
		found := PreviewLink{URL: l.URL, Reason: bounds.Refuses(l, l.Depth(0))}
		if found.Reason != "" {
			found.Refusal = found.Reason.Explain()
		}
		preview.Links = append(preview.Links, found)
	}
	return preview, robotsErr
}
