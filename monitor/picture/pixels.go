package picture

import (
	"image"
	"image/draw"
	"math"
)

func scaled(size image.Point, scale float64) image.Point {
	side := func(n int) int { return max(1, int(math.Round(float64(n)*scale))) }
	return image.Pt(side(size.X), side(size.Y))
}

func toRGBA(from image.Image, area image.Rectangle) *image.RGBA {
	to := image.NewRGBA(image.Rectangle{Max: area.Size()})
	draw.Draw(to, to.Rect, from, area.Min, draw.Src)
	return to
}

func onWhite(from *image.RGBA) *image.RGBA {
	to := image.NewRGBA(from.Rect)
	draw.Draw(to, to.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(to, to.Rect, from, from.Rect.Min, draw.Over)
	return to
}

// expandRange corrects a lossy WebP picture, whose Y runs from 16 to 235 and Cb and Cr
// from 16 to 240 (BT.601). The image package takes them to run from 0 to 255.
func expandRange(decoded image.Image) {
	if withAlpha, ok := decoded.(*image.NYCbCrA); ok {
		decoded = &withAlpha.YCbCr
	}
	expand := func(values []uint8, from, to, span float32) {
		for i, value := range values {
			values[i] = uint8(min(255, max(0, (float32(value)-from)*255/span+to+0.5)))
		}
	}
	if lossy, ok := decoded.(*image.YCbCr); ok {
		expand(lossy.Y, 16, 0, 219)
		expand(lossy.Cb, 128, 128, 224)
		expand(lossy.Cr, 128, 128, 224)
	}
}

// share says how a pixel is divided between two neighbours in a smaller picture.
type share struct {
	first, second int
	weight        float32 // of the second
}

// shares gives the share of each of from pixels, and the total weight that each of to pixels gets.
func shares(from, to int) (list []share, totals []float32) {
	list, totals = make([]share, from), make([]float32, to)
	for i := range list {
		whole, part := math.Modf(max(0, (float64(i)+0.5)*float64(to)/float64(from)-0.5))
		s := share{int(whole), min(int(whole)+1, to-1), float32(part)}
		list[i] = s
		totals[s.first] += 1 - s.weight
		totals[s.second] += s.weight
	}
	return list, totals
}

// reduce scales a picture down with a tent filter. It works a row at a time,
// where the scalers of x/image take 32 bytes for each pixel of a half-scaled copy.
func reduce(from image.Image, size image.Point) *image.RGBA {
	bounds := from.Bounds()
	if bounds.Size() == size {
		return toRGBA(from, bounds)
	}
	columns, columnTotals := shares(bounds.Dx(), size.X)
	rows, rowTotals := shares(bounds.Dy(), size.Y)
	stride := 4 * size.X
	sums, narrowed := make([]float32, stride*size.Y), make([]float32, stride)
	line := image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1))
	for y, row := range rows {
		draw.Draw(line, line.Rect, from, bounds.Min.Add(image.Pt(0, y)), draw.Src)
		clear(narrowed)
		for x, column := range columns {
			for channel, value := range line.Pix[4*x : 4*x+4] {
				narrowed[4*column.first+channel] += float32(value) * (1 - column.weight)
				narrowed[4*column.second+channel] += float32(value) * column.weight
			}
		}
		for i, value := range narrowed {
			sums[row.first*stride+i] += value * (1 - row.weight)
			sums[row.second*stride+i] += value * row.weight
		}
	}
	to := image.NewRGBA(image.Rectangle{Max: size})
	for i, sum := range sums {
		to.Pix[i] = uint8(min(255, sum/(rowTotals[i/stride]*columnTotals[i%stride/4])+0.5))
	}
	return to
}

// orient turns a picture as a browser does for an Exif orientation, 1 to 8.
func orient(from *image.RGBA, orientation int) *image.RGBA {
	if orientation < 2 || orientation > 8 {
		return from
	}
	transposed := orientation >= 5
	mirrored := orientation%4 >= 2
	flipped := orientation%4 == 3 || orientation%4 == 0
	size := from.Rect.Size()
	if transposed {
		size.X, size.Y = size.Y, size.X
	}
	to := image.NewRGBA(image.Rectangle{Max: size})
	for y := range size.Y {
		for x := range size.X {
			fromX, fromY := x, y
			if mirrored {
				fromX = size.X - 1 - x
			}
			if flipped {
				fromY = size.Y - 1 - y
			}
			if transposed {
				fromX, fromY = fromY, fromX
			}
			to.SetRGBA(x, y, from.RGBAAt(fromX, fromY))
		}
	}
	return to
}
