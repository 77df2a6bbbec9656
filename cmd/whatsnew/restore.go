package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"whatsnew/monitor/text"
	"whatsnew/store"
)

type restoreCommand struct {
	File string `arg:"" help:"The backup; - for stdin."`
}

func (*restoreCommand) Help() string {
	return `The database must have no data. To move to a newer PostgreSQL or to a server, take a backup,
point state_dir or database at the new place, and restore.

Example:

    whatsnew restore whatsnew.backup`
}

func (c *restoreCommand) Run(a *app) error {
	if err := a.load(0); err != nil {
		return err
	}
	backup, err := c.open(a)
	if err != nil {
		return err
	}
	if !isBackup(backup) {
		return fmt.Errorf("%s is not a file that `whatsnew backup` wrote; "+
			"if it has been compressed since, unpack it first", c.File)
	}
	url, tool, err := connectTool(a, true)
	if err != nil {
		return err
	}
	sites, err := store.Restore(a.ctx, url, tool, backup)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	a.say("Restored %s.", text.Count(len(sites), "site"))
	return nil
}

// open returns the backup as a file that can be read twice.
func (c *restoreCommand) open(a *app) (file *os.File, err error) {
	if file = os.Stdin; c.File != "-" {
		if file, err = os.Open(c.File); err != nil {
			return nil, err
		}
		a.closers = append(a.closers, file.Close)
	}
	if _, err := file.Seek(0, io.SeekStart); err == nil {
		return file, nil
	}
	copied, err := os.CreateTemp("", "whatsnew-restore-")
	if err != nil {
		return nil, err
	}
	a.closers = append(a.closers, copied.Close)
	if err := os.Remove(copied.Name()); err != nil {
		return nil, err
	}
	_, err = io.Copy(copied, file)
	_, rewindErr := copied.Seek(0, io.SeekStart)
	return copied, errors.Join(err, rewindErr)
}
