package config

import (
	"errors"
	"fmt"
	"strings"

	"whatsnew/monitor/extract"
)

func checkSelect(v value, text string) (string, error) {
	return text, v.compile(text, extract.Settings{Select: []string{text}})
}

func checkIgnore(v value, text string) (string, error) {
	return text, v.compile(text, extract.Settings{Ignore: []string{text}})
}

func checkIgnoreText(v value, text string) (string, error) {
	return text, v.compile(text, extract.Settings{IgnoreText: []string{text}})
}

func checkJQ(v value, text string) (string, error) {
	return text, v.compile(text, extract.Settings{JQ: text})
}

// checkCSS checks a selector for the browser, which takes no XPath.
func checkCSS(v value, text string) (string, error) {
	if strings.IndexAny(text, "/(") == 0 {
		return "", fmt.Errorf("%q is XPath; write a CSS selector", text)
	}
	return checkSelect(v, text)
}

// compile checks the selector, regular expression or jq program that settings holds as text.
func (v value) compile(text string, settings extract.Settings) error {
	if written, _ := v.written(); !hasVariable(written) {
		v.warnOfComment(fmt.Sprintf("%q", text))
	}
	return v.r.once([3]string{v.key, text}, func() error {
		if _, err := extract.Compile(settings); err != nil {
			// Both this error and the problem start with the key.
			_, cause, _ := strings.Cut(err.Error(), " ")
			return errors.New(cause)
		}
		return nil
	})
}

// filter reads a single filter; an empty one undoes a default.
func (v value) filter(into *string, check func(value, string) (string, error)) {
	var list []string
	if *into != "" {
		list = []string{*into}
	}
	if v.list(&list, check); len(list) > 1 {
		v.fail("expected one value, not a list")
	}
	*into = strings.Join(list, "")
}
