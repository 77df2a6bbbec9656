// Package lang knows what pages say in each language: stock phrases, from one YAML file a language,
// and figures such as dates, ages and prices.
package lang

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"whatsnew/monitor/text"
)

// Concept is a key of the language files.
type Concept string

// The concepts.
const (
	Accept         Concept = "accept"          // a button that answers a consent dialog
	Cookies        Concept = "cookies"         // what a consent dialog is about
	Dismiss        Concept = "dismiss"         // a button that closes a box
	Command        Concept = "command"         // a link or button that works the page
	CommandOpening Concept = "command_opening" // the first words of one
	Related        Concept = "related"         // the title of a list of suggestions
	Rotating       Concept = "rotating"        // the title of a box that is refilled by itself
	Widget         Concept = "widget"          // a stock line of a feedback box or an advertisement
	Step           Concept = "step"            // a link to the page before or after
	Paging         Concept = "paging"          // a word of a pager
	ListSize       Concept = "list_size"       // how many entries a list has
	Browser        Concept = "browser"         // a word of a warning about the visitor's browser
	Copyright      Concept = "copyright"
	NeedsScripts   Concept = "needs_scripts"
	Loading        Concept = "loading"
	SignIn         Concept = "sign_in"
	ChallengeTitle Concept = "challenge_title" // of a page that asks whether the visitor is a robot
	ChallengeText  Concept = "challenge_text"
	Apology        Concept = "apology" // what may stand before NotFound
	NotFound       Concept = "not_found"
	NotFoundText   Concept = "not_found_text"
	Outage         Concept = "outage"
	Generated      Concept = "generated"   // labels the time at which a program made the page
	Built          Concept = "built"       // does so only with a time of day
	Updated        Concept = "updated"     // labels the time of the last refresh, or the present time
	Today          Concept = "today"       // labels the present date
	Posted         Concept = "posted"      // labels the age of a post
	Preposition    Concept = "preposition" // may stand between a label and its time
	Took           Concept = "took"        // labels how long a page took to make
	Countdown      Concept = "countdown"
	RequestID      Concept = "request_id"
	Counter        Concept = "counter"      // what readers' doings are counted in
	NoComments     Concept = "no_comments"  // stands in place of such a count at first
	Audience       Concept = "audience"     // how many are on the site now
	CounterLine    Concept = "counter_line" // a whole phrase around such a count
	Traffic        Concept = "traffic"      // the title of a box that counts visits
	Weather        Concept = "weather"
	Sky            Concept = "sky" // a word of an everyday forecast
	NameDay        Concept = "name_day"
	Bound          Concept = "bound"  // makes a limit of the figure after it
	Status         Concept = "status" // says whether something is open or can be had
	Street         Concept = "street" // a word of a postal address

	one        Concept = "one"     // stands for the number in an age
	roughly    Concept = "roughly" // may stand before an age
	ageSeconds Concept = "age_seconds"
	ageMinutes Concept = "age_minutes"
	ageHours   Concept = "age_hours"
	ageDays    Concept = "age_days"
)

//go:embed *.yaml
var files embed.FS

// phrases holds one concept's phrases in all languages. The index by their first bytes is the only
// filter in front of them, and is made from them.
type phrases struct {
	all     []string
	byStart map[[2]byte][]string
}

var concepts = sync.OnceValue(func() map[Concept]phrases {
	concepts := map[Concept]phrases{}
	names, _ := fs.Glob(files, "*.yaml")
	for _, name := range names {
		var file map[Concept][]string
		data, _ := files.ReadFile(name)
		if err := yaml.Unmarshal(data, &file); err != nil {
			panic(fmt.Sprintf("the embedded %s: %v", name, err))
		}
		for concept, list := range file {
			p := concepts[concept]
			if p.all = append(p.all, list...); p.byStart == nil {
				p.byStart = map[[2]byte][]string{}
			}
			for _, phrase := range list {
				p.byStart[startOf(phrase)] = append(p.byStart[startOf(phrase)], phrase)
			}
			concepts[concept] = p
		}
	}
	return concepts
})

func startOf(s string) (start [2]byte) {
	if copy(start[:], s); start[0] < utf8.RuneSelf && (start[1] < 'a' || start[1] > 'z') {
		start[1] = 0 // a word of one letter is followed by anything
	}
	return start
}

// match returns the length of the longest phrase that a normalised text starts with, or 0.
func (p phrases) match(s string) (length int) {
	for _, phrase := range p.byStart[startOf(s)] {
		stem, anyEnding := strings.CutSuffix(phrase, "*")
		rest, found := strings.CutPrefix(s, stem)
		if anyEnding {
			rest = strings.TrimLeftFunc(rest, unicode.IsLetter)
		}
		if found && isBoundary(s, len(s)-len(rest)) {
			length = max(length, len(s)-len(rest))
		}
	}
	return length
}

// isBoundary reports whether a word can start or end at an offset.
func isBoundary(s string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(s[:at])
	after, _ := utf8.DecodeRuneInString(s[at:])
	return !unicode.IsLetter(before) || !unicode.IsLetter(after) || text.IsUnspaced(before) || text.IsUnspaced(after)
}

func normalise(s string) string {
	return text.WithoutNumbers(strings.ReplaceAll(strings.ToLower(s), "’", "'"))
}

// A Label is a short text made ready for matching: in lower case, with # for numbers, and without
// the marks around it.
type Label string

// LabelOf returns the label of a text. That of a long text matches nothing.
func LabelOf(s string) Label {
	const longest = 120
	if len(s) > longest {
		return text.Ellipsis
	}
	return Label(normalise(strings.TrimFunc(s, func(r rune) bool { return !text.IsAlphanumeric(r) })))
}

// Is reports whether the label is one of a concept's phrases and nothing more.
func (l Label) Is(c Concept) bool { return l != "" && concepts()[c].match(string(l)) == len(l) }

// Starts reports whether the label starts with one of a concept's phrases.
func (l Label) Starts(c Concept) bool { return concepts()[c].match(string(l)) > 0 }

// Without returns the label less a phrase of the concept at its start.
func (l Label) Without(c Concept) Label {
	rest := string(l[concepts()[c].match(string(l)):])
	return Label(strings.TrimLeftFunc(rest, func(r rune) bool { return r != '#' && !unicode.IsLetter(r) }))
}

// WithoutLast returns the label less a phrase of the concept at its end.
func (l Label) WithoutLast(c Concept) Label {
	for at := range string(l) {
		if isBoundary(string(l), at) && l[at:].Is(c) {
			return Label(strings.TrimRight(string(l[:at]), " :"))
		}
	}
	return l
}

// Ends reports whether the label ends with one of a concept's phrases.
func (l Label) Ends(c Concept) bool { return l.WithoutLast(c) != l }

// Index returns the offset of the first word of a text at which one of the concept's phrases starts, or -1.
func (c Concept) Index(s string) int {
	for at := range text.Words(s) {
		if concepts()[c].match(normalise(s[at:])) > 0 {
			return at
		}
	}
	return -1
}

// In reports whether a text holds one of the concept's phrases.
func (c Concept) In(s string) bool {
	p, s := concepts()[c], normalise(s)
	inWord := false
	for at, r := range s {
		if (!inWord || r >= utf8.RuneSelf && isBoundary(s, at)) && r != ' ' && p.match(s[at:]) > 0 {
			return true
		}
		inWord = unicode.IsLetter(r)
	}
	return false
}
