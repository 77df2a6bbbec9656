package office

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"whatsnew/monitor/table"
	"whatsnew/monitor/text"
)

// workbook holds what the sheets of an xlsx file share.
type workbook struct {
	archive *archive
	strings []string
	formats []*numberFormat // by the index of a cell's style
	epoch   time.Time
}

func readWorkbook(a *archive, s *scanner, related relationships) *Document {
	var sheets []Sheet
	extras := openXMLText{blockList: &blockList{archive: a}}
	w := workbook{archive: a, epoch: epoch1900}
	for _, part := range related.targets("sharedStrings") {
		a.scan(part, func(s *scanner, name []byte) {
			if string(name) == "si" {
				if content := readString(s); a.spend(1, len(content)) {
					w.strings = append(w.strings, content)
				}
			}
		})
	}
	for _, part := range related.targets("styles") {
		w.readFormats(part)
	}
	for name := range s.elements() {
		switch string(name) {
		case "workbookPr":
			if on, _ := strconv.ParseBool(s.attribute("date1904")); on {
				w.epoch = epoch1904
			}
		case "sheet":
			if r := related.byID[s.attribute(":id")]; r.kind == "worksheet" && a.spend(recordCells, len(s.attributes)) {
				sheets = append(sheets, Sheet{text.Clean(s.attribute("name")), w.readSheet(r.target)})
				readSheetExtras(extras, readRelationships(a, r.target))
			}
		}
	}
	return &Document{Sheets: sheets, Blocks: extras.ordered()}
}

// readSheetExtras reads what a sheet says outside its cells.
func readSheetExtras(into openXMLText, related relationships) {
	for _, part := range related.targets("drawing") {
		into.readPart(part, Body)
	}
	for _, part := range related.targets("comments") {
		into.archive.scan(part, func(s *scanner, name []byte) {
			if string(name) == "comment" {
				into.readIn(Comment, func() { into.add(&paragraph{text: []byte(readString(s))}) })
			}
		})
	}
	var links paragraph
	for _, target := range related.targets("hyperlink") {
		into.link(&links, target)
	}
	into.addLinks(links.links)
}

var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// readString reads a shared or inline string, without its phonetic reading.
func readString(s *scanner) string {
	var joined strings.Builder
	for name := range s.elements() {
		switch string(name) {
		case "t":
			joined.WriteString(s.text())
		case "rPh":
			s.skip()
		}
	}
	content := joined.String()
	if strings.Contains(content, "_x") {
		content = escapedCharacter.ReplaceAllStringFunc(content, func(escape string) string {
			code, _ := strconv.ParseUint(escape[2:6], 16, 16) // the pattern has checked it
			return string(rune(code))
		})
	}
	return text.Clean(content)
}

func (w *workbook) readFormats(part string) {
	byID := map[int]*numberFormat{}
	for id, code := range builtInFormats {
		byID[id] = parseFormat(code)
	}
	w.archive.scan(part, func(s *scanner, name []byte) {
		switch string(name) {
		case "numFmt":
			if code := s.attribute("formatCode"); w.archive.spend(recordCells+len(code), 0) {
				byID[s.count("numFmtId", 0)] = parseFormat(code)
			}
		case "cellXfs":
			for name := range s.elements() {
				if string(name) == "xf" && w.archive.spend(1, 0) {
					w.formats = append(w.formats, byID[s.count("numFmtId", 0)])
				}
			}
		}
	})
}

func (w *workbook) readSheet(part string) table.Table {
	var rows [][]string
	w.archive.scan(part, func(s *scanner, name []byte) {
		if string(name) != "row" {
			return
		}
		var row []string
		column := -1
		for name := range s.elements() {
			if string(name) == "c" {
				column = columnOf(s.rawAttribute("r"), column+1)
				row = putCell(w.archive, row, column, w.readCell(s))
			}
		}
		if row != nil {
			rows = append(rows, row)
		}
	})
	return table.FromRows(rows)
}

// columnOf gives 2 for the reference "C7".
func columnOf(reference []byte, otherwise int) int {
	column := 0
	for _, letter := range reference[:min(len(reference), 3)] {
		if letter >= 'A' && letter <= 'Z' {
			column = 26*column + int(letter-'A') + 1
		}
	}
	if column == 0 {
		return otherwise
	}
	return column - 1
}

func (w *workbook) readCell(s *scanner) string {
	kind, style := s.attribute("t"), s.count("s", 0)
	var value, formula string
	for name := range s.elements() {
		switch string(name) {
		case "v":
			value = strings.TrimSpace(s.text())
		case "is":
			kind, value = "inlineStr", readString(s)
		case "f":
			formula = s.text()
		}
	}
	if value == "" {
		if formula != "" && kind != "str" { // a library wrote it, and calculated nothing
			return "=" + text.Clean(formula)
		}
		return ""
	}
	switch kind {
	case "s":
		index, err := strconv.Atoi(value)
		if err != nil || index < 0 || index >= len(w.strings) {
			w.archive.fail(errors.New("it is damaged: a cell refers to text that is missing"))
			return ""
		}
		return w.strings[index]
	case "b":
		return strings.ToUpper(strconv.FormatBool(value == "1" || value == "true"))
	case "", "n":
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			var format *numberFormat
			if style < len(w.formats) {
				format = w.formats[style]
			}
			return format.display(number, w.epoch)
		}
	}
	return text.Clean(value)
}
