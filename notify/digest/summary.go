package digest

import (
	"maps"
	"slices"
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
	if e := d.sites[0].entries[0]; d.entries == 1 && e.moves == nil {
		return d.where() + ": " + e.subject()
	}
	for _, s := range d.sites {
		// A lone sitewide edit is often an announcement, so it is quoted ahead of the counts.
		at := slices.IndexFunc(s.entries, func(e *entry) bool { return e.Kind == store.KindSitewide })
		if at >= 0 && d.counts[store.KindSitewide] == 1 && (len(d.sites) == 1 || d.entries <= 3) {
			others := maps.Clone(d.counts)
			delete(others, store.KindSitewide)
			return d.where() + ": " + s.entries[at].subject() + "; " + others.String()
		}
	}
	return d.where() + ": " + d.counts.String()
}

// subject says what happened in one entry.
func (e *entry) subject() string {
	title := "“" + text.Clip(e.title(), 70) + "”"
	switch {
	case e.Kind == store.KindNew:
		return "new page " + title
	case e.Kind == store.KindChanged && e.Value != nil:
		return title + " " + ValueText(*e.Value)
	case e.Kind == store.KindMoved && len(e.Edits) > 0:
		return title + " moved and changed"
	case e.Kind == store.KindSitewide && len(e.Edits) > 0:
		return title + " on " + text.Count(e.Pages, "page")
	case e.Kind == store.KindSitewide || e.Kind.IsHealth():
		return e.title()
	}
	return title + " " + string(e.Kind)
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

// MaxMentions is the most lines in which a digest names minor differences.
const MaxMentions = 5

// HeldBack returns the digest's last lines: the count of the minor differences, and then a few
// that name them. There are none if no difference was minor.
func (d *Digest) HeldBack() []string {
	count := text.Count(max(d.Minor, len(d.Mentions)), "minor difference") + " held back"
	switch {
	case len(d.Mentions) > 0:
		lines := []string{count + ", among them:"}
		for _, mention := range d.Mentions[:min(len(d.Mentions), MaxMentions)] {
			lines = append(lines, "· "+text.Clip(text.Harmless(mention), 200))
		}
		if d.Minor <= len(lines)-1 && len(d.Mentions) <= MaxMentions {
			lines[0] = count + ":"
		}
		return lines
	case d.Minor > 0:
		return []string{count + " (menus, time stamps and the like)."}
	}
	return nil
}

// LeftOut says how many entries a view with this detail lacks, or nothing if it has them all.
func (d *Digest) LeftOut(detail Detail) string {
	if d.entries <= detail.Entries {
		return ""
	}
	return "Showing " + number(detail.Entries) + " of " + number(d.entries) + "."
}
