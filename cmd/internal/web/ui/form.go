package ui

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"whatsnew/cmd/internal/config"
	"whatsnew/cmd/internal/service"
	"whatsnew/store"
)

// form is the form that adds or edits a site.
type form struct {
	Groups      []*group
	Credentials []string // the secret keys that would be in force
	Sealed      string   // credentials that were entered and are not saved yet
}

func newForm(v *visit, site service.Site) (*form, error) {
	if site.ID != 0 {
		if err := site.RequireEditable(); err != nil {
			return nil, err
		}
	}
	defaults, err := v.Editor.Defaults()
	if err != nil {
		return nil, err
	}
	f := &form{Groups: siteFields(), Credentials: site.Credentials()}
	given, inForce := site.Settings(), defaults
	if site.Scheduled() {
		inForce = site.InForce()
	}
	for _, field := range f.fields() {
		field.Placeholder = lines(defaults[field.Key])
		if field.Value = lines(given[field.Key]); field.Control == checkbox || field.Control == choice {
			field.Value = lines(inForce[field.Key]) // the API takes other spellings
		}
	}
	return f, nil
}

func (f *form) fields() (all []*field) {
	for _, g := range f.Groups {
		all = append(all, g.Fields...)
	}
	return all
}

func siteForm(v *visit, site service.Site) error {
	f, err := newForm(v, site)
	if err != nil {
		return err
	}
	if site.ID == 0 {
		f.Groups[0].Fields[0].Value = v.Query.Get("url")
	}
	return f.show(v, site, nil)
}

func (f *form) show(v *visit, site service.Site, preview *service.Preview) error {
	for _, g := range f.Groups {
		g.Open = slices.ContainsFunc(g.Fields, func(field *field) bool {
			return field.Problem != "" || field.Value != "" && field.Value != field.Placeholder ||
				field.isCredential() && len(f.Credentials) > 0
		})
	}
	return v.show("form", view{"Site": site, "Form": f, "Preview": preview})
}

func submitSite(v *visit, site service.Site) error {
	f, err := newForm(v, site)
	if err != nil {
		return err
	}
	patch := f.read(v)
	var (
		preview *service.Preview
		saved   service.Site
	)
	switch err = readCredentials(v, f, patch); {
	case err != nil:
	case v.form("action") == "preview":
		preview, err = v.Editor.Preview(v.ctx(), site, patch, "")
	case site.ID == 0:
		if saved, err = v.Editor.Add(v.ctx(), patch); err == nil {
			return v.toPass(saved, "added")
		}
	default:
		if _, err = v.Editor.Edit(v.ctx(), site, patch); err == nil {
			return v.redirect("sites/%d?done=saved", site.ID)
		}
	}
	f.blame(v.refusing(err), err)
	return f.show(v, site, preview)
}

// read returns the keys that the user has changed, nil for those that are emptied, and
// keeps what was typed for showing the form again.
func (f *form) read(v *visit) service.Keys {
	patch := service.Keys{}
	for _, field := range f.fields() {
		typed := strings.ReplaceAll(v.form(field.Key), "\r\n", "\n")
		if field.Control == checkbox {
			typed = strconv.FormatBool(typed != "")
		}
		if field.isCredential() || typed == field.Value {
			continue
		}
		switch field.Value = typed; {
		case typed == "":
			patch[field.Key] = nil
		case field.Control == checkbox:
			patch[field.Key] = typed == "true"
		case field.Control == list:
			patch[field.Key] = splitLines(typed)
		default:
			patch[field.Key] = typed
		}
	}
	return patch
}

func splitLines(text string) (items []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			items = append(items, line)
		}
	}
	return items
}

// readCredentials adds to patch the credentials entered now or for an earlier preview,
// and seals them for the next submission: they are never written into a page.
func readCredentials(v *visit, f *form, patch service.Keys) (err error) {
	entered := service.Keys{}
	if v.form("forget") != "" {
		entered = service.Keys{"auth": nil, "headers": nil, "proxy": nil}
	} else if sealed := v.form("sealed"); sealed != "" {
		data, err := v.gate.Unseal(sealed)
		if err != nil {
			return service.Refuse(http.StatusBadRequest, "the credentials that were entered before are lost; enter them again")
		}
		if entered, err = service.ParseKeys(data); err != nil {
			return err
		}
	}
	username, password := v.form(usernameField), v.request.PostForm.Get(passwordField)
	if username != "" {
		entered["auth"] = service.Keys{"username": config.Literal(username), "password": config.Literal(password)}
	} else if password != "" {
		err = service.KeyError("auth", "give the user name with the password")
	}
	if proxy := v.form(proxyField); proxy != "" {
		entered["proxy"] = proxy
	}
	if typed := splitLines(v.form(headersField)); len(typed) > 0 {
		headers := service.Keys{}
		for _, line := range typed {
			if name, value, found := strings.Cut(line, ":"); found {
				headers[name] = config.Literal(strings.TrimSpace(value))
			} else {
				err = service.KeyError("headers", "write each header as a name, a colon and a value")
			}
		}
		entered["headers"] = headers
	}
	for key, value := range entered {
		f.Credentials = slices.DeleteFunc(f.Credentials, func(set string) bool { return set == key })
		if value != nil {
			f.Credentials = append(f.Credentials, key)
		}
	}
	if slices.Sort(f.Credentials); len(entered) > 0 {
		f.Sealed = v.gate.Seal(entered.JSON())
	}
	maps.Copy(patch, entered)
	return err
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
	fields, elsewhere := f.fields(), []string{}
	for _, problem := range invalid.Problems {
		key := strings.FieldsFunc(problem.Key+" -", func(r rune) bool { return strings.ContainsRune(" :.[", r) })[0]
		if key == "auth" {
			key = usernameField
		}
		if i := slices.IndexFunc(fields, func(field *field) bool { return field.Key == key }); i >= 0 {
			fields[i].Problem = strings.TrimSpace(fields[i].Problem + " " + sentence(problem.Message))
		} else {
			elsewhere = append(elsewhere, problem.String())
		}
	}
	v.Problem = cmp.Or(strings.Join(elsewhere, "; "), "nothing was saved; see the marked fields")
}
