package store

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/jackc/pgx/v5"
)

// WebSecrets are what the web server generates once and keeps.
type WebSecrets struct {
	Token string // used unless the configuration sets one
	Key   string // signs feed links and names sessions
}

// WebSecrets returns the kept secrets, generating them on first use.
func (s *Store) WebSecrets(ctx context.Context) (WebSecrets, error) {
	// The idle update makes RETURNING give the row of whoever came first.
	return one(ctx, s, pgx.RowToStructByPos[WebSecrets], `INSERT INTO web_secrets (token, key) VALUES ($1, $2)
		ON CONFLICT (only_row) DO UPDATE SET only_row = true RETURNING token, key`, rand.Text(), rand.Text())
}

// StartSession stores a session, and drops those that have expired.
func (s *Store) StartSession(ctx context.Context, name []byte, now, expires time.Time) error {
	_, err := s.pool.Exec(ctx, `WITH expired AS (DELETE FROM sessions WHERE expires_at <= $2)
		INSERT INTO sessions (name, expires_at) VALUES ($1, $3)`, name, now, expires)
	return err
}

// HasSession reports whether a session has begun and not ended.
func (s *Store) HasSession(ctx context.Context, name []byte, now time.Time) (bool, error) {
	return one(ctx, s, pgx.RowTo[bool], `SELECT EXISTS (SELECT FROM sessions WHERE name = $1 AND expires_at > $2)`, name, now)
}

// EndSession drops a session.
func (s *Store) EndSession(ctx context.Context, name []byte) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM sessions WHERE name = $1`, name)
	return err
}
