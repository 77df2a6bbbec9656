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
	Minor          int      // differences held back since the last digest
	Mentions       []string // a few lines that name them
	Valueless      []int64  // the sites of which it says that they have no value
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

const digestColumns = `d.id, d.subscription_id, d.message_id, d.created_at, d.changes, d.minor, d.mentions, d.valueless,
	d.part, d.parts, d.state, d.messages_sent, d.attempts, d.attempted_at, d.next_attempt_at, d.held, d.give_up_at, d.cause`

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
	NextAt       *time.Time // when its schedule fires after this
	Settlements  []int64    // what it was owed
	Digests      []Digest   // with MessageID, ChangeIDs or Valueless, Part, Parts and GiveUpAt
	MaxMentions  int
	MinGap       time.Duration // for an unscheduled mail
}

var errOvertaken = errors.New("overtaken")

// Assemble commits an assembly and reports whether that made a digest. It commits nothing if
// another process came first, or if the address had an unscheduled mail within MinGap.
func (s *Store) Assemble(ctx context.Context, a Assembly) (bool, error) {
	sub := a.Subscription
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if sub.Shared && len(a.Digests) > 0 {
			if err := a.dropChangesHadElsewhere(ctx, tx); err != nil {
				return err
			}
		}
		var batch pgx.Batch
		queueExpecting(&batch, 1, `UPDATE subscriptions SET next_at = $3, assembled_at = $4, valueless = valueless || $5::bigint[]
			WHERE id = $1 AND next_at IS NOT DISTINCT FROM $2 AND NOT valueless && $5`,
			sub.ID, sub.NextAt, a.NextAt, a.At, append([]int64{}, sub.Valueless...))
		queueExpecting(&batch, len(a.Settlements), `DELETE FROM owed WHERE subscription_id = $1 AND settlement_id = ANY ($2)`,
			sub.ID, a.Settlements)
		if len(a.Digests) > 0 {
			a.queueDigests(&batch)
		}
		return tx.SendBatch(ctx, &batch).Close()
	})
	if errors.Is(err, errOvertaken) {
		return false, nil
	}
	return err == nil && len(a.Digests) > 0, err
}

// dropChangesHadElsewhere leaves out what the address gets by a subscription from another source,
// so that one which is both in the file and on the web gets each change once.
func (a *Assembly) dropChangesHadElsewhere(ctx context.Context, tx pgx.Tx) error {
	sub := a.Subscription
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1, 0)`, lockSubscriptions); err != nil {
		return err
	}
	var kept []Digest
	for _, d := range a.Digests {
		err := tx.QueryRow(ctx, `SELECT ARRAY(SELECT unnest($3::bigint[]) EXCEPT
			SELECT unnest(change_ids) FROM digests d JOIN subscriptions s ON s.id = d.subscription_id
			WHERE s.recipient = $1 AND s.source <> $2 AND d.state <> 'failed' ORDER BY 1)`,
			sub.Recipient, sub.Source, d.ChangeIDs).Scan(&d.ChangeIDs)
		if err != nil {
			return err
		}
		if len(d.ChangeIDs)+len(d.Valueless) > 0 {
			kept = append(kept, d)
		}
	}
	a.Digests = kept
	return nil
}

func (a *Assembly) queueDigests(batch *pgx.Batch) {
	sub := a.Subscription
	if sub.Recipient != "" && sub.NextAt == nil {
		queueExpecting(batch, 1, `INSERT INTO recipients AS r VALUES ($1, $2)
			ON CONFLICT (recipient) DO UPDATE SET mailed_at = $2 WHERE r.mailed_at <= $3 OR $2 = $3`,
			sub.Recipient, a.At, a.At.Add(-a.MinGap))
	}
	for _, d := range a.Digests {
		// The first counts and names the minor differences, and leaves none for the others.
		batch.Queue(`WITH
			since AS (
				SELECT t.id, t.minor, t.mentions, site.name, t.minor > 0 AND `+wantsSite+` AS wanted
				FROM subscriptions s JOIN settlements t ON t.id > s.counted_to JOIN sites site ON site.id = t.site_id
				WHERE s.id = $1),
			moved AS (UPDATE subscriptions SET counted_to = (SELECT max(id) FROM since)
				WHERE id = $1 AND EXISTS (SELECT FROM since))
			INSERT INTO digests (subscription_id, message_id, created_at, next_attempt_at, give_up_at, change_ids, valueless,
				changes, part, parts, minor, mentions)
			SELECT $1, $2, $3, $3, $4, coalesce($5::bigint[], '{}'), $6, $7, $8, $9,
				(SELECT coalesce(sum(minor), 0) FROM since WHERE wanted),
				ARRAY(SELECT name || ': ' || line FROM since, unnest(mentions) WITH ORDINALITY AS m (line, n) WHERE wanted
					GROUP BY name, line ORDER BY min(n), max(id) DESC LIMIT $10)`,
			sub.ID, d.MessageID, a.At, d.GiveUpAt, d.ChangeIDs, d.Valueless,
			len(d.ChangeIDs)+len(d.Valueless), d.Part, d.Parts, a.MaxMentions)
	}
	batch.Queue(`DELETE FROM digests WHERE subscription_id = $1 AND state = 'sent' AND attempted_at < $2`,
		sub.ID, a.At.Add(-keepSent))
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

// Digest returns one digest, or ErrNotFound.
func (s *Store) Digest(ctx context.Context, id int64) (Digest, error) {
	return one(ctx, s, pgx.RowToStructByPos[Digest], `SELECT `+digestColumns+`, d.change_ids FROM digests d WHERE id = $1`, id)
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

// DropDigest deletes a digest unless it has been sent, and reports whether it did.
func (s *Store) DropDigest(ctx context.Context, id int64) (bool, error) {
	tag, err := s.pool.Exec(ctx, `DELETE FROM digests WHERE id = $1 AND state <> 'sent'`, id)
	return tag.RowsAffected() > 0, err
}

// DropUnsent deletes a subscription's pending and failed digests.
func (s *Store) DropUnsent(ctx context.Context, subscriptionID int64) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM digests WHERE subscription_id = $1 AND state <> 'sent'`, subscriptionID)
	return err
}

// requeue takes the time and when to give up.
const requeue = `UPDATE digests SET state = 'pending', next_attempt_at = $1, held = false, give_up_at = $2, attempts = 0,
	messages_sent = CASE state WHEN 'sent' THEN 0 ELSE messages_sent END `

// RequeueDigest makes a digest due now, to be tried until giveUpAt, and reports whether it did.
func (s *Store) RequeueDigest(ctx context.Context, id int64, evenIfSent bool, now, giveUpAt time.Time) (bool, error) {
	tag, err := s.pool.Exec(ctx, requeue+`WHERE id = $3 AND ($4 OR state <> 'sent')`, now, giveUpAt, id, evenIfSent)
	return tag.RowsAffected() > 0, err
}

// RequeueUnsent does so for the unsent digests of subscriptions, and returns those that had any.
func (s *Store) RequeueUnsent(ctx context.Context, subscriptionIDs []int64, now, giveUpAt time.Time) ([]DueSubscription, error) {
	return all(ctx, s, pgx.RowToStructByPos[DueSubscription], `WITH
		queued AS (`+requeue+`WHERE subscription_id = ANY ($3) AND state <> 'sent' RETURNING subscription_id)
		SELECT id, recipient <> '' FROM subscriptions WHERE id IN (SELECT subscription_id FROM queued) ORDER BY id`,
		now, giveUpAt, subscriptionIDs)
}
