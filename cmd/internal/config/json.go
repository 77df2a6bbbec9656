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

	"whatsnew/notify"
)

// SiteFromJSON builds a site from a JSON object of a site's keys, over the file's
// defaults. The keys come from the web or from flags, so local files and
// variables are refused. Its errors are of type *Error.
func (c *Config) SiteFromJSON(keys []byte) (Site, error) { return c.SiteWith(c.defaults, keys) }

// SiteWith is SiteFromJSON over a site's settings in place of the defaults.
func (c *Config) SiteWith(site Site, keys []byte) (Site, error) {
	return fromJSON(c, keys, func(v value) Site { return readSite(v, site) })
}

// SubscriptionFromJSON builds a subscription from a JSON object of its keys, as SiteFromJSON
// builds a site. In `sites`, what means one of the file's sites becomes its name, and the rest stays.
func (c *Config) SubscriptionFromJSON(keys []byte) (notify.Subscription, error) {
	return fromJSON(c, keys, func(v value) notify.Subscription {
		return readSubscription(v, indexSites(c.Sites), c.Notify.SMTP.Host != "")
	})
}

// SiteDefaults returns the settings of a site that has no keys.
func (c *Config) SiteDefaults() Site { return c.defaults }

func fromJSON[T any](c *Config, keys []byte, read func(value) T) (none T, err error) {
	node, err := objectNode(keys)
	if err != nil {
		return none, &Error{Problems: []Problem{{Message: err.Error()}}}
	}
	r := newReader("")
	r.remote, r.zone = true, c.Zone
	settings := read(value{r: r, node: node})
	if err := newError(r.problems); err != nil {
		return none, err
	}
	return settings, nil
}

// Defaults returns the configuration that an empty file gives, less its StateDir.
func Defaults(version string) *Config { return newReader("").config(nil, version) }

// SiteYAML returns a `sites:` section that holds these sites, each a JSON object
// as SiteFromJSON takes it. Anything else is left out.
func SiteYAML(sites ...[]byte) string { return ListYAML("sites", sites...) }

// ListYAML is SiteYAML for any section that is a list.
func ListYAML(section string, entries ...[]byte) string {
	var text strings.Builder
	text.WriteString(section + ":\n")
	for _, keys := range entries {
		node, err := objectNode(keys)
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

func objectNode(keys []byte) (*yaml.Node, error) {
	decoder := json.NewDecoder(bytes.NewReader(keys))
	decoder.UseNumber()
	var site any
	if err := decoder.Decode(&site); err != nil {
		return nil, fmt.Errorf("this is not valid JSON: %w", err)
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
