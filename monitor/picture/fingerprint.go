package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// A fingerprint is the picture itself at a size where one digit of a full
// page of text still shows, which no perceptual hash achieves. Its bytes are:
//
//	1  the version of this layout
//	8  the hash of an animated picture's file, else 0
//	4  the length of the next part
//	…  the picture on white, as a JPEG
//	…  its opacity, as a JPEG, unless it is opaque
const (
	fingerprintVersion = 1
	fingerprintHeader  = 1 + 8 + 4
	fingerprintPixels  = 400_000
)

// Limits on the difference between blurred pixels, out of 255. Recompressing and
// resizing disturb every edge a little, and an edit disturbs a few edges a lot.
const (
	invisible     = 5  // brightness may always differ by this
	invisibleTint = 10 // colour, which files store more coarsely, by this
	visible       = 20 // neither by more than this
	noiseFactor   = 5  // in between, by this many times what is usual at edges
	edgeStep      = 8  // between the neighbours of a pixel at an edge
)

func newFingerprint(reduced *image.RGBA, file []byte) ([]byte, error) {
	header := make([]byte, fingerprintHeader)
	header[0] = fingerprintVersion
	if isAnimated(file) {
		binary.BigEndian.PutUint64(header[1:], xxhash.Sum64(file))
	}
	out, quality := bytes.NewBuffer(header), &jpeg.Options{Quality: 88}
	if err := jpeg.Encode(out, onWhite(reduced), quality); err != nil {
		return nil, err
	}
	binary.BigEndian.PutUint32(out.Bytes()[9:], uint32(out.Len()-fingerprintHeader))
	if reduced.Opaque() {
		return out.Bytes(), nil
	}
	opacity := image.NewGray(reduced.Rect)
	for i := range opacity.Pix {
		opacity.Pix[i] = reduced.Pix[4*i+3]
	}
	err := jpeg.Encode(out, opacity, quality)
	return out.Bytes(), err
}

// appearance is a decoded fingerprint.
type appearance struct {
	animation        uint64
	colours, opacity image.Image // opacity is nil if there is none
}

func readFingerprint(data []byte) (a appearance, ok bool) {
	if len(data) < fingerprintHeader || data[0] != fingerprintVersion {
		return a, false
	}
	a.animation = binary.BigEndian.Uint64(data[1:])
	rest := data[fingerprintHeader:]
	length := min(binary.BigEndian.Uint32(data[9:]), uint32(len(rest)))
	var err error
	if a.colours, err = decode(rest[:length]); err == nil && len(rest[length:]) > 0 {
		a.opacity, err = decode(rest[length:])
	}
	return a, err == nil
}

// Same says whether two fingerprints are of one picture, perhaps recompressed,
// resized or converted. An animation is the same only as the same file.
func Same(fingerprintA, fingerprintB []byte) bool {
	if bytes.Equal(fingerprintA, fingerprintB) {
		return true
	}
	a, okA := readFingerprint(fingerprintA)
	b, okB := readFingerprint(fingerprintB)
	if !okA || !okB || a.animation != b.animation {
		return false
	}
	sizeA, sizeB := a.colours.Bounds().Size(), b.colours.Bounds().Size()
	if !sameShape(sizeA, sizeB) {
		return false
	}
	size, blurs := image.Pt(min(sizeA.X, sizeB.X), min(sizeA.Y, sizeB.Y)), 1
	if sizeA != sizeB {
		blurs = 3 // hides which filter resized it
	}
	planesA, planesB := newPlanes(a.colours, size, blurs), newPlanes(b.colours, size, blurs)
	same := differByNoise(planesA[0], planesB[0], invisible) &&
		differByNoise(planesA[1], planesB[1], invisibleTint) && differByNoise(planesA[2], planesB[2], invisibleTint)
	if same && a.opacity != nil && b.opacity != nil {
		// White lettering on nothing shows only here.
		return differByNoise(newPlanes(a.opacity, size, blurs)[0], newPlanes(b.opacity, size, blurs)[0], invisible)
	}
	return same
}

// sameShape allows for the rounding of each side to whole pixels.
func sameShape(a, b image.Point) bool {
	return math.Abs(float64(a.X*b.Y-b.X*a.Y)) <= float64(a.X+a.Y+b.X+b.Y)
}

// plane is one channel of a picture.
type plane struct {
	width  int
	values []float32
}

// newPlanes gives the blurred Y, Cb and Cr of a picture at a size.
func newPlanes(from image.Image, size image.Point, blurs int) (planes [3]plane) {
	pixels := reduce(from, size).Pix
	for i := range planes {
		planes[i] = plane{size.X, make([]float32, size.X*size.Y)}
	}
	for i := range size.X * size.Y {
		y, cb, cr := color.RGBToYCbCr(pixels[4*i], pixels[4*i+1], pixels[4*i+2])
		planes[0].values[i], planes[1].values[i], planes[2].values[i] = float32(y), float32(cb), float32(cr)
	}
	const colourBlurs = 6
	planes[0].blur(blurs)
	planes[1].blur(colourBlurs)
	planes[2].blur(colourBlurs)
	return planes
}

// blur applies the kernel 1 2 1 across and down, a number of times.
func (p plane) blur(times int) {
	across := make([]float32, len(p.values))
	for range times {
		for start := 0; start < len(across); start += p.width {
			row := p.values[start : start+p.width]
			for x, value := range row {
				across[start+x] = (row[max(x-1, 0)] + 2*value + row[min(x+1, p.width-1)]) / 4
			}
		}
		for start := 0; start < len(across); start += p.width {
			above, below := max(start-p.width, 0), min(start+p.width, len(across)-p.width)
			for x := range p.width {
				p.values[start+x] = (across[above+x] + 2*across[start+x] + across[below+x]) / 4
			}
		}
	}
}

func distance(a, b float32) float32 { return max(a-b, b-a) }

func largestDifference(a, b plane) (largest float32) {
	for i, value := range a.values {
		largest = max(largest, distance(value, b.values[i]))
	}
	return largest
}

// differByNoise is true of differences up to tolerated, and of larger ones that are usual at edges.
func differByNoise(a, b plane, tolerated float32) bool {
	largest := largestDifference(a, b)
	if largest <= tolerated || largest > visible {
		return largest <= tolerated
	}
	isEdge := func(p plane, i int) bool {
		return max(distance(p.values[i-1], p.values[i+1]), distance(p.values[i-p.width], p.values[i+p.width])) > edgeStep
	}
	var atEdges []float32
	for i := a.width; i < len(a.values)-a.width; i++ {
		if isEdge(a, i) && isEdge(b, i) {
			atEdges = append(atEdges, distance(a.values[i], b.values[i]))
		}
	}
	slices.Sort(atEdges)
	return len(atEdges) > 0 && largest <= noiseFactor*atEdges[len(atEdges)*4/5]
}
