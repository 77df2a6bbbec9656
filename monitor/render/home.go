package render

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

const homePattern = "whatsnew-chromium-*"

// newHome makes a folder for all that Chromium writes, and locks it for as long
// as it is open. It first removes the folders of processes that were killed.
func newHome() (*os.File, error) {
	// Chromium makes a socket some 75 bytes further down, and a socket's path holds about 100.
	parent := os.TempDir()
	if len(parent) > 25 {
		parent = "/tmp"
	}
	others, _ := filepath.Glob(filepath.Join(parent, homePattern))
	for _, path := range others {
		if home, err := lock(path, syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			// An empty one may have been made a moment ago, and is about to be locked.
			if names, _ := home.Readdirnames(1); len(names) > 0 {
				_ = os.RemoveAll(path)
			}
			_ = home.Close()
		}
	}

	path, err := os.MkdirTemp(parent, homePattern)
	if err != nil {
		return nil, err
	}
	return lock(path, syscall.LOCK_EX)
}

func lock(path string, how int) (*os.File, error) {
	home, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(home.Fd()), how); err != nil {
		return nil, errors.Join(err, home.Close())
	}
	return home, nil
}

// removeHome leaves what it can't remove to the next newHome.
func removeHome(home *os.File) {
	_ = os.RemoveAll(home.Name())
	_ = home.Close()
}
