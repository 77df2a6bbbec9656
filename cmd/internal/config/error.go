package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const maxProblemsShown = 50

// Problem is one thing wrong with a configuration.
type Problem struct {
	File    string // "" for keys that come from no file
	Line    int    // 0 if it is on no line
	Key     string // the key whose value is at fault, if any
	Message string

	part Needs  // it matters only to commands that need this; 0 for all
	site string // and only to this site, if any
}

// String returns the problem as `file:line: key: message`.
func (p Problem) String() string {
	text := p.Message
	if p.Key != "" {
		text = p.Key + ": " + text
	}
	switch {
	case p.File == "":
		return text
	case p.Line == 0:
		return p.File + ": " + text
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, text)
}

// Error lists what is wrong with a configuration, in the order of its lines.
type Error struct{ Problems []Problem }

func (e *Error) Error() string {
	var lines []string
	for i, problem := range e.Problems {
		if i == maxProblemsShown {
			lines = append(lines, fmt.Sprintf("and %d more", len(e.Problems)-i))
			break
		}
		lines = append(lines, problem.String())
	}
	return strings.Join(lines, "\n")
}

// newError returns nil for no problems.
func newError(problems []Problem) error {
	if len(problems) == 0 {
		return nil
	}
	slices.SortStableFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Message, b.Message))
	})
	// An anchored value is read once for each alias of it.
	return &Error{Problems: slices.CompactFunc(problems, func(a, b Problem) bool { return a.String() == b.String() })}
}

// nearestKey is nearest, but knows what other programs call our keys.
func nearestKey(word string, keys []string) string {
	synonyms := map[string]string{
		"schedule": "interval every frequency cron", "select": "filter filters css xpath selector", "name": "title",
		"render": "javascript js browser", "headers": "useragent cookie cookies",
		"url": "address link", "username": "user login",
		"email": "to mail recipient", "webhook": "url", "host": "server",
		"sites": "urls watches jobs pages", "listen": "port bind host",
		"subscriptions": "notify notifications", "database": "db postgres", "tls": "ssl", "from": "sender",
		"charset": "encoding", "body": "data payload", "tags": "group groups labels", "when": "trigger condition conditions",
	}
	for _, key := range keys {
		if slices.Contains(strings.Fields(synonyms[key]), fold(word)) {
			return key
		}
	}
	return nearest(word, keys)
}

// nearest returns the choice that word is most likely a slip for, or "".
func nearest(word string, choices []string) string {
	word = fold(word)
	if len(word) > 100 {
		return ""
	}
	best, bestDistance := "", len(word)/3+2
	for _, choice := range choices {
		folded := fold(choice)
		distance := editDistance(word, folded)
		if min(len(word), len(folded)) >= 3 && (strings.Contains(folded, word) || strings.Contains(word, folded)) {
			distance = min(distance, 2)
		}
		if distance < bestDistance {
			best, bestDistance = choice, distance
		}
	}
	return best
}

// editDistance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func editDistance(a, b string) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, above, row = above, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			row[j] = above[j-1]
			if a[i-1] != b[j-1] {
				row[j] = 1 + min(above[j-1], above[j], row[j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}

// fold makes max_pages, Max-Pages and maxPages one word.
func fold(word string) string {
	return strings.ToLower(strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.TrimSpace(word)))
}
