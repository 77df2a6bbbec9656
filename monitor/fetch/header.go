package fetch

import (
	"errors"
	"net/http"
	"net/mail"
	"strconv"
	"strings"
	"time"
)

// UserAgent returns the User-Agent for a version of whatsnew. contact, if set,
// tells webmasters how to reach whoever runs it.
func UserAgent(version, contact string) string {
	agent := "whatsnew"
	if version = strings.Trim(version, "v() "); version != "" {
		agent += "/" + escape(version, "()")
	}
	if contact = strings.TrimSpace(contact); contact != "" {
		agent += " (+" + escape(contact, `()\`) + ")"
	}
	return agent
}

// ParseTime reads an HTTP date, also with a numeric zone or a one-digit day as servers send them.
func ParseTime(text string) (time.Time, bool) {
	if text == "" {
		return time.Time{}, false
	}
	t, err := http.ParseTime(text)
	if err != nil {
		t, err = mail.ParseDate(text)
	}
	return t.UTC(), err == nil
}

// RetryAfter returns how long an answer asks to be left alone, or 0. A date
// counts from the answer's own Date, since the server's clock may be wrong.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	const longest = 365 * 24 * time.Hour
	values := header["Retry-After"]
	if len(values) == 0 {
		return 0
	}
	if seconds, err := strconv.ParseFloat(values[0], 64); (err == nil || errors.Is(err, strconv.ErrRange)) && seconds > 0 {
		return time.Duration(min(seconds, longest.Seconds()) * float64(time.Second))
	}
	until, ok := ParseTime(values[0])
	if !ok {
		return 0
	}
	if date, ok := ParseTime(header.Get("Date")); ok {
		now = date
	}
	return min(max(0, until.Sub(now)), longest)
}
