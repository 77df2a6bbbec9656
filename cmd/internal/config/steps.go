package config

import (
	"errors"

	"gopkg.in/yaml.v3"

	"whatsnew/monitor/render"
	"whatsnew/monitor/schedule"
	"whatsnew/monitor/text"
)

const (
	// MaxSteps is the most steps that a site may have.
	MaxSteps    = 50
	stepExample = `{click: "#more"}, {fill: "#search", with: tea}, {wait: .results} or {scroll: end}`
)

func readSteps(v value, into *[]render.Step) {
	items, ok := v.items()
	if !ok {
		return
	}
	if *into = nil; len(items) > MaxSteps {
		v.fail("there are %d steps; at most %d can be run", len(items), MaxSteps)
		return
	}
	for _, item := range items {
		if item.given() {
			*into = append(*into, readStep(item))
		}
	}
}

func readStep(v value) (step render.Step) {
	if v.node.Kind == yaml.ScalarNode {
		v.warnOfComment(`"` + v.node.Value + `"`)
		v.node = stepFromLine(v.node)
	}
	if !v.isMapping() {
		v.fail("a step is an action with a CSS selector; write %s", stepExample)
		return step
	}
	s := v.subsection(stepExample)
	target := value{r: v.r}
	for _, action := range []render.Action{render.Click, render.Fill, render.Wait, render.Scroll} {
		switch found := s.get(string(action)); {
		case found.node == nil:
		case step.Action != "":
			v.fail(`a step has one action, and this has %s and %s; start each with "- "`, step.Action, action)
		default:
			step.Action, target = action, found
		}
	}
	with := s.get("with")
	with.secret(&step.With)
	before := len(v.r.problems)
	target.filter(&step.Target, func(item value, text string) (string, error) {
		if step.Action == render.Scroll && isOneOf(text, "end", "bottom", "down") {
			return "end", nil
		}
		if _, err := schedule.ParseDuration(text); err == nil && step.Action == render.Wait {
			return "", errors.New("this waits for an element, not for a time; write the CSS selector of what is to appear")
		}
		return checkCSS(item, text)
	})
	switch s.close(); {
	case len(v.r.problems) > before:
	case step.Target == "":
		v.fail("a step is an action with a CSS selector; write %s", stepExample)
	case step.Action == render.Fill && with.node == nil:
		v.fail(`there is nothing to fill in; add the text, as in {fill: "#search", with: tea}`)
	case step.Action != render.Fill && with.node != nil:
		v.fail("with belongs to fill, not to %s; remove it", step.Action)
	}
	return step
}

var stepLine = text.Pattern(`(?is)^\s*(?:(fill)(?::|\s)\s*(.*?),?\s+with(?::|\s|$)\s*(.*)|(\w+)(?::|\s)\s*(.*))$`)

// stepFromLine reads a step as forms and flags give it, "click #more" or "fill #search with tea",
// into a mapping. Other text stays as it is.
func stepFromLine(line *yaml.Node) *yaml.Node {
	match := stepLine().FindStringSubmatch(line.Value)
	if match == nil {
		return line
	}
	words := match[4:]
	if match[1] != "" {
		words = []string{match[1], match[2], "with", match[3]}
	}
	step := &yaml.Node{Kind: yaml.MappingNode}
	for _, word := range words {
		node := &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: word, Line: line.Line}
		step.Content = append(step.Content, node)
	}
	return step
}

// stepsAsKeys returns steps as the file has them, with what is filled in masked.
func stepsAsKeys(steps []render.Step) []any {
	all := []any{}
	for _, step := range steps {
		keys := map[string]any{string(step.Action): step.Target}
		if step.Action == render.Fill {
			keys["with"] = step.With.String()
		}
		all = append(all, keys)
	}
	return all
}
