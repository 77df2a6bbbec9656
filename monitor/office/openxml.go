package office

import (
	"net/url"
	"path"
	"strings"
)

// relationship leads from one part of an Office Open XML file to another, or to an address.
type relationship struct {
	kind   string // the last word of its type
	target string
}

// relationships are those of one part.
type relationships struct {
	list []relationship
	byID map[string]relationship
}

func readRelationships(a *archive, part string) relationships {
	folder, file := path.Split(part)
	found := relationships{byID: map[string]relationship{}}
	name := folder + "_rels/" + file + ".rels"
	if !a.has(name) {
		return found
	}
	a.scan(name, func(s *scanner, element []byte) {
		if string(element) != "Relationship" || !a.spend(recordCells, len(s.attributes)) {
			return
		}
		r := relationship{path.Base(s.attribute("Type")), s.attribute("Target")}
		if s.attribute("TargetMode") != "External" && r.kind != "hyperlink" {
			if !strings.HasPrefix(r.target, "/") {
				r.target = path.Join(folder, r.target)
			}
			r.target = strings.TrimPrefix(r.target, "/")
			if unescaped, err := url.PathUnescape(r.target); err == nil && !a.has(r.target) {
				r.target = unescaped
			}
		}
		found.list, found.byID[s.attribute("Id")] = append(found.list, r), r
	})
	return found
}

func (all relationships) targets(kind string) (targets []string) {
	for _, r := range all.list {
		if r.kind == kind {
			targets = append(targets, r.target)
		}
	}
	return targets
}

// readOpenXML gives nil for a package of another kind.
func readOpenXML(a *archive) (document *Document) {
	root := readRelationships(a, "")
	mains := root.targets("officeDocument")
	if len(mains) == 0 {
		return nil
	}
	related := readRelationships(a, mains[0])
	a.scan(mains[0], func(s *scanner, name []byte) {
		switch string(name) {
		case "document":
			document = &Document{Blocks: readWordDocument(a, s, related)}
		case "presentation":
			document = &Document{Blocks: readPresentation(a, s, related)}
		case "workbook":
			document = readWorkbook(a, s, related)
		default:
			s.skip()
		}
	})
	if properties := root.targets("core-properties"); document != nil && len(properties) > 0 {
		document.Title = readTitle(a, properties[0])
	}
	return document
}

func readWordDocument(a *archive, s *scanner, related relationships) []Block {
	text := openXMLText{blockList: &blockList{archive: a}, styles: styles{}, related: related}
	for _, part := range related.targets("styles") {
		readWordStyles(a, part, text.styles)
	}
	text.readBlocks(s)
	for _, other := range []struct {
		kind  string
		place Place
	}{
		{"diagramData", Body}, {"footnotes", Note}, {"endnotes", Note}, {"comments", Comment},
		{"header", Header}, {"footer", Footer},
	} {
		for _, part := range related.targets(other.kind) {
			text.readPart(part, other.place)
		}
	}
	return text.ordered()
}

func readWordStyles(a *archive, part string, into styles) {
	a.scan(part, func(s *scanner, name []byte) {
		if string(name) != "style" {
			return
		}
		id, found := s.attribute("styleId"), style{}
		for name := range s.elements() {
			switch string(name) {
			case "name": // a built-in style's name is English in every language
				if digit, ok := strings.CutPrefix(strings.ToLower(s.attribute("val")), "heading "); ok && len(digit) == 1 {
					found.level = int(digit[0] - '0')
				}
			case "basedOn":
				found.parent = s.attribute("val")
			case "outlineLvl":
				found.level = outlineLevel(s)
			case "strike", "dstrike":
				found.struck = new(isOn(s) || found.struck != nil && *found.struck)
			}
		}
		if id != "" && a.spend(recordCells, len(id)+len(found.parent)) {
			into[id] = found
		}
	})
}

// outlineLevel gives -1 for body text.
func outlineLevel(s *scanner) int {
	if level := s.count("val", maxLevel); level < maxLevel {
		return level + 1
	}
	return -1
}

// isOn reads a property that is on unless its value says otherwise.
func isOn(s *scanner) bool {
	value := s.attribute("val")
	return value != "0" && value != "false" && value != "off"
}

func readPresentation(a *archive, s *scanner, related relationships) []Block {
	text := openXMLText{blockList: &blockList{archive: a}}
	for name := range s.elements() {
		if string(name) != "sldId" {
			continue
		}
		if slide, ok := related.byID[s.attribute(":id")]; ok {
			text.slide++
			parts := text.readPart(slide.target, Body)
			for _, diagram := range parts.targets("diagramData") {
				text.readPart(diagram, Body)
			}
			for _, notes := range parts.targets("notesSlide") {
				text.readPart(notes, Note)
			}
		}
	}
	return text.ordered()
}
