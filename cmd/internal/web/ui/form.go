package ui

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"whatsnew/cmd/internal/config"
	"whatsnew/cmd/internal/service"
	"whatsnew/monitor/extract"
	"whatsnew/store"
)

// form is the form that adds or edits a site.
type form struct {
	Groups []*group
	Shown  string // each field's saved value when the form was made, as JSON
	Sealed string // credentials that were entered and are not saved yet
}

func newForm(v *visit, site service.Site) (*form, error) {
	if site.ID != 0 {
		if err := site.RequireEditable(); err != nil {
			return nil, err
		}
	}
	f, shown := &form{Groups: groupsOf(site, v.Catalog.Config().SiteDefaults())}, service.Keys{}
	for _, g := range f.Groups {
		for _, field := range g.Fields {
			shown[field.Name] = field.Value
		}
	}
	f.Shown = string(shown.JSON())
	return f, nil
}

func siteForm(v *visit, site service.Site) error {
	f, err := newForm(v, site)
	if err != nil {
		return err
	}
	if site.ID == 0 {
		f.Groups[0].Fields[0].Value = v.Query.Get("url")
	}
	return v.show("form", view{"Site": site, "Form": f, "Preview": nil, "Chosen": "", "Effect": nil})
}

func submitSite(v *visit, site service.Site) error {
	f, err := newForm(v, site)
	if err != nil {
		return err
	}
	chosen := f.addChosenPart(v)
	patch, fieldsErr := f.readFields(v)
	entered, credentialsErr := f.readCredentials(v)
	maps.Copy(patch, entered)
	var preview *service.Preview
	switch err = cmp.Or(fieldsErr, credentialsErr); {
	case err != nil:
	case v.form("action") == "preview" || chosen != "":
		preview, err = v.Editor.Preview(v.ctx(), site, patch, "")
	case site.ID == 0:
		var added service.Site
		if added, err = v.Editor.Add(v.ctx(), patch); err == nil {
			return toPass(v, added, "added")
		}
	default:
		if _, err = v.Editor.Edit(v.ctx(), site, patch); err == nil {
			return toPass(v, site, "saved")
		}
	}
	var effect *service.Effect
	if selector := v.form("selector"); selector != "" && site.ID != 0 && err == nil {
		effect, err = v.Filters.Effect(v.ctx(), site, selector, 0)
	}
	f.blame(v.refusing(err), err)
	return v.show("form", view{"Site": site, "Form": f, "Preview": preview, "Chosen": chosen, "Effect": effect})
}

// addChosenPart enters the part whose button in the preview was pressed, if one was, as if it
// had been typed into its field. It returns what that does.
func (f *form) addChosenPart(v *visit) string {
	describe := func(selector string) string { return cmp.Or(extract.DescribeSelector(selector), "that part") }
	if selector := v.form("watch-part"); selector != "" {
		v.request.PostForm.Set("select", selector)
		return "only " + describe(selector) + " is watched"
	}
	selector := v.form("selector")
	if selector == "" {
		return ""
	}
	// An empty field stands for the defaults, which a site's own list replaces.
	others := cmp.Or(v.form("ignore"), f.fieldOf("ignore").Placeholder)
	v.request.PostForm.Set("ignore", others+"\n"+selector)
	return describe(selector) + " is ignored, on every page that has it"
}

// readFields returns the keys that the user has changed, nil for those that are emptied,
// and keeps what was typed for showing the form again. Changed means from what the form
// showed, so that saving it undoes nothing that was saved after it was opened.
func (f *form) readFields(v *visit) (service.Keys, error) {
	var shown map[string]string
	_ = json.Unmarshal([]byte(v.form("shown")), &shown) // without it, the form showed what is saved now
	patch, invalid := service.Keys{}, &config.Error{}
	for _, g := range f.Groups {
		for _, field := range g.Fields {
			typed, saved := field.typed(v), field.Value
			was, known := shown[field.Name]
			if typed == saved || known && typed == was {
				continue
			}
			field.Value = typed
			value, err := field.Parse(typed)
			if known && was != saved {
				err = fmt.Errorf("this has become “%s” since you opened the form; save again to replace that", saved)
			}
			if err != nil {
				invalid.Problems = append(invalid.Problems, config.Problem{Key: field.Name, Message: err.Error()})
			}
			if patch[field.Name] = value; typed == "" {
				patch[field.Name] = nil
			}
		}
	}
	if invalid.Problems != nil {
		return patch, invalid
	}
	return patch, nil
}

// readCredentials returns the credentials entered now or before a preview or a refusal,
// and seals them for the next submission: they are never written into a page.
func (f *form) readCredentials(v *visit) (entered service.Keys, err error) {
	entered = service.Keys{}
	if sealed := v.form("sealed"); sealed != "" {
		data, unsealErr := v.gate.Unseal(sealed)
		if unsealErr != nil || json.Unmarshal(data, &entered) != nil {
			err = service.Refuse(http.StatusBadRequest, "the credentials that were entered before are lost; enter them again")
		}
	}
	for _, g := range f.Groups {
		for _, c := range g.Credentials {
			err = cmp.Or(c.read(v, entered), err)
		}
	}
	if len(entered) > 0 {
		f.Sealed = v.gate.Seal(entered.JSON())
	}
	return entered, err
}

// read adds what was typed to entered, where nil stands for a removal. An empty field changes nothing.
func (c *credential) read(v *visit, entered service.Keys) (problem error) {
	if slices.Contains(v.request.PostForm["forget"], c.Name) {
		entered[c.Name] = nil
	}
	for _, field := range c.Fields {
		typed := field.typed(v)
		if typed == "" {
			continue
		}
		value, err := field.Parse(typed)
		switch {
		case err != nil:
			problem = service.KeyError(field.ID(), err.Error())
		case field.Parent == "":
			entered[c.Name] = value
		default:
			c.partsIn(entered)[field.Name] = value
		}
	}
	value, named := entered[c.Name]
	c.Saved, c.Entered = c.Saved && (!named || value != nil), value != nil
	return problem
}

// partsIn returns the parts that have been entered. After a removal, no saved part stays.
func (c *credential) partsIn(entered service.Keys) service.Keys {
	if entered.Parts(c.Name) == nil {
		parts := service.Keys{}
		if _, removed := entered[c.Name]; removed {
			for _, part := range c.Parts {
				parts[part.Name] = nil
			}
		}
		entered[c.Name] = parts
	}
	return entered.Parts(c.Name)
}

// blame puts each problem beside the field that has it.
func (f *form) blame(v *visit, err error) {
	if errors.Is(err, store.ErrNameTaken) {
		err = service.KeyError("name", v.Problem)
	}
	invalid, ok := errors.AsType[*config.Error](err)
	if !ok {
		return
	}
	var elsewhere, marked []string
	for _, problem := range invalid.Problems {
		if field := f.fieldOf(problem.Key); field != nil {
			field.Problem = strings.TrimSpace(field.Problem + " " + sentence(problem.Message))
			marked = append(marked, "“"+field.Label+"”")
		} else {
			elsewhere = append(elsewhere, problem.String())
		}
	}
	v.Problem = cmp.Or(strings.Join(elsewhere, "; "), "nothing was saved; see "+strings.Join(slices.Compact(marked), ", ")+" below")
}

// fieldOf returns the input for a problem's key, such as "depth" or "login: url", or nil.
func (f *form) fieldOf(key string) (found *field) {
	path := append(strings.FieldsFunc(key, func(r rune) bool { return strings.ContainsRune(" :.[", r) }), "", "")
	for _, g := range f.Groups {
		for _, field := range g.inputs() {
			isPart := field.Parent != "" && field.Parent == path[0]
			if field.ID() == path[0] || isPart && (found == nil || field.Name == path[1]) {
				found = field
			}
		}
	}
	return found
}
