package visit

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/frontier"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// linksOfDocument returns a page's pictures and, if the page has changed, the address that it now calls its own.
func (r *Result) linksOfDocument(in *Input, b *body) (links []frontier.Link) {
	if b.doc != nil {
		links = picturesOf(b.doc)
	}
	if r.Pending != nil && r.Pending.Kind == store.KindChanged && r.Pending.Target != "" &&
		scope.Place(r.Pending.Target) != scope.Place(in.Page.URL) {
		links = append(links, frontier.Link{URL: r.Pending.Target, Kind: frontier.Plain})
	}
	return links
}

func picturesOf(doc *extract.Document) (links []frontier.Link) {
	const mostPictures, fewWords = 20, 400 // bytes of content, some sixty words
	kind, length := frontier.Prominent, 0
	for i := range doc.Blocks {
		if b := &doc.Blocks[i]; b.Surroundings == "" {
			length += len(b.Text)
		}
	}
	if length > fewWords {
		kind = frontier.Picture
	}
	for _, extra := range doc.Extras {
		if extra.Kind == extract.Picture && len(links) < mostPictures {
			links = append(links, frontier.Link{URL: extra.URL, Kind: kind})
		}
	}
	return links
}

// setPageLinks is setLinks for a page that may say nofollow. Links that it had before stay as they are.
// Those that it has when watching begins are noted, so that they make no news once they may be followed.
func (r *Result) setPageLinks(in *Input, links []frontier.Link, nofollow bool) {
	switch {
	case !nofollow:
		r.setLinks(in, links)
	case in.Page.LinksHash == 0:
		if in.Page.Arrival != store.FoundInBaseline {
			links = slices.DeleteFunc(links, func(l frontier.Link) bool { return !l.IsPicture() })
		}
		for i, l := range links {
			if !l.IsPicture() {
				r.NoFollow = r.NoFollow || in.Site.Bounds.Refuses(l, l.Depth(in.Page.Depth)) == ""
				links[i].Kind = frontier.Blocked
			}
		}
		r.setLinks(in, links)
	}
}

// setLinks stores a page's links if they differ, and finds which are gained and which dropped.
func (r *Result) setLinks(in *Input, links []frontier.Link) {
	lines := frontier.EncodeLinks(links)
	if int64(xxhash.Sum64(lines)) == in.Page.LinksHash {
		return
	}
	if in.Page.LinksHash != 0 {
		if r.needs(in, NeedStoredLinks) {
			return
		}
		// Links in bytes that an earlier release had seen are old, even if it could not read them.
		sameBytes := isFromSchema3(&in.Page) && (r.Kind == Unchanged || in.Answer.body != nil && in.isLastSeen(in.Answer.body))
		if r.Dropped = markGained(links, in.StoredLinks, !sameBytes); r.markPerRequest(in, links) {
			lines = frontier.EncodeLinks(links)
		}
	}
	if r.Need == 0 {
		r.Links, r.Page.LinksHash, r.StoredLinks = links, int64(xxhash.Sum64(lines)), store.PackLinks(in.Page.ID, lines)
	}
}

// markGained marks the links that are not among the stored ones, if it may, and returns the stored ones that are gone.
func markGained(links []frontier.Link, stored []byte, may bool) (dropped []string) {
	had := map[string]frontier.LinkKind{}
	for l := range frontier.DecodeLinks(stored) {
		had[l.URL] = l.Kind
	}
	for i, l := range links {
		kind, kept := had[l.URL]
		links[i].Gained = may && (!kept || kind == frontier.PerRequest || kind == frontier.NoFollow && l.Kind == frontier.Plain)
	}
	for _, l := range links {
		delete(had, l.URL)
	}
	for url := range had {
		dropped = append(dropped, url)
	}
	return dropped
}

// markPerRequest finds links that a page makes up for each request, which would be new pages on every
// pass. A page that has swapped a link for an unknown one like it is looked at again. The link is not
// followed if no later answer has it, and each has yet another in its place, which a stale copy has not.
func (r *Result) markPerRequest(in *Input, links []frontier.Link) (marked bool) {
	bounds, swapped := in.Site.Bounds, map[string]bool{}
	if len(r.Dropped) == 0 || r.Kind != Content || r.Page.Role != store.RolePage || !in.mayLookAgain() {
		return false
	}
	for _, url := range r.Dropped {
		swapped[bounds.Family(url)] = true
	}
	var suspects []string
	for _, l := range links {
		if l.Gained && !l.IsPicture() && swapped[bounds.Family(l.URL)] && bounds.Refuses(l, l.Depth(in.Page.Depth)) == "" {
			suspects = append(suspects, l.URL)
		}
	}
	if len(suspects) == 0 || r.needs(in, NeedUnknown, suspects...) || len(in.Unknown) == 0 || r.needs(in, NeedLooks) {
		return false
	}
	seen := map[string]bool{}
	for _, l := range slices.Concat(links, slices.Collect(frontier.DecodeLinks(in.StoredLinks))) {
		seen[l.URL] = true
	}
	again, renewed := map[string]bool{}, map[string]int{}
	looks := in.lookBodies()
	for _, look := range looks {
		families := map[string]bool{}
		if scan := in.Site.scan(look, nil); scan != nil {
			for _, l := range in.Site.linksOf(scan.Links) {
				if again[l.URL] = true; !seen[l.URL] {
					families[bounds.Family(l.URL)] = true
				}
			}
		}
		for family := range families {
			renewed[family]++
		}
	}
	for i, l := range links {
		if in.Unknown[l.URL] && !again[l.URL] && len(looks) > 0 && renewed[bounds.Family(l.URL)] == len(looks) {
			links[i].Kind, marked = frontier.PerRequest, true
		}
	}
	return marked
}

// withSiblings makes plain links of the nofollow ones that differ from the page's address only in the value of
// its one parameter. They lead to other pages, as a wiki's links to unwritten ones do, and are no actions.
func withSiblings(links []frontier.Link, page string) []frontier.Link {
	before, _, hasQuery := strings.Cut(page, "=")
	for i, l := range links {
		if value, found := strings.CutPrefix(l.URL, before+"="); hasQuery && found && l.Kind == frontier.NoFollow && !strings.Contains(page+value, "&") {
			links[i].Kind = frontier.Plain
		}
	}
	return links
}
