package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// Signup is a request to subscribe, which its address has to confirm.
type Signup struct {
	ID             int64
	Address        string
	Mailbox        string // what addresses that reach one person have in common
	SiteIDs        []int64
	Schedule       string
	CreatedAt      time.Time
	SubscriptionID int64 // 0 until it is confirmed
}

// AddSignup stores a signup if admit agrees, and returns its id, or else 0. Callers take
// turns. admit is given the unconfirmed signups; those made before expired are deleted.
func (s *Store) AddSignup(
	ctx context.Context,
	signup Signup,
	expired time.Time,
	admit func(unconfirmed []Signup) bool,
) (id int64, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1, 0)`, lockSignups); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, `WITH deleted AS (DELETE FROM signups WHERE created_at < $1)
			SELECT address, mailbox, site_ids, schedule, created_at FROM signups
			WHERE subscription_id IS NULL AND created_at >= $1`, expired)
		unconfirmed, err := pgx.CollectRows(rows, pgx.RowToStructByNameLax[Signup])
		if err != nil || !admit(unconfirmed) {
			return err
		}
		return tx.QueryRow(ctx, `INSERT INTO signups (address, mailbox, site_ids, schedule, created_at)
			VALUES ($1, $2, $3, $4, $5) RETURNING id`,
			signup.Address, signup.Mailbox, signup.SiteIDs, signup.Schedule, signup.CreatedAt).Scan(&id)
	})
	return id, err
}

// Signup returns a signup, or ErrNotFound.
func (s *Store) Signup(ctx context.Context, id int64) (Signup, error) {
	return one(ctx, s, pgx.RowToStructByPos[Signup], `SELECT id, address, mailbox, site_ids, schedule, created_at,
		coalesce(subscription_id, 0) FROM signups WHERE id = $1`, id)
}

// DeleteSignup deletes a signup whose mail could not be sent.
func (s *Store) DeleteSignup(ctx context.Context, id int64) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM signups WHERE id = $1`, id)
	return err
}

// ConfirmSignup stores the subscription that a signup asked for and returns its id. If the address
// has one with that schedule, the sites are added to it. Its other sites keep their schedules.
func (s *Store) ConfirmSignup(ctx context.Context, signupID int64, sub Subscription, now time.Time) (int64, error) {
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1, 0)`, lockSignups); err != nil {
			return err
		}
		err := tx.QueryRow(ctx, `UPDATE subscriptions
			SET site_ids = ARRAY(SELECT unnest(site_ids) UNION SELECT unnest($3::bigint[]))
			WHERE id = (SELECT min(id) FROM subscriptions WHERE source = 'web' AND recipient = $1 AND schedule = $2)
			RETURNING id`, sub.Recipient, sub.Schedule, sub.SiteIDs).Scan(&sub.ID)
		if errors.Is(err, pgx.ErrNoRows) {
			err = tx.QueryRow(ctx, insertSubscription+`RETURNING id`, sub.values(now)...).Scan(&sub.ID)
		}
		if err != nil {
			return err
		}
		var batch pgx.Batch
		batch.Queue(`UPDATE signups SET subscription_id = $2 WHERE id = $1`, signupID, sub.ID)
		queueTakingSites(&batch, sub)
		return tx.SendBatch(ctx, &batch).Close()
	})
	return sub.ID, err
}
