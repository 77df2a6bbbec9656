package notify

import (
	"fmt"
	"regexp"
)

// Condition is one `when` of a subscription. All that is set in it must hold.
type Condition struct {
	Added   *regexp.Regexp // from ParsePattern: a block matches now and did not before
	Removed *regexp.Regexp // a block matched before and does not now
	Numbers bool           // a number changed
	Below   *float64       // the page's value changed, and is now less than this
	Above   *float64
}

// ParsePattern reads the regular expression of `added` or `removed`, which matches in any case.
func ParsePattern(text string) (*regexp.Regexp, error) {
	if _, err := regexp.Compile(text); err != nil {
		return nil, fmt.Errorf(`%w; to match one of ( ) [ ] + * ? $ itself, put \ before it`, err)
	}
	return regexp.Compile("(?i)" + text)
}
