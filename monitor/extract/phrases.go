package extract

import (
	"slices"
	"strings"
	"unicode"

	"whatsnew/monitor/phrase"
)

// What blocks say, in English and the languages that pages most often mix with it.

var (
	price = phrase.Pattern(`[$€£¥₹] ?\d|\d ?(?:[$€£¥₹円元]|(?:USD|EUR|GBP|CHF|kr|zł|euros?|dollars?)\b)|(?:USD|EUR|GBP|CHF) ?\d`)

	acceptance = phrase.Pattern(`^(?:(?:i|yes,? i|tout|alle|alles|allen) )?(?:accept|agree|allow|reject|decline|deny|refuse|got it|ok\b|okay|understand|` +
		`only (?:allow )?(?:necessary|essential)|akzeptier|zustimm|ablehn|einverstanden|autoriser|j.accepte|acept|rechaz|accett|aceit|akkoord|同意|接受)`)

	relatedTitle = phrase.Pattern(`^(?:(?:related|similar|recommended|suggested|popular|trending)(?: (?:articles|posts|stories|products|items|content|` +
		`reading|videos|topics|pages|news|links|now|today|this week|for you))?$|most (?:read|popular|viewed|shared|commented)|` +
		`you (?:may|might) (?:also )?(?:like|enjoy|be interested)|(?:customers|people|readers) (?:also|who) |frequently bought|recently viewed|` +
		`(?:read|up) next$|(?:keep|continue) reading$|more (?:from|like this|to read|to explore)|random (?:posts?|articles?|pages?)|` +
		`ähnliche |das könnte|meistgelesen|(?:à|a) lire aussi|articles (?:similaires|liés|connexes)|vous aimerez|les plus lus|` +
		`también te|artículos relacionados|lo más leído|相关(?:文章|推荐)|猜你喜欢|関連記事)`)

	warning = phrase.Pattern(`\b(?:(?:is|are|be|remains?|temporarily|now) closed|closures?|outage|(?:scheduled|planned|for) maintenance|evacuat|product recall|` +
		`(?:is|are|been) (?:cancell?ed|postponed|suspended)|disruptions?\b|geschlossen|störung|fermeture|cerrad[oa])`)

	stepLabel = phrase.Pattern(`^(?:next|prev|previous)(?: (?:page|post|article|chapter|section|topic|story))?$`)

	dateLine = phrase.Pattern(`^(?:\pL+,? )?(?:(?:\d\d?(?:st|nd|rd|th|\.)? )?\pL{3,9}\.? (?:\d\d?(?:st|nd|rd|th)?,? )?)?(?:19|20)\d\d$|^\d{4}-\d\d(?:-\d\d)?$|^\d\d?[./]\d\d?[./]\d{2,4}$`)

	rotatingTitle = phrase.Pattern(`^(?:(?:quote|tip|fact|thought|joke|word) of the (?:day|moment)|random (?:quote|fact|tip)|did you know$)`)

	widgetLine = phrase.Pattern(`^(?:(?:was|is) this (?:page |article |answer |information )?(?:helpful|useful)|did this (?:page |article )?(?:help|answer)|` +
		`\d+ (?:out )?of \d+ (?:people |users )?found this|thanks?(?: you)? for (?:your|the) feedback|` +
		`thank you! your submission has been received|oops! something went wrong while submitting|` +
		`this site is protected by (?:re|h)captcha|(?:advertisement|sponsored|anzeige|publicité|publicidad|loading|table of contents|on this page|in this article|share(?: this(?: \pL+)?)?)$)`)
)

// label returns a short text in lower case, without the marks around it.
func label(text string) string {
	if len(text) > 120 {
		return ""
	}
	return strings.ToLower(strings.TrimFunc(text, func(r rune) bool { return !isAlphanumeric(r) }))
}

// HasPrice reports whether text names an amount of money.
func HasPrice(text string) bool {
	return phrase.HasDigit(text) && phrase.ContainsAny(text, "$", "€", "£", "¥", "₹", "円", "元", "USD", "EUR", "GBP", "CHF", "kr", "zł", "euro", "dollar") &&
		price().MatchString(text)
}

// isWarning knows the notices of closures and outages, which count even in a banner.
func isWarning(b *Block) bool {
	return 25 <= len(b.Text) && len(b.Text) < 400 && warning().MatchString(strings.ToLower(b.Text)) && !mentionsCookies(b)
}

func isCopyright(b *Block) bool {
	return len(b.Text) < 400 && (strings.Contains(b.Text, "©") || mentions(b.Text, "all rights reserved", "copyright 19", "copyright 20", "(c) 19", "(c) 20"))
}

func isAcceptance(b *Block) bool {
	return (b.control || b.IsLink()) && len(b.Text) < 60 && acceptance().MatchString(label(b.Text))
}

func mentionsCookies(b *Block) bool {
	return mentions(b.Text, "cookie", "your privacy", "consent", "tracking technolog", "traceurs", "einwilligung")
}

// isBrowserWarning knows the lines that only visitors with an old or locked-down browser see.
func isBrowserWarning(b *Block) bool {
	return len(b.Text) < 300 && mentions(b.Text, "javascript", "browser", "navigateur")
}

// isCommand knows the links and buttons that work the page and say nothing of its subject.
func isCommand(b *Block) bool {
	if !b.control && !b.IsLink() || b.IsHeading || len(b.Text) > 40 {
		return false
	}
	text := label(b.Text)
	switch text {
	case "copy", "copied", "copy link", "copy code", "copy page", "copy to clipboard", "share", "tweet", "print", "print this page",
		"close", "dismiss", "menu", "open menu", "close menu", "search", "top", "back to top", "scroll to top", "edit this page",
		"next", "previous", "prev", "next page", "previous page", "older", "newer", "older posts", "newer posts", "older entries",
		"newer entries", "load more", "show more", "show less", "expand all", "collapse all", "cookie settings", "cookie preferences",
		"manage cookies", "log in", "login", "sign in", "ask ai", "view as markdown", "copy as markdown", "copy for llm", "select language",
		"give feedback", "send feedback", "accessibility menu", "open chat", "chat with us":
		return true
	case "":
		return len(b.Links) == 0 // an icon
	}
	return strings.HasPrefix(text, "skip to ") || strings.HasPrefix(text, "share on ") || strings.HasPrefix(text, "toggle ")
}

// isWidgetLine knows the stock lines of feedback boxes, forms and advertisements.
func isWidgetLine(b *Block) bool {
	if len(b.Text) > 120 || !strings.ContainsRune("WIDTOASPLslt0123456789", rune(b.Text[0])) {
		return false
	}
	return widgetLine().MatchString(label(b.Text))
}

// isStep knows "« Previous" and "Next: <a>Installing</a>", but not "Next meeting".
func isStep(b *Block) bool {
	if len(b.Links) == 0 || len(b.Text) > 300 || b.IsHeading || !mentions(b.Text, "next", "prev") {
		return false
	}
	if before, _, _ := strings.Cut(b.Text, b.Links[0].Text); stepLabel().MatchString(label(before)) {
		return b.unlinked() <= 30 && !phrase.HasDigit(b.Links[0].Text) // "Next: 3 March" is news
	}
	return slices.ContainsFunc(b.Links, func(link Link) bool { return stepLabel().MatchString(label(link.Text)) })
}

// isPager knows "Page 2 of 9" and "« 1 2 3 Next »".
func isPager(b *Block) bool {
	if len(b.Text) > 120 || strings.Contains(b.Text, CellBreak) && !b.IsLink() || !phrase.HasDigit(b.Text) {
		return false
	}
	if withoutNumbers(label(b.Text)) == "page # of #" {
		return true
	}
	for _, link := range b.Links {
		if phrase.HasDigit(link.Text) && (len(link.Text) > 3 || strings.Contains(link.Text, ".")) {
			return false
		}
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(b.Text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch word {
		case "page", "pages", "of", "next", "previous", "prev", "first", "last", "older", "newer", "posts":
		default:
			return false
		}
	}
	return len(b.Links) > 1
}
