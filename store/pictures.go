package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Picture returns the small copy, as JPEG or PNG, that an edit of a site names, or ErrNotFound.
func (s *Store) Picture(ctx context.Context, siteID, hash int64) ([]byte, error) {
	return one(ctx, s, pgx.RowTo[[]byte], `SELECT data FROM pictures WHERE site_id = $1 AND hash = $2`, siteID, hash)
}

// Screenshot returns the PNG of how a version looked, or ErrNotFound.
func (s *Store) Screenshot(ctx context.Context, pageID int64, number int32) ([]byte, error) {
	return one(ctx, s, pgx.RowTo[[]byte], `SELECT data FROM screenshots WHERE page_id = $1 AND number = $2`, pageID, number)
}
