package config

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"whatsnew/monitor/text"
	"whatsnew/notify"
)

// readConditions reads `when`: one condition, or a list of which any may hold.
func readConditions(v value) (conditions []notify.Condition) {
	items, _ := v.items()
	for _, item := range items {
		s := item.subsection("{added: in stock} or {below: 40}")
		before := len(v.r.problems)
		condition := readCondition(s)
		switch s.close(); {
		case len(v.r.problems) > before || !item.isMapping():
		case condition == notify.Condition{}:
			item.fail("there is no condition; add one of added, removed, numbers: true, below and above, or remove it")
		case condition.Below != nil && condition.Above != nil && *condition.Below <= *condition.Above:
			item.fail("no value is both below %[1]v and above %[2]v; "+
				"for either, write a list: [{below: %[1]v}, {above: %[2]v}]",
				*condition.Below, *condition.Above)
		default:
			conditions = append(conditions, condition)
		}
	}
	return conditions
}

func readCondition(s *section) (condition notify.Condition) {
	added, removed := s.get("added"), s.get("removed")
	for _, pattern := range []value{added, removed} {
		pattern.refuseLostValue()
		pattern.warnOfComment("the part before the #")
	}
	set(added, &condition.Added, parsePattern)
	set(removed, &condition.Removed, parsePattern)
	set(s.get("numbers"), &condition.Numbers, parseBool)
	set(s.get("below"), &condition.Below, parseLimit)
	set(s.get("above"), &condition.Above, parseLimit)
	return condition
}

// parsePattern cleans a pattern as a page's text is cleaned: a pasted no-break space would never match.
func parsePattern(pattern string) (*regexp.Regexp, error) {
	return notify.ParsePattern(text.Clean(pattern))
}

// parseLimit reads a number that a page's value is compared with.
func parseLimit(text string) (*float64, error) {
	digits := strings.TrimFunc(text, func(r rune) bool { return r == ' ' || unicode.Is(unicode.Sc, r) })
	limit, err := strconv.ParseFloat(digits, 64)
	if err != nil || math.IsNaN(limit) || math.IsInf(limit, 0) {
		return nil, fmt.Errorf("%q is not a plain number; write one such as 40 or 1250.50, with no unit and no comma", text)
	}
	return &limit, nil
}
