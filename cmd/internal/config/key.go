package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Key is one of a site's keys: how its value is read and shown, and how a form or the
// command line asks for it.
type Key struct {
	Name    string
	Label   string
	Help    string // whole sentences, which make sense without the label
	Input   Input
	Choices []Option // of a Choice
	Parts   []Key    // of a Mapping
	Flag    string   // the flag's name and what stands for its value, as in "depth N"; "" if there is none

	Secret     bool // never shown once it is saved
	Credential bool // opens what is not public, so it is refused with `public`
	PerSite    bool // refused in `defaults`
	FileOnly   bool // names a local file, so it is refused from the web

	read  func(value, *Site) // called only if the key is present
	value func(*Site) any    // the setting in force; for a Secret key, whether it is set
}

// Input is how a key's value is typed.
type Input string

// The kinds of input.
const (
	Text     Input = "text"
	Password Input = "password"
	LongText Input = "long_text" // one text of several lines
	List     Input = "list"      // an item a line
	Pairs    Input = "pairs"     // a "name: value" a line
	Checkbox Input = "checkbox"
	Choice   Input = "choice"
	Mapping  Input = "mapping" // an input for each of its Parts
)

// Option is one of the values that a key takes.
type Option struct{ Value, Label string }

// KeyGroup holds keys that a form shows together.
type KeyGroup struct {
	Title, Summary string // "" for the first group, which is always in view
	Keys           []Key
}

// SiteKeyGroups returns a site's keys in the order of a form. The caller must not alter them.
func SiteKeyGroups() []KeyGroup { return siteKeyGroups() }

// SiteKeys returns the keys of all groups. The caller must not alter them.
func SiteKeys() []Key { return siteKeys() }

// FindSiteKey returns the key that text spells, as the file would read it: Max-Pages is max_pages.
func FindSiteKey(text string) (Key, bool) {
	for _, key := range siteKeys() {
		if fold(key.Name) == fold(text) {
			return key, true
		}
	}
	return Key{}, false
}

// InForce returns the site's settings by key, defaults included, without secrets and local files.
func (s *Site) InForce() map[string]any {
	keys := map[string]any{}
	for _, key := range siteKeys() {
		if !key.Secret && !key.FileOnly {
			keys[key.Name] = key.value(s)
		}
	}
	return keys
}

// SecretsSet names the Secret keys that the site has.
func (s *Site) SecretsSet() (names []string) {
	for _, key := range siteKeys() {
		if key.Secret && key.value(s) == true {
			names = append(names, key.Name)
		}
	}
	return names
}

// Parse turns what was typed for a key, or for one of a Mapping's Parts, into its value
// for SiteFromJSON, which is what checks it. A Checkbox is typed as true or false.
func (k Key) Parse(typed string) (any, error) {
	typed = strings.ReplaceAll(typed, "\r\n", "\n")
	if k.Secret {
		typed = Literal(typed)
	}
	lines := []string{}
	for line := range strings.Lines(typed) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	switch k.Input {
	case Checkbox:
		return parseBool(typed)
	case List:
		return lines, nil
	case Pairs:
		return parsePairs(lines)
	}
	return typed, nil
}

func parsePairs(lines []string) (map[string]any, error) {
	pairs := map[string]any{}
	for i, line := range lines {
		end := strings.IndexAny(line, ":=")
		if end <= 0 {
			return nil, fmt.Errorf("entry %d has no name; write a name, a colon and a value", i+1)
		}
		pairs[strings.TrimSpace(line[:end])] = strings.TrimSpace(line[end+1:])
	}
	return pairs, nil
}

// Format is the reverse of Parse: it returns a value from JSON or InForce as it would be typed.
func (k Key) Format(value any) string {
	if _, isText := value.(string); k.Input == LongText && value != nil && !isText {
		encoded, _ := json.Marshal(value) // it came from JSON
		return string(encoded)
	}
	var lines []string
	switch value := value.(type) {
	case nil:
	case []string:
		lines = value
	case []any:
		for _, item := range value {
			lines = append(lines, strings.ReplaceAll(k.Format(item), "\n", ", ")) // a step has several keys
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			lines = append(lines, name+": "+k.Format(value[name]))
		}
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
	return strings.Join(lines, "\n")
}
