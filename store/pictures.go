package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Picture is what is kept of a picture that a page shows.
type Picture struct {
	Hash        int64  // of the picture as served
	Data        []byte // a small copy, as JPEG or PNG
	Fingerprint []byte // for telling whether another looks the same
}

// Picture returns the small copy, as JPEG or PNG, that an edit of a site names, or ErrNotFound.
func (s *Store) Picture(ctx context.Context, siteID, hash int64) ([]byte, error) {
	return one(ctx, s, pgx.RowTo[[]byte], `SELECT data FROM pictures WHERE site_id = $1 AND hash = $2`, siteID, hash)
}

// PictureFingerprint returns a picture's fingerprint, or ErrNotFound.
func (s *Store) PictureFingerprint(ctx context.Context, siteID, hash int64) ([]byte, error) {
	return one(ctx, s, pgx.RowTo[[]byte], `SELECT fingerprint FROM pictures WHERE site_id = $1 AND hash = $2`, siteID, hash)
}

// Screenshot returns the PNG of how a version looked, or ErrNotFound.
func (s *Store) Screenshot(ctx context.Context, pageID int64, number int32) ([]byte, error) {
	return one(ctx, s, pgx.RowTo[[]byte], `SELECT data FROM screenshots WHERE page_id = $1 AND number = $2`, pageID, number)
}

func (b *Batch) queuePictures(statements *pgx.Batch) {
	for _, p := range b.Pictures {
		statements.Queue(`INSERT INTO pictures (site_id, hash, data, fingerprint) VALUES ($1, $2, $3, $4)
			ON CONFLICT (site_id, hash) DO UPDATE SET stored_at = now()`, b.Pass.SiteID, p.Hash, p.Data, p.Fingerprint)
	}
	for _, v := range b.Versions {
		if v.Screenshot != nil {
			statements.Queue(`INSERT INTO screenshots VALUES ($1, $2, $3)`, v.PageID, v.Number, v.Screenshot)
		}
	}
}

// deletePictures is the SQL that deletes up to $2 of site $1's pictures from before $3 that no page shows and no change names.
const deletePictures = `DELETE FROM pictures WHERE site_id = $1 AND hash = ANY (ARRAY(
	SELECT hash FROM pictures WHERE site_id = $1 AND stored_at < $3
	EXCEPT SELECT text_hash FROM pages WHERE id BETWEEN $4 AND $5 AND role = 4 AND NOT dormant
	EXCEPT SELECT (edit ->> side)::bigint FROM changes, json_array_elements(edits) edit, unnest('{old_picture,new_picture}'::text[]) side
		WHERE site_id = $1 AND edits::text LIKE '[%_picture"%'
	LIMIT $2))`
