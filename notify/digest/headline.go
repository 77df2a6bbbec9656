package digest

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

// maxHeadline is the most characters of an edit that stands as a headline.
const maxHeadline = 90

// Headline names what a change is about: its page or, for a sitewide one, what its edit says.
func Headline(change store.Change) string {
	if change.Kind != store.KindSitewide {
		_, address, _ := strings.Cut(change.URL, "://")
		return text.Clip(text.Harmless(cmp.Or(strings.TrimSpace(change.Title), address)), maxTitle)
	}
	shown := Excerpt(change, 1, maxHeadline)
	if len(shown) == 0 {
		return "The same edit on " + text.Count(change.Pages, "page")
	}
	last := shown[len(shown)-1]
	if last.Op == diff.Removed {
		return "Removed: " + last.Spans[0].Text
	}
	return text.Clip(last.Now(), maxTitle)
}

// Now returns what a passage says after the change.
func (p Passage) Now() string {
	var now strings.Builder
	for _, span := range p.Spans {
		if p.Op != diff.Removed && (span.Op != diff.Removed || p.Arrows) {
			now.WriteString(span.Text)
		}
	}
	return strings.Join(strings.Fields(now.String()), " ")
}

// ValueText says how a page's value changed: "49.00 → 39.50 EUR, down 19%".
func ValueText(v store.Value) string {
	decimals := 0
	for _, n := range []float64{v.From, v.To} {
		_, fraction, _ := strings.Cut(strconv.FormatFloat(n, 'f', -1, 64), ".")
		decimals = max(decimals, len(fraction))
	}
	if v.Currency != "" && decimals > 0 {
		decimals = max(decimals, 2)
	}
	format := func(n float64) string {
		whole, fraction, _ := strings.Cut(humanize.Commaf(n), ".")
		return strings.TrimSuffix(whole+"."+fraction+strings.Repeat("0", decimals-len(fraction)), ".")
	}
	said := strings.TrimSpace(format(v.From) + arrow + format(v.To) + " " + text.Clip(text.Harmless(v.Currency), 12))
	if v.From <= 0 || v.To < 0 || v.From == v.To { // a share would mean nothing
		return said
	}
	direction, percent := "up", math.Abs(v.To-v.From)/v.From*100
	if v.To < v.From {
		direction = "down"
	}
	switch {
	case percent < 1:
		return said + ", " + direction + " less than 1%"
	case v.To > 0 && v.To < v.From:
		percent = min(percent, 99) // 100% would say that it is free
	}
	return fmt.Sprintf("%s, %s %s%%", said, direction, humanize.Commaf(math.Round(percent)))
}
