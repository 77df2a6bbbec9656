package extract

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/text"
)

// fewestLetters is how many bytes of letters it takes to know a block by a part of its text.
const fewestLetters = 8

// Selectors makes values for `select` and `ignore` that find a part of a page by what it is: its
// id, its class, its label or its words. None goes by position, so one whose part has gone finds nothing.
type Selectors struct {
	doc     *Document
	classes map[string]int // how many parts have each "tag.class"
	texts   map[string]int // how many blocks and cells have each text
	content []int          // the bytes of content before each block, and after the last
}

// Selectors prepares to make selectors for the document's blocks.
func (d *Document) Selectors() *Selectors {
	s := &Selectors{doc: d, classes: map[string]int{}, texts: map[string]int{}, content: make([]int, len(d.Blocks)+1)}
	for _, p := range d.parts {
		for class := range strings.FieldsSeq(p.class) {
			s.classes[p.tag+"."+class]++
		}
	}
	for i, b := range d.Blocks {
		if s.content[i+1] = s.content[i]; b.Surroundings == "" {
			s.content[i+1] += len(b.Text)
		}
		if b.Row == nil {
			s.texts[b.Text]++
			continue
		}
		for _, cell := range b.Row.Cells {
			s.texts[cell]++
		}
	}
	return s
}

// Block returns a selector for the block at an index, or "" if only its position tells it from the
// others. Earlier is the same block in another version, or nil; the selector uses only what they share.
func (s *Selectors) Block(index int, earlier *Block) string {
	b := &s.doc.Blocks[index]
	if b.part == nil || b.part.parent == nil {
		return ""
	}
	if b.Row != nil && b.part.atom == atom.Tr {
		return s.row(b, earlier)
	}
	element := b.part
	if element.isSection() {
		element = element.container()
	}
	if !isPlainName(element.tag, true) {
		return ""
	}
	var wrappers []*part // the elements that hold the block and no other
	for p := element; p.size() == 1 && p.parent != nil && !s.isMainText(p); p = p.container() {
		wrappers = append(wrappers, p)
	}
	if id := firstOf(wrappers, byID); id != "" {
		return id
	}
	words, opens := lastingWords(b, earlier)
	if opens { // they are likelier than a class to mean the same on the site's other pages
		if found := s.byWords(b, element, words, opens); found != "" {
			return found
		}
	}
	if found := firstOf(wrappers, s.byClass); found != "" {
		return found
	}
	if found := firstOf(wrappers, func(p *part) string { return s.byLabel(p, index) }); found != "" {
		return found
	}
	return s.byWords(b, element, words, opens)
}

// Section returns a selector for the heading at an index with all that stands under it, or "".
func (s *Selectors) Section(index int) string {
	b := &s.doc.Blocks[index]
	if b.part == nil || headingLevel(b.part.atom) < 2 || !b.part.parent.isSection() {
		return ""
	}
	section, level := b.part.parent, headingLevel(b.part.atom)
	isPeer := func(other Block) bool { return other.IsHeading && other.level <= level }
	for p := section.container(); int(p.start) == index && p.parent != nil && !s.isMainText(p); p = p.container() {
		if slices.ContainsFunc(s.doc.Blocks[index+1:p.end], isPeer) {
			break
		}
		if id := byID(p); id != "" && p.size() > 1 {
			return id
		}
	}
	if section.size() == 1 || s.texts[b.Text] > 1 || slices.ContainsFunc(s.doc.Blocks[index+1:section.end], isPeer) {
		return ""
	}
	peers := "self::h1"
	for n := uint8(2); n <= level; n++ {
		peers += fmt.Sprintf(" or self::h%d", n)
	}
	return fmt.Sprintf("//%s[%s] | //%[1]s[%[2]s]/following-sibling::node()[not(%s)][preceding-sibling::*[%[3]s][1][%[2]s]]",
		b.part.tag, says(b.Text), peers)
}

func firstOf(parts []*part, selector func(*part) string) string {
	for _, p := range parts {
		if found := selector(p); found != "" {
			return found
		}
	}
	return ""
}

// isMainText reports whether an element is what a template puts each page's own text in.
func (s *Selectors) isMainText(p *part) bool {
	holdsMost := (s.content[p.end]-s.content[p.start])*2 > s.content[len(s.doc.Blocks)]
	return p.hint == isMain || p.atom == atom.Body || holdsMost && !holdsOnlyText(p) && !s.doc.Selected
}

func holdsOnlyText(p *part) bool { return p.atom == atom.P || headingLevel(p.atom) > 0 }

func byID(p *part) string {
	if isPlainName(p.tag, true) && isPlainName(p.id, false) {
		return p.tag + "#" + p.id
	}
	return ""
}

func (s *Selectors) byClass(p *part) string {
	for _, class := range lastingClasses(p) {
		if s.classes[p.tag+"."+class] == 1 {
			return p.tag + "." + class
		}
	}
	return ""
}

// lastingClasses leaves out the classes that look generated, or say where an element stands or what state it is in.
func lastingClasses(p *part) []string {
	return slices.DeleteFunc(strings.Fields(p.class), func(class string) bool {
		return !isPlainName(class, false) || !isPlainName(p.tag, true) ||
			text.ContainsAny(strings.ToLower(class), "first", "last-", "-last", "active", "current", "selected") ||
			slices.Contains([]string{"last", "odd", "even"}, class)
	})
}

// row finds a table row by the first cell that names it.
func (s *Selectors) row(b, earlier *Block) string {
	for i, cell := range b.Row.Cells {
		lasts := earlier == nil || earlier.Row != nil && slices.Contains(earlier.Row.Cells, cell)
		isName := strings.ContainsFunc(cell, unicode.IsLetter) || i == 0 && len(cell) > len("9999") // a date or a code, and no rank
		if lasts && isName && s.texts[cell] == 1 {
			return "//tr[*[" + says(cell) + "]]"
		}
	}
	return byID(b.part)
}

// byLabel finds a definition by its term, and a part of a card by its class and the card's name.
func (s *Selectors) byLabel(p *part, index int) string {
	if p.atom == atom.Dd && index > 0 {
		if term := &s.doc.Blocks[index-1]; term.part.atom == atom.Dt && s.texts[term.Text] == 1 {
			return "//dd[preceding-sibling::*[1][self::dt][" + says(term.Text) + "]]"
		}
	}
	const mostBlocks = 40
	classes := lastingClasses(p)
	for card := p.container(); len(classes) > 0 && card.parent != nil && card.size() <= mostBlocks; card = card.container() {
		if s.hasOtherOfClass(card, classes[0], index) {
			break
		}
		name, step := s.doc.Blocks[card.start].Text, cardStep(card)
		if record := s.doc.Blocks[index].Record; record != nil && record.part == card {
			name = record.Name
		}
		if step != "" && name != s.doc.Blocks[index].Text && s.texts[name] == 1 && text.HasLetters(name, 3) && !s.isMainText(card) {
			return fmt.Sprintf("//%s[.//*[%s]]//%s%s", step, says(name), p.tag, classTest(classes[0]))
		}
	}
	return ""
}

// hasOtherOfClass reports whether a block of a card, besides the one at an index, is in an element of a class.
func (s *Selectors) hasOtherOfClass(card *part, class string, index int) bool {
	for i := int(card.start); i < int(card.end); i++ {
		for p := s.doc.Blocks[i].part; i != index && p != card && p != nil; p = p.parent {
			if p.hasClass(class) {
				return true
			}
		}
	}
	return false
}

// cardStep returns XPath for an element that fits none of the elements around it, or "".
func cardStep(card *part) string {
	for _, class := range lastingClasses(card) {
		outer := card.parent
		for outer != nil && !outer.hasClass(class) {
			outer = outer.parent
		}
		if outer == nil {
			return card.tag + classTest(class)
		}
	}
	if card.isItem() && !card.inside(card.atom) {
		return card.tag
	}
	return ""
}

func (p *part) hasClass(class string) bool { return slices.Contains(strings.Fields(p.class), class) }

// byWords finds a block by words that no other block has. Text that shares its element with other
// blocks is found without the element, and an element is not found where it holds other blocks.
func (s *Selectors) byWords(b *Block, element *part, words string, opens bool) string {
	const mostBlocks = 5000 // each is searched for each selector
	if words == "" || len(s.doc.Blocks) > mostBlocks {
		return ""
	}
	has, test := strings.Contains, "contains(normalize-space(.), "+quoted(words)+")"
	if words == b.Text && !text.HasLetters(words, fewestLetters) {
		has, test = func(a, b string) bool { return a == b }, says(words)
	} else if opens {
		has, test = strings.HasPrefix, "starts-with(normalize-space(.), "+quoted(words)+")"
	}
	for i := range s.doc.Blocks {
		if other := &s.doc.Blocks[i]; other != b && has(other.Text, words) {
			return ""
		}
	}
	test = "[" + test + "]"
	switch alone := element.size() == 1; {
	case alone && holdsOnlyText(element):
		return "//" + element.tag + test
	case alone:
		return "//" + element.tag + test + "[not(.//div or .//p or .//li or .//tr or .//br)]"
	case len(b.Seams) > 0 && b.Seams[0].At == b.Seams[len(b.Seams)-1].At: // no element starts or ends inside it
		return "//" + element.tag + "//text()" + test
	}
	return ""
}

// lastingWords returns the words by which a block can be known when it has changed again, and whether
// it opens with them. They have no figures, and the earlier block, if there is one, has them too.
func lastingWords(b, earlier *Block) (words string, opens bool) {
	const fewestInLabel, longest = 3, 60
	spans := []diff.Span{{Op: diff.Equal, Text: b.Text}}
	if earlier != nil {
		spans = diff.Words(earlier.Text, b.Text)
	}
	for i, span := range spans {
		if span.Op != diff.Equal {
			continue
		}
		for run := range strings.FieldsFuncSeq(span.Text, unicode.IsDigit) {
			if runes := []rune(run); len(runes) > longest {
				run = strings.TrimSuffix(text.Clip(run, longest), text.Ellipsis)
			}
			run = strings.TrimSpace(run)
			first := i == 0 && strings.HasPrefix(b.Text, run)
			isLabel := first && strings.Contains(run, ":") && text.HasLetters(run, fewestInLabel)
			switch {
			case !isLabel && !text.HasLetters(run, fewestLetters):
			case first:
				return run, true
			case len(run) > len(words):
				words = run
			}
		}
	}
	if words == "" && len(b.Text) <= longest && !text.HasDigit(b.Text) && (earlier == nil || earlier.Text == b.Text) {
		return b.Text, false // too short to know in part, so it is known whole
	}
	return words, false
}

func says(words string) string { return "normalize-space(.)=" + quoted(words) }

func classTest(class string) string { return "[contains(concat(' ', @class, ' '), ' " + class + " ')]" }

// quoted writes a string in XPath, which has no escapes.
func quoted(s string) string {
	switch {
	case !strings.Contains(s, "'"):
		return "'" + s + "'"
	case !strings.Contains(s, `"`):
		return `"` + s + `"`
	}
	return "concat('" + strings.ReplaceAll(s, "'", `', "'", '`) + "')"
}
