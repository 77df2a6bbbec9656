// Package picture makes small copies of pictures, says whether two look the
// same, and finds where two screenshots differ.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // registers the format
	"image/jpeg"
	"image/png"
	"math"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers the format
)

// MaxPixels is the size of the largest picture that is decoded.
const MaxPixels = 25_000_000

const (
	maxSide    = 1 << 16
	copyWidth  = 600 // a mail's column
	copyHeight = 800
)

var (
	// ErrFormat is the error for a picture that can only be compared by its bytes.
	ErrFormat = errors.New("the picture is not a JPEG, PNG, GIF or still WebP")
	// ErrTooLarge is the error for a picture over MaxPixels.
	ErrTooLarge = fmt.Errorf("the picture has over %d megapixels, or %d pixels a side", MaxPixels/1_000_000, maxSide)
)

// Copy is an encoded picture of at most 600 × 800 pixels.
type Copy struct {
	Data          []byte
	ContentType   string // image/jpeg or image/png
	Width, Height int
}

// Small gives a small copy of a picture, and its fingerprint for Same.
func Small(data []byte) (small Copy, fingerprint []byte, err error) {
	full, err := decode(data)
	if err != nil {
		return Copy{}, nil, err
	}
	size := full.Bounds().Size()
	scale := min(1, math.Sqrt(fingerprintPixels/float64(size.X*size.Y)), (maxSide/2)/float64(max(size.X, size.Y)))
	reduced := orient(reduce(full, scaled(size, scale)), orientation(data))
	if fingerprint, err = newFingerprint(reduced, data); err != nil {
		return Copy{}, nil, err
	}
	small, err = newCopy(reduced)
	return small, fingerprint, err
}

func decode(data []byte) (image.Image, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case errors.Is(err, image.ErrFormat), format == "webp" && isAnimated(data):
		return nil, ErrFormat
	case err != nil:
		return nil, fmt.Errorf("the picture is damaged: %w", err)
	case config.Width > maxSide || config.Height > maxSide || int64(config.Width)*int64(config.Height) > MaxPixels:
		return nil, ErrTooLarge
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the picture is damaged: %w", err)
	}
	if decoded.Bounds().Empty() {
		return nil, errors.New("the picture has no pixels")
	}
	if format == "webp" {
		expandRange(decoded)
	}
	return decoded, nil
}

// newCopy scales a picture down to fit, and encodes it in the format that is smaller.
func newCopy(from *image.RGBA) (Copy, error) {
	size := from.Rect.Size()
	if scale := min(copyWidth/float64(size.X), copyHeight/float64(size.Y)); scale < 1 {
		size = scaled(size, scale)
		fitted := image.NewRGBA(image.Rectangle{Max: size})
		draw.CatmullRom.Scale(fitted, fitted.Rect, from, from.Rect, draw.Src, nil)
		from = fitted
	}
	var lossless, lossy bytes.Buffer
	err := errors.Join(png.Encode(&lossless, from), jpeg.Encode(&lossy, onWhite(from), &jpeg.Options{Quality: 80}))
	if lossless.Len() <= lossy.Len() {
		return Copy{lossless.Bytes(), "image/png", size.X, size.Y}, err
	}
	return Copy{lossy.Bytes(), "image/jpeg", size.X, size.Y}, err
}
