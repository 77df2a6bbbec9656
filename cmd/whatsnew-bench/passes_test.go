package main

import (
	"strings"
	"testing"
)

func TestChosenPassesComeWithWhatTheyBuildOn(t *testing.T) {
	for flags, want := range map[string]string{
		"dynamic":        "first dynamic",
		"daemon":         "daemon",
		"daemon changed": "first changed daemon",
		"tls":            "tls tls",
	} {
		var got []string
		for _, p := range choosePasses(strings.Fields(flags)) {
			got = append(got, p.flag)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %s", flags, got, want)
		}
	}
}
