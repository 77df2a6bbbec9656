package extract

import (
	"bytes"

	"whatsnew/monitor/formats"
)

// MostMemory is the Cost past which a body is compared by hash.
const MostMemory = 640 << 20

const errTooLarge = "comparing its text would take over 640 MB of memory"

// Cost estimates the bytes of memory that reading a body and comparing it with another like it take.
func Cost(kind formats.Kind, body []byte) int64 {
	const perByte, perElement, perBlock, unzipped = 8, 340, 620, 60
	count := func(s string) int { return bytes.Count(body, []byte(s)) }
	cost := perByte * len(body)
	switch kind {
	case formats.HTML:
		tags := countTags(body)
		cost += perElement*tags.elements + perBlock*tags.blocks
	case formats.XML:
		cost += perBlock * count("<") / 2
	case formats.JSON:
		cost += perBlock * count(",")
	case formats.Plain, formats.CSV:
		cost += perBlock * count("\n")
	case formats.Other: // it may be an Office file, whose reader has its own limits
		cost = min(unzipped*len(body), MostMemory)
	}
	return int64(cost)
}
