package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"whatsnew/migrations"
)

// riverVersion is the last of River's migrations that this release needs.
const riverVersion = 8

const undefinedTable = "42P01"

// migrate applies the migrations that the database lacks. A current database costs one query.
func (s *Store) migrate(ctx context.Context) error {
	var ours, rivers int64
	err := s.pool.QueryRow(ctx, `SELECT (SELECT coalesce(max(version_id), 0) FROM goose_db_version),
		(SELECT coalesce(max(version), 0) FROM river_migration)`).Scan(&ours, &rivers)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); err != nil && (!ok || refusal.Code != undefinedTable) {
		return fmt.Errorf("connecting to the database: %w", err)
	}
	if current, err := checkSchema(ours); err != nil || current && rivers >= riverVersion {
		return err
	}
	if err := s.upgrade(ctx); err != nil {
		return fmt.Errorf("migrating the database: %w", err)
	}
	return nil
}

// checkSchema reports whether a schema is this release's own, and refuses a later one.
func checkSchema(version int64) (current bool, err error) {
	files, err := fs.Glob(migrations.Files, "*.sql")
	if err != nil {
		return false, err
	}
	known, err := goose.NumericComponent(files[len(files)-1])
	if err == nil && version > known {
		err = fmt.Errorf("the data has schema %d, from a newer whatsnew; this one knows up to schema %d: "+
			"upgrade whatsnew, or restore a backup made before the upgrade", version, known)
	}
	return version == known, err
}

// upgrade runs River's migrations and then ours, under one session lock.
func (s *Store) upgrade(ctx context.Context) error {
	db := stdlib.OpenDBFromPool(s.pool)
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockID(lockSchema), lock.WithLockTimeout(1, 3600))
	if err != nil {
		return err
	}
	if err := locker.SessionLock(ctx, conn); err != nil {
		return err
	}
	defer func() { _ = locker.SessionUnlock(context.WithoutCancel(ctx), conn) }() // a lost session has no lock

	river, err := rivermigrate.New(riverpgxv5.New(s.pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := river.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files)
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}
