package ui

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"whatsnew/cmd/internal/service"
	"whatsnew/cmd/internal/web/reply"
)

// view is what a template is given. It has the visit under Visit.
type view map[string]any

// visit is one request for a page. Templates use what it exports.
type visit struct {
	*UI
	writer  http.ResponseWriter
	request *http.Request
	status  int
	shownAs string // the path that the page's links lead back to, if that is not the request's

	Query    url.Values
	SignedIn bool
	Problem  string // why what was asked for was not done
}

func (u *UI) newVisit(w http.ResponseWriter, r *http.Request) *visit {
	return &visit{UI: u, writer: w, request: r, status: http.StatusOK, Query: r.URL.Query()}
}

func (v *visit) ctx() context.Context { return v.request.Context() }

func (v *visit) id(name string) int64 { return reply.PathID(v.request, name) }

func (v *visit) form(name string) string { return strings.TrimSpace(v.request.PostForm.Get(name)) }

func (v *visit) readForm() error {
	err := v.request.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return err
	}
	values := slices.Concat(slices.Collect(maps.Values(v.request.PostForm))...)
	if err != nil || !service.IsText(strings.Join(values, " ")) {
		return service.Refuse(http.StatusBadRequest, "the form is not percent-encoded UTF-8 text")
	}
	return nil
}

// Root is the way from this page to the root of the server.
func (v *visit) Root() string {
	return "./" + strings.Repeat("../", max(strings.Count(v.request.URL.EscapedPath(), "/")-1, 0))
}

// Path is this page's path from the root.
func (v *visit) Path() string {
	return cmp.Or(v.shownAs, strings.TrimLeft(v.request.URL.EscapedPath(), "/"))
}

// Here is Path with the query, exactly as it was asked for.
func (v *visit) Here() string {
	if v.request.URL.RawQuery == "" {
		return v.Path()
	}
	return v.Path() + "?" + v.request.URL.RawQuery
}

// With links to this page with parameters, given as names and values, set or, by "", removed.
func (v *visit) With(pairs ...any) string {
	query := maps.Clone(v.Query)
	query.Del("done")
	for i := 0; i+1 < len(pairs); i += 2 {
		query.Set(fmt.Sprint(pairs[i]), fmt.Sprint(pairs[i+1]))
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return strings.Join(values, "") == "" })
	return strings.TrimSuffix("./"+v.Path()+"?"+query.Encode(), "?")
}

// In reports whether the page's path begins with one of these segments.
func (v *visit) In(sections ...string) bool {
	first, _, _ := strings.Cut(v.Path(), "/")
	return slices.Contains(sections, first)
}

// Done confirms the action that redirected here. The parameter only chooses the words.
func (v *visit) Done() string {
	if done := cmp.Or(doneToSites(v.Query.Get("done")), doneToSubscriptions(v.Query.Get("done"))); done != "" {
		return done
	}
	return map[string]string{
		"added":   "The site is added. Its first pass is the baseline; what changes after that is news.",
		"ignored": "That part is ignored from now on.",
		"undone":  "That rule is undone.",
		"deleted": "The site and its history are deleted.",
		"saved":   "Saved.",
	}[v.Query.Get("done")]
}

// refusing makes the page say, with its status too, why a request was refused; nil changes nothing.
func (v *visit) refusing(err error) *visit {
	if err != nil {
		v.status, v.Problem = reply.Explain(v.Log, v.request, err)
	}
	return v
}

func (v *visit) show(name string, data view) error {
	data["Visit"] = v
	var page bytes.Buffer
	if err := v.templates()[name].ExecuteTemplate(&page, "layout", data); err != nil {
		return err
	}
	reply.WriteStatus(v.writer, "text/html; charset=utf-8", v.status)
	_, _ = page.WriteTo(v.writer) // the client has gone
	return nil
}

// say shows a page that is only a message.
func (v *visit) say(title, message string) error {
	return v.show("message", view{"Title": title, "Message": message})
}

func (v *visit) fail(err error) {
	var message string
	v.status, message = reply.Explain(v.Log, v.request, err)
	v.Problem = ""
	title := "That didn’t work"
	if v.status == http.StatusNotFound {
		title = "Not found"
	}
	if v.say(title, sentence(message)) != nil {
		http.Error(v.writer, message, v.status)
	}
}

// redirect leads to a path from the root. http.Redirect would make it absolute, and lose a proxy's prefix.
func (v *visit) redirect(format string, args ...any) error {
	v.writer.Header().Set("Location", v.Root()+fmt.Sprintf(format, args...))
	v.writer.WriteHeader(http.StatusSeeOther)
	return nil
}
