package office

import (
	"regexp"
	"strconv"
)

var (
	hyperlinkField = regexp.MustCompile(`^\s*HYPERLINK\s+"([^"]*)"`)
	// The program that saves a file fills these fields in anew.
	automaticField = regexp.MustCompile(
		`(?i)^\s*(PAGE|NUMPAGES|SECTIONPAGES|DATE|TIME|SAVEDATE|PRINTDATE)\b|^(slidenum|datetime)`)
)

// openXMLText reads the text of Word's parts and of slides, whose elements have the same local names.
type openXMLText struct {
	*blockList
	styles  styles
	related relationships // of the part that is being read

	shapeLevel int // 1 in a slide's title
}

// readPart reads a part into a place, and gives its relationships.
func (t openXMLText) readPart(part string, place Place) relationships {
	t.related = readRelationships(t.archive, part)
	t.readIn(place, func() {
		t.archive.scan(part, func(s *scanner, _ []byte) { t.readBlocks(s) })
	})
	return t.related
}

// isLeftOut is true of tracked deletions, former formatting, the copy of a
// drawing for older programs, and the pronunciation over Japanese text.
func isLeftOut(name []byte) bool {
	switch string(name) {
	case "del", "moveFrom", "pPrChange", "rPrChange", "tcPrChange", "Fallback", "rt", "sdtPr":
		return true
	}
	return false
}

func (t openXMLText) readBlocks(s *scanner) {
	for name := range s.elements() {
		t.readBlock(s, name)
	}
}

func (t openXMLText) readBlock(s *scanner, name []byte) {
	switch string(name) {
	case "p":
		t.readParagraph(s)
	case "tbl":
		t.readTable(s)
	case "sp":
		t.readShape(s)
	default:
		if isLeftOut(name) {
			s.skip()
		}
	}
}

func (t openXMLText) readShape(s *scanner) {
	place := t.place
	for name := range s.elements() {
		switch string(name) {
		case "ph":
			switch s.attribute("type") {
			case "title", "ctrTitle":
				t.shapeLevel = 1
			case "ftr":
				place = Footer
			case "hdr":
				place = Header
			}
		case "txBody":
			t.readIn(place, func() { t.readBlocks(s) })
		}
	}
}

func (t openXMLText) readTable(s *scanner) {
	table := t.newTable()
	for name := range s.elements() {
		if string(name) != "tr" {
			continue
		}
		var row paragraph
		var cells []string
		column := 0
		for name := range s.elements() {
			switch string(name) {
			case "gridBefore":
				column = s.count("val", 0)
			case "tc":
				span := 1
				text := t.readCell(&row, func() { span = t.readCellContent(s) })
				cells = putCell(t.archive, cells, column, text)
				column += span
			}
		}
		t.addRow(&row, cells, table)
	}
}

// readCellContent gives the number of columns that a cell spans.
func (t openXMLText) readCellContent(s *scanner) (span int) {
	span = 1
	for name := range s.elements() {
		if string(name) == "gridSpan" {
			span = s.count("val", 1)
		}
		t.readBlock(s, name)
	}
	return span
}

func (t openXMLText) readParagraph(s *scanner) {
	p := paragraph{level: t.shapeLevel}
	var (
		paragraphStruck, struck bool
		instruction             []byte // of the field that is being read
		automatic               bool   // its result is left out
	)
	for name := range s.elements() {
		switch string(name) {
		case "pStyle":
			p.level, paragraphStruck = t.styles.resolve(s.attribute("val"), false)
		case "outlineLvl":
			p.level = max(0, outlineLevel(s))
		case "r":
			struck = paragraphStruck
		case "rPr":
			struck = t.readRunProperties(s, &p, paragraphStruck)
		case "t":
			if text := s.text(); !automatic {
				p.write(text, struck)
			}
		case "tab", "ptab", "br", "cr":
			p.write(" ", struck)
		case "noBreakHyphen":
			p.write("\u2011", struck)
		case "sym":
			if code, err := strconv.ParseUint(s.attribute("char"), 16, 16); err == nil {
				p.write(string(rune(code)), struck)
			}
		case "checkBox":
			p.write(readCheckBox(s), false)
		case "hyperlink", "hlinkClick":
			t.readLink(s, &p)
		case "fldSimple", "fld":
			if t.isAutomatic(&p, s.attribute("instr")+s.attribute("type")) {
				s.skip()
			}
		case "instrText":
			instruction = append(instruction, s.text()...)
		case "fldChar":
			automatic = s.attribute("fldCharType") == "separate" && t.isAutomatic(&p, string(instruction))
			instruction = nil
		case "txbxContent":
			t.readBlocks(s)
		default:
			if isLeftOut(name) {
				s.skip()
			}
		}
	}
	t.add(&p)
}

// isAutomatic says whether a field's result is left out. It keeps the target of one that is a link.
func (t openXMLText) isAutomatic(p *paragraph, instruction string) bool {
	if match := hyperlinkField.FindStringSubmatch(instruction); match != nil {
		t.link(p, match[1])
	}
	return automaticField.MatchString(instruction)
}

func (t openXMLText) readLink(s *scanner, p *paragraph) {
	if r := t.related.byID[s.attribute(":id")]; r.kind == "hyperlink" {
		t.link(p, r.target)
	}
}

// readRunProperties says whether a run is struck out.
func (t openXMLText) readRunProperties(s *scanner, p *paragraph, struck bool) bool {
	if value := s.attribute("strike"); value != "" {
		struck = value != "noStrike"
	}
	double := false
	for name := range s.elements() {
		switch string(name) {
		case "rStyle":
			_, struck = t.styles.resolve(s.attribute("val"), struck)
		case "strike":
			struck = isOn(s)
		case "dstrike":
			double = isOn(s)
		case "hlinkClick":
			t.readLink(s, p)
		case "rPrChange":
			s.skip()
		}
	}
	return struck || double
}

func readCheckBox(s *scanner) string {
	ticked := false
	for name := range s.elements() {
		if string(name) == "default" || string(name) == "checked" {
			ticked = isOn(s)
		}
	}
	if ticked {
		return "☒"
	}
	return "☐"
}
