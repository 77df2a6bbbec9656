package office

import (
	"cmp"
	"slices"
	"strings"

	"whatsnew/monitor/table"
	"whatsnew/monitor/text"
)

const manifestPart = "META-INF/manifest.xml"

// openDocumentText reads the text of an OpenDocument file.
type openDocumentText struct {
	*blockList
	styles styles

	frameLevel int // 1 in a slide's title
}

// readOpenDocument gives nil for a file of another kind.
func readOpenDocument(a *archive) (document *Document) {
	if a.has(manifestPart) {
		a.scan(manifestPart, func(_ *scanner, name []byte) {
			if string(name) == "encryption-data" {
				a.fail(ErrEncrypted)
			}
		})
	}
	t := openDocumentText{blockList: &blockList{archive: a}, styles: styles{}}
	// Headers and footers are kept with the styles of pages.
	margins := openDocumentText{blockList: &blockList{archive: a}, styles: t.styles}
	if a.has("styles.xml") {
		a.scan("styles.xml", margins.readStylesElement)
	}
	a.scan("content.xml", func(s *scanner, name []byte) {
		switch string(name) {
		case "style":
			t.readStyle(s)
		case "text":
			t.readBlocks(s)
			for _, block := range margins.blocks {
				if block.Table > 0 {
					block.Table += t.tables
				}
				t.blocks = append(t.blocks, block)
			}
			document = &Document{}
		case "presentation":
			t.readBlocks(s)
			document = &Document{}
		case "spreadsheet":
			document = &Document{Sheets: t.readSheets(s)}
		case "drawing", "chart", "database", "image":
			s.skip()
		}
	})
	if document != nil {
		document.Title, document.Blocks = readTitle(a, "meta.xml"), t.ordered()
	}
	return document
}

func (t openDocumentText) readStylesElement(s *scanner, name []byte) {
	switch string(name) {
	case "style":
		t.readStyle(s)
	case "header", "header-left", "header-first":
		t.readIn(Header, func() { t.readBlocks(s) })
	case "footer", "footer-left", "footer-first":
		t.readIn(Footer, func() { t.readBlocks(s) })
	}
}

func (t openDocumentText) readStyle(s *scanner) {
	name := s.attribute("name")
	found := style{parent: s.attribute("parent-style-name"), level: s.count("default-outline-level", 0)}
	for range s.elements() {
		if line := s.attribute("text-line-through-style"); line != "" {
			found.struck = new(line != "none")
		}
	}
	if name != "" && t.archive.spend(recordCells, len(name)+len(found.parent)) {
		t.styles[name] = found
	}
}

func (t openDocumentText) readBlocks(s *scanner) {
	for name := range s.elements() {
		t.readBlock(s, name)
	}
}

// readBlock reads an element if it holds whole paragraphs, and leaves others to be entered.
func (t openDocumentText) readBlock(s *scanner, name []byte) {
	switch string(name) {
	case "p", "h":
		level, struck := t.styles.resolve(s.attribute("style-name"), false)
		p := paragraph{level: cmp.Or(t.frameLevel, level)}
		if string(name) == "h" {
			p.level = s.count("outline-level", 1)
		}
		t.readInline(s, &p, struck)
		t.add(&p)
	case "table":
		number := t.newTable()
		t.readRows(s, func(row *paragraph, cells []string) { t.addRow(row, cells, number) })
	case "page":
		t.slide++
	case "frame":
		if s.attribute("class") == "title" {
			t.frameLevel = 1
		}
		t.readBlocks(s)
	case "note", "notes":
		t.readIn(Note, func() { t.readBlocks(s) })
	case "annotation":
		t.readIn(Comment, func() { t.readBlocks(s) })
	case "footer-decl":
		t.readIn(Footer, func() { t.add(&paragraph{text: []byte(s.text())}) })
	case "tracked-changes":
		s.skip()
	}
}

func (t openDocumentText) readInline(s *scanner, p *paragraph, struck bool) {
	for depth := s.depth; s.within(depth); {
		if s.kind == textToken {
			p.write(string(s.characters), struck)
		}
		if s.kind != startToken {
			continue
		}
		switch string(s.name) {
		case "span":
			_, inner := t.styles.resolve(s.attribute("style-name"), struck)
			t.readInline(s, p, inner)
		case "a":
			t.link(p, s.attribute("href"))
		case "s", "tab", "line-break":
			p.write(" ", struck)
		case "date", "time":
			if s.attribute("fixed") != "true" {
				s.skip()
			}
		case "page-number", "page-count", "print-date", "print-time", "modification-date", "modification-time",
			"ruby-text", "number", "desc", "binary-data":
			s.skip()
		default:
			t.readBlock(s, s.name)
		}
	}
}

// readRows calls add for each row of a table that is not empty, as often as it is repeated.
func (t openDocumentText) readRows(s *scanner, add func(row *paragraph, cells []string)) {
	for name := range s.elements() {
		if string(name) == "shapes" {
			t.readBlocks(s)
			continue
		}
		if string(name) != "table-row" {
			continue
		}
		repeats := s.count("number-rows-repeated", 1)
		var row paragraph
		cells := t.readRow(s, &row)
		if cells == nil {
			continue
		}
		add(&row, cells)
		for range repeats - 1 {
			if !t.archive.spend(len(cells), len(strings.Join(cells, ""))) {
				break
			}
			add(&row, slices.Clone(cells))
		}
	}
}

func (t openDocumentText) readRow(s *scanner, row *paragraph) (cells []string) {
	column := 0
	for name := range s.elements() {
		if string(name) != "table-cell" && string(name) != "covered-table-cell" {
			continue
		}
		repeats, date, value := 1, "", "" // a library may write a value without the content that displays it
		for name, raw := range s.allAttributes {
			switch string(localName(name)) {
			case "number-columns-repeated":
				repeats = parseCount(raw, 1)
			case "date-value":
				date = string(raw)
				value = date
			case "value":
				value = string(raw)
			}
		}
		content := t.readCell(row, func() { t.readBlocks(s) })
		if content == "" {
			content = text.Clean(value)
		}
		if len(date) >= len(isoDate) {
			content = slashedDate.ReplaceAllLiteralString(content, text.Clean(date[:len(isoDate)]))
		}
		for i := 0; i < repeats && content != "" && t.archive.err == nil; i++ {
			cells = putCell(t.archive, cells, column+i, content)
		}
		column = min(column+repeats, table.MaxCells)
	}
	return cells
}

func (t openDocumentText) readSheets(s *scanner) (sheets []Sheet) {
	for name := range s.elements() {
		if string(name) == "table" && t.archive.spend(recordCells, len(s.attributes)) {
			title := text.Clean(s.attribute("name"))
			var rows [][]string
			var links []string
			t.readRows(s, func(row *paragraph, cells []string) {
				rows, links, row.links = append(rows, cells), append(links, row.links...), nil
			})
			t.addLinks(links)
			sheets = append(sheets, Sheet{title, table.FromRows(rows)})
		}
	}
	return sheets
}
