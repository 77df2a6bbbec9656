package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// DeliveryStatus says where a subscription's deliveries stand.
type DeliveryStatus struct {
	ID      int64      `json:"id"`
	Source  Source     `json:"source"`
	Name    string     `json:"name"`
	Left    bool       `json:"unsubscribed"`
	Timing  string     `json:"-"`              // its schedule as stored
	NextAt  *time.Time `json:"next_digest_at"` // when its schedule fires
	Waiting int        `json:"waiting"`        // changes of its sites that are in no digest yet, before kinds and keywords
	Pending int        `json:"pending"`        // digests
	Failed  int        `json:"failed"`         // digests

	Cause         string     `json:"cause"`           // why its first pending digest, or else its last failed one, was not sent
	NextAttemptAt *time.Time `json:"next_attempt_at"` // of its first pending digest
	LastSentAt    *time.Time `json:"last_sent_at"`
	Failing       bool       `json:"failing"` // no digest has arrived since one could not be sent

	AllSites     bool     `json:"all_sites"`
	Sites        []string `json:"sites"`         // unless it has all
	UnknownSites []string `json:"unknown_sites"` // what its `sites` names and no site is called
	Keys         []byte   `json:"-"`             // as in Subscription
}

// DeliveryStatus returns the status of every stored subscription, oldest first.
func (s *Store) DeliveryStatus(ctx context.Context) ([]DeliveryStatus, error) {
	return all(ctx, s, pgx.RowToStructByPos[DeliveryStatus], `SELECT s.id, source, name,
			left_by IS NOT DISTINCT FROM recipient, schedule, next_at,
			coalesce(waiting, 0), coalesce(pending, 0), coalesce(failed, 0),
			coalesce(nullif(pending_cause, ''), failed_cause, ''), next_attempt_at,
			(SELECT attempted_at FROM digests WHERE subscription_id = s.id AND state = 'sent' ORDER BY id DESC LIMIT 1),
			s.id IN (`+failingSubscriptions+`), web_sites,
			ARRAY(SELECT name FROM sites site WHERE NOT s.web_sites AND site.id = ANY (s.site_ids) AND `+wantsSite+`
				UNION SELECT name FROM sites site WHERE s.site_names <> '{}' AND `+wantsSite+` ORDER BY 1),
			`+unknownSites+`, keys
		FROM subscriptions s
		LEFT JOIN (
			SELECT subscription_id AS id, sum(changes) AS waiting
			FROM owed JOIN settlements ON id = settlement_id GROUP BY 1) o USING (id)
		LEFT JOIN (
			SELECT subscription_id AS id,
				count(*) FILTER (WHERE state = 'pending') AS pending, count(*) FILTER (WHERE state = 'failed') AS failed,
				(array_agg(cause ORDER BY id) FILTER (WHERE state = 'pending'))[1] AS pending_cause,
				(array_agg(cause ORDER BY id DESC) FILTER (WHERE state = 'failed'))[1] AS failed_cause,
				(array_agg(next_attempt_at ORDER BY id) FILTER (WHERE state = 'pending'))[1] AS next_attempt_at
			FROM digests WHERE state <> 'sent' GROUP BY 1) d USING (id)
		ORDER BY s.id`)
}

// LoggedDigest is a line of the delivery log.
type LoggedDigest struct {
	Digest
	Subscription string
}

// LogQuery chooses a page of the delivery log.
type LogQuery struct {
	SubscriptionID int64 // 0: all
	Unsent         bool  // only pending and failed digests
	Before         int64 // the last ID of the previous page; 0: start with the newest
	Limit          int
}

// DeliveryLog returns digests, newest first.
func (s *Store) DeliveryLog(ctx context.Context, q LogQuery) ([]LoggedDigest, error) {
	// Planned anew each time, so that the conditions that are off do not hide the indexes.
	return all(ctx, s, pgx.RowToStructByPos[LoggedDigest], `SELECT `+digestColumns+`, NULL::bigint[], s.name
		FROM digests d JOIN subscriptions s ON s.id = d.subscription_id
		WHERE ($1::bigint = 0 OR s.id = $1) AND (NOT $2 OR state <> 'sent') AND ($3::bigint = 0 OR d.id < $3)
		ORDER BY d.id DESC LIMIT $4`, pgx.QueryExecModeDescribeExec, q.SubscriptionID, q.Unsent, q.Before, q.Limit)
}

const failingSubscriptions = `SELECT DISTINCT subscription_id FROM digests d WHERE state <> 'sent' AND cause <> ''
	AND NOT EXISTS (SELECT FROM digests WHERE subscription_id = d.subscription_id AND state = 'sent'
		AND (id > d.id OR attempted_at > d.attempted_at))`

// FailingSubscriptions returns those that have had no digest since one could not be sent.
func (s *Store) FailingSubscriptions(ctx context.Context) ([]int64, error) {
	return all(ctx, s, pgx.RowTo[int64], failingSubscriptions)
}
