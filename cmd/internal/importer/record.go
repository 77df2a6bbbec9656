package importer

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// record is a decoded JSON or YAML object. Reading a setting removes it, so
// whatever is left at the end was not carried over.
type record map[string]any

// asRecord copies an object, with its keys in lower case. Anything else gives an empty record.
func asRecord(data any) record {
	r := record{}
	for key, value := range entries(data) {
		r[strings.ToLower(strings.TrimSpace(key))] = value
	}
	return r
}

// entries returns an object's members under their own names, or nil.
func entries(data any) map[string]any {
	object, _ := data.(map[string]any)
	return object
}

func (r record) take(key string) any {
	value := r[key]
	delete(r, key)
	return value
}

func (r record) text(key string) string { return asText(r.take(key)) }

// texts reads a list, or a text with one item a line.
func (r record) texts(key string) []string {
	var items []string
	value := r.take(key)
	if list, ok := value.([]any); ok {
		for _, item := range list {
			items = append(items, asText(item))
		}
	} else {
		for line := range strings.Lines(asText(value)) {
			items = append(items, strings.TrimSpace(line))
		}
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

func (r record) number(key string) float64 {
	number, _ := strconv.ParseFloat(r.text(key), 64)
	return number
}

// isOff reports whether a setting that is on by default was turned off.
func (r record) isOff(key string) bool {
	value := r.take(key)
	return value != nil && !isSet(value)
}

func (r record) drop(keys ...string) {
	for _, key := range keys {
		delete(r, key)
	}
}

// remaining returns the keys that are still unread and have an effect.
func (r record) remaining() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r)), func(key string) bool { return !isSet(r[key]) })
}

// asText returns a single value as text, and "" for a list or an object.
func asText(value any) string {
	switch value := value.(type) {
	case nil, []any, map[string]any:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strings.TrimSpace(fmt.Sprint(value))
}

// isSet reports whether a value is anything but false, zero or empty.
func isSet(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, isSet)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), isSet)
	}
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(asText(value)))
}
