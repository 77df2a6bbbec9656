package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/prometheus/procfs"
)

const clockTick = 10 * time.Millisecond // Linux's USER_HZ

// databaseCPU returns the CPU time of all the processes of the tool's PostgreSQL, past and present.
func (t *tool) databaseCPU() (time.Duration, error) {
	if t.database == nil {
		return 0, nil
	}
	file := filepath.Join(t.stateDir(), "postgres", "data", "postmaster.pid")
	content, err := os.ReadFile(file)
	if err != nil {
		return 0, err
	}
	var pid int
	if _, err := fmt.Sscan(string(content), &pid); err != nil {
		return 0, fmt.Errorf("%s: %w", file, err)
	}
	// A backend that is ending moves its time to its parent, so one reading could miss it.
	for last := -1; ; time.Sleep(50 * time.Millisecond) {
		ticks, err := familyTicks(pid)
		if err != nil || ticks == last {
			return time.Duration(ticks) * clockTick, err
		}
		last = ticks
	}
}

func familyTicks(pid int) (int, error) {
	processes, err := procfs.AllProcs()
	ticks := 0
	for _, process := range processes {
		if stat, err := process.Stat(); err == nil && (stat.PID == pid || stat.PPID == pid) {
			ticks += int(stat.UTime+stat.STime) + stat.CUTime + stat.CSTime
		}
	}
	return ticks, err
}
