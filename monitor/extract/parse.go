package extract

import (
	"bytes"
	"fmt"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// parse builds a page's tree. The parser refuses more than 512 open elements,
// and copies every unclosed formatting element into each later paragraph, so a
// page of either sort is flattened first.
func parse(body []byte, tags tagCounts) (root *html.Node, err error) {
	const fewUnclosed = 32
	build := func(body []byte) (*html.Node, error) {
		return html.ParseWithOptions(bytes.NewReader(body), html.ParseOptionEnableScripting(false))
	}
	if tags.unclosed <= fewUnclosed {
		if root, err = build(body); err == nil {
			return root, nil
		}
	}
	for _, depth := range []int{100, 10, 1} {
		if root, err = build(flatten(body, depth)); err == nil {
			return root, nil
		}
	}
	return nil, fmt.Errorf("the page is nested too deeply to be read: %w", err)
}

// tagCounts are estimates for one page.
type tagCounts struct {
	elements, blocks int
	unclosed         int // formatting elements that are never closed
}

// countTags makes them at a fraction of the tokenizer's cost.
func countTags(body []byte) (tags tagCounts) {
	for {
		at := bytes.IndexByte(body, '<')
		if at < 0 || at+1 == len(body) {
			return tags
		}
		body = body[at+1:]
		closing := body[0] == '/'
		if closing {
			body = body[1:]
		}
		var name [len("strong") + 1]byte
		n := 0
		for ; n < len(name) && n < len(body) && 'a' <= body[n]|0x20 && body[n]|0x20 <= 'z'; n++ {
			name[n] = body[n] | 0x20
		}
		if n > 0 && !closing {
			tags.elements++
			switch string(name[:n]) {
			case "p", "li", "tr", "div", "br", "dt", "dd", "h", "option":
				tags.blocks++
			}
		}
		if isFormatting(name[:n]) {
			if closing {
				tags.unclosed = max(tags.unclosed-1, 0)
			} else {
				tags.unclosed++
			}
		}
	}
}

func isFormatting(name []byte) bool {
	switch string(name) {
	case "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u":
		return true
	}
	return false
}

// flatten drops the tags of elements that lie inside depth others of their name.
// All text stays, and so do the breaks between blocks.
func flatten(body []byte, depth int) []byte {
	const formattingDepth = 2
	flat := make([]byte, 0, len(body))
	open := map[string]int{}
	tokens := html.NewTokenizer(bytes.NewReader(body))
	for {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return flat
		}
		mark := len(flat)
		flat = append(flat, tokens.Raw()...)
		name, _ := tokens.TagName()
		element := atom.Lookup(name)
		if element == atom.Noscript {
			tokens.NextIsNotRawText()
		}
		if name == nil || neverNests(element) {
			continue
		}
		limit := depth
		if isFormatting(name) {
			limit = min(depth, formattingDepth)
		}
		nested := open[string(name)]
		if kind == html.EndTagToken {
			open[string(name)] = max(nested-1, 0)
		} else {
			nested++
			open[string(name)] = nested
		}
		if nested > limit {
			flat = flat[:mark]
			if isBlock(element) {
				flat = append(flat, "<br>"...)
			}
		}
	}
}

// neverNests reports whether an element is void, or is closed by the next of its name.
func neverNests(a atom.Atom) bool {
	switch a {
	case atom.A, atom.P, atom.Li, atom.Dt, atom.Dd, atom.Tr, atom.Td, atom.Th, atom.Tbody, atom.Option, atom.Br, atom.Hr,
		atom.Img, atom.Input, atom.Meta, atom.Link, atom.Area, atom.Col, atom.Source, atom.Wbr, atom.Script, atom.Style:
		return true
	}
	return false
}
