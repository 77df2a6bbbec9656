package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// DigestState says how far a digest has come.
type DigestState string

// The states of a digest.
const (
	DigestPending DigestState = "pending"
	DigestSent    DigestState = "sent"
	DigestFailed  DigestState = "failed" // refused for good, or tried for too long
)

// Digest is a set of changes for one subscription, with the record of sending it.
type Digest struct {
	ID             int64
	SubscriptionID int64
	MessageID      string
	CreatedAt      time.Time
	Changes        int
	Minor          int // differences held back since the last digest
	Part, Parts    int

	State         DigestState
	MessagesSent  int // of a digest that takes several chat messages
	Attempts      int
	AttemptedAt   *time.Time
	NextAttemptAt time.Time
	Held          bool // the receiver asked for NextAttemptAt
	GiveUpAt      time.Time
	Cause         string // of the last failure

	ChangeIDs []int64 // left out of the log
}

const digestColumns = `d.id, d.subscription_id, d.message_id, d.created_at, d.changes, d.minor, d.part, d.parts,
	d.state, d.messages_sent, d.attempts, d.attempted_at, d.next_attempt_at, d.held, d.give_up_at, d.cause`

// keepSent is how long a sent digest stays in the log.
const keepSent = 30 * 24 * time.Hour

// Owed returns the settlements that a subscription has not had yet, oldest first.
func (s *Store) Owed(ctx context.Context, subscriptionID int64) ([]int64, error) {
	return all(ctx, s, pgx.RowTo[int64], `SELECT settlement_id FROM owed WHERE subscription_id = $1 ORDER BY 1`, subscriptionID)
}

// ChangesOfSettlements returns the changes of these settlements, oldest first.
func (s *Store) ChangesOfSettlements(ctx context.Context, ids []int64) ([]Change, error) {
	return all(ctx, s, scanChange, selectChanges+`WHERE c.settlement_id = ANY ($1) ORDER BY c.id`, ids)
}

// ChangesByID returns those of these changes that are still stored, oldest first.
func (s *Store) ChangesByID(ctx context.Context, ids []int64) ([]Change, error) {
	return all(ctx, s, scanChange, selectChanges+`WHERE c.id = ANY ($1) ORDER BY c.id`, ids)
}

// RunOfChanges returns the changes from first to last that befell the page of last, oldest first.
func (s *Store) RunOfChanges(ctx context.Context, first, last int64) ([]Change, error) {
	return all(ctx, s, scanChange, selectChanges+`WHERE c.id = $2 OR c.id + 0 >= $1 AND c.id + 0 < $2 AND c.kind <> 'sitewide'
		AND c.page_id = (SELECT page_id FROM changes WHERE id = $2 AND $1 < $2) ORDER BY c.id`, first, last)
}

// ReadWholeTexts shows read the WholeText of these changes, one at a time as they can be large.
func (s *Store) ReadWholeTexts(ctx context.Context, changeIDs []int64, read func(id int64, text string)) error {
	var (
		id   int64
		text string
	)
	rows, _ := s.pool.Query(ctx, `SELECT id, whole_text FROM changes WHERE id = ANY ($1)`, changeIDs)
	_, err := pgx.ForEachRow(rows, []any{&id, &text}, func() error {
		read(id, text)
		return nil
	})
	return err
}

// Assembly turns what a subscription is owed into digests.
type Assembly struct {
	Subscription Subscription // as it was read
	At           time.Time
	NextAt       *time.Time    // when its schedule fires after this
	Settlements  []int64       // what it was owed
	Digests      []Digest      // with MessageID, ChangeIDs and GiveUpAt; none if it wanted nothing
	MinGap       time.Duration // for an unscheduled mail
}

var errOvertaken = errors.New("overtaken")

// Assemble commits an assembly and reports whether it did. It does not if another
// process came first, or if the address had an unscheduled mail within MinGap.
func (s *Store) Assemble(ctx context.Context, a Assembly) (bool, error) {
	sub := a.Subscription
	var batch pgx.Batch
	queueExpecting(&batch, 1, `UPDATE subscriptions SET next_at = $3, assembled_at = $4
		WHERE id = $1 AND next_at IS NOT DISTINCT FROM $2`, sub.ID, sub.NextAt, a.NextAt, a.At)
	queueExpecting(&batch, len(a.Settlements), `DELETE FROM owed WHERE subscription_id = $1 AND settlement_id = ANY ($2)`,
		sub.ID, a.Settlements)
	if len(a.Digests) > 0 {
		a.queueDigests(&batch)
	}
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return tx.SendBatch(ctx, &batch).Close() })
	if errors.Is(err, errOvertaken) {
		return false, nil
	}
	return err == nil, err
}

func (a Assembly) queueDigests(batch *pgx.Batch) {
	sub := a.Subscription
	if sub.Recipient != "" && sub.NextAt == nil {
		queueExpecting(batch, 1, `INSERT INTO recipients AS r VALUES ($1, $2)
			ON CONFLICT (recipient) DO UPDATE SET mailed_at = $2 WHERE r.mailed_at <= $3 OR $2 = $3`, sub.Recipient, a.At, a.At.Add(-a.MinGap))
	}
	for i, d := range a.Digests {
		// The first part counts the minor differences, and leaves none for the others.
		batch.Queue(`WITH counted AS (
				SELECT coalesce(sum(t.minor) FILTER (WHERE t.minor > 0 AND `+wantsSite+`), 0) AS minor, max(t.id) AS last
				FROM subscriptions s JOIN settlements t ON t.id > s.counted_to JOIN sites site ON site.id = t.site_id
				WHERE s.id = $1),
			moved AS (UPDATE subscriptions SET counted_to = last FROM counted WHERE id = $1 AND last IS NOT NULL)
			INSERT INTO digests (subscription_id, message_id, created_at, next_attempt_at, give_up_at, change_ids, changes, part, parts, minor)
			SELECT $1, $2, $3, $3, $4, $5, cardinality($5::bigint[]), $6, $7, minor FROM counted`,
			sub.ID, d.MessageID, a.At, d.GiveUpAt, d.ChangeIDs, i+1, len(a.Digests))
	}
	batch.Queue(`DELETE FROM digests WHERE subscription_id = $1 AND state = 'sent' AND attempted_at < $2`, sub.ID, a.At.Add(-keepSent))
}

// queueExpecting queues a statement that fails the batch unless it affects so many rows.
func queueExpecting(batch *pgx.Batch, rows int, sql string, args ...any) {
	batch.Queue(sql, args...).Exec(func(tag pgconn.CommandTag) error {
		if tag.RowsAffected() != int64(rows) {
			return errOvertaken
		}
		return nil
	})
}

// FirstDigest returns a subscription's oldest digest in a state, or ErrNotFound.
// A failed one counts only until its GiveUpAt.
func (s *Store) FirstDigest(ctx context.Context, subscriptionID int64, state DigestState, now time.Time) (Digest, error) {
	return one(ctx, s, pgx.RowToStructByPos[Digest], `SELECT `+digestColumns+`, d.change_ids FROM digests d
		WHERE state = $2 AND state <> 'sent' AND subscription_id = $1 AND (state = 'pending' OR give_up_at > $3)
		ORDER BY id LIMIT 1`, subscriptionID, state, now)
}

// SaveAttempt records how far sending a digest has come.
func (s *Store) SaveAttempt(ctx context.Context, d Digest) error {
	_, err := s.pool.Exec(ctx, `UPDATE digests SET state = $2, messages_sent = $3, attempts = $4, attempted_at = $5,
		next_attempt_at = $6, held = $7, cause = $8, give_up_at = $9 WHERE id = $1`,
		d.ID, d.State, d.MessagesSent, d.Attempts, d.AttemptedAt, d.NextAttemptAt, d.Held, d.Cause, d.GiveUpAt)
	return err
}

// DropDigest deletes a digest that has nothing left to tell.
func (s *Store) DropDigest(ctx context.Context, id int64) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM digests WHERE id = $1`, id)
	return err
}

// DropUnsent deletes a subscription's pending and failed digests.
func (s *Store) DropUnsent(ctx context.Context, subscriptionID int64) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM digests WHERE subscription_id = $1 AND state <> 'sent'`, subscriptionID)
	return err
}

// Requeue makes digests due now, to be tried until giveUpAt, and returns their subscriptions:
// the digest with digestID in any state, and the unsent ones of subscriptionIDs.
func (s *Store) Requeue(ctx context.Context, digestID int64, subscriptionIDs []int64, now, giveUpAt time.Time) ([]int64, error) {
	return all(ctx, s, pgx.RowTo[int64], `WITH queued AS (
			UPDATE digests SET state = 'pending', next_attempt_at = $3, held = false, give_up_at = $4, attempts = 0,
				messages_sent = CASE state WHEN 'sent' THEN 0 ELSE messages_sent END
			WHERE id = $1 OR subscription_id = ANY ($2) AND state <> 'sent' RETURNING subscription_id)
		SELECT DISTINCT subscription_id FROM queued ORDER BY 1`, digestID, subscriptionIDs, now, giveUpAt)
}
