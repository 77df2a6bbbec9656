package picture

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
)

const (
	// Screenshots are compared in tiles of this size.
	tileWidth, tileHeight = 16, 8

	maxShifts = 16 // distances by which parts of one page are taken to have moved
	minVotes  = 24 // lines of tiles that must have moved by such a distance
	maxAreas  = 50
	nearby    = 12 // pixels; changed tiles this close form one area
)

// Areas are the changed parts of two screenshots, from the top down. An
// insertion may have an area in After alone, and a removal in Before alone.
type Areas struct {
	Before, After []image.Rectangle
}

// ChangedAreas finds what each of two screenshots shows and the other does not.
// What merely moved up or down is left out, unless nothing else changed. There
// are at most 50 areas on each.
func ChangedAreas(before, after []byte) (Areas, error) {
	a, err := newStrips(before)
	if err != nil {
		return Areas{}, err
	}
	b, err := newStrips(after)
	if err != nil {
		return Areas{}, err
	}
	areas := Areas{a.missingFrom(b, likelyShifts(a, b)), b.missingFrom(a, likelyShifts(b, a))}
	if len(areas.Before)+len(areas.After) == 0 {
		areas = Areas{a.missingFrom(b, []int{0}), b.missingFrom(a, []int{0})}
	}
	return areas, nil
}

// strips is a screenshot cut into columns one tile wide, with a hash for each line of each.
type strips struct {
	bounds image.Rectangle
	hashes [][]uint64
}

func newStrips(data []byte) (strips, error) {
	shot, err := decode(data)
	if err != nil {
		return strips{}, err
	}
	bounds := shot.Bounds()
	s := strips{bounds: image.Rectangle{Max: bounds.Size()}, hashes: make([][]uint64, (bounds.Dx()+tileWidth-1)/tileWidth)}
	for column := range s.hashes {
		s.hashes[column] = make([]uint64, bounds.Dy())
	}
	line := image.NewRGBA(image.Rect(0, 0, len(s.hashes)*tileWidth, 1))
	for y := range bounds.Dy() {
		draw.Draw(line, line.Rect, shot, bounds.Min.Add(image.Pt(0, y)), draw.Src)
		for column := range s.hashes {
			s.hashes[column][y] = xxhash.Sum64(line.Pix[4*tileWidth*column:][:4*tileWidth])
		}
	}
	return s, nil
}

// likelyShifts gives the commonest distances between lines that each screenshot has once.
func likelyShifts(from, to strips) []int {
	const repeated = -1
	places := func(hashes []uint64) map[uint64]int {
		found := map[uint64]int{}
		for y, hash := range hashes {
			if _, seen := found[hash]; seen {
				y = repeated
			}
			found[hash] = y
		}
		return found
	}
	votes := map[int]int{}
	for column := range min(len(from.hashes), len(to.hashes)) {
		targets := places(to.hashes[column])
		for hash, y := range places(from.hashes[column]) {
			if target, ok := targets[hash]; ok && y != repeated && target != repeated {
				votes[target-y]++
			}
		}
	}
	maps.DeleteFunc(votes, func(_, count int) bool { return count < minVotes })
	shifts := slices.SortedFunc(maps.Keys(votes), func(a, b int) int { return cmp.Or(votes[b]-votes[a], a-b) })
	return append(shifts[:min(len(shifts), maxShifts)], 0, to.bounds.Dy()-from.bounds.Dy())
}

// missingFrom gives the areas of s that other has at none of the shifts.
func (s strips) missingFrom(other strips, shifts []int) []image.Rectangle {
	var areas []image.Rectangle
	for top := 0; top < s.bounds.Dy(); top += tileHeight {
		for column, hashes := range s.hashes {
			tile := hashes[top:min(top+tileHeight, len(hashes))]
			found := column < len(other.hashes) && slices.ContainsFunc(shifts, func(shift int) bool {
				y := top + shift
				return y >= 0 && y+len(tile) <= other.bounds.Dy() && slices.Equal(tile, other.hashes[column][y:y+len(tile)])
			})
			if !found {
				area := image.Rect(column*tileWidth, top, (column+1)*tileWidth, top+tileHeight)
				areas = addArea(areas, area.Intersect(s.bounds))
			}
		}
	}
	var widened []image.Rectangle
	for _, area := range areas {
		widened = addArea(widened, s.widen(area))
	}
	areas = widened
	slices.SortFunc(areas, func(a, b image.Rectangle) int { return cmp.Or(a.Min.Y-b.Min.Y, a.Min.X-b.Min.X) })
	return areas
}

// widen takes in the rest of the words that an area cuts through, up to a tile that is blank.
func (s strips) widen(area image.Rectangle) image.Rectangle {
	const reach = 6 // tiles
	hasInk := func(column int) bool {
		if column < 0 || column >= len(s.hashes) {
			return false
		}
		lines := s.hashes[column][area.Min.Y:area.Max.Y]
		return slices.Min(lines) != slices.Max(lines)
	}
	left, right := area.Min.X/tileWidth, (area.Max.X-1)/tileWidth
	for limit := left - reach; left > limit && hasInk(left-1); {
		left--
	}
	for limit := right + reach; right < limit && hasInk(right+1); {
		right++
	}
	return image.Rect(left*tileWidth, area.Min.Y, (right+1)*tileWidth, area.Max.Y).Intersect(s.bounds)
}

// addArea joins an area with those near it, or with the latest if there are too many.
func addArea(areas []image.Rectangle, area image.Rectangle) []image.Rectangle {
	for {
		reach := area.Inset(-nearby)
		reach.Min.X, reach.Max.X = reach.Min.X-tileWidth, reach.Max.X+tileWidth // over the space between words
		i := slices.IndexFunc(areas, reach.Overlaps)
		if i < 0 && len(areas) < maxAreas {
			return append(areas, area)
		}
		if i < 0 {
			i = len(areas) - 1
		}
		area = area.Union(areas[i])
		areas = slices.Delete(areas, i, i+1)
	}
}

// Outline gives a screenshot as a PNG with a frame around each area.
func Outline(screenshot []byte, areas []image.Rectangle) ([]byte, error) {
	shot, err := decode(screenshot)
	if err != nil {
		return nil, err
	}
	canvas := toRGBA(shot, shot.Bounds())
	for _, area := range areas {
		drawFrame(canvas, area)
	}
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, canvas)
	return out.Bytes(), err
}

// Crop gives a small copy of one area of a screenshot, framed, with what lies around it.
// Of a tall area it gives the top.
func Crop(screenshot []byte, area image.Rectangle) (Copy, error) {
	const margin, tallest = 64, 480
	shot, err := decode(screenshot)
	if err != nil {
		return Copy{}, err
	}
	bounds := shot.Bounds()
	width := min(bounds.Dx(), max(copyWidth, area.Dx()+2*margin))
	height := min(bounds.Dy(), tallest, area.Dy()+2*margin)
	// A label usually stands before its value, so there is more room on the left.
	left := max(0, min(area.Min.X-(width-area.Dx())*2/3, bounds.Dx()-width))
	top := max(0, min(area.Min.Y-margin, bounds.Dy()-height))
	canvas := toRGBA(shot, image.Rect(left, top, left+width, top+height).Add(bounds.Min))
	drawFrame(canvas, area.Sub(image.Pt(left, top)))
	return newCopy(canvas)
}

func drawFrame(canvas *image.RGBA, area image.Rectangle) {
	const gap, thickness = 3, 3
	ink := image.NewUniform(color.RGBA{R: 0xe0, G: 0x10, B: 0x70, A: 0xff})
	outer := area.Inset(-gap - thickness).Intersect(canvas.Rect)
	inner := outer.Inset(thickness)
	for _, side := range []image.Rectangle{
		{outer.Min, image.Pt(outer.Max.X, inner.Min.Y)},
		{outer.Min, image.Pt(inner.Min.X, outer.Max.Y)},
		{image.Pt(outer.Min.X, inner.Max.Y), outer.Max},
		{image.Pt(inner.Max.X, outer.Min.Y), outer.Max},
	} {
		draw.Draw(canvas, side, ink, image.Point{}, draw.Src)
	}
}
