package noise

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/diff"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/text"
)

// Place is a part of a site's pages that has been seen to differ between answers seconds apart.
// Places are stored as JSON. Each is as narrow as what was seen: some figures or words of one
// line, or a few wordings, and only failing those whatever stands in its slot.
type Place struct {
	Slot    uint64 `json:"slot"`
	Heading string `json:"heading,omitempty"`
	Anchor  uint64 `json:"anchor,omitempty"` // a hash of the block above, where the slot alone is too common

	Pattern  []string `json:"pattern,omitempty"`  // the words that stay, around those that vary
	Numbers  bool     `json:"numbers,omitempty"`  // what varies in Pattern always has a digit
	Wordings []uint64 `json:"wordings,omitempty"` // hashes of the only texts that it has had

	Example string `json:"example"`
	URL     string `json:"url"` // where it was seen
}

// ID is the same for a place however often it is learnt.
func (p Place) ID() uint64 {
	encoded, _ := json.Marshal([]any{p.Slot, p.Heading, p.Anchor, p.Pattern, p.Wordings != nil}) // plain values always can be
	return xxhash.Sum64(encoded)
}

func isInLearntPlace(c *candidate) bool {
	_, found := PlaceOf(*c.Edit, c.Places)
	return found
}

// PlaceOf returns the place that covers an edit.
func PlaceOf(e compare.Edit, places []Place) (Place, bool) {
	if len(places) == 0 {
		return Place{}, false
	}
	at := placeAround(e)
	for _, p := range places {
		if p.Slot == at.Slot && p.Heading == at.Heading && (p.Anchor == 0 || p.Anchor == at.Anchor) && p.allows(e.Old) && p.allows(e.New) &&
			(p.Pattern == nil || e.Old != "" && e.New != "") {
			return p, true
		}
	}
	return Place{}, false
}

// placeAround returns where an edit stands. The title of a page or of a card is no part of that.
func placeAround(e compare.Edit) Place {
	p := Place{Anchor: xxhash.Sum64String(e.Anchor)}
	b := e.Block()
	if b == nil {
		p.Slot, p.Heading = xxhash.Sum64String(e.Kind()), e.Heading
		return p
	}
	p.Slot, _ = b.Slot()
	section := b.Section
	if section != nil && b.Record != nil && !b.IsHeading && strings.HasPrefix(b.Record.Name, section.Heading) {
		section = section.Parent
	}
	if section != nil && !section.IsTitle {
		p.Heading = section.Heading
	}
	return p
}

func (p Place) allows(s string) bool {
	switch {
	case s == "":
		return true
	case p.Wordings != nil:
		return slices.Contains(p.Wordings, xxhash.Sum64String(s))
	case p.Pattern == nil:
		return true
	}
	rest, matches := strings.CutPrefix(s, p.Pattern[0])
	for i := 1; matches && i < len(p.Pattern); i++ {
		var varied string
		if i == len(p.Pattern)-1 {
			varied, matches = strings.CutSuffix(rest, p.Pattern[i])
		} else {
			varied, rest, matches = strings.Cut(rest, p.Pattern[i])
		}
		const mostWords = 3
		matches = matches && countWords(varied) <= mostWords && (!p.Numbers || text.HasDigit(varied))
	}
	return matches
}

// Learn returns the places in which answers that came seconds apart differ by what would be news.
func Learn(answers []*extract.Document, url string, facts Facts) (learnt []Place) {
	var edits []compare.Edit
	for i := 1; i < len(answers); i++ {
		edits = append(edits, compare.News(Compare(answers[i-1], answers[i], facts).Edits)...)
	}
	type location struct {
		slot    uint64
		heading string
	}
	bySlot := map[location][]compare.Edit{}
	var order []location
	for _, e := range edits {
		at := placeAround(e)
		key := location{at.Slot, at.Heading}
		if bySlot[key] == nil {
			order = append(order, key)
		}
		bySlot[key] = append(bySlot[key], e)
	}
	for _, key := range order {
		for _, p := range placesOf(bySlot[key], answers[0], facts.Places) {
			p.URL = url
			learnt = Merge(learnt, p)
		}
	}
	return learnt
}

// placesOf describes the edits that were seen in one slot of a page.
func placesOf(edits []compare.Edit, doc *extract.Document, known []Place) (places []Place) {
	fillsSlot := isMostOfSlot(edits, doc)
	texts := map[string]bool{}
	for _, e := range edits {
		texts[e.Old], texts[e.New] = true, true
	}
	delete(texts, "")
	for _, e := range edits {
		p := placeAround(e)
		p.Example = text.Clip(strings.Trim(e.Old+" → "+e.New, " →"), 200)
		p.Pattern, p.Numbers = patternOf(e.Old, e.New)
		switch hasWords := text.HasLetters(strings.Join(p.Pattern, ""), 6); {
		case p.Pattern != nil && (p.Numbers || len(texts) > 2) && (hasWords || !fillsSlot):
			if hasWords {
				p.Anchor = 0
			}
		case len(texts) <= 2 && !hasHadOtherWordings(p, known):
			p.Pattern, p.Numbers, p.Anchor = nil, false, 0
			for s := range texts {
				p.Wordings = append(p.Wordings, xxhash.Sum64String(s))
			}
		default:
			p.Pattern, p.Numbers = nil, false
			if _, named := slotOf(e); fillsSlot && (named || p.Heading != "" || e.Block() == nil || e.Block().Record != nil) {
				p.Anchor = 0
			}
		}
		places = append(places, p)
	}
	return places
}

func slotOf(e compare.Edit) (slot uint64, named bool) {
	if e.Block() == nil {
		return 0, false
	}
	return e.Block().Slot()
}

// hasHadOtherWordings reports whether a slot has had so many texts that they are no few variants.
func hasHadOtherWordings(at Place, known []Place) bool {
	const most = 6
	return slices.ContainsFunc(known, func(p Place) bool { return p.Slot == at.Slot && p.Heading == at.Heading && len(p.Wordings) >= most })
}

// isMostOfSlot reports whether edits touch at least half of a page's blocks in their slot.
func isMostOfSlot(edits []compare.Edit, doc *extract.Document) bool {
	at, blocks := placeAround(edits[0]), 0
	for i := range doc.Blocks {
		if other := placeAround(compare.Edit{To: &doc.Blocks[i]}); other.Slot == at.Slot && other.Heading == at.Heading {
			blocks++
		}
	}
	touched := map[string]bool{}
	for _, e := range edits {
		touched[cmp.Or(e.Old, e.New)] = true
	}
	return len(touched)*2 > blocks
}

// patternOf returns the words that stay around the few that differ, or nil if many do.
func patternOf(old, now string) (pattern []string, numbers bool) {
	if old == "" || now == "" {
		return nil, false
	}
	pattern, numbers = []string{""}, true
	varying := false
	for _, span := range diff.Words(old, now) {
		if span.Op == diff.Equal {
			pattern[len(pattern)-1] += span.Text
		} else if numbers = numbers && text.HasDigit(span.Text); !varying {
			pattern = append(pattern, "")
		}
		varying = span.Op != diff.Equal
	}
	p := Place{Pattern: pattern, Numbers: numbers}
	if !p.allows(old) || !p.allows(now) || !numbers && len(strings.Join(pattern, ""))*2 < len(now) {
		return nil, false
	}
	return pattern, numbers
}

// Merge adds a place to a list, or its wordings to the same place there.
func Merge(places []Place, p Place) []Place {
	id := p.ID()
	at := slices.IndexFunc(places, func(known Place) bool { return known.ID() == id })
	places = slices.Clone(places)
	if at < 0 {
		return append(places, p)
	}
	if p.Wordings != nil {
		places[at].Wordings = slices.Compact(slices.Sorted(slices.Values(slices.Concat(places[at].Wordings, p.Wordings))))
	}
	return places
}
