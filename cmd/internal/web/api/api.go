// Package api serves the JSON API that openapi.yaml describes.
package api

import (
	_ "embed"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"whatsnew/cmd/internal/service"
	"whatsnew/cmd/internal/web/access"
	"whatsnew/cmd/internal/web/reply"
)

// Prefix is the path under which the API lives.
const Prefix = "/api/v1"

//go:embed openapi.yaml
var openAPI []byte

var document = sync.OnceValues(func() (doc map[string]any, err error) {
	err = yaml.Unmarshal(openAPI, &doc)
	return doc, err
})

// Route is one operation of the API.
type Route struct {
	Method, Path string
	status       int
	answer       answer
}

// An answer gives a value to send as JSON, or nil for no body, or a service.File to download.
type answer func(*http.Request) (any, error)

// API is the handler of everything under /api/.
type API struct {
	*service.Service
	gate *access.Gate
	mux  *http.ServeMux
}

// New returns the API.
func New(b *service.Service, gate *access.Gate) *API {
	a := &API{Service: b, gate: gate, mux: http.NewServeMux()}
	allowed := map[string][]string{}
	for _, route := range a.Routes() {
		a.mux.Handle(route.Method+" "+Prefix+route.Path, a.handler(route))
		allowed[route.Path] = append(allowed[route.Path], route.Method)
	}
	for path, methods := range allowed {
		list := strings.Join(slices.Sorted(slices.Values(methods)), ", ")
		a.mux.HandleFunc(Prefix+path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", list)
			a.Fail(w, r, service.Refuse(http.StatusMethodNotAllowed, "this address takes %s", list))
		})
	}
	a.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		a.Fail(w, r, service.Refuse(http.StatusNotFound, "there is no such operation; %s/openapi.json lists them", Prefix))
	})
	return a
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := a.gate.Admit(r); err != nil {
		a.Fail(w, r, err)
		return
	}
	a.mux.ServeHTTP(w, r)
}

func (a *API) handler(route Route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		value, err := route.answer(r)
		file, isFile := value.(service.File)
		switch {
		case err != nil:
			a.Fail(w, r, err)
		case isFile:
			reply.Download(w, file)
		case value == nil:
			w.WriteHeader(route.status)
		default:
			send(w, route.status, value)
		}
	}
}

// Fail answers with an error.
func (a *API) Fail(w http.ResponseWriter, r *http.Request, err error) {
	status, message := reply.Explain(a.Log, r, err)
	send(w, status, map[string]string{"error": message})
}

func send(w http.ResponseWriter, status int, value any) {
	reply.WriteStatus(w, "application/json", status)
	_ = json.NewEncoder(w).Encode(value) // the client has gone
}

// listed gives a page of a list under a name, with the cursor of the next or null.
func listed[T any](name string, list service.List[T]) map[string]any {
	answer := map[string]any{name: append([]T{}, list.Items...), "next": nil}
	if list.Next != "" {
		answer["next"] = list.Next
	}
	return answer
}

// readKeys reads the request's JSON object; an empty body is an empty one.
func readKeys(r *http.Request) (service.Keys, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil || len(body) == 0 {
		return service.Keys{}, err
	}
	return service.ParseKeys(body)
}
