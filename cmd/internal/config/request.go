package config

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/net/html/charset"
	"gopkg.in/yaml.v3"

	"whatsnew/monitor/secret"
)

// parseMethod returns "" for GET.
func parseMethod(text string) (string, error) {
	method, err := choose(text, http.MethodGet, http.MethodPost)
	return strings.TrimPrefix(method, http.MethodGet), err
}

// readBody reads the body of a POST: text as it is written, or keys and lists, which become JSON.
func readBody(v value, into *secret.Text) {
	var text string
	var ok bool
	switch {
	case v.node.Kind == yaml.ScalarNode && isNull(v.node):
		v.refuseLostValue()
		return
	case v.node.Kind == yaml.ScalarNode:
		v.warnOfComment("the part before the #")
		text, ok = v.expand(v.node.Value)
	default:
		var data any
		keepDatesAsText(v.node)
		err := v.node.Decode(&data)
		encoded, encodeErr := json.Marshal(data)
		if err != nil || encodeErr != nil {
			v.fail("this can't be written as JSON; put the whole body in single quotes")
			return
		}
		text, ok = v.substitute(string(encoded), func(_, _, value string) string {
			quoted, _ := json.Marshal(value) // a string always can be
			return string(quoted[1 : len(quoted)-1])
		})
	}
	if ok {
		*into = secret.Text(text)
	}
}

// keepDatesAsText stops YAML from turning 2027-01-31 into a time.
func keepDatesAsText(node *yaml.Node) {
	if node.Tag == "!!timestamp" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepDatesAsText(child)
	}
}

// checkCharset returns the standard name of a charset.
func checkCharset(_ value, label string) (string, error) {
	// The standard maps the charsets that browsers no longer read to "replacement".
	if encoding, name := charset.Lookup(label); encoding != nil && name != "replacement" {
		return name, nil
	}
	return "", fmt.Errorf("%q is no charset that browsers read; "+
		"write one such as utf-8, windows-1252, iso-8859-2 or shift_jis", label)
}
