package importer

import (
	"slices"
	"strings"

	"whatsnew/cmd/internal/config"
)

// condition holds the keys of one `when`.
type condition map[string]any

// readTriggers turns the texts that changedetection.io waits for, to come or to go, into conditions.
func readTriggers(w *watch, sources []record) {
	for _, setting := range [][2]string{{"trigger_text", "added"}, {"text_should_not_be_present", "removed"}} {
		for _, from := range sources {
			for _, rule := range from.texts(setting[0]) {
				flags, pattern := readTextRule(rule)
				if flags = strings.ReplaceAll(flags, "i", ""); flags != "" { // `when` matches in any case
					pattern = "(?" + flags + ")" + pattern
				}
				w.when = append(w.when, condition{setting[1]: config.Literal(fromPython(pattern))})
			}
		}
	}
}

// readRestock turns price limits into conditions. sources are the watch and then its tags, the
// first of which that says so overrides it. Without limits, every change is reported.
func readRestock(w *watch, sources []record) {
	from := sources[0]
	if i := slices.IndexFunc(sources[1:], func(tag record) bool { return isSet(tag["overrides_watch"]) }); i >= 0 {
		from = sources[1+i]
	}
	var settings record
	for _, key := range []string{"restock_settings", restockKey} { // as older and newer releases have it
		if settings == nil || from[key] != nil {
			settings = asRecord(from[key])
		}
	}
	if isSet(settings["price_change_threshold_percent"]) {
		w.lose("price_change_threshold_percent", "a change of price counts however small")
	}
	before := len(w.when)
	if !settings.isOff("follow_price_changes") {
		for _, limit := range [][2]string{{"price_change_min", "below"}, {"price_change_max", "above"}} {
			if price := settings.text(limit[0]); isSet(price) {
				w.when = append(w.when, condition{limit[1]: numberOrText(price)})
			}
		}
	}
	const inStock, outOfStock = "in ?stock", "out ?of ?stock|sold ?out"
	switch stock := settings.text("in_stock_processing"); {
	case len(w.when) == before:
		w.lose("restock detection", "price, availability and the page's other text are all compared")
	case stock == "all_changes":
		w.when = append(w.when, condition{"added": inStock + "|" + outOfStock},
			condition{"removed": inStock + "|" + outOfStock})
	case stock != "off":
		w.when = append(w.when, condition{"added": inStock}, condition{"removed": outOfStock})
	}
}

// readConditions carries over rules that compare the page's number with a limit, if there are no others.
func readConditions(w *watch, settings record) {
	rules, _ := settings.take("conditions").([]any)
	anyOf := strings.EqualFold(asText(settings["conditions_match_logic"]), "any")
	var conditions []condition
	for _, item := range rules {
		rule := asRecord(item)
		operator := rule.text("operator")
		if operator == "" || operator == "None" {
			continue
		}
		key := map[string]string{"<": "below", ">": "above"}[operator]
		if key == "" || rule.text("field") != "extracted_number" {
			w.lose("conditions", "a subscription's when does much the same")
			return
		}
		if anyOf || conditions == nil {
			conditions = append(conditions, condition{})
		}
		conditions[len(conditions)-1][key] = numberOrText(rule.text("value"))
	}
	w.when = append(w.when, conditions...)
}

// subscription returns the keys of a subscription to this site under its conditions, or nil.
// With only some of its conditions it would miss changes, so one that is refused undoes them all.
func (w *watch) subscription(name string, checker *config.Config) []byte {
	if w.when == nil {
		return nil
	}
	trial := encode(map[string]any{"webhook": "https://example.org/", "when": w.when})
	if _, err := checker.SubscriptionFromJSON(trial); err != nil {
		w.note("not carried over: %v", err)
		return nil
	}
	w.note(`its triggers and limits are the "when" of a subscription, ` +
		`which is printed as a comment until you give it a destination`)
	name = config.Literal(name)
	return encode(map[string]any{"name": name, "email": "you@example.org", "sites": []string{name}, "when": w.when})
}

// subscriptionsYAML returns subscriptions as a comment, as their destinations are not known.
func subscriptionsYAML(subscriptions [][]byte) string {
	if subscriptions == nil {
		return ""
	}
	section := strings.TrimSpace(config.ListYAML("subscriptions", subscriptions...))
	return "\n# Give each of these its email or webhook, and remove the # from the start of their lines.\n" +
		"#" + strings.ReplaceAll(section, "\n", "\n#") + "\n"
}
