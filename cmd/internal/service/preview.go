package service

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"whatsnew/monitor/scope"
)

const (
	previewTimeout  = 90 * time.Second
	maxPreviewLinks = 1000
)

// Preview is what watching a page would come to.
type Preview struct {
	URL     string `json:"url"`
	Warning string `json:"warning,omitempty"`
	Text
	Links      []Link `json:"links"`
	Screenshot []byte `json:"screenshot,omitempty"` // PNG
}

// Link is a link of a previewed page.
type Link struct {
	URL     string `json:"url"`
	Refusal string `json:"refusal,omitempty"` // why it would not be followed
}

// Preview fetches a page, by default the start page, under a site's settings with a patch
// applied; the zero Site stands for one that is not added yet. It stores nothing.
func (e *Editor) Preview(ctx context.Context, site Site, patch Keys, address string) (*Preview, error) {
	settings := e.sites.rules(site)
	var err error
	switch {
	case site.ID == 0 || site.Editable():
		_, settings, err = draft(e.catalog.Config(), site, patch)
	case len(patch) > 0:
		err = site.RequireEditable()
	default:
		err = site.requireScheduled()
	}
	if err != nil {
		return nil, err
	}
	if address = strings.TrimSpace(address); address != "" {
		if address, err = scope.Parse(address); err != nil {
			return nil, invalid("%v", err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	found, err := e.monitor.Preview(ctx, settings, cmp.Or(address, settings.URL))
	if err != nil {
		return nil, Refuse(http.StatusUnprocessableEntity, "%v", err)
	}
	preview := &Preview{URL: found.URL, Warning: found.Warning, Text: textOf(found.Document, 0, nil), Links: []Link{}}
	preview.Screenshot = found.Screenshot
	selectors := found.Document.Selectors()
	for i := range preview.Blocks {
		if b := &preview.Blocks[i]; b.IsText() {
			b.Selector, b.SectionSelector = selectors.Block(b.index, nil), selectors.Section(b.index)
		}
	}
	for _, link := range found.Links[:min(len(found.Links), maxPreviewLinks)] {
		preview.Links = append(preview.Links, Link{link.URL, link.Refusal})
	}
	return preview, nil
}
