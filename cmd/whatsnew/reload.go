package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"

	"whatsnew/cmd/internal/config"
)

// reloadCommand is the unit's ExecReload. Unlike a bare SIGHUP, it fails if the daemon would refuse the file.
type reloadCommand struct {
	PID int `arg:"" name:"pid" help:"The daemon's process id."`
}

func (c *reloadCommand) Run(a *app) error {
	if c.PID <= 0 { // these would signal whole groups of processes
		return usageError("give the daemon's process id")
	}
	// systemd reads the environment file anew for this command, but the daemon has what it started with.
	if environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", c.PID)); err == nil {
		os.Clearenv()
		for variable := range strings.SplitSeq(string(environment), "\x00") {
			name, value, _ := strings.Cut(variable, "=")
			_ = os.Setenv(name, value) // it refuses only the empty name after the last variable
		}
	}
	if err := a.load(config.NeedAll); err != nil {
		return err
	}
	if err := checkSiteNames(a); err != nil {
		return err
	}
	if err := syscall.Kill(c.PID, syscall.SIGHUP); err != nil {
		return fmt.Errorf("signalling process %d: %w", c.PID, err)
	}
	return nil
}
