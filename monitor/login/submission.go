package login

import (
	"bytes"
	"cmp"
	"maps"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding"

	"whatsnew/monitor/text"
)

type entry struct{ name, value string }

// setting gives the form's action, method or enctype, which its button may override.
func (f *Form) setting(name string) string {
	return strings.TrimSpace(cmp.Or(attribute(f.Button, "form"+name), attribute(f.element, name)))
}

// entries gives what a browser would send, in its order, once the form is filled in.
func (f *Form) entries(settings Settings) (entries []entry) {
	unsent := maps.Clone(settings.Fields)
	for _, n := range f.controls {
		name, kind := attribute(n, "name"), typeOf(n)
		add := func(value string) { entries = append(entries, entry{name, value}) }
		given, isGiven := settings.Fields[name]
		switch {
		case kind == "image" && n == f.Button:
			prefix := strings.TrimPrefix(name+".", ".")
			entries = append(entries, entry{prefix + "x", "0"}, entry{prefix + "y", "0"})
		case name == "":
		case isGiven:
			if _, ok := unsent[name]; ok {
				add(given.Reveal())
				delete(unsent, name)
			}
		case n == f.Password:
			add(settings.Password.Reveal())
		case n == f.Username && settings.Username != "":
			add(settings.Username)
		case kind == "checkbox" || kind == "radio":
			if value, ok := lookUp(n, "value"); ok && has(n, "checked") {
				add(value)
			} else if has(n, "checked") {
				add("on")
			}
		case kind == "select":
			for _, value := range selectedValues(n) {
				add(value)
			}
		case kind == "textarea":
			add(textOf(n))
		case n == f.Button && kind == "submit" ||
			!slices.Contains([]string{"submit", "image", "button", "reset", "file"}, kind):
			add(attribute(n, "value"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unsent)) {
		entries = append(entries, entry{name, unsent[name].Reveal()})
	}
	return entries
}

func selectedValues(list *html.Node) []string {
	var all, selected []string
	for n := range list.Descendants() {
		if n.DataAtom != atom.Option || has(n, "disabled") {
			continue
		}
		value, ok := lookUp(n, "value")
		if !ok {
			value = strings.Join(strings.Fields(textOf(n)), " ")
		}
		if all = append(all, value); has(n, "selected") {
			selected = append(selected, value)
		}
	}
	if selected == nil && !has(list, "multiple") {
		return all[:min(len(all), 1)]
	}
	return selected
}

// encode gives the body that submits the form, in the form's charset or else the page's.
func (f *Form) encode(settings Settings, pageCharset string) (contentType string, body []byte, err error) {
	entries := f.entries(settings)
	labels := append(strings.Fields(attribute(f.element, "accept-charset")), pageCharset)
	if charset, named := text.Charset(labels...); named {
		encoder := encoding.HTMLEscapeUnsupported(charset.NewEncoder())
		for i := range entries {
			if entries[i].value, err = encoder.String(entries[i].value); err != nil {
				return "", nil, err
			}
		}
	}

	if strings.EqualFold(f.setting("enctype"), "multipart/form-data") {
		var out bytes.Buffer
		parts := multipart.NewWriter(&out)
		for _, e := range entries {
			if err := parts.WriteField(e.name, e.value); err != nil {
				return "", nil, err
			}
		}
		err = parts.Close()
		return parts.FormDataContentType(), out.Bytes(), err
	}
	pairs := make([]string, len(entries))
	for i, e := range entries {
		pairs[i] = url.QueryEscape(e.name) + "=" + url.QueryEscape(e.value)
	}
	return "application/x-www-form-urlencoded", []byte(strings.Join(pairs, "&")), nil
}
