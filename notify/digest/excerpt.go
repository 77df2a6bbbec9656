package digest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"whatsnew/monitor/text"
	"whatsnew/store"
)

// Excerpt shows at most so many of a change's edits, the most telling if it has more, each in about
// so many characters, or All.
func Excerpt(change store.Change, edits, characters int) []Passage {
	shown, _ := chooseEdits(change, edits, nil)
	return passages(change, shown, characters)
}

// How much an edit tells, from most to least.
const (
	asked = iota // it is why the subscription gets the change
	telling
	repeated // a date among many, or the same as an earlier edit
	renumbered
)

// chooseEdits returns at most so many of a change's edits, and how many it leaves out. They keep the
// page's order if all fit, but for those that were asked for.
func chooseEdits(change store.Change, most int, isAsked func(store.Edit) bool) (shown []store.Edit, left int) {
	edits := slices.DeleteFunc(joinCards(change.Edits), func(edit store.Edit) bool { return repeatsTitle(change, edit) })
	ranks := slices.Repeat([]int{telling}, len(edits))
	if change.Kind != store.KindNew && (len(edits) > most || change.Truncated) {
		ranks = rankEdits(edits)
	}
	order := make([]int, len(edits))
	for i, edit := range edits {
		if order[i] = i; isAsked != nil && isAsked(edit) {
			ranks[i] = asked
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	for _, i := range order[:min(most, len(order))] {
		shown = append(shown, edits[i])
	}
	return shown, len(edits) - len(shown)
}

func repeatsTitle(change store.Change, edit store.Edit) bool {
	return change.Kind == store.KindNew && edit.Old == "" && edit.NewPicture == 0 && strings.Contains(change.Title, edit.New)
}

var (
	// date matches 2027-03-01, 1.3.2027, 09:30, 1 March 2027 and March 1st, 2027, in any language.
	date = text.Pattern(`\d{4}[./-]\d\d?[./-]\d\d?T?|\d\d?[./-]\d\d?[./-]\d{2,4}|\d\d?:\d\d(:\d\d)?|` +
		`\d\d?\.? \pL{3,}\.?,? (19|20)\d\d|\pL{3,}\.? \d\d?(st|nd|rd|th)?,? (19|20)\d\d`)

	// numbering matches what counts a section or an item: "9.", "9.2", "(c)", "§ 4", "Article 12:".
	numbering = text.Pattern(`^(§+ ?\d+\pL?|(\pL+ )?\d{1,3}[.):]|\(?(\d{1,3}|[a-z]|[ivx]+)\)|([a-zA-Z]|[IVX]+)\.) |` +
		`^\d\d?(\.\d\d?)+\.? \p{Lu}`)
)

func rankEdits(edits []store.Edit) []int {
	ranks := make([]int, len(edits))
	seen := map[[2]string]bool{}
	var dated []int
	for i, edit := range edits {
		difference := differenceOf(edit)
		switch {
		case isRenumbering(edit):
			ranks[i] = renumbered
		case seen[difference] && edit.Old != edit.New:
			ranks[i] = repeated
		default:
			ranks[i] = telling
		}
		seen[difference] = true
		if edit.Old != edit.New && equalWithout(date(), edit) {
			dated = append(dated, i)
		}
	}
	if len(dated) > 2 {
		for _, i := range dated {
			ranks[i] = repeated
		}
	}
	return ranks
}

// differenceOf returns the words of each side of an edit, from the first that differs to the last.
func differenceOf(edit store.Edit) [2]string {
	lead, trail := sharedEnds(edit.Old, edit.New)
	lead = strings.LastIndexByte(edit.Old[:lead], ' ') + 1
	_, tail, _ := strings.Cut(edit.Old[len(edit.Old)-trail:], " ")
	return [2]string{edit.Old[lead : len(edit.Old)-len(tail)], edit.New[lead : len(edit.New)-len(tail)]}
}

func isRenumbering(edit store.Edit) bool {
	if cells := edit.ChangedCells(); len(cells) > 0 {
		return len(cells) == 1 && cells[0] == edit.Cells[0] && strings.Trim(cells[0].Old+cells[0].New, "0123456789.") == ""
	}
	return edit.Old != edit.New && equalWithout(numbering(), edit) && !isFigure(edit.New)
}

func equalWithout(pattern *regexp.Regexp, edit store.Edit) bool {
	return edit.Old != "" && edit.New != "" && pattern.ReplaceAllString(edit.Old, "") == pattern.ReplaceAllString(edit.New, "")
}
