package config

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"whatsnew/monitor/schedule"
	"whatsnew/monitor/text"
)

// set reads a value with a parser.
func set[T any](v value, into *T, parser func(text string) (T, error)) {
	if v.node == nil {
		return
	}
	v.parse(func(text string) error {
		parsed, err := parser(text)
		if err == nil {
			*into = parsed
		}
		return err
	})
}

func anyText(text string) (string, error) { return text, nil }

// isOneOf reports whether text is one of these lower-case words, in any case.
func isOneOf(text string, words ...string) bool { return slices.Contains(words, strings.ToLower(text)) }

func parseBool(text string) (bool, error) {
	switch {
	case isOneOf(text, "true", "yes", "on", "y", "1"):
		return true, nil
	case isOneOf(text, "false", "no", "off", "n", "0"):
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false; write true or false", text)
}

// choose returns the choice that text names.
func choose[T ~string](text string, choices ...T) (T, error) {
	words := make([]string, len(choices))
	for i, choice := range choices {
		if words[i] = string(choice); fold(words[i]) == fold(text) {
			return choice, nil
		}
	}
	last := len(words) - 1
	return "", fmt.Errorf("%q is not one of the choices; write %s or %s", text, strings.Join(words[:last], ", "), words[last])
}

// either returns a parser for two words, of which the second means true.
func either(no, yes string) func(string) (bool, error) {
	return func(text string) (bool, error) {
		choice, err := choose(text, no, yes)
		return choice == yes, err
	}
}

// groupedDigits matches 100,000 and the like. A full stop is left out: 1.000 may be one.
var groupedDigits = text.Pattern(`^[1-9]\d{0,2}([,_'’\p{Zs}]\d{3})+$`)

// parseAmount reads a number and what follows it, in lower case.
func parseAmount(text string) (amount float64, unit string, ok bool) {
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	unit = strings.ToLower(text[len(number):])
	number = strings.TrimPrefix(strings.TrimSpace(number), "+")
	if strings.Trim(number, "0123456789.") != "" {
		if !groupedDigits().MatchString(number) {
			return 0, "", false
		}
		number = strings.Join(strings.FieldsFunc(number, func(r rune) bool { return !unicode.IsDigit(r) }), "")
	}
	if _, decimals, _ := strings.Cut(number, "."); len(decimals) == 3 {
		return 0, "", false // a thousand times more in much of the world
	}
	amount, err := strconv.ParseFloat(number, 64)
	return amount, unit, err == nil
}

// count returns a parser for a whole number within bounds.
func count(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		amount, unit, ok := parseAmount(text)
		switch unit {
		case "k":
			amount *= 1e3
		case "":
		default:
			ok = false
		}
		if !ok || amount != math.Trunc(amount) || amount < float64(least) || amount > float64(most) {
			if most == math.MaxInt32 && amount <= float64(most) {
				return 0, fmt.Errorf("%q won't do; write a whole number, %d or more", text, least)
			}
			return 0, fmt.Errorf("%q won't do; write a whole number from %d to %d", text, least, most)
		}
		return int(amount), nil
	}
}

func atLeast(least int) func(string) (int, error) { return count(least, math.MaxInt32) }

func parseSize(text string) (int64, error) {
	amount, unit, ok := parseAmount(text)
	switch strings.TrimSuffix(unit, "s") {
	case "", "b", "byte":
	case "k", "kb", "kib", "kilobyte":
		amount *= 1 << 10
	case "m", "mb", "mib", "megabyte":
		amount *= 1 << 20
	case "g", "gb", "gib", "gigabyte":
		amount *= 1 << 30
	default:
		ok = false
	}
	switch {
	case !ok:
		return 0, fmt.Errorf("%q is not a size; write one such as 500KB or 32MB", text)
	case amount < 1<<10 && unit == "":
		return 0, fmt.Errorf("%s would be bytes; write the unit, as in 500KB or 32MB", text)
	case amount < 1 || amount > 1<<30:
		// PostgreSQL holds at most 1 GB in a field.
		return 0, fmt.Errorf("%q is out of range; write a size above 0 and up to 1GB", text)
	}
	return int64(amount), nil
}

func formatSize(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprint(bytes>>20, "MB")
	}
	return fmt.Sprint(bytes, "B")
}

func positiveDuration(text string) (time.Duration, error) {
	duration, err := schedule.ParseDuration(text)
	if err == nil && duration == 0 {
		err = fmt.Errorf("%q is no time at all; write a duration such as 60s or 7d", text)
	}
	return duration, err
}

type scheduleKey struct {
	text string
	zone *time.Location
}

// scheduleIn returns a parser for schedules whose times of day are in zone.
func (r *reader) scheduleIn(zone *time.Location) func(string) (schedule.Schedule, error) {
	return func(text string) (schedule.Schedule, error) {
		key := scheduleKey{text, zone}
		if known, ok := r.schedules[key]; ok {
			return known, nil
		}
		parsed, err := schedule.Parse(text, zone)
		if err == nil {
			r.schedules[key] = parsed
		}
		return parsed, err
	}
}
