package store

import (
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

// Queue is a River client on the store's database.
type Queue = river.Client[pgx.Tx]

// NewQueue returns a River client that shares the store's connections.
func (s *Store) NewQueue(config *river.Config) (*Queue, error) {
	return river.NewClient(riverpgxv5.New(s.pool), config)
}
