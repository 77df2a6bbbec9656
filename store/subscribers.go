package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// SubscriptionsTo returns the subscriptions that go to a recipient, oldest first.
func (s *Store) SubscriptionsTo(ctx context.Context, recipient string) ([]Subscription, error) {
	return all(ctx, s, pgx.RowToStructByPos[Subscription],
		selectSubscriptions+`WHERE recipient = $1 AND $1 <> '' ORDER BY id`, recipient)
}

// Unsubscribe ends subscriptions and drops what they have not been sent. Those that people made by
// themselves are deleted; the others are marked as left, for as long as they go to that address.
func (s *Store) Unsubscribe(ctx context.Context, recipient string, ids ...int64) error {
	_, err := s.pool.Exec(ctx, `WITH
		deleted AS (DELETE FROM subscriptions WHERE id = ANY ($1) AND recipient = $2 AND source = 'web'),
		marked AS (UPDATE subscriptions SET left_by = $2 WHERE id = ANY ($1) AND recipient = $2 AND source <> 'web' RETURNING id),
		dropped AS (DELETE FROM owed WHERE subscription_id IN (SELECT id FROM marked))
		DELETE FROM digests WHERE subscription_id IN (SELECT id FROM marked) AND state <> 'sent'`, ids, recipient)
	return err
}

// Resubscribe undoes Unsubscribe for a subscription that was marked as left.
func (s *Store) Resubscribe(ctx context.Context, id int64, recipient string) error {
	_, err := s.pool.Exec(ctx, `UPDATE subscriptions SET left_by = NULL WHERE id = $1 AND recipient = $2`, id, recipient)
	return err
}

// SaveChoices replaces the sites and the schedule of a subscription that someone made by themselves.
func (s *Store) SaveChoices(ctx context.Context, sub Subscription) error {
	var batch pgx.Batch
	batch.Queue(`SELECT pg_advisory_xact_lock($1, 0)`, lockSignups)
	batch.Queue(`UPDATE subscriptions
		SET site_ids = $2, schedule = $3, next_at = CASE schedule WHEN $3 THEN next_at ELSE $4 END
		WHERE id = $1 AND recipient = $5 AND source = 'web'`, sub.ID, sub.SiteIDs, sub.Schedule, sub.NextAt, sub.Recipient)
	queueTakingSites(&batch, sub)
	return s.pool.SendBatch(ctx, &batch).Close()
}

// queueTakingSites takes a subscription's sites, with their unsent changes, from the others that its
// recipient has made, so that each site has one schedule. Those left with no site are deleted.
func queueTakingSites(batch *pgx.Batch, sub Subscription) {
	const others = `source = 'web' AND recipient = $2 AND id <> $1 AND site_ids && $3
		AND EXISTS (SELECT FROM subscriptions WHERE id = $1)`
	for _, sql := range []string{
		`WITH taken AS (
			DELETE FROM owed WHERE subscription_id IN (SELECT id FROM subscriptions WHERE ` + others + `)
				AND (SELECT site_id FROM settlements WHERE id = settlement_id) = ANY ($3) RETURNING settlement_id)
		INSERT INTO owed SELECT $1, settlement_id FROM taken ON CONFLICT DO NOTHING`,
		`DELETE FROM subscriptions WHERE ` + others + ` AND site_ids <@ $3`,
		`UPDATE subscriptions SET site_ids = ARRAY(SELECT unnest(site_ids) EXCEPT SELECT unnest($3::bigint[])) WHERE ` + others,
	} {
		batch.Queue(sql, sub.ID, sub.Recipient, sub.SiteIDs)
	}
}

// PublicSite is a site that is marked as public.
type PublicSite struct {
	ID   int64
	Name string
}

// PublicSites returns, in order of name, the public ones among the sites that were added on the web and fileSites.
func (s *Store) PublicSites(ctx context.Context, fileSites []int64) ([]PublicSite, error) {
	return all(ctx, s, pgx.RowToStructByPos[PublicSite], `SELECT id, name FROM sites
		WHERE public AND (source = 'web' OR id IN (SELECT unnest($1::bigint[]))) ORDER BY name`, fileSites)
}
