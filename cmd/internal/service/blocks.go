package service

import (
	"whatsnew/monitor/extract"
	"whatsnew/monitor/words"
)

// Block is a paragraph, a heading, a list item, a table row or a line, or something that stands between those.
type Block struct {
	Text         string      `json:"text"`
	Kind         string      `json:"kind,omitempty"` // control, picture, embed or fact; "" for other text
	IsHeading    bool        `json:"is_heading,omitempty"`
	Surroundings string      `json:"surroundings,omitempty"` // why it is not content
	States       []string    `json:"states,omitempty"`       // such as "struck out", or "struck out: €5" for some words
	Links        []BlockLink `json:"links,omitempty"`

	// In a preview, values for `select` or `ignore`: for the block, and for a heading's whole section.
	Selector        string `json:"selector,omitempty"`
	SectionSelector string `json:"section_selector,omitempty"`

	Marked    words.Snippet `json:"-"` // Text, if it holds something that is to be pointed out
	BestMatch bool          `json:"-"`

	index int // in the document's Blocks; -1 if it is one of its Extras
}

// BlockLink is where some of a block's words lead.
type BlockLink struct {
	Text string `json:"text"`
	URL  string `json:"url"`
}

// IsText reports whether the block is words that the page shows.
func (b Block) IsText() bool { return b.index >= 0 }

// WholeText returns all that a document says, however long.
func WholeText(doc *extract.Document) Text {
	t := Text{Title: doc.Title, Note: doc.Note, Blocks: blocksOf(doc)}
	if doc.Value != nil {
		t.Value = &Value{doc.Value.Value, doc.Value.Currency}
	}
	return t
}

// blocksOf returns a document's blocks, with its pictures, embedded things and facts in their places.
func blocksOf(doc *extract.Document) []Block {
	kinds := map[extract.ExtraKind]string{extract.Picture: "picture", extract.Embed: "embed", extract.Fact: "fact"}
	extras := map[int][]Block{} // by the block that follows
	for _, extra := range doc.Extras {
		at := min(extra.Before, len(doc.Blocks))
		if extra.Kind == extract.Fact {
			at = len(doc.Blocks)
		}
		extras[at] = append(extras[at], Block{Text: extra.Text, Kind: kinds[extra.Kind], index: -1})
	}
	blocks := make([]Block, 0, len(doc.Blocks)+len(doc.Extras))
	for i := range doc.Blocks {
		blocks = append(append(blocks, extras[i]...), blockOf(&doc.Blocks[i], i))
	}
	return append(blocks, extras[len(doc.Blocks)]...)
}

func blockOf(b *extract.Block, index int) Block {
	block := Block{Text: b.Text, IsHeading: b.IsHeading, Surroundings: b.Surroundings, index: index}
	if b.IsControl {
		block.Kind = "control"
	}
	for _, mark := range b.Marks {
		if bracketed := mark.String(); mark.IsState() {
			block.States = append(block.States, bracketed[1:len(bracketed)-1])
		}
	}
	for _, link := range b.Links {
		if !link.Continued {
			block.Links = append(block.Links, BlockLink{link.Text, link.URL})
		}
	}
	return block
}
