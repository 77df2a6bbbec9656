package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"whatsnew/monitor"
)

// SiteFromJSON builds a site from a JSON object of a site's keys, over the file's
// defaults. The keys come from the web or from flags, so local files and
// variables are refused. Its errors are of type *Error.
func (c *Config) SiteFromJSON(keys []byte) (monitor.Site, error) {
	return c.fromJSON(keys, func(v value) monitor.Site { return readSite(v, c.defaults) })
}

// SiteWith returns a site with other values for some of the keys that `defaults` may hold.
func (c *Config) SiteWith(site monitor.Site, keys []byte) (monitor.Site, error) {
	return c.fromJSON(keys, func(v value) monitor.Site {
		readDefaults(v, &site)
		return site
	})
}

func (c *Config) fromJSON(keys []byte, read func(value) monitor.Site) (monitor.Site, error) {
	node, err := siteNode(keys)
	if err != nil {
		return monitor.Site{}, &Error{Problems: []Problem{{Message: err.Error()}}}
	}
	r := newReader("")
	r.remote, r.zone = true, c.Zone
	site := read(value{r: r, node: node})
	if err := newError(r.problems); err != nil {
		return monitor.Site{}, err
	}
	return site, nil
}

// Defaults returns the configuration that an empty file gives, less its StateDir.
func Defaults(version string) *Config { return newReader("").config(nil, version) }

// SiteYAML returns a `sites:` section that holds these sites, each a JSON object
// as SiteFromJSON takes it. Anything else is left out.
func SiteYAML(sites ...[]byte) string {
	var text strings.Builder
	text.WriteString("sites:\n")
	for _, keys := range sites {
		node, err := siteNode(keys)
		if err != nil {
			continue
		}
		var entry bytes.Buffer
		encoder := yaml.NewEncoder(&entry)
		encoder.SetIndent(2)
		if encoder.Encode([]*yaml.Node{node}) != nil {
			continue
		}
		for line := range strings.Lines(entry.String()) {
			text.WriteString("  " + line)
		}
	}
	return text.String()
}

func siteNode(keys []byte) (*yaml.Node, error) {
	decoder := json.NewDecoder(bytes.NewReader(keys))
	decoder.UseNumber()
	var site any
	if err := decoder.Decode(&site); err != nil {
		return nil, fmt.Errorf("the site is not valid JSON: %w", err)
	}
	if _, ok := site.(map[string]any); !ok || len(bytes.TrimSpace(keys[decoder.InputOffset():])) > 0 {
		return nil, errors.New(`expected one JSON object, such as {"url": "https://example.org/"}`)
	}
	return toNode(site), nil
}

// toNode converts decoded JSON, with url and name as an object's first keys.
func toNode(data any) *yaml.Node {
	switch data := data.(type) {
	case map[string]any:
		node := &yaml.Node{Kind: yaml.MappingNode}
		first := []string{"name", "url"}
		keys := slices.Sorted(maps.Keys(data))
		slices.SortStableFunc(keys, func(a, b string) int { return slices.Index(first, b) - slices.Index(first, a) })
		for _, key := range keys {
			node.Content = append(node.Content, toNode(key), toNode(data[key]))
		}
		return node
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range data {
			node.Content = append(node.Content, toNode(item))
		}
		return node
	case string:
		node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: data}
		if startsWithCurlyQuote(data) || strings.Contains(data, "\n") {
			node.Style = yaml.DoubleQuotedStyle
		}
		return node
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(data)}
}
