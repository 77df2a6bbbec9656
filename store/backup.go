package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// BackupMagic is how every backup begins: it is an archive in pg_dump's custom format.
const BackupMagic = "PGDMP"

// Tool prepares a PostgreSQL client program, told by its environment which database to use.
type Tool func(ctx context.Context, name string, args ...string) (*exec.Cmd, error)

// Backup writes the whole database, as of one moment, while others go on using it. It
// neither needs nor changes the schema, so it can be run before an upgrade or after one.
func Backup(ctx context.Context, tool Tool, out io.Writer) error {
	// Jobs and leadership belong to running daemons, which make them anew.
	return tool.run(ctx, nil, out, "pg_dump", "--format=custom", "--compress=1",
		"--exclude-table-data=*.river_job", "--exclude-table-data=*.river_leader", "--exclude-table-data=*.river_queue")
}

// Restore loads a backup into the database at url, all of it or none, migrates it and
// returns its sites. It refuses a database that has data.
func Restore(ctx context.Context, url string, tool Tool, backup io.ReadSeeker) ([]Site, error) {
	if err := checkBackup(ctx, tool, backup); err != nil {
		return nil, err
	}
	if _, err := backup.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	if err := vacate(ctx, url); err != nil {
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
	if err := tool.run(ctx, backup, &script, "pg_restore", "--file=-", "--table=goose_db_version", "--table=recipients"); err != nil {
		if strings.Contains(err.Error(), "unsupported version") {
			return fmt.Errorf("a newer PostgreSQL made it, so restore it to that version or a later one (%w)", err)
		}
		return err
	}
	// Others use goose too, so one small table of our own is looked for.
	if !bytes.Contains(script.Bytes(), []byte(".goose_db_version (")) || !bytes.Contains(script.Bytes(), []byte(".recipients (recipient, ")) {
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

func (t Tool) run(ctx context.Context, in io.Reader, out io.Writer, name string, args ...string) error {
	cmd, err := t(ctx, name, append(args, "--no-password")...)
	if err != nil {
		return err
	}
	var said bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, &said
	if err = cmd.Run(); err == nil {
		return nil
	}
	if said.Len() > 0 {
		return errors.New(string(bytes.TrimSpace(said.Bytes())))
	}
	return fmt.Errorf("%s: %w", filepath.Base(cmd.Path), err)
}
