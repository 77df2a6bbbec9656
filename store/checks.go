package store

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/jackc/pgx/v5"
)

// Check is what visits to a page leave behind even when it has not changed.
type Check struct {
	Pass      uint32  // the last pass that checked it
	CheckedAt uint32  // Unix time
	FullAt    uint32  // when it was last downloaded in full
	Listed    uint32  // hashes of the dates that a sitemap and a feed last gave it, 16 bits each
	Changes   float32 // changes seen, and
	Exposure  float32 // the passes over which they were seen; both fade with time
	Flags     CheckFlags
}

// CheckFlags are stored: add, never renumber.
type CheckFlags uint8

// The flags of a Check.
const (
	Verified  CheckFlags = 1 << iota // downloaded in full again since its first visit
	Hinted                           // its date in a sitemap or feed has changed since the last check
	Urgent                           // its last answer needs confirming
	Refused                          // its last answer was a refusal or an error
	Unindexed                        // it is skipped for saying noindex
	Prominent                        // it is a picture on a page with few words
)

// ChecksPerRow is how many pages' checks are written together. It keeps a row under the
// size at which PostgreSQL would compress it and move it out of line.
const ChecksPerRow = 64

const checkSize = 25

func packChecks(checks []Check) []byte {
	data := make([]byte, 0, len(checks)*checkSize)
	for _, c := range checks {
		for _, word := range [...]uint32{c.Pass, c.CheckedAt, c.FullAt, c.Listed, math.Float32bits(c.Changes), math.Float32bits(c.Exposure)} {
			data = binary.LittleEndian.AppendUint32(data, word)
		}
		data = append(data, byte(c.Flags))
	}
	return data
}

func unpackChecks(into []Check, data []byte) {
	for i := 0; i < len(into) && len(data) >= checkSize; i, data = i+1, data[checkSize:] {
		word := func(n int) uint32 { return binary.LittleEndian.Uint32(data[4*n:]) }
		into[i] = Check{word(0), word(1), word(2), word(3),
			math.Float32frombits(word(4)), math.Float32frombits(word(5)), CheckFlags(data[checkSize-1])}
	}
}

// Check returns what the visits to one page have left behind.
func (s *Store) Check(ctx context.Context, pageID int64) (Check, error) {
	offset := pageID % ChecksPerRow
	data, err := one(ctx, s, pgx.RowTo[[]byte], `SELECT data FROM checks WHERE first_page_id = $1`, pageID-offset)
	var checks [ChecksPerRow]Check
	unpackChecks(checks[:], data)
	return checks[offset], err
}

// Outlines returns the outline and the check of each of a site's pages, by page number.
func (s *Store) Outlines(ctx context.Context, siteID int64) (outlines []Outline, checks []Check, err error) {
	first, last := pageRange(siteID)
	var (
		batch   pgx.Batch
		id      int64
		outline Outline
		data    []byte
	)
	batch.Queue(`SELECT coalesce(max(id) + 1, $1) FROM pages WHERE id BETWEEN $1 AND $2`, first, last).
		QueryRow(func(row pgx.Row) error {
			err := row.Scan(&id)
			outlines, checks = make([]Outline, PageNumber(id)), make([]Check, PageNumber(id))
			return err
		})
	// A page past the count can only come from a process that has since claimed the site.
	each := func(sql string, fields []any, keep func(n int)) {
		batch.Queue(sql, first, last).Query(func(rows pgx.Rows) error {
			_, err := pgx.ForEachRow(rows, fields, func() error {
				if n := PageNumber(id); n < len(outlines) {
					keep(n)
				}
				return nil
			})
			return err
		})
	}
	each(`SELECT id, `+outlineColumns+` FROM pages WHERE id BETWEEN $1 AND $2`, outline.fields([]any{&id}), func(n int) {
		outlines[n] = outline
		if outline.State == Watched {
			outlines[n].State = Watched // shares the constant's bytes
		}
	})
	each(`SELECT first_page_id, data FROM checks WHERE first_page_id BETWEEN $1 AND $2`, []any{&id, &data}, func(n int) {
		unpackChecks(checks[n:], data)
	})
	err = s.pool.SendBatch(ctx, &batch).Close()
	return outlines, checks, err
}
