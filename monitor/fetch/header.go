package fetch

import (
	"errors"
	"fmt"
	"net/http"
	"net/mail"
	"strconv"
	"time"

	"golang.org/x/net/http/httpguts"
)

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

// CheckHeader reports what keeps a header from being sent. The error does not hold the value.
func CheckHeader(name, value string) error {
	if !httpguts.ValidHeaderFieldName(name) {
		return fmt.Errorf("headers: %.40q is not a header name; use letters, digits and hyphens", name)
	}
	if !httpguts.ValidHeaderFieldValue(value) {
		return fmt.Errorf("headers: the value of %s holds a line break or control character; take it out", name)
	}
	return nil
}
