package config

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"whatsnew/monitor/schedule"
)

// maxValues bounds the work that aliases of aliases can cause.
const maxValues = 5_000_000

// reader holds the state of one reading of a file, or of one site's keys.
type reader struct {
	file     string
	lines    []string
	remote   bool // the keys come from the web or a flag: no files, no variables
	problems []Problem
	warnings []Problem
	values   int

	references []siteReference

	environment environment

	part Needs // which commands use the keys now being read; 0 for all
	zone *time.Location

	// Thousands of sites tend to share a few schedules, filters and files.
	schedules map[scheduleKey]schedule.Schedule
	checked   map[[3]string]error
}

func newReader(file string) *reader {
	return &reader{file: file, zone: time.Local, schedules: map[scheduleKey]schedule.Schedule{}, checked: map[[3]string]error{}}
}

func (r *reader) failAt(line int, format string, args ...any) {
	r.problems = append(r.problems, Problem{File: r.file, Line: line, Message: fmt.Sprintf(format, args...)})
}

// once runs a check unless one with the same key has run.
func (r *reader) once(key [3]string, check func() error) error {
	err, done := r.checked[key]
	if !done {
		err = check()
		r.checked[key] = err
	}
	return err
}

// countValues reports whether n more values may be read.
func (r *reader) countValues(n int) bool {
	before := r.values
	if r.values += n; r.values > maxValues && before <= maxValues {
		r.failAt(0, "with its aliases written out, the file holds over %d values; move what sites share to defaults",
			maxValues)
	}
	return r.values <= maxValues
}

// section is a YAML mapping. Its keys are known by being asked for: close
// reports those that never were.
type section struct {
	r       *reader
	line    int
	prefix  string // goes before its keys in problems
	entries []entry
	known   []string
}

type entry struct {
	key, value *yaml.Node
	folded     string
	taken      bool
}

// section reads a mapping; a missing or empty one has no keys. example shows one.
func (v value) section(example string) *section {
	s := &section{r: v.r, line: v.line}
	switch {
	case v.node == nil || isNull(v.node):
	case v.node.Kind == yaml.MappingNode:
		s.add(v.node, map[string]*yaml.Node{}, 0)
	case v.node.Kind == yaml.SequenceNode && len(v.node.Content) > 0:
		v.fail("expected keys with values, such as %s, not a list; remove the dashes or brackets", example)
	case v.node.Kind == yaml.ScalarNode && strings.TrimSpace(v.node.Value) != "":
		v.fail("expected keys with values, such as %s, with a space after each colon", example)
	}
	return s
}

// subsection is section for a mapping whose keys would be unclear in a problem without its own.
func (v value) subsection(example string) *section {
	s := v.section(example)
	s.prefix = v.key + ": "
	return s
}

// pairs returns the entries of a mapping whose keys are the user's own.
func (v value) pairs(example string) iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		for _, e := range v.section(example).entries {
			name := strings.TrimSpace(e.key.Value)
			if !yield(name, value{r: v.r, key: v.key + ": " + name, node: e.value, line: e.key.Line}) {
				return
			}
		}
	}
}

// add takes a mapping's own keys, then those that it merges in with <<.
func (s *section) add(mapping *yaml.Node, owners map[string]*yaml.Node, depth int) {
	const maxDepth = 20
	if !s.r.countValues(len(mapping.Content) + 1) {
		return
	}
	var merged []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, node := resolve(pair[0]), resolve(pair[1])
		folded := fold(key.Value)
		switch owner := owners[folded]; {
		case key.Tag == "!!merge" && node.Kind == yaml.SequenceNode:
			merged = append(merged, node.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, node)
		case owner == nil:
			owners[folded] = mapping
			s.entries = append(s.entries, entry{key: key, value: node, folded: folded})
		case owner == mapping && depth == 0:
			s.r.failAt(key.Line, `%q is given twice; remove one, or start a new entry with "- "`, key.Value)
		}
	}
	for _, node := range merged {
		if node = resolve(node); node.Kind != yaml.MappingNode || depth == maxDepth {
			s.r.failAt(mapping.Line, "<< needs the alias of another entry, such as *base")
			return
		}
		s.add(node, owners, depth+1)
	}
}

// get returns the value of a key, which may be missing.
func (s *section) get(key string) value {
	s.known = append(s.known, key)
	return s.take(key)
}

// take is get for a key that is not to be suggested.
func (s *section) take(key string) value {
	for i := range s.entries {
		if e := &s.entries[i]; equalWithoutUnderscores(key, e.folded) {
			e.taken = true
			return value{r: s.r, key: s.prefix + key, node: e.value, line: e.key.Line}
		}
	}
	return value{r: s.r, key: s.prefix + key, line: s.line}
}

func equalWithoutUnderscores(key, folded string) bool {
	before, after, _ := strings.Cut(key, "_") // no key has two
	return len(folded) == len(before)+len(after) && strings.HasPrefix(folded, before) && strings.HasSuffix(folded, after)
}

// refuse reports any of these keys, which belong elsewhere.
func (s *section) refuse(reason string, keys ...string) {
	for _, key := range keys {
		if v := s.take(key); v.node != nil {
			v.fail("%s", reason)
		}
	}
}

// close reports the keys that nothing asked for.
func (s *section) close() {
	for _, e := range s.entries {
		if e.taken {
			continue
		}
		// In {password:x} the value is part of the key, and must not be shown.
		if key, _, ok := strings.Cut(e.key.Value, ":"); ok {
			s.r.failAt(e.key.Line, "write a space after %q", key+":")
		} else if near := nearestKey(key, s.known); near != "" {
			s.r.failAt(e.key.Line, "unknown key %q (did you mean %q?)", key, near)
		} else {
			s.r.failAt(e.key.Line, "unknown key %q; the keys here are %s", key, strings.Join(s.known, ", "))
		}
	}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }
