package office

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"whatsnew/monitor/text"
)

const (
	isoDate       = "yyyy-mm-dd"
	lastSerialDay = 2_958_465 // the end of the year 9999
)

var (
	// Day 0 of the two date systems. The first is right from March 1900 on.
	epoch1900 = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	epoch1904 = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)

	// A date such as 1/4/27 is given as ISO 8601: it means different days to different
	// readers, and it is what programs make of the locale's short date when they save.
	slashedDateCode = regexp.MustCompile(`(?i)^(\[[^\]]*\])?[md]{1,2}\\?/[md]{1,2}\\?/y+`)
	slashedDate     = regexp.MustCompile(`^\d\d?/\d\d?/\d+`)

	dateLayouts = map[string]string{
		"y": "06", "yy": "06", "yyy": "2006", "yyyy": "2006",
		"m": "1", "mm": "01", "mmm": "Jan", "mmmm": "January", "mmmmm": "Jan",
		"d": "2", "dd": "02", "ddd": "Mon", "dddd": "Monday",
		"s": "5", "ss": "05", "am/pm": "PM",
	}
)

func (s *formatSection) displayDate(days float64, epoch time.Time) string {
	if days < 0 || days > lastSerialDay {
		return general(days)
	}
	milliseconds := int64(math.Round(days * 24 * 60 * 60 * 1000))
	moment := time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC()
	var out []byte
	decimals := 0
	for i, t := range s.tokens {
		switch {
		case t.code == "h" || t.code == "hh":
			hour := moment.Hour()
			if s.twelveHours {
				hour = (hour+11)%12 + 1
			}
			out = fmt.Appendf(out, "%0*d", len(t.code), hour)
		case (t.code == "m" || t.code == "mm") && s.isMinutes(i):
			out = fmt.Appendf(out, "%0*d", len(t.code), moment.Minute())
		case strings.HasPrefix(t.code, "["): // elapsed time
			unit := map[byte]int64{'h': 3_600_000, 'm': 60_000}[t.code[1]]
			out = fmt.Appendf(out, "%0*d", len(t.code)-2, milliseconds/max(unit, 1000))
		case t.code == "0" && decimals < 3:
			out = append(out, fmt.Sprintf("%03d", milliseconds%1000)[decimals])
			decimals++
		case dateLayouts[t.code] != "":
			out = moment.AppendFormat(out, dateLayouts[t.code])
		default:
			out = append(out, t.literal...)
		}
	}
	return text.Clean(string(out))
}

// isMinutes says whether an "m" follows hours or comes before seconds.
func (s *formatSection) isMinutes(index int) bool {
	neighbour := func(step int) byte {
		for i := index + step; i >= 0 && i < len(s.tokens); i += step {
			if code := strings.TrimPrefix(s.tokens[i].code, "["); code != "" && code[0] >= 'a' {
				return code[0]
			}
		}
		return 0
	}
	return neighbour(-1) == 'h' || neighbour(1) == 's'
}
