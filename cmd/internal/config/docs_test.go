package config

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestExamplesInTheDocsLoad(t *testing.T) {
	pages, _ := filepath.Glob("../../../docs/*.md")
	examples := 0
	for _, page := range append(pages, "../../../README.md") {
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readText(t, page), -1) {
			if !strings.HasPrefix(block[1], "# urls.yaml") {
				examples++
				t.Run(filepath.Base(page), func(t *testing.T) { loadExample(t, block[1]) })
			}
		}
	}
	if examples == 0 {
		t.Error("there are no examples")
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	_, err := load(t, "zzzzzzzzz:\nsites: {zzzzzzzzz: }\nsmtp: {zzzzzzzzz: }\nsubscriptions: {zzzzzzzzz: }\nweb: {zzzzzzzzz: }", NeedAll)
	lists := regexp.MustCompile(`the keys here are (.*)`).FindAllStringSubmatch(err.Error(), -1)
	wantEqual(t, "the number of sections", len(lists), 5)
	reference, example := readText(t, "../../../docs/configuration.md"), readText(t, "../../../config.example.yaml")
	for _, list := range lists {
		for key := range strings.SplitSeq(list[1], ", ") {
			if !regexp.MustCompile("(?m)^\\| [^|]*`"+key+"`").MatchString(reference) || !strings.Contains(example, key+":") {
				t.Errorf("%s is missing from docs/configuration.md or config.example.yaml", key)
			}
		}
	}
}
