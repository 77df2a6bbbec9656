package importer

import (
	"regexp"
	"strings"

	"whatsnew/cmd/internal/config"
)

// readBrowserSteps carries over those of changedetection.io's steps that whatsnew has a match for.
func readBrowserSteps(w *watch, settings record) {
	var steps []any
	add := func(action, target string) map[string]string {
		step := map[string]string{action: config.Literal(cssFromXPath(target))}
		steps = append(steps, step)
		return step
	}
	saved, _ := settings.take("browser_steps").([]any)
	for _, item := range saved {
		step := asRecord(item)
		operation, selector := step.text("operation"), step.text("selector")
		value, _ := step["optional_value"].(string)
		switch {
		case operation == "" || operation == "Choose one" || operation == "Goto site" && steps == nil:
			// The form saves its empty rows, and a first step that only opens the page.
		case operation == "Make all child elements visible": // hidden text is compared in any case
		case operation == "Remove elements":
			w.extend("ignore", selector)
		case operation == "Wait for seconds" || operation == "Wait for text":
			w.lose(`the step "`+operation+`"`, "a wait step can name an element to wait for")
		case isTemplate(selector + value):
			w.pause("the Jinja template in a step", "write that step out")
		case operation == "Click element" || operation == "Check checkbox" || operation == "Uncheck checkbox":
			add("click", selector)
		case operation == "Click element if exists":
			add("click", selector)
			w.note("the click on %s fails if that is missing; remove the step if it only closes a consent dialog", selector)
		case operation == "Enter text in field":
			add("fill", selector)["with"] = config.Literal(value)
		case operation == "Wait for text in element":
			add("wait", selector)
		case operation == "Scroll down":
			add("scroll", "end")
		default:
			w.pause(`the step "`+operation+`"`, "put a click, fill, wait or scroll in its place")
		}
	}
	if steps != nil {
		w.keys["steps"], w.keys["render"] = steps, true
	}
}

// cssFromXPath translates the paths that changedetection.io's picker writes, such as
// /html/body/div[2]/a and //*[@id="menu"]/li. Any other selector stays as it is.
func cssFromXPath(selector string) string {
	step := regexp.MustCompile(`^(//?)(\*|[A-Za-z][\w-]*)(?:\[(\d+)\]|\[@([\w-]+)=["']([^"']*)["']\])?`)
	var css strings.Builder
	for rest := strings.TrimPrefix(selector, "xpath="); rest != ""; {
		match := step.FindStringSubmatch(rest)
		if match == nil {
			return selector
		}
		rest = rest[len(match[0]):]
		axis, tag, position, attribute := match[1], match[2], match[3], match[4]
		if css.Len() > 0 {
			css.WriteString(map[string]string{"/": " > ", "//": " "}[axis])
		}
		switch {
		case attribute != "":
			css.WriteString(strings.TrimPrefix(tag, "*") + attributeSelector(attribute, match[5]))
		case position == "":
			css.WriteString(tag)
		case tag == "*":
			css.WriteString(":nth-child(" + position + ")")
		default:
			css.WriteString(tag + ":nth-of-type(" + position + ")")
		}
	}
	return css.String()
}
