package store

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// FromOperator is the source of a subscription that was added on the pages or by the API. FromWeb
// is that of one which someone made by themselves.
const FromOperator Source = "operator"

// Subscription is what the database knows of a subscription.
type Subscription struct {
	ID        int64
	Source    Source
	Name      string   // its name, or else its address or a hash of its webhook
	Recipient string   // hash of its address; empty for a webhook
	Left      bool     // that address has unsubscribed
	SiteIDs   []int64  // from the web, only those that are public now
	SiteNames []string // from a file, the names or addresses of sites that were added on the web
	WebSites  bool     // it also wants every site that is added on the web; an operator's, every site
	Schedule  string
	NextAt    *time.Time // when the schedule fires; nil if there is none

	Keys        []byte // of an operator's: its JSON settings, but for its sites
	PrivateHook bool   // of an operator's: its webhook had a private address when it was entered
	NeedsValue  bool   // it has `below` or `above`

	// These are only read.
	Valueless []int64 // sites that lack the value that it needs, of which it has not been told
	Shared    bool    // its recipient has a subscription from another source too
}

var selectSubscriptions = `SELECT id, source, name, recipient, left_by IS NOT DISTINCT FROM recipient,
	CASE source WHEN 'web' THEN ` + publicOf("s.site_ids") + ` ELSE site_ids END, site_names, web_sites, schedule, next_at,
	keys, private_hook, needs_value, ARRAY(` + valuelessSites + ` ORDER BY site.id LIMIT 100),
	recipient <> '' AND EXISTS (SELECT FROM subscriptions WHERE recipient = s.recipient AND source <> s.source)
	FROM subscriptions s `

// Subscription returns one subscription, or ErrNotFound.
func (s *Store) Subscription(ctx context.Context, id int64) (Subscription, error) {
	return one(ctx, s, pgx.RowToStructByPos[Subscription], selectSubscriptions+`WHERE id = $1`, id)
}

// publicOf is the SQL for those of an array of site ids that are public.
func publicOf(siteIDs string) string {
	return `ARRAY(SELECT id FROM sites WHERE public AND id = ANY (` + siteIDs + `) ORDER BY id)`
}

// Parts of queries about a subscription s and a site named site.
const (
	// siteIsCalled says whether the site, added on the web, has the name or address in the column typed.
	siteIsCalled = `site.source = 'web' AND (lower(site.name) = lower(typed) OR site.url IN (typed, typed || '/'))`

	// wantsSite says whether s wants the site's changes.
	wantsSite = `(site.source <> 'command' AND (s.source <> 'web' OR site.public)
		AND (site.id = ANY (s.site_ids) OR s.web_sites AND (site.source = 'web' OR s.source = 'operator')
			OR s.site_names <> '{}' AND EXISTS (SELECT FROM unnest(s.site_names) typed WHERE ` + siteIsCalled + `)))`

	// unknownSites gives the names in s that no site has.
	unknownSites = `ARRAY(SELECT typed FROM unnest(s.site_names) typed
		WHERE NOT EXISTS (SELECT FROM sites site WHERE ` + siteIsCalled + `))`

	pageOfSite = `SELECT FROM pages WHERE id BETWEEN site.id << 32 AND (site.id << 32) + 4294967295`

	// valuelessSites selects the sites of Subscription.Valueless.
	valuelessSites = `SELECT site.id FROM sites site
		WHERE s.needs_value AND s.left_by IS DISTINCT FROM s.recipient AND site.passes_done > 0 AND site.id <> ALL (s.valueless)
			AND ` + wantsSite + `
			AND NOT EXISTS (` + pageOfSite + ` AND value IS NOT NULL) AND EXISTS (` + pageOfSite + ` AND state = 'watched')`
)

// insertSubscription takes the values that Subscription.values gives.
const insertSubscription = `INSERT INTO subscriptions AS s (source, name, recipient, site_ids, web_sites, schedule, next_at,
		created_at, assembled_at, site_names, needs_value, keys, private_hook, counted_to)
	VALUES ($1, $2, $3, coalesce($4::bigint[], '{}'), $5, $6, $7, $8, $8, coalesce($9::text[], '{}'), $10, $11, $12,
		(SELECT coalesce(max(id), 0) FROM settlements)) `

// editSubscription takes the same. The next time stays unless the schedule is another, or a wrong clock set it too late.
const editSubscription = `recipient = $3, web_sites = $5, schedule = $6, site_names = coalesce($9::text[], '{}'),
	needs_value = $10, keys = $11, private_hook = $12,
	next_at = CASE WHEN s.schedule = $6 AND $6 <> '' THEN least(s.next_at, $7) ELSE $7 END`

func (sub *Subscription) values(now time.Time, more ...any) []any {
	return append([]any{
		sub.Source, sub.Name, sub.Recipient, sub.SiteIDs, sub.WebSites, sub.Schedule, sub.NextAt, now,
		sub.SiteNames, sub.NeedsValue, sub.Keys, sub.PrivateHook,
	}, more...)
}

// SaveSubscriptions stores a file's subscriptions and sets their IDs. It returns, for each, the
// SiteNames that no site has. The file speaks only for its own sites, fileSites, and the web's:
// what a subscription wants of others stays.
func (s *Store) SaveSubscriptions(
	ctx context.Context, subscriptions []Subscription, fileSites []int64, now time.Time,
) (unknown [][]string, err error) {
	unknown = make([][]string, len(subscriptions))
	var batch pgx.Batch
	batch.Queue(`SELECT pg_advisory_xact_lock($1, 0)`, lockSubscriptions)
	for i := range subscriptions {
		sub := &subscriptions[i]
		sub.Source = FromFile
		batch.Queue(insertSubscription+`ON CONFLICT (source, name) WHERE source <> 'web' DO UPDATE SET `+editSubscription+`,
			site_ids = ARRAY(
				SELECT unnest(s.site_ids) EXCEPT SELECT unnest($13::bigint[]) EXCEPT SELECT id FROM sites WHERE source = 'web'
				UNION SELECT unnest($4) ORDER BY 1)
			RETURNING id, `+unknownSites, sub.values(now, fileSites)...).
			QueryRow(func(row pgx.Row) error { return row.Scan(&sub.ID, &unknown[i]) })
	}
	return unknown, s.pool.SendBatch(ctx, &batch).Close()
}

// ErrSubscriptionExists says that another of the operator's subscriptions has the name.
var ErrSubscriptionExists = errors.New("another subscription has that name or destination; give this one a name of its own")

// SaveSubscription adds an operator's subscription or, if it has an ID, replaces it. It returns the id.
func (s *Store) SaveSubscription(ctx context.Context, sub Subscription, now time.Time) (int64, error) {
	sql, values := insertSubscription, sub.values(now)
	if sub.ID != 0 {
		sql, values = `UPDATE subscriptions s SET name = $2, assembled_at = $8,
			site_ids = coalesce($4::bigint[], '{}'), `+editSubscription+`
			WHERE source = $1 AND id = $13 `, sub.values(now, sub.ID)
	}
	id, err := one(ctx, s, pgx.RowTo[int64], sql+`RETURNING id`, values...)
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.ConstraintName == "subscriptions_by_name" {
		return 0, ErrSubscriptionExists
	}
	return id, err
}

// queueOwed records who may see the settlement that the batch has just inserted, and who is
// owed it. Locking the rows passes over a subscription that is being deleted.
func queueOwed(batch *pgx.Batch, siteID int64) {
	batch.Queue(`UPDATE settlements SET public = true
		WHERE id = (SELECT currval('settlements_id_seq')) AND (SELECT public FROM sites WHERE id = $1)`, siteID)
	batch.Queue(`INSERT INTO owed SELECT s.id, currval('settlements_id_seq') FROM subscriptions s, sites site
		WHERE site.id = $1 AND s.left_by IS DISTINCT FROM s.recipient AND `+wantsSite+` FOR KEY SHARE OF s`, siteID)
}

// DueQuery says whose deliveries a process is asking about.
type DueQuery struct {
	IDs    []int64 // its file's subscriptions
	Web    bool    // and those that people made by themselves
	Mail   bool    // and the operator's that go by mail; their webhooks always count
	Now    time.Time
	MinGap time.Duration // between unscheduled mails to one address
	Unsent bool          // every subscription with an unsent digest, whatever its back-off
}

// DueSubscription is a subscription with work to do.
type DueSubscription struct {
	ID     int64
	ByMail bool // callers keep these apart from webhooks, so that neither waits for the other
}

// DueSubscriptions returns the subscriptions with a digest to send or to assemble.
// Those that share an address and wait for its gap take turns.
func (s *Store) DueSubscriptions(ctx context.Context, q DueQuery) ([]DueSubscription, error) {
	const served = `(id = ANY ($1) OR $2 AND source = 'web' OR source = 'operator' AND ($6 OR recipient = ''))`
	return all(ctx, s, pgx.RowToStructByPos[DueSubscription], `WITH
		first AS (
			SELECT DISTINCT ON (subscription_id) subscription_id AS id, next_attempt_at
			FROM digests WHERE state = 'pending' ORDER BY subscription_id, digests.id),
		due AS (
			SELECT id FROM first WHERE next_attempt_at <= $3 OR $5
			UNION SELECT subscription_id FROM digests WHERE $5 AND state = 'failed' AND give_up_at > $3
			UNION SELECT id FROM subscriptions WHERE next_at <= $3 AND id NOT IN (SELECT id FROM first))
		SELECT id, recipient <> '' FROM subscriptions JOIN due USING (id) WHERE `+served+`
		UNION (
			SELECT DISTINCT ON (CASE WHEN recipient = '' OR $3 = $4 THEN id::text ELSE recipient END) id, recipient <> ''
			FROM subscriptions s
			WHERE next_at IS NULL AND `+served+` AND id NOT IN (SELECT id FROM first)
				AND (id IN (SELECT subscription_id FROM owed) OR needs_value AND EXISTS (`+valuelessSites+`))
				AND ($3 = $4 OR NOT EXISTS (SELECT FROM recipients WHERE recipient = s.recipient AND mailed_at > $4))
			ORDER BY CASE WHEN recipient = '' OR $3 = $4 THEN id::text ELSE recipient END, assembled_at)
		ORDER BY id`, q.IDs, q.Web, q.Now, q.Now.Add(-q.MinGap), q.Unsent, q.Mail)
}

// LockDelivery makes this caller the only one that delivers to a subscription, until
// unlock is called or its process ends. If another is, unlock is nil.
func (s *Store) LockDelivery(ctx context.Context, subscriptionID int64) (unlock func(), err error) {
	return s.locks.try(ctx, lockDelivery, strconv.FormatInt(subscriptionID, 10))
}

// DeleteSubscription deletes a subscription with what it is owed and its digests.
func (s *Store) DeleteSubscription(ctx context.Context, id int64) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM subscriptions WHERE id = $1`, id)
	return err
}
