package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// EachVersion visits the stored versions of a site's pages, or only the latest of each,
// page by page and oldest first. It holds two bodies in memory at a time.
func (s *Store) EachVersion(ctx context.Context, siteID int64, onlyLatest bool, visit func(url string, v Version, data []byte) error) error {
	first, last := pageRange(siteID)
	rows, _ := s.pool.Query(ctx, `
		SELECT p.url, v.page_id, v.number, v.fetched_at, v.size, v.content_type, v.minor, b.base, b.data
		FROM pages p, LATERAL (
			SELECT * FROM versions WHERE page_id = p.id AND (number = p.version OR NOT $3) ORDER BY number
		) v JOIN bodies b USING (page_id, number)
		WHERE p.id BETWEEN $1 AND $2 AND p.role = 0 ORDER BY p.id, v.number`, first, last, onlyLatest)
	var (
		url    string
		v      Version
		base   int32
		packed []byte
		// A body is compressed against the one before it, or against that one's base.
		previous, dictionary Body
	)
	fields := []any{&url, &v.PageID, &v.Number, &v.FetchedAt, &v.Size, &v.ContentType, &v.Minor, &base, &packed}
	_, err := pgx.ForEachRow(rows, fields, func() error {
		switch {
		case base == 0:
			dictionary = Body{}
		case previous.PageID == v.PageID && previous.Number == base:
			dictionary = previous
		case dictionary.PageID != v.PageID || dictionary.Number != base:
			body, err := s.Body(ctx, v.PageID, v.Number)
			if errors.Is(err, ErrNotFound) {
				return nil // pruned meanwhile
			}
			if err != nil {
				return fmt.Errorf("%s: %w", url, err)
			}
			previous = *body
			return visit(url, v, body.Data)
		}
		data, err := decompress(packed, dictionary.Data)
		if err != nil {
			return fmt.Errorf("%s: stored version %d is damaged: %w", url, v.Number, err)
		}
		previous = Body{Version: v, Data: data}
		return visit(url, v, data)
	})
	return err
}
