package importer

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"whatsnew/monitor/schedule"
)

const needsSubscription = `add a destination under "subscriptions:"`

// readWatches turns a backup's watches into sites, oldest first.
func (b *batch) readWatches(from backup) {
	b.source = "changedetection.io"
	global := readGlobals(b, from)
	created := make(map[string]float64, len(from.watches))
	for uuid, settings := range from.watches {
		created[uuid] = asRecord(settings).number("date_created")
	}
	for _, uuid := range slices.SortedFunc(maps.Keys(created), func(a, b string) int {
		return cmp.Or(cmp.Compare(created[a], created[b]), cmp.Compare(a, b))
	}) {
		w := b.add(oneLine(uuid))
		readWatch(w, asRecord(from.watches[uuid]), global)
		files := []string{from.headers["."], from.headers[uuid]}
		tags, _ := w.keys["tags"].([]string)
		for _, tag := range tags {
			files = append(files, from.headers[tagHeadersFile(tag)])
		}
		for line := range strings.Lines(strings.Join(files, "\n")) {
			if name, text, ok := strings.Cut(line, ":"); ok && !strings.HasPrefix(strings.TrimSpace(name), "#") {
				w.header(name, text)
			}
		}
		headers, _ := w.keys["headers"].(map[string]string)
		if slices.ContainsFunc(slices.Collect(maps.Values(headers)), isTemplate) {
			w.lose("the Jinja template in a header", "it is sent as it is written")
		}
	}
	b.always = "earlier snapshots are not imported; each site's history starts with its first pass"
}

// tagHeadersFile returns the name of the file that holds the headers for a tag's watches.
func tagHeadersFile(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title),
		func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	return "headers-" + strings.Join(words, "") + ".txt"
}

// globals are the settings that a watch inherits.
type globals struct {
	interval           time.Duration
	timeout            float64
	backend            string
	paused             bool
	headers            map[string]any
	ignore, ignoreText []string
	tags               map[string]any
}

func readGlobals(b *batch, from backup) globals {
	requests, application := asRecord(from.settings["requests"]), asRecord(from.settings["application"])
	g := globals{
		interval:   cmp.Or(readInterval(requests), 3*time.Hour), // changedetection.io's own default
		timeout:    requests.number("timeout"),
		backend:    application.text("fetch_backend"),
		paused:     isSet(application["all_paused"]),
		headers:    chosenHeaders(entries(from.settings["headers"])),
		ignore:     application.texts("global_subtractive_selectors"),
		ignoreText: application.texts("global_ignore_text"),
		tags:       map[string]any{},
	}
	maps.Copy(g.tags, entries(application["tags"]))
	maps.Copy(g.tags, from.tags)

	all := &watch{}
	if isSet(application["notification_urls"]) {
		all.lose("notification_urls", needsSubscription)
	}
	for _, key := range []string{
		"all_muted", "empty_pages_are_a_change", "ignore_status_codes", "render_anchor_tag_content",
		"rss_reader_mode", "webdriver_delay",
	} {
		if isSet(application[key]) {
			all.lose(key, "")
		}
	}
	if isSet(requests["default_ua"]) || len(g.headers) < len(entries(from.settings["headers"])) {
		all.lose("the default User-Agent", "whatsnew gives its own name, unless a site's headers say otherwise")
	}
	for _, uuid := range slices.Sorted(maps.Keys(g.tags)) {
		if tag := asRecord(g.tags[uuid]); isSet(tag["url_match_pattern"]) {
			all.lose("url_match_pattern of the tag "+tag.text("title"), "only the watches that name the tag get its filters")
		}
	}
	if isSet(requests["proxy"]) || isSet(requests["extra_proxies"]) {
		all.lose("proxy", `set proxy under "defaults:"`)
	}
	if isSet(asRecord(requests["time_schedule_limit"])["enabled"]) {
		all.lose("time_schedule_limit", "a cron schedule can keep to days and hours")
	}
	for _, text := range all.notes {
		b.notes = append(b.notes, Note{"global settings", text})
	}
	return g
}

// chosenHeaders leaves out the global headers with which changedetection.io passes for a browser.
func chosenHeaders(headers map[string]any) map[string]any {
	headers = maps.Clone(headers)
	maps.DeleteFunc(headers, func(name string, _ any) bool {
		return slices.Contains([]string{"user-agent", "accept", "accept-encoding"}, strings.ToLower(name))
	})
	return headers
}

// readInterval returns the time between checks, or 0 if none is set.
func readInterval(settings record) time.Duration {
	parts := asRecord(settings.take("time_between_check"))
	hours := parts.number("hours") + 24*(parts.number("days")+7*parts.number("weeks"))
	seconds := parts.number("seconds") + 60*(parts.number("minutes")+60*hours)
	seconds = cmp.Or(seconds, 60*settings.number("minutes_between_check"))
	const longest = 100 * 365 * 24 * 3600
	if seconds > 0 {
		return time.Duration(min(seconds, longest) * float64(time.Second))
	}
	return 0
}

func readWatch(w *watch, settings record, global globals) {
	w.name, w.url = cmp.Or(settings.text("title"), settings.text("page_title")), settings.text("url")
	if address, ok := strings.CutPrefix(w.url, "source:"); ok {
		w.url = address
		w.lose("source:", "the page's text is compared, not its markup")
	}
	if isTemplate(w.url) {
		w.skip = "its address is a Jinja template, and a site has a fixed one"
		return
	}
	interval := readInterval(settings)
	if isSet(settings.take("time_between_check_use_default")) || interval == 0 {
		interval = global.interval
	}
	w.set("schedule", schedule.Every(interval).String())
	if isSet(settings.take("paused")) || global.paused {
		w.keys["paused"] = true
	}
	readFetching(w, settings, global)

	filters := []record{settings}
	for _, uuid := range settings.texts("tags") {
		tag := asRecord(global.tags[uuid])
		w.extend("tags", oneLine(tag.text("title")))
		filters = append(filters, tag)
	}
	for title := range strings.SplitSeq(settings.text("tag"), ",") { // as old releases have them
		w.extend("tags", oneLine(title))
	}
	readWatchFilters(w, filters, global)
	readTriggers(w, filters)
	readConditions(w, settings)
	switch processor := settings.text("processor"); processor {
	case "", "text_json_diff":
	case "restock_diff":
		readRestock(w, filters)
	default:
		w.lose("processor "+processor, "the page's text is compared, so select the part that matters")
	}
	for _, from := range filters {
		noteLeftovers(w, from)
	}
}

func isTemplate(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%")
}

func readFetching(w *watch, settings record, global globals) {
	backend := settings.text("fetch_backend")
	if backend == "" || strings.EqualFold(backend, "system") {
		backend = global.backend
	}
	if backend != "" && !strings.EqualFold(backend, "html_requests") {
		if w.keys["render"] = true; !strings.EqualFold(backend, "html_webdriver") {
			w.lose("fetch_backend "+backend, "the page is loaded in the local Chromium")
		}
	}
	readBrowserSteps(w, settings)
	switch method, body := strings.ToUpper(settings.text("method")), settings.text("body"); {
	case w.keys["render"] != nil: // the browser sends neither
	case method == http.MethodPost && isTemplate(body):
		w.request(method, "")
		w.pause("the Jinja template in the body", "write the body out")
	default:
		w.request(method, body)
	}
	readHeaders(w, record{"headers": global.headers})
	readHeaders(w, settings)
	if timeout := time.Duration(min(global.timeout, 86400)) * time.Second; timeout > time.Minute { // else ours is as long
		w.set("timeout", schedule.FormatDuration(timeout))
	}
}

// readWatchFilters adds up the filters of a watch, its tags and the global settings.
func readWatchFilters(w *watch, sources []record, global globals) {
	var include, ignore, ignoreText []string
	for _, from := range sources {
		include = slices.Concat(include, from.texts("include_filters"), from.texts("css_filter"))
		ignore = append(ignore, from.texts("subtractive_selectors")...)
		ignoreText = append(ignoreText, from.texts("ignore_text")...)
	}
	readIncludes(w, include)
	for _, selector := range append(ignore, global.ignore...) {
		w.extend("ignore", withoutPrefix(selector))
	}
	for _, rule := range append(ignoreText, global.ignoreText...) {
		w.extend("ignore_text", wholeLine(readTextRule(rule)))
	}
}

func readIncludes(w *watch, filters []string) {
	var programs []string
	whole := false
	for _, filter := range filters {
		switch prefix, rest, _ := strings.Cut(filter, ":"); strings.ToLower(prefix) {
		case "jq", "jqraw":
			programs = append(programs, strings.TrimSpace(rest))
		case "json":
			program, ok := jqFromJSONPath(rest)
			if programs = append(programs, program); !ok {
				whole = true
				w.lose("the filter "+filter, "the whole document is compared, until you write it as jq")
			}
		default:
			w.extend("select", withoutPrefix(filter))
		}
	}
	switch {
	case whole || len(programs) == 0:
	case len(programs) == 1:
		w.set("jq", programs[0])
	default:
		w.set("jq", "("+strings.Join(programs, "), (")+")")
	}
}

// withoutPrefix returns a selector less its xpath: or xpath1:.
func withoutPrefix(selector string) string {
	if prefix, rest, _ := strings.Cut(selector, ":"); strings.EqualFold(prefix, "xpath") ||
		strings.EqualFold(prefix, "xpath1") {
		return xpath(rest)
	}
	return selector
}

// noteLeftovers names each setting of a watch or tag that is in use and still unread.
func noteLeftovers(w *watch, settings record) {
	for _, key := range []string{"filter_text_added", "filter_text_removed", "filter_text_replaced"} {
		if settings.isOff(key) {
			w.lose(key+": false", "added, removed and replaced text are all reported")
		}
	}
	if isSet(asRecord(settings.take("time_schedule_limit"))["enabled"]) {
		w.lose("time_schedule_limit", "a cron schedule can keep to days and hours")
	}
	for _, key := range settings.remaining() {
		if !isState(key) {
			w.lose(key, map[string]string{
				"notification_urls":  needsSubscription,
				"notification_muted": "leave the site out of a subscription's sites",
				"extract_text":       "all the selected text is compared",
				"proxy":              "give the site a proxy",
				"webdriver_delay":    "wait_for can name an element to wait for",
			}[key])
		}
	}
}

// isState reports whether a key is changedetection.io's bookkeeping, a default
// that it writes to every watch, or something that whatsnew always does.
func isState(key string) bool {
	for _, prefix := range []string{"_", "last_", "previous_md5", "processor", "browser_steps_", "time_between_check"} {
		if strings.HasPrefix(key, prefix) {
			return true
		}
	}
	return slices.Contains(strings.Fields(`uuid date_created check_count fetch_time history newest_history_key viewed page_title
		content-type content_type remote_server_reply consecutive_filter_failures notification_alert_count has_ldjson_price_data
		restock in_stock in_stock_only follow_price_changes restock_settings conditions_match_logic notification_format
		filter_failure_notification_send trim_text_whitespace strip_ignored_lines use_page_title_in_list extract_title_as_title
		fetch_backend method overrides_watch llm_change_summary_mode llm_backend_profile llm_evaluation_cache`), key)
}
