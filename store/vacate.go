package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"whatsnew/migrations"
)

const useAnother = "restore into an empty database: set `database` or `state_dir` to a new one"

// vacate readies a database for a restore, or says why it will not. Any command leaves
// tables behind, and what it copied from the configuration file; those are not data, and go.
func vacate(ctx context.Context, url string) error {
	objects, err := schemaObjects()
	if err != nil {
		return err
	}
	conn, err := connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, `SELECT tablename FROM pg_tables t
		WHERE schemaname !~ '^(pg_|information_schema$)' AND NOT EXISTS (
			SELECT FROM pg_depend WHERE deptype = 'e' AND objid = format('%I.%I', t.schemaname, t.tablename)::regclass
		) ORDER BY 1`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || len(tables) == 0 {
		return err
	}
	for _, table := range tables {
		if strings.HasPrefix(table, "river_") {
			objects = append(objects, schemaObject{"TABLE", table})
		} else if !slices.Contains(objects, schemaObject{"TABLE", table}) {
			return fmt.Errorf("the database already has data (the table %q); %s", table, useAnother)
		}
	}

	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		for table, isData := range dataRows() {
			if !slices.Contains(tables, table) {
				continue
			}
			var has bool
			if _, err := tx.Exec(ctx, `LOCK `+table); err != nil {
				return err
			}
			if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+table+` WHERE `+isData+`)`).Scan(&has); err != nil {
				return err
			}
			if has {
				return errors.New("the database already has data; " + useAnother)
			}
		}
		if err := awaitSolitude(ctx, tx); err != nil {
			return err
		}
		for _, object := range slices.Backward(objects) {
			if _, err := tx.Exec(ctx, `DROP `+object.kind+` IF EXISTS `+pgx.Identifier{object.name}.Sanitize()+` CASCADE`); err != nil {
				return err
			}
		}
		return nil
	})
}

// dataRows says, by table, which rows the configuration file could not bring back.
func dataRows() map[string]string {
	return map[string]string{"passes": "true", "pages": "true", "sites": "source <> 'file'", "subscriptions": "source <> 'file'"}
}

// awaitSolitude refuses to go on beside another whatsnew, which would start filling the tables.
func awaitSolitude(ctx context.Context, tx pgx.Tx) error {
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

type schemaObject struct{ kind, name string }

// schemaObjects lists what migrating creates, but for River's tables.
func schemaObjects() ([]schemaObject, error) {
	objects := []schemaObject{{"TABLE", "goose_db_version"}, {"TYPE", "river_job_state"}}
	files, err := fs.Glob(migrations.Files, "*.sql")
	if err != nil {
		return nil, err
	}
	create := regexp.MustCompile(`(?m)^CREATE (?:UNLOGGED )?(TABLE|VIEW|SEQUENCE|TYPE|FUNCTION|TEXT SEARCH \w+) (\w+)`)
	for _, file := range files {
		text, err := fs.ReadFile(migrations.Files, file)
		if err != nil {
			return nil, err
		}
		for _, match := range create.FindAllStringSubmatch(string(text), -1) {
			objects = append(objects, schemaObject{match[1], match[2]})
		}
	}
	return objects, nil
}
