package service

import "whatsnew/monitor/extract"

// Block is a paragraph, a heading, a list item, a table row or a line.
type Block struct {
	Text         string `json:"text"`
	IsHeading    bool   `json:"is_heading,omitempty"`
	Surroundings string `json:"surroundings,omitempty"` // why it is not content
}

// Text is a body as it is compared.
type Text struct {
	Title     string  `json:"title"`
	Note      string  `json:"note,omitempty"`
	Blocks    []Block `json:"blocks"`
	Truncated bool    `json:"truncated,omitempty"`
}

// maxBlocks bounds a text or a comparison to what a browser shows at once.
const maxBlocks = 5000

func textOf(doc *extract.Document) Text {
	text := Text{Blocks: []Block{}}
	if doc == nil {
		return text
	}
	text.Title, text.Note, text.Truncated = doc.Title, doc.Note, len(doc.Blocks) > maxBlocks
	for _, block := range doc.Blocks[:min(len(doc.Blocks), maxBlocks)] {
		text.Blocks = append(text.Blocks, Block{block.Text, block.IsHeading, block.Surroundings})
	}
	return text
}
