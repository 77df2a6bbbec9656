package main

import (
	"regexp"
	"strings"
	"testing"

	"whatsnew/cmd/internal/rig"
)

func TestManualAndCompletionsHoldAllThatHelpLists(t *testing.T) {
	t.Parallel()
	app := rig.NewPrivate(t)
	var words []string
	for _, command := range regexp.MustCompile(`(?m)^  ([a-z-]+)  +[A-Z]`).FindAllStringSubmatch(app.OK("--help"), -1) {
		words = append(words, command[1])
		help := app.OK(command[1], "--help")
		for _, flag := range regexp.MustCompile(`(?m)^ +(?:-\w, )?--(?:\[no-\])?([a-z-]+)(?:=|  )`).FindAllStringSubmatch(help, -1) {
			words = append(words, flag[1])
		}
	}
	if all := strings.Join(words, " "); !strings.Contains(all, " restore ") || !strings.Contains(all, " login-password ") {
		t.Fatalf("the help lists only %s", all)
	}
	for _, args := range [][]string{{"manual"}, {"completions", "bash"}, {"completions", "zsh"}, {"completions", "fish"}} {
		text := strings.ReplaceAll(app.OK(args...), `\-`, "-")
		for _, word := range words {
			if !strings.Contains(text, word) {
				t.Errorf("%v lacks %s", args, word)
			}
		}
	}
}
