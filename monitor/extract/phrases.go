package extract

import (
	"slices"
	"strings"
	"unicode"

	"whatsnew/monitor/formats"
	"whatsnew/monitor/noise/lang"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
)

func hasPrice(b *Block) bool { return lang.HasPrice(b.Text) }
func hasLink(b *Block) bool  { return b.linked > 0 }

func isCopyright(b *Block) bool { return len(b.Text) < 400 && lang.Copyright.In(b.Text) }

func isAcceptance(b *Block) bool {
	return (b.IsControl || b.IsLink()) && len(b.Text) < 60 && lang.LabelOf(b.Text).Starts(lang.Accept)
}

func isDismissal(b *Block) bool {
	label := lang.LabelOf(b.Text)
	return b.IsControl && (label == "" || label.Is(lang.Dismiss) || label.Starts(lang.Accept))
}

func mentionsCookies(b *Block) bool { return lang.Cookies.In(b.Text) }

// isBrowserWarning knows the lines that only visitors with an old or locked-down browser see.
func isBrowserWarning(b *Block) bool { return len(b.Text) < 300 && lang.Browser.In(b.Text) }

// isCommand knows the links and buttons that work the page and say nothing of its subject.
func isCommand(b *Block) bool {
	if !b.IsControl && !b.IsLink() || b.IsHeading || len(b.Text) > 40 {
		return false
	}
	label := lang.LabelOf(b.Text)
	return label == "" && len(b.Links) == 0 || label.Is(lang.Command) || label.Starts(lang.CommandOpening)
}

// isWidgetLine knows the stock lines of feedback boxes and advertisements. In a list, a table or
// a paragraph of its own, a short one may be the page's own word.
func isWidgetLine(b *Block) bool {
	const longest = 60
	return len(b.Text) <= longest && !b.part.isItem() && b.Row == nil && (b.part.tag != "p" || text.HasLetters(b.Text, 8)) &&
		lang.LabelOf(b.Text).Is(lang.Widget)
}

// citesRevision knows the line in which a wiki spells out the address of a page's revision, for print.
func citesRevision(b *Block) bool {
	return len(b.Links) == 1 && strings.Contains(b.Links[0].Text, "://") && scope.IsView(b.Links[0].URL)
}

// isStep knows "« Previous" and "Next: <a>Installing</a>", but not "Next meeting".
func isStep(b *Block) bool {
	if len(b.Links) == 0 || len(b.Text) > 300 || b.IsHeading {
		return false
	}
	if before, _, _ := strings.Cut(b.Text, b.Links[0].Text); lang.LabelOf(before).Is(lang.Step) {
		return b.Unlinked() <= 30 && !text.HasDigit(b.Links[0].Text) // "Next: 3 March" is news
	}
	return slices.ContainsFunc(b.Links, func(link Link) bool { return lang.LabelOf(link.Text).Is(lang.Step) })
}

// isPager knows "Page 2 of 9" and "« 1 2 3 Next »".
func isPager(b *Block) bool {
	if len(b.Text) > 120 || strings.Contains(b.Text, formats.CellBreak) && !b.IsLink() || !b.hasDigit() {
		return false
	}
	for _, link := range b.Links {
		if text.HasDigit(link.Text) && (len(link.Text) > 3 || strings.Contains(link.Text, ".")) {
			return false
		}
	}
	words := 0
	for word := range strings.FieldsFuncSeq(b.Text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if words++; !lang.LabelOf(word).Is(lang.Paging) {
			return false
		}
	}
	return len(b.Links) > 1 || words == 2 && pageOfPages().MatchString(b.Text)
}

var pageOfPages = text.Pattern(`^\pL+ \d+ \pL+ \d+$`)

// isLinkBar knows "Home | About | Contact".
func isLinkBar(b *Block) bool {
	const longestLink = 30
	rest, isRow := b.TextBetweenLinks()
	isNoLabel := func(link Link) bool { return len(link.Text) > longestLink || text.HasDigit(link.Text) }
	if !isRow || b.IsHeading || slices.ContainsFunc(b.Links, isNoLabel) {
		return false
	}
	return !text.HasLetters(rest, 12) && !text.HasDigit(rest) && !strings.Contains(rest, ",") && !b.HasFile()
}

// isAmount reports whether a text is a sum of money or a percentage, and no more.
func isAmount(s string) bool {
	return len(s) < 30 && !text.HasLetters(s, 4) && (lang.HasPrice(s) || strings.HasSuffix(s, "%"))
}

// isDateLine reports whether a block is a date or a year and nothing more.
func isDateLine(b *Block) bool {
	if len(b.Text) >= 40 || !b.hasDigit() {
		return false
	}
	figures := lang.Figures(b.Text)
	return len(figures) == 1 && figures[0].End-figures[0].Start >= len(b.Text)-2 &&
		(figures[0].HasDate() || len(b.Text) == 4 && figures[0].Value >= 1900)
}

// mentions reports whether a class name or an id, in any case, holds one of the words.
func mentions(name string, words ...string) bool {
	return text.ContainsAny(strings.ToLower(name), words...)
}
