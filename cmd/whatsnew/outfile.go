package main

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// writeFile gives binary output to stdout if path is "-", and else to a file that only its
// owner can read. The file appears, or replaces the old one, only when it is whole and on disk.
func writeFile(a *app, path string, write func(io.Writer) error) error {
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
	draft, err := newDraft(path)
	if err != nil {
		return fmt.Errorf("%s can't be written: %w", path, errors.Unwrap(err))
	}
	defer draft.discard()
	if err := writeBuffered(draft.File, write); err != nil {
		return err
	}
	size, err := draft.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	if err := draft.saveAs(path); err != nil {
		return err
	}
	a.say("Wrote %s (%s).", path, humanize.Bytes(uint64(size)))
	return nil
}

// draft is a file that is being written. It has no name until it is whole, so a process that is
// killed leaves nothing behind. Where the file system can't do that, as NFS, it has a hidden one.
type draft struct {
	*os.File
	hiddenName string
	unnamed    bool
}

func newDraft(path string) (d *draft, err error) {
	dir := filepath.Dir(path)
	d = &draft{hiddenName: filepath.Join(dir, "."+filepath.Base(path)+"."+rand.Text()[:8]), unnamed: true}
	if d.File, err = os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, 0o600); err != nil {
		d.unnamed = false
		d.File, err = os.OpenFile(d.hiddenName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	return d, err
}

func (d *draft) saveAs(path string) error {
	if err := d.Sync(); err != nil {
		return err
	}
	if d.unnamed { // a link can't replace a file, as a rename can
		err := unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", d.Fd()), unix.AT_FDCWD, d.hiddenName,
			unix.AT_SYMLINK_FOLLOW)
		if err != nil {
			return fmt.Errorf("%s can't be written: %w", path, err)
		}
	}
	return os.Rename(d.hiddenName, path)
}

func (d *draft) discard() {
	_ = d.Close()
	_ = os.Remove(d.hiddenName) // it is gone if the draft was saved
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
