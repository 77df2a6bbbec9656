package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"whatsnew/migrations"
)

// Restore loads a backup into the database at url, all of it or none, migrates it and
// returns its sites. It refuses a database that has data.
func Restore(ctx context.Context, url string, tool Tool, backup io.ReadSeeker) ([]Site, error) {
	if err := checkBackup(ctx, tool, backup); err != nil {
		return nil, err
	}
	if _, err := backup.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	if err := clearForRestore(ctx, url); err != nil {
		return nil, err
	}
	// An empty --dbname makes pg_restore connect, to the database that its environment names.
	err := tool.run(ctx, backup, nil, "pg_restore", "--dbname=", "--single-transaction", "--no-owner", "--no-privileges",
		"--no-comments", "--no-tablespaces")
	if err != nil {
		return nil, fmt.Errorf("nothing was restored: %w", err)
	}
	s, err := Open(ctx, url)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if _, err := s.pool.Exec(ctx, `ANALYZE`); err != nil { // a dump holds no statistics for the planner
		return nil, err
	}
	return s.Sites(ctx)
}

// checkBackup refuses a dump that is another application's or a later release's.
func checkBackup(ctx context.Context, tool Tool, backup io.Reader) error {
	var script bytes.Buffer
	err := tool.run(ctx, backup, &script, "pg_restore", "--file=-", "--table=goose_db_version", "--table=recipients")
	if err != nil {
		if strings.Contains(err.Error(), "unsupported version") {
			return fmt.Errorf("a newer PostgreSQL made it, so restore it to that version or a later one (%w)", err)
		}
		return err
	}
	// Others use goose too, so one small table of our own is looked for.
	if !bytes.Contains(script.Bytes(), []byte(".goose_db_version (")) ||
		!bytes.Contains(script.Bytes(), []byte(".recipients (recipient, ")) {
		return errors.New("it is a PostgreSQL dump, but not of a whatsnew database")
	}
	// The rows are id, version_id, is_applied and the time.
	for _, row := range regexp.MustCompile(`(?m)^\d+\t(\d+)\tt\t`).FindAllSubmatch(script.Bytes(), -1) {
		version, _ := strconv.ParseInt(string(row[1]), 10, 64)
		if _, err := checkSchema(version); err != nil {
			return err
		}
	}
	return nil
}

const useAnother = "restore into an empty database: set `database` or `state_dir` to a new one"

// clearForRestore empties a database that has no data, or says why it will not. Any command
// leaves tables behind, and what it copied from the configuration file; those are not data.
func clearForRestore(ctx context.Context, url string) error {
	conn, err := connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	objects, err := ownObjects(ctx, conn)
	if err != nil || len(objects) == 0 {
		return err
	}
	// These are the rows that the configuration file could not bring back.
	isData := map[string]string{"passes": "true", "pages": "true", "sites": "source <> 'file'", "subscriptions": "source <> 'file'"}
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		var drop strings.Builder
		for _, object := range objects {
			fmt.Fprintf(&drop, "DROP %s IF EXISTS %s CASCADE;", object.Kind, object.Identity)
			if condition := isData[object.Name]; condition != "" {
				found, err := tx.Exec(ctx, `LOCK `+object.Identity+`; SELECT FROM `+object.Identity+` WHERE `+condition+` LIMIT 1`)
				if err != nil || found.RowsAffected() > 0 {
					return cmp.Or(err, errors.New("the database already has data; "+useAnother))
				}
			}
		}
		if err := waitForOtherClients(ctx, tx); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, drop.String())
		return err
	})
}

type schemaObject struct{ Kind, Name, Identity string }

// ownObjects lists what migrating has made in a database, and refuses one with any other table.
func ownObjects(ctx context.Context, conn *pgx.Conn) (own []schemaObject, err error) {
	rows, _ := conn.Query(ctx, `SELECT upper(type), coalesce(o.name, substring(identity FROM '(\w+)\('), ''), identity
		FROM pg_depend d JOIN pg_namespace n ON (refclassid, refobjid) = (n.tableoid, n.oid),
			pg_identify_object(classid, objid, 0) o
		WHERE nspname !~ '^(pg_|information_schema$)' AND NOT EXISTS (
			SELECT FROM pg_depend e WHERE (e.classid, e.objid) = (d.classid, d.objid) AND e.deptype = 'e')
		ORDER BY 2`)
	objects, err := pgx.CollectRows(rows, pgx.RowToStructByPos[schemaObject])
	files, _ := fs.Glob(migrations.Files, "*.sql") // embedded files can always be read
	var script []byte
	for _, file := range files {
		text, _ := fs.ReadFile(migrations.Files, file)
		script = append(script, text...)
	}
	for _, object := range objects {
		isOwn := regexp.MustCompile(`\b` + regexp.QuoteMeta(object.Kind+" "+object.Name) + `\b`).Match(script)
		if isOwn || object.Name == "goose_db_version" || strings.HasPrefix(object.Name, "river_") {
			own = append(own, object)
		} else if object.Kind == "TABLE" {
			return nil, fmt.Errorf("the database already has data (the table %q); %s", object.Name, useAnother)
		}
	}
	return own, err
}

// waitForOtherClients refuses to go on beside another whatsnew, which would start filling the tables.
func waitForOtherClients(ctx context.Context, tx pgx.Tx) error {
	// The connections of a command that has just ended take a moment to go.
	for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := tx.Exec(ctx, `SELECT pg_stat_clear_snapshot()`); err != nil {
			return err
		}
		var alone bool
		err := tx.QueryRow(ctx, `SELECT count(*) <= 1 FROM pg_stat_activity
			WHERE datname = current_database() AND application_name = current_setting('application_name')`).Scan(&alone)
		if err != nil || alone {
			return err
		}
	}
	return errors.New("another whatsnew is using the database; stop it first (systemctl stop whatsnew)")
}
