package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// ReportedPlaces returns the ids of the places in a site's pages that are news although they vary by themselves.
func (s *Store) ReportedPlaces(ctx context.Context, siteID int64) ([]int64, error) {
	return all(ctx, s, pgx.RowTo[int64], `SELECT place FROM reported_places WHERE site_id = $1`, siteID)
}

// SetPlaceReported adds a place to ReportedPlaces, or takes it out.
func (s *Store) SetPlaceReported(ctx context.Context, siteID, place int64, reported bool) error {
	sql := `DELETE FROM reported_places WHERE site_id = $1 AND place = $2`
	if reported {
		sql = `INSERT INTO reported_places VALUES ($1, $2) ON CONFLICT DO NOTHING`
	}
	_, err := s.pool.Exec(ctx, sql, siteID, place)
	return err
}
