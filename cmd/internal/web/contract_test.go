package web

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"whatsnew/cmd/internal/web/api"
)

type object = map[string]any

// client calls the API, and holds each request and answer to the OpenAPI document.
type client struct {
	*fixture
	paths     object
	schemas   *jsonschema.Compiler
	router    *http.ServeMux
	succeeded map[string]bool // by operation
}

func (f *fixture) client() *client {
	f.t.Helper()
	doc, err := jsonschema.UnmarshalJSON(strings.NewReader(f.get(api.Prefix + "/openapi.json").is(200).body))
	f.must(err)
	c := &client{f, doc.(object)["paths"].(object), jsonschema.NewCompiler(), http.NewServeMux(), map[string]bool{}}
	closeSchemas(doc, false)
	c.schemas.AssertFormat()
	f.must(c.schemas.AddResource("openapi.json", doc))
	for _, operation := range c.operations() {
		c.router.Handle(operation, http.NotFoundHandler())
	}
	return c
}

// closeSchemas forbids the fields that the document does not name. As published it allows
// them, so that adding one breaks no client.
func closeSchemas(node any, underProperties bool) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			closeSchemas(item, false)
		}
	case object:
		for key, child := range node {
			closeSchemas(child, key == "properties")
			schema, isSchema := child.(object)
			if isSchema && (key == "schema" || key == "items" || underProperties) && (schema["required"] == nil || schema["properties"] != nil) {
				schema["unevaluatedProperties"] = false
			}
		}
	}
}

// operations returns the documented ones, as in "GET /changes".
func (c *client) operations() (all []string) {
	for path, item := range c.paths {
		for method := range item.(object) {
			if method != "parameters" {
				all = append(all, strings.ToUpper(method)+" "+path)
			}
		}
	}
	slices.Sort(all)
	return all
}

// call makes a request that must get this status, and returns the decoded answer.
func (c *client) call(status int, method, path, body string) object {
	c.t.Helper()
	got := c.ask(method, api.Prefix+path, body, "Authorization", "Bearer "+token, "Content-Type", "application/json").is(status)
	address, err := url.Parse(path)
	c.must(err)
	_, pattern := c.router.Handler(&http.Request{Method: method, URL: address})
	if pattern == "" {
		c.t.Fatalf("%s %s is not in the document", method, path)
	}
	template, method := strings.TrimPrefix(pattern, method+" "), strings.ToLower(method)
	operation := c.paths[template].(object)[method].(object)
	at := "#/paths/" + url.PathEscape(strings.ReplaceAll(template, "/", "~1")) + "/" + method
	if status >= 400 {
		return c.validate("#/components/responses/Error", got.body)
	}

	c.succeeded[pattern] = true
	parameters, _ := json.Marshal(operation["parameters"])
	for name := range address.Query() {
		if !strings.Contains(string(parameters), `"name":"`+name+`"`) && !strings.Contains(string(parameters), "/parameters/"+name) {
			c.t.Errorf("%s: the parameter %s is not in the document", pattern, name)
		}
	}
	if body != "" {
		c.validate(at+"/requestBody", body)
	}
	response, documented := operation["responses"].(object)[strconv.Itoa(status)].(object)
	content, _ := response["content"].(object)
	if types := slices.Collect(maps.Keys(content)); !documented || strings.Join(types, "") != got.header.Get("Content-Type") {
		c.t.Fatalf("%s: %d with type %q is not in the document", pattern, status, got.header.Get("Content-Type"))
	}
	if content["application/json"] == nil {
		return object{"body": got.body}
	}
	return c.validate(fmt.Sprintf("%s/responses/%d", at, status), got.body)
}

func (c *client) validate(at, body string) object {
	c.t.Helper()
	schema, err := c.schemas.Compile("openapi.json" + at + "/content/application~1json/schema")
	c.must(err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(body))
	c.must(err)
	if err := schema.Validate(value); err != nil {
		c.t.Errorf("%v\n%s", err, body)
	}
	return value.(object)
}

// read is call for a GET that succeeds.
func (c *client) read(format string, args ...any) object {
	c.t.Helper()
	return c.call(200, http.MethodGet, fmt.Sprintf(format, args...), "")
}

// list returns one field of each item of a list, which it reads two items at a time.
func (c *client) list(name, field, format string, args ...any) (values []string) {
	c.t.Helper()
	path := fmt.Sprintf(format, args...)
	if !strings.Contains(path, "?") {
		path += "?"
	}
	for cursor := any(""); cursor != nil; {
		page := c.read("%s&limit=2&cursor=%s", path, cursor)
		for _, item := range page[name].([]any) {
			values = append(values, fmt.Sprint(item.(object)[field]))
		}
		cursor = page["next"]
	}
	return values
}

// same checks a value by how it prints.
func (f *fixture) same(what string, got any, want string) {
	f.t.Helper()
	if fmt.Sprint(got) != want {
		f.t.Errorf("%s: got %v, want %s", what, got, want)
	}
}
