package scope

import (
	"slices"
	"strings"
	"time"
)

const (
	maxSegments   = 32
	maxParameters = 16
	maxFilters    = 2
)

// isTrap reports whether an address shows that a program is making up pages
// without end. Only clear signs count, since a page refused here is never seen;
// other traps are held in check by depth and by their Family's share of max_pages.
// The path, the part of it under the site's folder and the query are in lower case.
func isTrap(path, own, query string, now time.Time) bool {
	return repeatsItself(own) || isEndlessQuery(query) || isFarCalendarPage(path, own, query, now)
}

// repeatsItself finds what a relative link makes on a server that answers
// every path: one name four times, or a run of names three times in a row.
func repeatsItself(path string) bool {
	const fewestSegments = 4
	if count := strings.Count(path, "/"); count < fewestSegments || count > maxSegments {
		return count > maxSegments
	}
	segments := strings.Split(path[1:], "/")
	for i, segment := range segments {
		if isNumber(segment) { // /1/1/1/1 is a chapter or a date
			continue
		}
		times := 0
		for _, other := range segments[i:] {
			if other == segment {
				times++
			}
		}
		if times >= 4 {
			return true
		}
		for run := 2; times == 3 && i+3*run <= len(segments); run++ {
			if slices.Equal(segments[i:i+2*run], segments[i+run:i+3*run]) {
				return true
			}
		}
	}
	return false
}

// isEndlessQuery finds combinations of filters, and queries that grow with each link.
func isEndlessQuery(query string) bool {
	if query == "" {
		return false
	}
	// An address inside an address inside an address, or a column of a directory listing.
	if strings.Contains(query, "%25252") || len(query) == len("c=n;o=d") && query[:2] == "c=" && query[4:6] == "o=" {
		return true
	}
	var seen []string
	filters, arrangements := 0, 0
	for name, value := range parameters(query) {
		switch {
		case len(seen) == maxParameters:
			return true
		case value == "" || value == "all":
		case isArrangement(name):
			arrangements = 1
		case isFilter(name):
			filters += 1 + strings.Count(value, ",") + strings.Count(value, "|")
		case slices.Contains(seen, name):
			filters += 2 // the first of its name was one too
		}
		seen = append(seen, name)
	}
	return filters+arrangements > maxFilters
}

// isArrangement knows the parameters that order or size a list. Together they
// count as one filter, since some sites put them on every link to a next page.
func isArrangement(name string) bool {
	switch squeeze(name) {
	case "sort", "sortby", "sortorder", "order", "orderby", "dir", "direction", "limit", "perpage", "pagesize":
		return true
	}
	return false
}

func isFilter(name string) bool {
	switch squeeze(name) {
	case "color", "colour", "size", "brand", "manufacturer", "material", "price", "minprice", "maxprice", "pricemin", "pricemax",
		"rating", "availability", "instock", "stock", "style", "gender", "fit", "pattern", "condition", "tag", "tags", "fq":
		return true
	}
	return strings.HasPrefix(name, "filter") || strings.HasPrefix(name, "facet") || strings.HasPrefix(name, "refine") ||
		strings.HasPrefix(name, "f[") || strings.HasPrefix(name, "prefv")
}
