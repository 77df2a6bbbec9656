package store

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
)

// Subscription is what the database knows of a subscription.
type Subscription struct {
	ID        int64
	Source    Source
	Name      string  // from a file, its name or a hash of its destination; from the web, its address
	Recipient string  // hash of its address; empty for a webhook
	Left      bool    // that address has unsubscribed
	SiteIDs   []int64 // from the web, only those that are public now
	WebSites  bool    // it also wants every site that is added on the web
	Schedule  string
	NextAt    *time.Time // when the schedule fires; nil if there is none
}

// Subscription returns one subscription, or ErrNotFound.
func (s *Store) Subscription(ctx context.Context, id int64) (Subscription, error) {
	return one(ctx, s, pgx.RowToStructByPos[Subscription], `SELECT id, source, name, recipient,
		left_by IS NOT DISTINCT FROM recipient,
		CASE source WHEN 'web' THEN `+publicOf("s.site_ids")+` ELSE site_ids END,
		web_sites, schedule, next_at
		FROM subscriptions s WHERE id = $1`, id)
}

// publicOf is the SQL for those of an array of site ids that are public.
func publicOf(siteIDs string) string {
	return `ARRAY(SELECT id FROM sites WHERE public AND id = ANY (` + siteIDs + `) ORDER BY id)`
}

// insertSubscription takes source, name, recipient, site_ids, web_sites, schedule, next_at and the time.
// A subscription that is there already keeps its next time unless its schedule is another.
const insertSubscription = `INSERT INTO subscriptions AS s
	(source, name, recipient, site_ids, web_sites, schedule, next_at, created_at, assembled_at, counted_to)
	VALUES ($1, $2, $3, coalesce($4::bigint[], '{}'), $5, $6, $7, $8, $8, (SELECT coalesce(max(id), 0) FROM settlements))
	ON CONFLICT (source, name) DO UPDATE SET recipient = $3, web_sites = $5, schedule = $6,
		next_at = CASE WHEN s.schedule = $6 AND $6 <> '' THEN coalesce(s.next_at, $7) ELSE $7 END, `

// SaveSubscriptions stores a file's subscriptions and sets their IDs. The file speaks only
// for its own sites, fileSites, and the web's: what a subscription wants of others stays.
func (s *Store) SaveSubscriptions(ctx context.Context, subscriptions []Subscription, fileSites []int64, now time.Time) error {
	var batch pgx.Batch
	batch.Queue(`SELECT pg_advisory_xact_lock($1, 0)`, lockSubscriptions)
	for i := range subscriptions {
		sub := &subscriptions[i]
		batch.Queue(insertSubscription+`site_ids = ARRAY(
				SELECT unnest(s.site_ids) EXCEPT SELECT unnest($9::bigint[]) EXCEPT SELECT id FROM sites WHERE source = 'web'
				UNION SELECT unnest($4) ORDER BY 1)
			RETURNING id`, FromFile, sub.Name, sub.Recipient, sub.SiteIDs, sub.WebSites, sub.Schedule, sub.NextAt, now, fileSites).
			QueryRow(func(row pgx.Row) error { return row.Scan(&sub.ID) })
	}
	return s.pool.SendBatch(ctx, &batch).Close()
}

// wantsSite is the SQL for whether subscription s wants the changes of the site named site.
const wantsSite = `(site.source <> 'command' AND (s.source = 'file' OR site.public)
	AND (site.id = ANY (s.site_ids) OR s.web_sites AND site.source = 'web'))`

// queueOwed records who is owed the settlement that the batch has just inserted.
// Locking the rows passes over a subscription that is being deleted.
func queueOwed(batch *pgx.Batch, siteID int64) {
	batch.Queue(`INSERT INTO owed SELECT s.id, currval('settlements_id_seq') FROM subscriptions s, sites site
		WHERE site.id = $1 AND s.left_by IS DISTINCT FROM s.recipient AND `+wantsSite+` FOR KEY SHARE OF s`, siteID)
}

// DueQuery says whose deliveries a process is asking about.
type DueQuery struct {
	IDs    []int64 // its file's subscriptions
	Web    bool    // and those from the web
	Now    time.Time
	MinGap time.Duration // between unscheduled mails to one address
	Unsent bool          // every subscription with an unsent digest, whatever its back-off
}

// DueSubscriptions returns the subscriptions with a digest to send or to assemble.
// Those that share an address and wait for its gap take turns.
func (s *Store) DueSubscriptions(ctx context.Context, q DueQuery) ([]int64, error) {
	return all(ctx, s, pgx.RowTo[int64], `WITH
		first AS (
			SELECT DISTINCT ON (subscription_id) subscription_id AS id, next_attempt_at
			FROM digests WHERE state = 'pending' ORDER BY subscription_id, digests.id),
		due AS (
			SELECT id FROM first WHERE next_attempt_at <= $3 OR $5
			UNION SELECT subscription_id FROM digests WHERE $5 AND state = 'failed' AND give_up_at > $3
			UNION SELECT id FROM subscriptions WHERE next_at <= $3 AND id NOT IN (SELECT id FROM first))
		SELECT id FROM subscriptions JOIN due USING (id) WHERE id = ANY ($1) OR $2 AND source = 'web'
		UNION (
			SELECT DISTINCT ON (CASE WHEN recipient = '' OR $3 = $4 THEN id::text ELSE recipient END) id
			FROM subscriptions s
			WHERE next_at IS NULL AND (id = ANY ($1) OR $2 AND source = 'web')
				AND id IN (SELECT subscription_id FROM owed) AND id NOT IN (SELECT id FROM first)
				AND ($3 = $4 OR NOT EXISTS (SELECT FROM recipients WHERE recipient = s.recipient AND mailed_at > $4))
			ORDER BY CASE WHEN recipient = '' OR $3 = $4 THEN id::text ELSE recipient END, assembled_at)
		ORDER BY id`, q.IDs, q.Web, q.Now, q.Now.Add(-q.MinGap), q.Unsent)
}

// LockDelivery makes this caller the only one that delivers to a subscription, until
// unlock is called or its process ends. If another is, unlock is nil.
func (s *Store) LockDelivery(ctx context.Context, subscriptionID int64) (unlock func(), err error) {
	return s.locks.try(ctx, lockDelivery, strconv.FormatInt(subscriptionID, 10))
}

// Unsubscribe ends a subscription, if it still goes to the recipient, and drops what it
// has not been sent. One from the web is deleted; one from a file is marked as left.
func (s *Store) Unsubscribe(ctx context.Context, id int64, recipient string) error {
	_, err := s.pool.Exec(ctx, `WITH
		deleted AS (DELETE FROM subscriptions WHERE id = $1 AND recipient = $2 AND source = 'web'),
		marked AS (UPDATE subscriptions SET left_by = $2 WHERE id = $1 AND recipient = $2 AND source = 'file' RETURNING id),
		forgiven AS (DELETE FROM owed WHERE subscription_id IN (SELECT id FROM marked))
		DELETE FROM digests WHERE subscription_id IN (SELECT id FROM marked) AND state <> 'sent'`, id, recipient)
	return err
}

// Resubscribe undoes Unsubscribe for a subscription from a file.
func (s *Store) Resubscribe(ctx context.Context, id int64, recipient string) error {
	_, err := s.pool.Exec(ctx, `UPDATE subscriptions SET left_by = NULL WHERE id = $1 AND recipient = $2`, id, recipient)
	return err
}

// DeleteSubscription deletes a subscription with what it is owed and its digests.
func (s *Store) DeleteSubscription(ctx context.Context, id int64) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM subscriptions WHERE id = $1`, id)
	return err
}

// SaveChoices replaces the sites and the schedule of a subscription from the web.
func (s *Store) SaveChoices(ctx context.Context, sub Subscription) error {
	_, err := s.pool.Exec(ctx, `UPDATE subscriptions
		SET site_ids = $2, schedule = $3, next_at = CASE schedule WHEN $3 THEN next_at ELSE $4 END
		WHERE id = $1 AND recipient = $5 AND source = 'web'`, sub.ID, sub.SiteIDs, sub.Schedule, sub.NextAt, sub.Recipient)
	return err
}

// PublicSite is a site that anyone may subscribe to.
type PublicSite struct {
	ID   int64
	Name string
}

// PublicSites returns the public sites in order of name.
func (s *Store) PublicSites(ctx context.Context) ([]PublicSite, error) {
	return all(ctx, s, pgx.RowToStructByPos[PublicSite], `SELECT id, name FROM sites WHERE public AND source <> 'command' ORDER BY name`)
}
