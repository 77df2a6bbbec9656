package digest

import (
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"whatsnew/monitor/text"
	"whatsnew/store"
)

// counts are pages by kind.
type counts map[store.Kind]int

// String gives the counts in words: "2 new pages, 1 changed".
func (c counts) String() string {
	var parts []string
	for _, kind := range []store.Kind{store.KindFailing, store.KindRecovered} {
		switch n := c[kind]; {
		case n > 1:
			parts = append(parts, number(n)+" "+string(kind))
		case n == 1 && len(parts) == 0:
			parts = append(parts, "checks "+string(kind))
		case n == 1:
			parts = append(parts, string(kind))
		}
	}
	named := false // whether "page" has been said
	for _, kind := range []store.Kind{store.KindNew, store.KindChanged, store.KindRemoved, store.KindMoved} {
		switch n := c[kind]; {
		case n == 0:
			continue
		case named:
			parts = append(parts, number(n)+" "+string(kind))
		case kind == store.KindNew:
			parts = append(parts, text.Count(n, "new page"))
		default:
			parts = append(parts, text.Count(n, "page")+" "+string(kind))
		}
		named = true
	}
	if n := c[store.KindSitewide]; n > 0 {
		parts = append(parts, text.Count(n, "site-wide edit"))
	}
	if n := c[store.KindNotice]; n > 0 {
		parts = append(parts, text.Count(n, "notice"))
	}
	return strings.Join(parts, ", ")
}

func number(n int) string { return humanize.Comma(int64(n)) }

// Subject says where something happened, and what.
func (d *Digest) Subject() string {
	if d.entries == 0 {
		return "No news"
	}
	what := d.counts.String()
	if e := d.sites[0].entries[0]; d.entries == 1 && e.moves == nil {
		switch title := "“" + text.Clip(e.title(), 70) + "”"; e.Kind {
		case store.KindNew:
			what = "new page " + title
		case store.KindChanged, store.KindRemoved, store.KindMoved:
			what = title + " " + string(e.Kind)
		default:
			what = e.title()
		}
	}
	return d.where() + ": " + what
}

func (d *Digest) where() string {
	const maxName = 40
	first := text.Clip(d.sites[0].name, maxName)
	switch len(d.sites) {
	case 1:
		return first
	case 2:
		return first + " and " + text.Clip(d.sites[1].name, maxName)
	}
	return first + " and " + text.Count(len(d.sites)-1, "other site")
}

// Period says when the changes were found, or nothing without a Zone.
func (d *Digest) Period() string {
	switch {
	case d.Zone == nil || d.entries == 0:
		return ""
	case d.spansDays():
		return d.from.In(d.Zone).Format("Mon 2 Jan") + " to " + d.to.In(d.Zone).Format("Mon 2 Jan 2006")
	}
	return d.to.In(d.Zone).Format("Mon 2 Jan 2006, 15:04 MST")
}

func (d *Digest) spansDays() bool {
	return d.from.In(d.Zone).Format(time.DateOnly) != d.to.In(d.Zone).Format(time.DateOnly)
}

// HeldBack is the digest's last line, or nothing if no difference was minor.
func (d *Digest) HeldBack() string {
	if d.Minor == 0 {
		return ""
	}
	return text.Count(d.Minor, "minor difference") + " held back (menus, time stamps and the like)."
}

// LeftOut says how many entries a view with this detail lacks, or nothing if it has them all.
func (d *Digest) LeftOut(detail Detail) string {
	if d.entries <= detail.Entries {
		return ""
	}
	return "Showing " + number(detail.Entries) + " of " + number(d.entries) + "."
}
