package service

import (
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	defaultLimit = 50
	maxLimit     = 500
	maxID        = 1<<63 - 1
)

// List is one page of a longer list.
type List[T any] struct {
	Items []T
	Next  string // the cursor for the rest; "" at the end
}

// cut makes a List of what a query for one more than limit gave.
func cut[T any](items []T, limit int, cursor func(last T) string) List[T] {
	if len(items) <= limit {
		return List[T]{Items: items}
	}
	return List[T]{Items: items[:limit], Next: cursor(items[limit-1])}
}

func convert[From, To any](from List[From], to func(From) To) List[To] {
	list := List[To]{Items: make([]To, len(from.Items)), Next: from.Next}
	for i, item := range from.Items {
		list.Items[i] = to(item)
	}
	return list
}

func decimal[N int | int32 | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

// params reads query parameters, and keeps the first thing that is wrong with them.
type params struct {
	url.Values
	err error
}

func (p *params) fail(name, expected string) {
	if p.err == nil {
		p.err = invalid("%s: %.80q won't do; give %s", name, p.Get(name), expected)
	}
}

func (p *params) text(name string) string { return strings.TrimSpace(p.Get(name)) }

// number returns 0 for a parameter that is not given.
func (p *params) number(name string, most int64, expected string) int64 {
	if p.text(name) == "" {
		return 0
	}
	n, err := strconv.ParseInt(p.text(name), 10, 64)
	if err != nil || n < 1 || n > most {
		p.fail(name, expected)
		return 0
	}
	return n
}

func (p *params) version(name string) int64 {
	return p.number(name, math.MaxInt32, "a version's number")
}

func (p *params) start() int {
	return int(p.number("start", math.MaxInt32, "a block's number, from 1"))
}

func (p *params) limit() int {
	if n := p.number("limit", maxLimit, "a number from 1 to "+decimal(maxLimit)); n > 0 {
		return int(n)
	}
	return defaultLimit
}

const expectedCursor = "the `next` of the previous answer"

func (p *params) cursor() int64 { return p.number("cursor", maxID, expectedCursor) }

func (p *params) flag(name string) bool {
	on, err := strconv.ParseBool(p.text(name))
	if err != nil && p.text(name) != "" {
		p.fail(name, "true or false")
	}
	return on
}

// date returns the zero period for a parameter that is not given.
func (p *params) date(name string, zone *time.Location) period {
	if p.text(name) == "" {
		return period{}
	}
	date, err := parseDate(p.text(name), time.Now().In(zone))
	if err != nil && p.err == nil {
		p.err = invalid("%s: %.80q won't do; %v", name, p.Get(name), err)
	}
	return date
}

// IsText reports whether PostgreSQL would take a string as text.
func IsText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }
