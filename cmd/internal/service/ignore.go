package service

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"whatsnew/cmd/internal/config"
)

const titleTest = "html:has(title:matches("

// confine returns the selector to offer for a part of a page. A part with an id of its
// own is the same part on every page. "The third paragraph" is not: left out of the whole
// site it would hide real changes, so it is tied to the page's title.
func confine(selector, title string) string {
	words := strings.FieldsFunc(title, func(r rune) bool { return r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit) })
	if selector == "" || strings.Contains(selector, "#") && !strings.Contains(selector, ">") {
		return selector
	}
	if len(words) == 0 {
		return "" // nothing tells this page from the others
	}
	return titleTest + `^\W*` + strings.Join(words, `\W*`) + `\W*$)) ` + selector
}

// IsConfined reports whether a selector that a comparison offered applies to one page only.
func IsConfined(selector string) bool { return strings.HasPrefix(selector, titleTest) }

// Ignored is the outcome of Ignore.
type Ignored struct {
	Saved bool   `json:"saved"`
	YAML  string `json:"yaml"` // the site's whole `ignore` key, for the configuration file
}

// Ignore adds a selector to what a site leaves out. For a site from the file it only says what to write there.
func (e *Editor) Ignore(ctx context.Context, site Site, selector string) (Ignored, error) {
	if selector = strings.TrimSpace(selector); selector == "" {
		return Ignored{}, invalid("selector: give the CSS or XPath of the part to leave out")
	}
	selectors := append(e.ignoredBesides(site, selector), config.Literal(selector))
	if site.Editable() {
		if _, err := e.Edit(ctx, site, Keys{"ignore": selectors}); err != nil {
			return Ignored{}, err
		}
	} else if _, _, err := draft(e.catalog.Config(), Site{}, Keys{"url": exampleURL, "ignore": selectors}); err != nil {
		return Ignored{}, err
	}
	return Ignored{site.Editable(), config.SiteYAML(Keys{"name": site.Name, "url": site.URL, "ignore": selectors}.JSON())}, nil
}

// Unignore undoes Ignore.
func (e *Editor) Unignore(ctx context.Context, site Site, selector string) error {
	_, err := e.Edit(ctx, site, Keys{"ignore": e.ignoredBesides(site, selector)})
	return err
}

// ignoredBesides returns what else a site ignores, as keys spell it. That may be the
// defaults' list, which a site's own key replaces and so has to repeat.
func (e *Editor) ignoredBesides(site Site, selector string) []string {
	others := slices.DeleteFunc(append([]string{}, e.sites.rules(site).Extract.Ignore...), func(other string) bool { return other == selector })
	for i := range others {
		others[i] = config.Literal(others[i])
	}
	return others
}
