package config

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"whatsnew/monitor/scope"
)

// maxNameLength keeps a name, in bytes, well within what a database index takes.
const maxNameLength = 500

// name reads the name of a site or subscription.
func (v value) name(into *string) {
	v.refuseLostValue()
	written, ok := v.written()
	if hasVariable(written) {
		v.fail("a name is stored and shown, so it can't come from a variable; write it out")
		return
	}
	name, expanded := v.expand(written)
	switch {
	case !ok || !expanded || name == "":
	case len(name) > maxNameLength || strings.ContainsFunc(name, unicode.IsControl):
		v.fail("a name is one line of at most %d bytes; shorten it", maxNameLength)
	default:
		v.warnOfComment(`"` + name + `"`)
		*into = norm.NFC.String(name) // é is typed in two ways
	}
}

// siteName returns the default name for an address: its host and path. A query
// may hold a key, so it shows only as a fingerprint. The name depends on nothing
// else, so adding a site never renames another.
func siteName(address string) string {
	a := splitAddress(address)
	path, query, _ := strings.Cut(a.rest, "?")
	name := a.host + strings.TrimSuffix(path, "/")
	if readable := unescape(name); utf8.ValidString(readable) &&
		!strings.ContainsFunc(readable, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		name = norm.NFC.String(readable)
	}
	const longest = 100
	if runes := []rune(name); len(runes) > longest {
		return string(runes[:longest]) + fingerprint(a.host+a.rest)
	}
	if query != "" {
		return name + fingerprint(query)
	}
	return name
}

// variableDestinationName names a subscription whose destination holds a
// variable after what is written. So the variable's value is not stored, and the
// subscription keeps its unsent changes when a webhook's token is replaced.
func variableDestinationName(address, hook value) string {
	if written, _ := address.written(); hasVariable(written) {
		return written
	}
	written, _ := hook.written()
	switch variables := variablesIn(written); {
	case len(variables) == 0:
		return ""
	case variables[0] == written:
		return written
	}
	a := splitAddress(written)
	return a.host + fingerprint(a.host+a.rest)
}

// fingerprint tells texts apart in 40 bits, without showing them.
func fingerprint(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "~" + strings.ToLower(base32.StdEncoding.EncodeToString(sum[:5]))
}

// siteIndex holds the names of the file's sites, under each name in lower case and each URL.
type siteIndex map[string][]string

func indexSites(sites []Site) siteIndex {
	index := make(siteIndex, 2*len(sites))
	for i := range sites {
		name, address := strings.ToLower(sites[i].Name), sites[i].URL
		if index[name] = append(index[name], sites[i].Name); address != name {
			index[address] = append(index[address], sites[i].Name)
		}
	}
	return index
}

func (index siteIndex) matches(text string) []string {
	text = norm.NFC.String(strings.TrimSpace(text))
	names := index[strings.ToLower(text)]
	if slices.Contains(names, text) {
		return []string{text}
	}
	if address, err := scope.Parse(text); len(names) == 0 && err == nil {
		return index[address]
	}
	return names
}

// find returns the name of the site that text means, by name or by address. Text that means
// none of the file's may name a site that was added on the web, and stays as it is.
func (index siteIndex) find(text string) (string, error) {
	switch matches := index.matches(text); len(matches) {
	case 0:
		return norm.NFC.String(text), nil
	case 1:
		return matches[0], nil
	default:
		return "", fmt.Errorf("%q could be the site %q or %q; write the name exactly", text, matches[0], matches[1])
	}
}

// siteReference is a subscription's mention of a site that the file does not have.
type siteReference struct {
	name string
	line int
}

// UnknownSites returns a problem for each name in a subscription's `sites` that means
// no site of the file and none of others, which are those that were added on the web.
func (c *Config) UnknownSites(others []Site) (problems []Problem) {
	if len(c.references) == 0 {
		return nil
	}
	sites := slices.Concat(c.Sites, others)
	index, names := indexSites(sites), make([]string, len(sites))
	for i := range sites {
		names[i] = sites[i].Name
	}
	for _, reference := range c.references {
		if len(index.matches(reference.name)) > 0 {
			continue
		}
		advice := "; write a site's name or its url"
		if near := nearest(reference.name, names); near != "" {
			advice = fmt.Sprintf(" (did you mean %q?)", near)
		}
		problems = append(problems, Problem{File: c.Path, Line: reference.line, Key: "sites",
			Message: fmt.Sprintf("no site in this file or added on the web is named %q%s", reference.name, advice)})
	}
	return problems
}
