package main

import (
	"slices"
	"strconv"
)

// siteFlags are a site's keys on the command line. The configuration reads their values,
// so they take what the file takes.
type siteFlags struct {
	Depth       string   `group:"Settings for a URL" placeholder:"N" help:"Levels of links to follow; 0 is the page alone. Default: 20."`
	MaxPages    string   `group:"Settings for a URL" placeholder:"N" help:"Most pages to watch. Default: 200."`
	Delay       string   `group:"Settings for a URL" placeholder:"TIME" help:"Pause between requests. Default: 1s."`
	Connections string   `group:"Settings for a URL" placeholder:"N" help:"Requests at once. Default: 1."`
	Timeout     string   `group:"Settings for a URL" placeholder:"TIME" help:"Limit for each request. Default: 60s."`
	Budget      string   `group:"Settings for a URL" placeholder:"N" help:"Most requests in a pass; 0 is no limit. Default: auto."`
	Scope       string   `group:"Settings for a URL" placeholder:"path|host" help:"Stay under the URL's path (the default), or take the whole host."`
	Include     []string `group:"Settings for a URL" placeholder:"GLOB" sep:"none" help:"Follow only addresses like this."`
	Exclude     []string `group:"Settings for a URL" placeholder:"GLOB" sep:"none" help:"Leave out addresses like this."`
	Select      []string `group:"Settings for a URL" placeholder:"SELECTOR" sep:"none" help:"Compare only this part (CSS or XPath); '' undoes it."`
	Ignore      []string `group:"Settings for a URL" placeholder:"SELECTOR" sep:"none" help:"Leave this part out."`
	IgnoreText  []string `group:"Settings for a URL" placeholder:"REGEXP" sep:"none" help:"Leave this text out."`
	JQ          *string  `group:"Settings for a URL" placeholder:"PROGRAM" name:"jq" help:"Compare only this part of a JSON document."`
	Strict      *bool    `group:"Settings for a URL" negatable:"" help:"Report every difference in visible text."`
	Render      *bool    `group:"Settings for a URL" negatable:"" help:"Load pages in headless Chromium."`
	WaitFor     *string  `group:"Settings for a URL" placeholder:"SELECTOR" help:"With --render, wait until this matches."`
}

// keys returns the flags that were given, under their names in the configuration.
func (f *siteFlags) keys() map[string]any {
	keys := map[string]any{}
	for key, value := range map[string]string{
		"depth": f.Depth, "max_pages": f.MaxPages, "delay": f.Delay, "connections": f.Connections,
		"timeout": f.Timeout, "budget": f.Budget, "scope": f.Scope,
	} {
		if n, err := strconv.Atoi(value); err == nil {
			keys[key] = n // so that the YAML shows it unquoted
		} else if value != "" {
			keys[key] = value
		}
	}
	for key, list := range map[string][]string{
		"include": f.Include, "exclude": f.Exclude, "select": f.Select, "ignore": f.Ignore, "ignore_text": f.IgnoreText,
	} {
		if list != nil {
			keys[key] = slices.DeleteFunc(slices.Clone(list), func(item string) bool { return item == "" })
		}
	}
	given(keys, "jq", f.JQ)
	given(keys, "strict", f.Strict)
	given(keys, "render", f.Render)
	given(keys, "wait_for", f.WaitFor)
	return keys
}

func given[T any](keys map[string]any, key string, value *T) {
	if value != nil {
		keys[key] = *value
	}
}
