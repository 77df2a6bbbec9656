package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// check runs `whatsnew check`, which must report as many changes as pages were edited.
func (t *tool) check(ctx context.Context, edited int) (usage, error) {
	used, output, err := t.run(ctx, "check", "--json")
	var report struct{ Changes []json.RawMessage }
	if err == nil {
		err = json.Unmarshal(output, &report)
	}
	if err == nil && len(report.Changes) != edited {
		err = fmt.Errorf("it reported %d changes where %d pages had changed", len(report.Changes), edited)
	}
	return used, err
}

// search runs `whatsnew search`, which first indexes the pages that are not, and must find the word.
func (t *tool) search(ctx context.Context, word string) (usage, error) {
	used, output, err := t.run(ctx, "search", "--json", word)
	var hits []json.RawMessage
	if err == nil {
		err = json.Unmarshal(output, &hits)
	}
	if err == nil && len(hits) == 0 {
		err = fmt.Errorf("it did not find %q", word)
	}
	return used, err
}

// runDaemon runs the daemon until it has made a pass and come to rest. A search follows and
// is counted too, so indexing is in the figure even if the daemon was stopped early.
func (t *tool) runDaemon(ctx context.Context, word string) (usage, error) {
	used, err := t.measure(ctx, []string{"run"}, func(process *exec.Cmd) error {
		log, err := process.StderrPipe()
		if err != nil {
			return err
		}
		if err := process.Start(); err != nil {
			return err
		}
		if err = awaitLine(log, "pass finished"); err == nil {
			err = awaitRest(process.Process.Pid)
		}
		_ = process.Process.Signal(syscall.SIGTERM) // it may have ended
		return errors.Join(err, process.Wait())
	})
	if err != nil {
		return used, err
	}
	rest, err := t.search(ctx, word)
	used.cpu, used.database = used.cpu+rest.cpu, used.database+rest.database
	return used, err
}

func awaitLine(log io.Reader, text string) error {
	lines, last := bufio.NewScanner(log), ""
	for lines.Scan() {
		if last = lines.Text(); strings.Contains(last, text) {
			return nil
		}
	}
	return fmt.Errorf("the daemon ended with: %s", last)
}

// awaitRest returns once a process has used under 3% of a core for longer than the daemon waits to index.
func awaitRest(pid int) error {
	const period, idleTicks = 3 * time.Second, 9
	for last := -idleTicks; ; time.Sleep(period) {
		ticks, err := familyTicks(pid)
		if err != nil || ticks-last < idleTicks {
			return err
		}
		last = ticks
	}
}
