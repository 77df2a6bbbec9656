package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/zstd"
)

// maxChain bounds how many bodies must be decompressed to read one.
const maxChain = 64

// Version describes one stored body of a page.
type Version struct {
	PageID      int64
	Number      int32
	FetchedAt   time.Time
	Size        int64
	ContentType string
	Minor       string // why its difference was not news; empty if it was
}

// Body is a version with its bytes as they were served.
type Body struct {
	Version
	Data []byte

	// The body that a successor is compressed against, and the length of its chain.
	// Minor versions are passed over, so that nothing depends on them when they are pruned.
	base     int32
	baseData []byte
	chain    int
}

// Packed is a version ready to be written.
type Packed struct {
	Version
	Screenshot []byte // PNG, or nil
	base       int32
	data       []byte
}

// Bytes returns the size of the compressed body and the screenshot.
func (p *Packed) Bytes() int { return len(p.data) + len(p.Screenshot) }

// Pack compresses a version's body, against the previous one if that is given.
func Pack(version Version, data []byte, previous *Body) (*Packed, error) {
	packed := &Packed{Version: version}
	packed.Size = int64(len(data))
	if previous == nil || previous.chain >= maxChain || len(previous.baseData) == 0 {
		packed.data = compress(data)
		return packed, nil
	}
	var err error
	packed.base = previous.base
	packed.data, err = compressAgainst(data, previous.baseData)
	return packed, err
}

// pooledWindow is how much a pooled encoder sees of a body and its dictionary together.
const pooledWindow = 1 << 20

// Making an encoder's tables costs several times what compressing a usual page does.
var deltaEncoders = sync.Pool{New: func() any { return newDeltaEncoder(zstd.SpeedDefault, pooledWindow) }}

func newDeltaEncoder(level zstd.EncoderLevel, window int) *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithWindowSize(window), // a power of two within the limits
		zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true), zstd.WithZeroFrames(true))
	return encoder
}

func compressAgainst(data, dictionary []byte) ([]byte, error) {
	var encoder *zstd.Encoder
	if size := len(data) + len(dictionary); size <= pooledWindow {
		encoder = deltaEncoders.Get().(*zstd.Encoder)
		defer deltaEncoders.Put(encoder)
	} else { // smaller match tables lose sight of a large dictionary
		encoder = newDeltaEncoder(zstd.SpeedBetterCompression, min(1<<bits.Len(uint(size)), zstd.MaxWindowSize))
	}
	var packed bytes.Buffer
	if err := encoder.ResetWithOptions(&packed, zstd.WithEncoderDictRaw(1, dictionary)); err != nil {
		return nil, err
	}
	_, err := encoder.Write(data)
	err = errors.Join(err, encoder.Close())
	return packed.Bytes(), err
}

// The options are constant and valid, so the constructors cannot fail.
var (
	plainEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true))
		return encoder
	})
	plainDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
		return decoder
	})
)

func compress(data []byte) []byte {
	return plainEncoder().EncodeAll(data, make([]byte, 0, 64+len(data)/3))
}

func decompress(data, dictionary []byte) ([]byte, error) {
	if dictionary == nil {
		return plainDecoder().DecodeAll(data, nil)
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderDictRaw(1, dictionary), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(data, nil)
}

const selectVersions = `SELECT page_id, number, fetched_at, size, content_type, minor FROM versions `

// Versions returns a page's versions, oldest first.
func (s *Store) Versions(ctx context.Context, pageID int64) ([]Version, error) {
	return all(ctx, s, pgx.RowToStructByPos[Version], selectVersions+`WHERE page_id = $1 ORDER BY number`, pageID)
}

// Body returns one version of a page, or ErrNotFound.
func (s *Store) Body(ctx context.Context, pageID int64, number int32) (*Body, error) {
	rows, _ := s.pool.Query(ctx, `
		WITH RECURSIVE chain AS (
			SELECT number, base, data FROM bodies WHERE page_id = $1 AND number = $2
			UNION ALL
			SELECT b.number, b.base, b.data FROM chain JOIN bodies b ON b.page_id = $1 AND b.number = chain.base
		)
		SELECT chain.number, data, fetched_at, size, content_type, minor
		FROM chain, versions v WHERE v.page_id = $1 AND v.number = $2 ORDER BY chain.number`, pageID, number)
	body := &Body{Version: Version{PageID: pageID, Number: number}}
	var (
		link int32
		data []byte
	)
	_, err := pgx.ForEachRow(rows, []any{&link, &data, &body.FetchedAt, &body.Size, &body.ContentType, &body.Minor}, func() (err error) {
		if body.Data, err = decompress(data, body.Data); err != nil {
			return fmt.Errorf("stored version %d is damaged: %w", link, err)
		}
		if link != number || body.Minor == "" || body.chain == 0 {
			body.base, body.baseData = link, body.Data
			body.chain++
		}
		return nil
	})
	if err == nil && body.chain == 0 {
		err = ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	return body, nil
}
