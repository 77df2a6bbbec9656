package importer

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"whatsnew/cmd/internal/config"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
)

// watch is one page of the other tool, on its way to being a site.
type watch struct {
	place string // where the file has it, for a watch with no name and no address
	name  string
	url   string
	keys  map[string]any // a site's other keys
	when  []condition    // of which any makes a change worth telling
	notes []string
	skip  string // why it can't be a site
}

func (b *batch) add(place string) *watch {
	w := &watch{place: place, keys: map[string]any{"depth": 0}}
	b.watches = append(b.watches, w)
	return w
}

func (w *watch) note(format string, args ...any) {
	if text := oneLine(fmt.Sprintf(format, args...)); !slices.Contains(w.notes, text) {
		w.notes = append(w.notes, text)
	}
}

// lose notes a setting that whatsnew has no match for. Values are left out, as many are secret.
func (w *watch) lose(setting, consequence string) {
	if consequence != "" {
		consequence = "; " + consequence
	}
	w.note("%s is not carried over%s", setting, consequence)
}

// pause keeps a watch out of service for want of a setting without which it
// would see another page, and give a silence that means nothing.
func (w *watch) pause(setting, remedy string) {
	w.keys["paused"] = true
	w.lose(setting, "the site is paused until you "+remedy)
}

// request sets the method and the body of the request.
func (w *watch) request(method, body string) {
	switch {
	case method == "" || method == http.MethodGet:
		if body != "" {
			w.lose("the body", "only a POST has one")
		}
	case method != http.MethodPost:
		w.pause("method "+method, "give it an address that answers GET or POST")
	case w.keys["render"] != nil:
		w.pause("method POST in a browser", "remove render and add method and body, or fill in the form with steps")
	default:
		if w.keys["method"] = method; body != "" {
			w.keys["body"] = config.Literal(body)
		}
	}
}

func (w *watch) set(key, text string) {
	if text = strings.TrimSpace(text); text != "" {
		w.keys[key] = config.Literal(text)
	}
}

// extend adds to a key that holds a list.
func (w *watch) extend(key, text string) {
	list, _ := w.keys[key].([]string)
	if text = config.Literal(strings.TrimSpace(text)); text != "" && !slices.Contains(list, text) {
		w.keys[key] = append(list, text)
	}
}

func (w *watch) header(name, text string) {
	headers, ok := w.keys["headers"].(map[string]string)
	if !ok {
		headers = map[string]string{}
		w.keys["headers"] = headers
	}
	maps.DeleteFunc(headers, func(other, _ string) bool { return strings.EqualFold(other, strings.TrimSpace(name)) })
	headers[strings.TrimSpace(name)] = config.Literal(strings.TrimSpace(text))
}

// result checks each watch as the configuration will, and gives each its own name.
func (b *batch) result() *Result {
	result := &Result{Source: b.source}
	checker := config.Defaults("")
	names := map[string]int{}
	seen := map[string]bool{}
	var subscriptions [][]byte
	for _, w := range b.watches {
		label := oneLine(w.name)
		if site, ok := w.finish(checker); ok {
			if label == "" {
				label = site.Name
			}
			whole := label + string(encode(w.keys)) + fmt.Sprint(w.when)
			if seen[whole] {
				w.note("a second watch of this name comes to the same site, which is printed once")
			} else {
				seen[whole] = true
				label = uniqueName(label, names)
				if label != site.Name {
					w.set("name", label)
				}
				result.Keys = append(result.Keys, encode(w.keys))
				if keys := w.subscription(label, checker); keys != nil {
					subscriptions = append(subscriptions, keys)
				}
			}
		}
		if label == "" {
			label = w.place
		}
		if w.skip != "" {
			w.notes = []string{"not imported: " + oneLine(w.skip)}
		}
		for _, text := range w.notes {
			result.Notes = append(result.Notes, Note{label, text})
		}
	}
	result.Notes = append(result.Notes, b.notes...)
	if b.always != "" {
		result.Notes = append(result.Notes, Note{Text: b.always})
	}
	result.YAML, result.Sites = config.SiteYAML(result.Keys...)+subscriptionsYAML(subscriptions), len(result.Keys)
	return result
}

// finish sets the URL and drops, with a note, whatever the configuration would refuse.
func (w *watch) finish(checker *config.Config) (site config.Site, ok bool) {
	if w.skip != "" {
		return site, false
	}
	site, err := checker.SiteFromJSON(encode(map[string]any{"url": config.Literal(w.url)}))
	if err != nil {
		w.skip = strings.TrimPrefix(err.Error(), "url: ")
		return site, false
	}
	w.set("url", site.URL)
	if site.Fetch.Username != "" || site.Fetch.Password != "" {
		w.keys["auth"] = map[string]string{
			"username": config.Literal(site.Fetch.Username), "password": config.Literal(site.Fetch.Password.Reveal()),
		}
	}
	if _, fragment, _ := strings.Cut(w.url, "#"); strings.IndexAny(fragment, "/!") == 0 {
		w.lose("the address's # part", "check with `whatsnew preview` that "+scope.Host(site.URL)+" shows the page without it")
	}
	if _, err := checker.SiteFromJSON(encode(w.keys)); err != nil {
		w.dropRefused(checker)
	}
	if w.keys["jq"] != nil && (w.keys["select"] != nil || !suggestsJSON(site.URL)) {
		w.note("jq works on JSON answers only; " +
			"if the address gives HTML with JSON in a script, select the visible text instead")
	}
	for key, setting := range w.keys {
		// One tag by itself would be split at its commas.
		if list, isList := setting.([]string); isList && len(list) == 1 && key != "tags" {
			w.keys[key] = list[0]
		}
	}
	return site, true
}

func suggestsJSON(address string) bool {
	address = strings.ToLower(address)
	return strings.Contains(address, "json") || strings.Contains(address, "api")
}

func (w *watch) dropRefused(checker *config.Config) {
	for _, key := range slices.Sorted(maps.Keys(w.keys)) {
		refused := func(setting any) bool {
			_, err := checker.SiteFromJSON(encode(map[string]any{
				"url": w.keys["url"], "depth": 0, "render": w.keys["render"], "method": w.keys["method"], key: setting,
			}))
			if err != nil {
				w.note("not carried over: %v", err)
			}
			return err != nil
		}
		switch setting := w.keys[key].(type) {
		case []string:
			kept := slices.DeleteFunc(slices.Clone(setting), func(item string) bool { return refused(item) })
			// With only some of its selectors, a site would miss changes in the rest.
			if w.keys[key] = kept; len(kept) == 0 || key == "select" && len(kept) < len(setting) {
				delete(w.keys, key)
			}
			if key == "select" && w.keys[key] == nil {
				w.note("the whole page is compared")
			}
		case map[string]string:
			if key == "headers" {
				maps.DeleteFunc(setting, func(name, text string) bool { return refused(map[string]string{name: text}) })
			} else if refused(setting) {
				delete(w.keys, key)
			}
		case []any:
			kept := slices.DeleteFunc(slices.Clone(setting), func(step any) bool { return refused([]any{step}) })
			if refused(setting) {
				w.keys[key] = kept[:min(len(kept), config.MaxSteps)]
				w.pause("a step", "write it again")
			}
		default:
			if refused(setting) {
				delete(w.keys, key)
			}
		}
	}
}

// uniqueName numbers the second and later uses of a name.
func uniqueName(name string, uses map[string]int) string {
	const longest = 120
	if runes := []rune(name); len(runes) > longest {
		name = strings.TrimSpace(string(runes[:longest]))
	}
	for unique, key := name, strings.ToLower(name); ; {
		if uses[strings.ToLower(unique)] == 0 {
			uses[strings.ToLower(unique)] = 1
			return unique
		}
		uses[key]++
		unique = fmt.Sprintf("%s (%d)", name, uses[key])
	}
}

func encode(keys map[string]any) []byte {
	data, _ := json.Marshal(keys) //nolint:errchkjson // strings, numbers, and lists and maps of strings
	return data
}

// oneLine makes text from a file fit for a name, and safe for a terminal.
func oneLine(line string) string { return strings.Join(strings.Fields(text.Harmless(line)), " ") }
