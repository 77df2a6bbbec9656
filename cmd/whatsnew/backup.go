package main

import (
	"fmt"
	"io"
	"os"

	"whatsnew/store"
	"whatsnew/store/localpg"
)

type backupCommand struct {
	File string `arg:"" help:"Where to write it; - for stdout."`
}

func (*backupCommand) Help() string {
	return `The daemon can go on running. An earlier backup of that name is replaced once the new one is complete.

Examples:

    whatsnew backup whatsnew.backup
    whatsnew backup - | ssh vault 'cat > whatsnew.backup'`
}

func (c *backupCommand) Run(a *app) error {
	if info, err := os.Stat(c.File); c.File != "-" && err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		earlier, err := os.Open(c.File)
		if err != nil {
			return err
		}
		defer earlier.Close()
		if !isBackup(earlier) {
			return usagef("%s exists and is not a backup; choose another name", c.File)
		}
	}
	if err := a.load(0); err != nil {
		return err
	}
	_, tool, err := connectTool(a, false)
	if err != nil {
		return err
	}
	return writeFile(a, c.File, func(out io.Writer) error {
		if err := store.Backup(a.ctx, tool, out); err != nil {
			return fmt.Errorf("no backup was made: %w", err)
		}
		return nil
	})
}

// connectTool is connect for the commands that run PostgreSQL's client programs.
func connectTool(a *app, create bool) (url string, tool store.Tool, err error) {
	if url, err = a.connect(create); err != nil {
		return "", nil, err
	}
	if a.private != nil {
		return url, a.private.Tool, nil
	}
	tool, err = store.ServerTool(a.ctx, url, localpg.FindClient)
	return url, tool, err
}

func isBackup(file io.ReaderAt) bool {
	start := make([]byte, len(store.BackupMagic))
	_, err := file.ReadAt(start, 0)
	return err == nil && string(start) == store.BackupMagic
}
