package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
)

// BackupMagic is how every backup begins: it is an archive in pg_dump's custom format.
const BackupMagic = "PGDMP"

// Tool prepares a PostgreSQL client program, told by its environment which database to use.
type Tool func(ctx context.Context, name string, args ...string) (*exec.Cmd, error)

// Backup writes the whole database, as of one moment, while others go on using it. It
// neither needs nor changes the schema, so it can be run before an upgrade or after one.
func Backup(ctx context.Context, tool Tool, out io.Writer) error {
	// Jobs and leadership belong to running daemons, which make them anew, and the search index is rebuilt from the pages.
	return tool.run(ctx, nil, out, "pg_dump", "--format=custom", "--compress=1", "--exclude-table-data=*.search_*",
		"--exclude-table-data=*.river_job", "--exclude-table-data=*.river_leader", "--exclude-table-data=*.river_queue")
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
