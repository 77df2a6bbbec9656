package ui

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"whatsnew/cmd/internal/config"
	"whatsnew/cmd/internal/service"
	"whatsnew/notify/webhook"
	"whatsnew/store"
)

// subscriptionForm is what the form for a subscription shows: what is saved, or what was typed and refused.
type subscriptionForm struct {
	ID       int64  `json:"-"`
	ByMail   bool   `json:"-"`
	Revision string `json:"-"` // of the settings that the form was made from

	Name, Email, Format, Schedule, Timezone string
	Sites, Kinds, Keywords                  []string
	Health                                  bool
	When                                    []conditionFields

	Secrets []string `json:"-"` // the secret keys that are saved, or were entered
	Sealed  string   `json:"-"` // secrets that were entered and are not saved yet
}

// conditionFields is one condition of `when`. Its limits are numbers when saved, and text when typed.
type conditionFields struct {
	Added   string `json:"added,omitempty"`
	Removed string `json:"removed,omitempty"`
	Numbers bool   `json:"numbers,omitempty"`
	Below   limit  `json:"below,omitempty"`
	Above   limit  `json:"above,omitempty"`
}

type limit string

func (l *limit) UnmarshalJSON(number []byte) error {
	*l = limit(number)
	return nil
}

// Has reports whether a list of the form holds a value.
func (subscriptionForm) Has(list []string, value any) bool {
	return slices.Contains(list, fmt.Sprint(value))
}

func revisionOf(s service.Subscription) string {
	return strconv.FormatUint(xxhash.Sum64(s.Settings.JSON()), 36)
}

func newSubscriptionPage(v *visit) error {
	byMail := v.Query.Get("by") != "webhook" && hasMailServer(v)
	return showSubscriptionForm(v, subscriptionForm{ByMail: byMail, Health: true, Sites: v.Query["site"]})
}

func hasMailServer(v *visit) bool { return v.Catalog.Config().Notify.SMTP.Host != "" }

func editableSubscription(v *visit) (service.Subscription, error) {
	s, err := v.Deliveries.Subscription(v.ctx(), v.id("id"))
	switch {
	case err != nil:
		return s, err
	case s.Editable() && s.Settings == nil:
		return s, service.Refuse(http.StatusConflict, "this subscription goes by mail, and the configuration has no `smtp`")
	}
	return s, s.RequireEditable()
}

func editSubscriptionPage(v *visit) error {
	s, err := editableSubscription(v)
	if err != nil {
		return err
	}
	form := subscriptionForm{ID: s.ID, ByMail: s.Settings["email"] != nil, Revision: revisionOf(s), Secrets: s.Secrets}
	if err := json.Unmarshal(s.Settings.JSON(), &form); err != nil {
		return err
	}
	return showSubscriptionForm(v, form)
}

func showSubscriptionForm(v *visit, form subscriptionForm) error {
	names, err := v.Sites.Names(v.ctx())
	if err != nil {
		return err
	}
	form.When = append(form.When, conditionFields{}) // room for one more
	return v.show("subscription", view{
		"Form": form, "Names": names, "Formats": webhook.Formats(), "HasMailServer": hasMailServer(v),
		"Kinds": slices.DeleteFunc(store.Kinds(), store.Kind.IsHealth),
	})
}

func submitSubscription(v *visit) error {
	form := readSubscriptionForm(v)
	secrets, err := form.readSecrets(v)
	keys := form.keys()
	maps.Copy(keys, secrets)
	done := "subscribed"
	switch {
	case err != nil:
	case v.request.PathValue("id") == "":
		_, err = v.Deliveries.AddSubscription(v.ctx(), keys)
	default:
		done, err = "saved", form.save(v, keys)
	}
	if err != nil {
		return showSubscriptionForm(v.refusing(err), form)
	}
	return v.redirect("subscriptions?done=%s", done)
}

func (f *subscriptionForm) save(v *visit, keys service.Keys) error {
	saved, err := editableSubscription(v)
	if err != nil {
		return err
	}
	f.Secrets = append(f.Secrets, saved.Secrets...)
	if now := revisionOf(saved); f.Revision != now {
		f.Revision = now
		return service.Refuse(http.StatusConflict,
			"this subscription was edited after the form was opened; open it afresh, or save again to replace those edits")
	}
	_, err = v.Deliveries.EditSubscription(v.ctx(), f.ID, keys)
	return err
}

func readSubscriptionForm(v *visit) subscriptionForm {
	posted := v.request.PostForm
	f := subscriptionForm{
		ID: v.id("id"), ByMail: posted.Has("email"), Revision: v.form("revision"),
		Name: v.form("name"), Email: v.form("email"), Format: v.form("format"),
		Schedule: v.form("schedule"), Timezone: v.form("timezone"), Health: posted.Has("health"),
		Sites: linesOf(posted["sites"]), Kinds: posted["kinds"], Keywords: linesOf(posted["keywords"]),
	}
	for i := 0; posted.Has(fmt.Sprint("added-", i)); i++ {
		field := func(name string) string { return v.form(fmt.Sprint(name, "-", i)) }
		c := conditionFields{
			field("added"), field("removed"), field("numbers") != "", limit(field("below")), limit(field("above")),
		}
		if c != (conditionFields{}) {
			f.When = append(f.When, c)
		}
	}
	return f
}

func linesOf(values []string) (lines []string) {
	for line := range strings.Lines(strings.Join(values, "\n")) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// keys returns the form as a patch, in which an empty field removes its key.
func (f *subscriptionForm) keys() service.Keys {
	keys := service.Keys{
		"name": f.Name, "email": f.Email, "format": f.Format, "schedule": f.Schedule, "timezone": f.Timezone,
		"sites": f.Sites, "kinds": f.Kinds, "keywords": f.Keywords, "when": f.When,
	}
	for key, value := range keys {
		if reflect.ValueOf(value).Len() == 0 {
			keys[key] = nil
		}
	}
	keys["health"] = f.Health
	return keys
}

// readSecrets returns the secrets that were entered, now or on a form that was refused. An empty field changes nothing.
func (f *subscriptionForm) readSecrets(v *visit) (entered service.Keys, err error) {
	entered = service.Keys{}
	if sealed := v.form("sealed"); sealed != "" {
		if data, unsealErr := v.gate.Unseal(sealed); unsealErr != nil || json.Unmarshal(data, &entered) != nil {
			err = service.Refuse(http.StatusBadRequest, "the secrets that were entered before are lost; enter them again")
		}
	}
	for _, key := range v.request.PostForm["forget"] {
		if key == "secret" || key == "headers" {
			entered[key] = nil
		}
	}
	for _, key := range []string{"webhook", "secret"} {
		if typed := v.form(key); typed != "" {
			entered[key] = config.Literal(typed)
		}
	}
	headers := service.Keys{}
	for _, line := range linesOf(v.request.PostForm["headers"]) {
		name, value, found := strings.Cut(line, ":")
		if !found {
			err = service.KeyError("headers", "write each as Name: value, one a line")
			continue
		}
		headers[strings.TrimSpace(name)], entered["headers"] = config.Literal(strings.TrimSpace(value)), headers
	}
	for key, value := range entered {
		if value != nil {
			f.Secrets = append(f.Secrets, key)
		}
	}
	if len(entered) > 0 {
		f.Sealed = v.gate.Seal(entered.JSON())
	}
	return entered, err
}
