package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// Links is the list of a page's links, ready to be written.
type Links struct {
	pageID int64
	data   []byte
}

// PackLinks compresses a page's links, which the caller has put into lines.
func PackLinks(pageID int64, lines []byte) *Links { return &Links{pageID, compress(lines)} }

// Links returns the lines that were stored for a page, if any.
func (s *Store) Links(ctx context.Context, pageID int64) ([]byte, error) {
	data, err := one(ctx, s, pgx.RowTo[[]byte], `SELECT data FROM links WHERE page_id = $1`, pageID)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return decompress(data, nil)
}

// EachLinks calls visit with the stored links of each of a site's pages, in page order.
// It reads in chunks, so visit may use the store.
func (s *Store) EachLinks(ctx context.Context, siteID int64, visit func(pageID int64, lines []byte) error) error {
	next, last := pageRange(siteID)
	for {
		chunk, err := all(ctx, s, func(row pgx.CollectableRow) (l Links, err error) {
			err = row.Scan(&l.pageID, &l.data)
			return l, err
		}, `SELECT page_id, data FROM links WHERE page_id BETWEEN $1 AND $2 ORDER BY page_id LIMIT 2000`, next, last)
		if err != nil || len(chunk) == 0 {
			return err
		}
		for _, links := range chunk {
			lines, err := decompress(links.data, nil)
			if err != nil {
				return err
			}
			if err := visit(links.pageID, lines); err != nil {
				return err
			}
			next = links.pageID + 1
		}
	}
}
