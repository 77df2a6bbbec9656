package noise

import (
	"slices"
	"strings"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/noise/lang"
	"whatsnew/monitor/text"
)

// makesStatement reports whether an edit in the surroundings brings or alters something that a
// visitor is meant to know: a sentence, a price, a date, opening hours or a way to get in touch.
func (c *candidate) makesStatement() bool {
	b, area := c.To, c.area()
	switch {
	case b == nil: // a day that is gone from a list of opening hours
		return c.From != nil && c.From.Entry() == "" && area != extract.Widget && hasHours(c.From.Text) && hasHours(c.Anchor)
	case area == extract.Widget || isAboutConsent(c.doc, b):
		return false
	case c.From != nil && c.From.Text == b.Text && slices.Equal(c.From.Marks, b.Marks):
		return false // only a link differs
	case isHidden(b): // scripts show dialogs
		return area == extract.Dialog && (c.From == nil || isHidden(c.From)) && isSentence(b.Text) && hasTellingFigure(b.Text)
	case b.IsControl:
		return c.From != nil && (b.IsInMain() && b.IsInForm() && isUnavailable(b) != isUnavailable(c.From) ||
			lang.HasPrice(b.Text) && lang.HasPrice(c.From.Text) || lang.Status.In(b.Text) || lang.Status.In(c.From.Text))
	case area == extract.Controls || b.IsInForm():
		return isSentence(b.Text) && (hasTellingFigure(b.Text) || lang.Status.In(b.Text) ||
			b.IsInMain() && endsSentence(b.Text) && c.From == nil)
	case b.Entry() != "" && len(b.Links) == 1 && text.WithoutNumbers(strings.TrimPrefix(b.Text, b.Links[0].Text)) == " (#)":
		return false // an archive with the count of its posts
	}
	isNotice := area == extract.Banner || area == extract.Outside || b.IsAlert()
	if b.IsLink() || isRowOfLinks(b) || b.Entry() != "" && (b.InMenu ||
		b.Record.Name != "" && c.OldEntry != c.NewEntry && !isNotice && !isLoneLine(c.doc, b)) {
		return c.linkMakesStatement(isNotice)
	}
	if area == extract.Navigation {
		return IsWholeSentence(b.Text) || hasContact(b.Text)
	}
	return isSentence(b.Text) || hasFact(b) || isNotice && countDistinctWords(b.Text) >= 2 && (!b.IsHeading || lang.Status.In(b.Text)) ||
		c.altersFact()
}

// isRowOfLinks knows a trail such as "You were here: Home • Fees • Jobs", whose marks outweigh its links.
func isRowOfLinks(b *extract.Block) bool {
	const longestLabel = 3
	rest, isRow := b.TextBetweenLinks()
	return isRow && countWords(rest) <= longestLabel && !text.HasDigit(rest) && !lang.Status.In(rest)
}

// linkMakesStatement knows a notice that is a link, and a link that has stayed while its date, price or number changed.
func (c *candidate) linkMakesStatement(isNotice bool) bool {
	b := c.To
	if c.From != nil && c.OldEntry == c.NewEntry && hasFact(b) && text.HasDigit(c.From.Text) && !lang.Copyright.In(b.Text) {
		return true
	}
	isAnnouncement := c.area() == extract.Header &&
		(isSentence(b.Text) && hasTellingFigure(b.Text) || countWords(b.Text) >= 4 && lang.Status.In(b.Text))
	return (isAnnouncement || isNotice && (countWords(b.Text) >= 4 || b.HasFile() || b.IsAlert())) && isLoneLine(c.doc, b)
}

// altersFact knows a line that was a fact and is edited, as "Sunday: closed" was, and one whose number or status changed.
func (c *candidate) altersFact() bool {
	if c.From == nil {
		return !c.To.IsHeading && lang.LabelOf(c.To.Text).Is(lang.Status)
	}
	statusChanged := lang.Status.In(c.From.Text) || lang.Status.In(c.To.Text)
	return hasFact(c.From) && !c.From.IsLink() || statusChanged || c.area() != extract.Header && numberChanged(c.From.Text, c.To.Text)
}

// hasFact knows a way to get in touch, a price, a day or opening hours.
func hasFact(b *extract.Block) bool {
	dials := slices.ContainsFunc(b.Marks, func(m extract.Mark) bool { return m.Kind == extract.Contact })
	return dials || hasContact(b.Text) || hasTellingFigure(b.Text) || hasHours(b.Text) || b.IsAddress() && !lang.Copyright.In(b.Text)
}

var hours = text.Pattern(`(?i)\pL.* \d\d?(?:[:.h]\d\d|h| ?[ap]m)? ?(?:[-–]|to|bis) ?\d\d?(?:[:.h]\d\d|h| ?[ap]m)?(?:$|[^\d-])`)

func hasHours(s string) bool { return len(s) < 200 && hours().MatchString(s) && !lang.Copyright.In(s) }

func isUnavailable(b *extract.Block) bool {
	return slices.ContainsFunc(b.Marks, func(m extract.Mark) bool { return m.Kind == extract.Unavailable })
}

// isAboutConsent knows a block that speaks of cookies in a consent dialog, in a footer, or beside a way to accept them.
func isAboutConsent(doc *extract.Document, b *extract.Block) bool {
	if !lang.Cookies.In(b.Text) {
		return false
	}
	return b.Surroundings == extract.Consent || b.Surroundings == extract.Footer && !hasTellingFigure(b.Text) ||
		b.IsNamed("cookie") || slices.ContainsFunc(doc.Blocks, extract.Block.IsAcceptance)
}

func isHidden(b *extract.Block) bool {
	return slices.Contains(b.Marks, extract.Mark{Kind: extract.Hidden})
}

// isLoneLine reports whether a link stands by itself near the top of a page, and not in a list of its like.
func isLoneLine(doc *extract.Document, b *extract.Block) bool {
	const top, reach = 30, 45
	if len(b.Links) > 1 || b.IsListItem() {
		return false
	}
	slot, _ := b.Slot()
	isAtTop := false
	for i := range doc.Blocks[:min(len(doc.Blocks), reach)] {
		if other := &doc.Blocks[i]; other == b {
			isAtTop = i < top
		} else if otherSlot, _ := other.Slot(); other.Entry() != "" && otherSlot == slot {
			return false
		}
	}
	return isAtTop
}

// countWords counts words of letters, and two characters as one where a script has no spaces.
func countWords(s string) int {
	halves := 0
	for _, word := range text.Words(s) {
		if text.HasLetters(word, 1) {
			halves += 2
		}
		if strings.ContainsFunc(word, text.IsUnspaced) {
			halves--
		}
	}
	return halves / 2
}

func endsSentence(s string) bool {
	return strings.ContainsAny(s[len(strings.TrimRightFunc(s, func(r rune) bool { return !text.IsAlphanumeric(r) })):], ".!。！।") &&
		!strings.HasSuffix(s, "...")
}

// countDistinctWords is countWords for a text that may be one word over and over, with which scripts measure fonts.
func countDistinctWords(s string) int {
	distinct := diff.Vocabulary{}
	distinct.Add(s)
	return min(countWords(s), len(distinct))
}

// IsWholeSentence reports whether a text has three or more words and ends as a sentence does.
func IsWholeSentence(s string) bool { return isSentence(s) && endsSentence(s) }

func isSentence(s string) bool {
	const withFullStop, without = 3, 5
	return countDistinctWords(s) >= withFullStop && (countWords(s) >= without || endsSentence(s))
}

var (
	telephone = text.Pattern(`(?:^|[^\pL\d.])\+?\(?\d{2,5}\)?(?:[ ./-]{1,3}\(?\d{2,8}\)?){1,5}`)
	email     = text.Pattern(`\w@[\w-]+\.\pL`)
	postcode  = text.Pattern(`\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b\d{4,5} \p{Lu}\p{Ll}|\b[A-Z]{2} \d{5}\b|〒`)
	// Some languages make one word of a street's name.
	street = text.Pattern(`\pL(?:straße|strasse|str\.|weg|gasse|platz|allee|straat|laan|gatan|vägen|katu|tie) \d`)
)

func hasContact(s string) bool {
	const fewestDigits = 7
	number := telephone().FindString(s)
	digits := len(number) - len(strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, number))
	return digits >= fewestDigits && !lang.Copyright.In(s) || email().MatchString(s) ||
		text.HasDigit(s) && !lang.Copyright.In(s) && (postcode().MatchString(s) || street().MatchString(s) || lang.Street.In(s))
}

// hasTellingFigure knows a price, a day and a time of day.
func hasTellingFigure(s string) bool {
	return slices.ContainsFunc(lang.Figures(s), func(f lang.Figure) bool { return f.Kind == lang.Price || f.HasDay() || f.HasClock })
}

// numberChanged knows "Places left: 12" that becomes 11, but not the server "web18" that becomes "web9".
func numberChanged(old, now string) bool {
	changes, ok := figureChanges(old, now)
	return ok && countWords(now) > 0 && slices.ContainsFunc(changes, func(c figureChange) bool { return c.now.Kind == lang.Number })
}
