package ui

import (
	"slices"
	"strconv"
	"strings"

	"whatsnew/cmd/internal/config"
	"whatsnew/cmd/internal/service"
)

// field is one input of the form for a site: a key, or a part of one.
type field struct {
	config.Key
	Parent string // the key that it is a part of, if any

	Value, Placeholder, Problem string
}

// ID names the input.
func (f *field) ID() string { return strings.TrimPrefix(f.Parent+"-"+f.Name, "-") }

// Hint says what to type.
func (f *field) Hint() string {
	if f.Input == config.List || f.Input == config.Pairs {
		return strings.TrimSpace(f.Help + " One a line.")
	}
	return f.Help
}

// Lines reports whether the field takes several lines.
func (f *field) Lines() bool {
	return f.Input == config.List || f.Input == config.Pairs || f.Input == config.LongText
}

// typed returns what the form that was sent holds for the field.
func (f *field) typed(v *visit) string {
	if f.Input == config.Checkbox {
		return strconv.FormatBool(v.form(f.ID()) != "")
	}
	return strings.ReplaceAll(v.form(f.ID()), "\r\n", "\n")
}

// typedForm returns a key's value as it is typed into the form.
func typedForm(name string, value any) string {
	key, _ := config.FindSiteKey(name)
	switch value := value.(type) {
	case []any: // an item a line, even if it is a mapping, as a step is
		lines := make([]string, len(value))
		for i, item := range value {
			lines[i] = strings.ReplaceAll(key.Format(item), "\n", " ")
		}
		return strings.Join(lines, "\n")
	case map[string]any:
		if key.Input == config.LongText {
			return string(service.Keys(value).JSON())
		}
	}
	return strings.TrimSpace(key.Format(value))
}

// credential is the inputs of one secret key.
type credential struct {
	config.Key
	Fields  []*field
	Saved   bool // and not to be removed
	Entered bool // before a preview or a refusal, and not saved yet
}

// group is a part of the form. All but the first can be folded away.
type group struct {
	Title, Summary string
	Fields         []*field
	Credentials    []*credential
}

// Open reports whether the group holds something that the user has set or must see.
func (g *group) Open() bool {
	return slices.ContainsFunc(g.Credentials, func(c *credential) bool { return c.Saved || c.Entered }) ||
		slices.ContainsFunc(g.inputs(), func(f *field) bool { return f.Problem != "" || f.Value != "" && f.Value != f.Placeholder })
}

func (g *group) inputs() []*field {
	all := slices.Clone(g.Fields)
	for _, c := range g.Credentials {
		all = append(all, c.Fields...)
	}
	return all
}

// groupsOf makes the form's inputs from the table of keys, filled in with a site's settings.
func groupsOf(site service.Site, defaults config.Site) (groups []*group) {
	given, byDefault, saved := site.Settings(), defaults.InForce(), site.Credentials()
	inForce := byDefault
	if site.Scheduled() {
		inForce = site.InForce()
	}
	for _, keys := range config.SiteKeyGroups() {
		g := &group{Title: keys.Title, Summary: keys.Summary}
		for _, key := range keys.Keys {
			switch {
			case key.FileOnly || key.Name == "paused": // that has a button on the site's page
			case key.Secret:
				g.Credentials = append(g.Credentials, credentialOf(key, slices.Contains(saved, key.Name)))
			default:
				value := given[key.Name]
				if key.Input == config.Checkbox || key.Input == config.Choice {
					value = inForce[key.Name] // the API takes other spellings
				}
				g.Fields = append(g.Fields, &field{
					Key: key, Value: typedForm(key.Name, value), Placeholder: typedForm(key.Name, byDefault[key.Name]),
				})
			}
		}
		groups = append(groups, g)
	}
	return groups
}

func credentialOf(key config.Key, saved bool) *credential {
	c := &credential{Key: key, Saved: saved}
	for _, part := range key.Parts {
		c.Fields = append(c.Fields, &field{Key: part, Parent: key.Name})
	}
	if c.Fields == nil {
		c.Fields = []*field{{Key: key}}
	}
	return c
}
