package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"whatsnew/cmd/internal/config"
)

// readURLWatch reads urls.yaml: one YAML document a job.
func (b *batch) readURLWatch(content string) error {
	b.source = "urlwatch"
	roots, err := config.ParseYAML(content)
	if err != nil {
		return err
	}
	for _, root := range roots {
		var data any
		if keepText(root); root.Decode(&data) != nil {
			return fmt.Errorf(`the job on line %d has a key twice, or a key that is not text; `+
				`jobs are separated by a line of "---"`, root.Line)
		}
		jobs, isList := data.([]any)
		if !isList {
			jobs = []any{data}
		}
		for _, job := range jobs {
			if settings := asRecord(job); settings["report"] != nil || settings["display"] != nil {
				return errors.New("these are urlwatch's own settings; import urls.yaml, which is in the same folder")
			}
			if address := asText(job); likeness(address) > 0 { // a list of addresses, written as YAML
				job = map[string]any{"url": address}
			}
			readJob(b.add(fmt.Sprintf("line %d", root.Line)), asRecord(job))
		}
	}
	b.always = `urlwatch's schedule, reporters and job_defaults are not in this file; ` +
		`sites get the default schedule, and digests need "subscriptions:"`
	return nil
}

// keepText has each value decoded as it is written: a cookie 007 is not the number 7.
// Data that is sent as JSON keeps its numbers.
func keepText(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" && node.Tag != "!!merge" {
		node.Tag = "!!str"
	}
	sendsJSON := slices.ContainsFunc(node.Content, func(key *yaml.Node) bool { return key.Value == "data_as_json" })
	for i, child := range node.Content {
		if !sendsJSON || i%2 == 0 || node.Content[i-1].Value != "data" {
			keepText(child)
		}
	}
}

func readJob(w *watch, job record) {
	w.name, w.url = job.text("name"), job.text("url")
	if address := job.text("navigate"); address != "" {
		w.url, job["use_browser"] = address, true
	}
	if isSet(job.take("use_browser")) || strings.EqualFold(asText(job["kind"]), "browser") {
		w.keys["render"] = true
		w.set("wait_for", cssFromXPath(cmp.Or(job.text("wait_for_selector"), job.text("wait_for"))))
	}
	if w.url == "" {
		if w.skip = "the job has no url"; job["command"] != nil {
			w.skip = "the job runs a command, and whatsnew watches only web addresses"
		}
		return
	}
	if job.isOff("enabled") {
		w.keys["paused"] = true
	}
	readRequest(w, job)
	readData(w, job)
	w.set("charset", job.text("encoding"))
	for _, tag := range job.texts("tags") {
		w.extend("tags", tag)
	}
	if tries := job.text("max_tries"); isSet(tries) {
		w.keys["fail_after"] = numberOrText(tries)
	}
	readFilters(w, job.take("filter"))
	readFilters(w, job.take("filters")) // as webchanges has it

	job.drop("kind")
	for _, key := range job.remaining() {
		w.lose(key, map[string]string{
			"ssl_no_verify": "certificates are always verified, so give the site a ca_file",
			"diff_tool":     "whatsnew runs no programs",
			"wait_until":    "wait_for can name an element to wait for",
		}[key])
	}
}

func readRequest(w *watch, job record) {
	if agent := job.text("useragent"); agent != "" {
		w.header("User-Agent", agent)
	}
	if cookies := entries(job["cookies"]); cookies != nil {
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(cookies)) {
			pairs = append(pairs, name+"="+asText(cookies[name]))
		}
		if job.drop("cookies"); len(pairs) > 0 {
			w.header("Cookie", strings.Join(pairs, "; "))
		}
	}
	readHeaders(w, job)
	proxy, other := job.text("https_proxy"), job.text("http_proxy")
	if strings.HasPrefix(strings.ToLower(w.url), "http:") {
		proxy, other = other, proxy
	}
	if w.set("proxy", proxy); other != "" && other != proxy {
		w.lose("the proxy for the other scheme", "a site has one proxy")
	}
	if timeout := job.text("timeout"); timeout == "0" {
		w.lose("timeout 0", "every request has a time limit")
	} else if timeout != "" {
		w.set("timeout", timeout+"s")
	}
	if isSet(job.take("ignore_cached")) {
		w.keys["verify_every"] = 0
	}
}

// readData reads a job's method and data, which is text, a form's fields, or what webchanges sends as JSON.
func readData(w *watch, job record) {
	method, data, asJSON := strings.ToUpper(job.text("method")), job.take("data"), isSet(job.take("data_as_json"))
	if data == nil {
		w.request(method, "")
		return
	}
	body, isText := data.(string)
	contentType := "application/x-www-form-urlencoded"
	if asJSON {
		contentType = "application/json"
	}
	var err error
	switch {
	case isText:
	case asJSON:
		var encoded []byte
		encoded, err = json.Marshal(data)
		body = string(encoded)
	default:
		body = encodeForm(entries(data))
	}
	if err != nil || body == "" && isSet(data) {
		w.pause("data in this form", "add method: POST and the body")
		return
	}
	w.request(cmp.Or(method, http.MethodPost), body)
	headers, _ := w.keys["headers"].(map[string]string)
	hasType := slices.ContainsFunc(slices.Collect(maps.Keys(headers)),
		func(name string) bool { return strings.EqualFold(name, "Content-Type") })
	if w.keys["body"] != nil && !hasType {
		w.header("Content-Type", contentType)
	}
}

func encodeForm(fields map[string]any) string {
	form := url.Values{}
	for name, field := range fields {
		values, isList := field.([]any)
		if !isList {
			values = []any{field}
		}
		for _, value := range values {
			form.Add(name, asText(value))
		}
	}
	return form.Encode()
}

// readHeaders reads `headers`, which both tools have. Any other form is left, to be noted.
func readHeaders(w *watch, settings record) {
	headers := entries(settings["headers"])
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if headers[name] != nil {
			w.header(name, asText(headers[name]))
		}
	}
	if headers != nil {
		settings.drop("headers")
	}
}

// numberOrText keeps a number from being printed in quotes.
func numberOrText(text string) any {
	var number float64
	if json.Unmarshal([]byte(text), &number) == nil {
		return number
	}
	return text
}

// readFilters reads a job's chain of filters: a list, or an old "name:argument,name".
func readFilters(w *watch, chain any) {
	items, isList := chain.([]any)
	if old, isText := chain.(string); isText {
		for item := range strings.SplitSeq(old, ",") {
			name, argument, _ := strings.Cut(item, ":")
			items = append(items, map[string]any{name: argument})
		}
	} else if !isList && chain != nil {
		items = []any{chain}
	}
	for _, item := range items {
		filters := asRecord(item)
		if name := asText(item); name != "" {
			filters[strings.ToLower(name)] = nil
		}
		for _, name := range slices.Sorted(maps.Keys(filters)) {
			readFilter(w, name, filters[name])
		}
	}
}

// readFilter reads one filter, whose argument is its main option or an object of options.
func readFilter(w *watch, name string, argument any) {
	options := asRecord(argument)
	main := func(option string) string {
		if value, ok := argument.(string); ok {
			return value
		}
		value, _ := options.take(option).(string)
		return value
	}
	switch name {
	case "", "html2text", "strip", "striplines", "beautify", "format-json", "pretty-xml":
		return // whatsnew compares text and values in any case
	case "pdf2text":
	case "css":
		local := withoutNamespaces(options, "|")
		narrow(w, name, local(main("selector")))
		w.extend("ignore", local(options.text("exclude")))
	case "xpath":
		local := withoutNamespaces(options, ":")
		narrow(w, name, xpath(local(main("path"))))
		w.extend("ignore", xpath(local(options.text("exclude"))))
	case "element-by-tag":
		narrow(w, name, main("tag"))
	case "element-by-id", "element-by-class", "element-by-style":
		attribute := strings.TrimPrefix(name, "element-by-")
		if value := strings.TrimSpace(main(attribute)); value != "" {
			narrow(w, name, attributeSelector(attribute, value))
		} else {
			narrow(w, name, "")
		}
	case "jq":
		earlier, _ := w.keys["jq"].(string)
		if w.set("jq", main("query")); earlier != "" {
			w.keys["jq"] = fmt.Sprintf("%s | %s", earlier, w.keys["jq"])
		}
	case "grepi":
		pattern := main("re")
		ignoreText(w, name, pattern, wholeLine("", pattern))
	case "re.sub":
		pattern := main("pattern")
		// A fixed replacement hides differences just as a removal does.
		if replacement, _ := options.take("repl").(string); strings.Contains(replacement, `\`) ||
			replacement != "" && asText(replacement) == "" {
			w.lose("filter re.sub with this repl", "whatsnew leaves text out but does not rewrite it")
		} else {
			ignoreText(w, name, pattern, fromPython(pattern))
		}
	default:
		w.lose("filter "+name, map[string]string{
			"shellpipe": "whatsnew runs no programs",
			"grep":      "all lines are compared, so narrow the page with select",
		}[name])
		return
	}
	options.drop("method") // html or xml, which the answer shows
	for _, option := range options.remaining() {
		w.lose(fmt.Sprintf("%s of filter %s", option, name), "")
	}
}

// withoutNamespaces returns a function that drops a filter's prefixes from a
// selector, as whatsnew knows XML elements by their local names.
func withoutNamespaces(options record, separator string) func(selector string) string {
	var prefixes []string
	for prefix := range entries(options.take("namespaces")) {
		prefixes = append(prefixes, regexp.QuoteMeta(prefix+separator))
	}
	if len(prefixes) == 0 {
		return strings.Clone
	}
	slices.Sort(prefixes)
	pattern, err := regexp.Compile(`(^|[^\w-])(?:` + strings.Join(prefixes, "|") + `)([\w*])`)
	if err != nil { // the prefixes are too many, or not text
		return strings.Clone
	}
	return func(selector string) string { return pattern.ReplaceAllString(selector, "$1$2") }
}

// narrow applies a selector to what the earlier filters left.
func narrow(w *watch, filter, selector string) {
	selector = strings.TrimSpace(selector)
	earlier, _ := w.keys["select"].([]string)
	switch {
	case selector == "":
		w.lose("filter "+filter+" with no value", "a value that starts with # needs quotes")
	case len(earlier) == 0:
		w.extend("select", selector)
	case isXPath(earlier[0]) || strings.Contains(earlier[0], ",") || strings.ContainsAny(selector, "/(, >+~"):
		w.lose(fmt.Sprintf("filter %s %q", filter, selector), "all that the filter before it selects is compared")
	default:
		earlier[0] += " " + selector
	}
}

func ignoreText(w *watch, filter, pattern, translated string) {
	switch {
	case pattern == "":
		w.lose("filter "+filter+" with no pattern", "")
	case regexp.MustCompile(`(^|[^?P])</?[a-zA-Z!]|\w="`).MatchString(pattern):
		w.lose(fmt.Sprintf("filter %s %q", filter, pattern), "it matches markup, and whatsnew compares only text")
	case regexp.MustCompile(`\(\?[a-z]*s|\[\\s\\S\]`).MatchString(pattern):
		w.lose(fmt.Sprintf("filter %s %q", filter, pattern), "it spans lines, so use select or ignore for that part")
	default:
		// Spaces at either end of a value would be trimmed.
		if translated != strings.TrimSpace(translated) {
			translated = "(?:" + translated + ")"
		}
		w.extend("ignore_text", translated)
	}
}
