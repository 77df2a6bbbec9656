package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"
)

// writeFile gives binary output to stdout if path is "-", and else to a file that only its
// owner can read. The file appears, or replaces the old one, only when it is whole and on disk.
func (a *app) writeFile(path string, write func(io.Writer) error) error {
	if path == "-" {
		if term.IsTerminal(int(os.Stdout.Fd())) {
			return usageError("this output is not for a terminal; name a file, or redirect it")
		}
		return write(a.out)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // a pipe or a device is not to be replaced
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(writeBuffered(file, write), file.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".")
	if err != nil {
		return fmt.Errorf("%s can't be written: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if err := writeBuffered(draft, write); err != nil {
		return err
	}
	size, err := draft.Seek(0, io.SeekCurrent)
	if err := errors.Join(err, draft.Sync()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	a.say("Wrote %s (%s).", path, humanize.Bytes(uint64(size)))
	return nil
}

func writeBuffered(file *os.File, write func(io.Writer) error) error {
	out := bufio.NewWriterSize(file, 64<<10)
	err := write(out)
	// A program whose output is refused dies of the broken pipe; the refusal is the cause.
	if refusal := out.Flush(); refusal != nil {
		return refusal
	}
	return err
}
