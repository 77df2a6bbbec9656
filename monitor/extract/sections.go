package extract

import "strings"

const (
	// longestHeading tells a heading from the text that an unclosed one swallowed.
	longestHeading = 300
	// rowHeading is the level of a table row that heads the rows below it.
	rowHeading = 10
)

// nameSections gives each block of the content the headings that it stands under.
func nameSections(blocks []Block) {
	type open struct {
		*Section
		heading *Block
	}
	var stack []open
	for i := range blocks {
		b := &blocks[i]
		if b.Surroundings != "" {
			continue
		}
		for len(stack) > 0 && endsSection(b, stack[len(stack)-1].heading) {
			stack = stack[:len(stack)-1]
		}
		if len(stack) > 0 {
			b.Section = stack[len(stack)-1].Section
		}
		if b.IsHeading && len(b.Text) <= longestHeading {
			stack = append(stack, open{&Section{strings.TrimRight(b.Text, " ¶#§|"), b.Section, b.level == 1}, b})
		}
	}
}

// endsSection reports whether a block is no longer under a heading.
func endsSection(b, heading *Block) bool {
	switch {
	case b.IsHeading && b.level <= heading.level:
		return true
	case heading.level == rowHeading:
		return b.Row == nil || b.Row.Table != heading.Row.Table
	}
	return heading.level > 1 && heading.Record != nil && heading.Record != b.Record
}
