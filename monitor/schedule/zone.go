package schedule

import (
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // containers often have no zone files
)

// ParseZone finds a time zone by its IANA name, in any letter case.
func ParseZone(name string) (*time.Location, error) {
	name = strings.Join(strings.Fields(name), "_")
	if name != "" {
		for _, spelling := range []string{name, usualSpelling(name), strings.ToUpper(name)} {
			if zone, err := time.LoadLocation(spelling); err == nil {
				return zone, nil
			}
		}
	}
	return nil, fmt.Errorf("unknown time zone %q; write an IANA name, such as Europe/Berlin, America/New_York or UTC", name)
}

// usualSpelling gives each word of a zone's name the case that the tz database does.
func usualSpelling(name string) string {
	var spelt strings.Builder
	for rest := strings.ToLower(name); rest != ""; {
		var word string
		word, rest = cutWhile(rest, func(r rune) bool { return 'a' <= r && r <= 'z' })
		switch word {
		case "":
			word, rest = rest[:1], rest[1:]
		case "us", "utc", "gmt":
			word = strings.ToUpper(word)
		case "of", "au", "es":
		default:
			word = strings.ToUpper(word[:1]) + word[1:]
		}
		spelt.WriteString(word)
	}
	return spelt.String()
}
