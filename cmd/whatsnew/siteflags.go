package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
)

// siteFlags are a site's keys on the command line, made from the configuration's table of them.
// The configuration reads their values, so they take what the file takes.
type siteFlags struct {
	kong.Plugins // for each flag, a struct of one field
	flags        []siteFlag
	given        map[string]any
}

type siteFlag struct {
	key    config.Key
	parent string // the Mapping that key is a part of, if any
	value  any    // a **bool, **string or *[]string, which kong fills
}

func newSiteFlags() siteFlags {
	var f siteFlags
	site := config.Defaults("").SiteDefaults()
	site.MaxPages = catalog.FirstLookPages
	defaults := site.InForce()
	for _, key := range config.SiteKeys() {
		f.add(key, "", key.Format(defaults[key.Name]))
		for _, part := range key.Parts {
			f.add(part, key.Name, "")
		}
	}
	return f
}

func (f *siteFlags) add(key config.Key, parent, byDefault string) {
	if key.Flag == "" {
		return
	}
	name, placeholder, _ := strings.Cut(key.Flag, " ")
	kind, help, options := reflect.TypeFor[*string](), key.Help, ""
	switch {
	case key.Input == config.Checkbox:
		kind, options = reflect.TypeFor[*bool](), `negatable:""`
	case key.Input == config.List || key.Input == config.Pairs:
		kind, options = reflect.TypeFor[[]string](), `sep:"none"`
	case byDefault != "":
		help += " Default: " + byDefault + "."
	}
	const group = "Settings for a URL (repeat one for a list; an empty value undoes it)"
	tag := fmt.Sprintf("group:%q name:%q placeholder:%q help:%q %s", group, name, placeholder, help, options)
	holder := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "Value", Type: kind, Tag: reflect.StructTag(tag)}}))
	f.Plugins = append(f.Plugins, holder.Interface())
	f.flags = append(f.flags, siteFlag{key, parent, holder.Elem().Field(0).Addr().Interface()})
}

// AfterApply, which kong calls, turns the flags that were given into keys.
func (f *siteFlags) AfterApply() error {
	f.given = map[string]any{}
	for _, flag := range f.flags {
		typed, given := flag.typed()
		if !given {
			continue
		}
		value, err := flag.key.Parse(typed)
		if err != nil {
			return fmt.Errorf("--%s: %w", strings.Fields(flag.key.Flag)[0], err)
		}
		if n, err := strconv.Atoi(typed); err == nil && flag.key.Input == config.Text && !flag.key.Secret {
			value = n // so that the YAML shows it unquoted
		}
		keys := f.given
		if flag.parent != "" {
			if keys[flag.parent] == nil {
				keys[flag.parent] = map[string]any{}
			}
			keys = keys[flag.parent].(map[string]any)
		}
		keys[flag.key.Name] = value
	}
	addImplied(f.given)
	return nil
}

// addImplied adds the keys without which the given ones would be refused.
func addImplied(keys map[string]any) {
	imply := func(key string, value any) {
		if keys[key] == nil {
			keys[key] = value
		}
	}
	if body, _ := keys["body"].(string); body != "" {
		imply("method", http.MethodPost)
	}
	if method, _ := keys["method"].(string); strings.EqualFold(method, http.MethodPost) {
		imply("depth", 0)
	}
	steps, _ := keys["steps"].([]string)
	if waitFor, _ := keys["wait_for"].(string); waitFor != "" || len(steps) > 0 || keys["screenshot"] == true {
		imply("render", true)
	}
}

// withoutSecrets returns a remembered site's keys with a ${NAME} in place of each password and header.
func withoutSecrets(stored []byte) []byte {
	var keys map[string]any
	if json.Unmarshal(stored, &keys) != nil {
		return nil
	}
	hideSecrets(keys, config.SiteKeys(), "")
	hidden, _ := json.Marshal(keys) // they came from JSON
	return hidden
}

func hideSecrets(values map[string]any, keys []config.Key, prefix string) {
	for _, key := range keys {
		inner, _ := values[key.Name].(map[string]any)
		switch {
		case key.Input == config.Mapping:
			hideSecrets(inner, key.Parts, key.Name+"_")
		case key.Input == config.Password && values[key.Name] != nil:
			values[key.Name] = variableFor(prefix + key.Name)
		case key.Input == config.Pairs:
			for name := range inner {
				inner[name] = variableFor(prefix + name)
			}
		}
	}
}

func variableFor(name string) string {
	return "${" + regexp.MustCompile(`\W+`).ReplaceAllString(strings.ToUpper(name), "_") + "}"
}

// typed returns the flag's value as it would be typed into a form.
func (f siteFlag) typed() (text string, given bool) {
	switch value := f.value.(type) {
	case **bool:
		if *value != nil {
			return strconv.FormatBool(**value), true
		}
	case **string:
		if *value != nil {
			return **value, true
		}
	case *[]string:
		return strings.Join(*value, "\n"), *value != nil
	}
	return "", false
}

// keys returns the flags that were given, under their names in the configuration.
func (f *siteFlags) keys() map[string]any { return f.given }
