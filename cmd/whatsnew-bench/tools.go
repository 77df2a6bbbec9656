package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"whatsnew/store/localpg"
)

// tool is a crawler, set up in a folder of its own.
type tool struct {
	name, dir string
	command   []string
	database  *localpg.Server // whatsnew's, kept running between passes as it is under the daemon
}

// usage is what one pass cost.
type usage struct {
	cpu      time.Duration // user and system, the database's included
	database time.Duration
	wall     time.Duration
	memory   int64 // peak resident bytes, without the database's
}

const whatsnewConfig = "state_dir: %q\nsites: [{url: %q, delay: 0s, connections: %d, max_pages: %d}]\n"

func (b *bench) newTool(ctx context.Context, name, dir string) (*tool, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	t := &tool{name: name, dir: dir}
	start, input := b.server.url(), filepath.Join(dir, "input")
	urls := make([]string, len(b.site.pages))
	for i, page := range b.site.pages {
		urls[i] = start + escaped(page)
	}
	var (
		arguments []string
		content   string
	)
	switch name {
	case "floor":
		arguments, content = []string{"floor", input}, strings.Join(urls, "\n")
	case "colly":
		arguments = []string{start, strconv.Itoa(connections)}
	case "wget2":
		arguments = []string{"--no-config", "-q", "-r", "-N", "--no-parent", "--max-threads", strconv.Itoa(connections), start}
	case "urlwatch":
		arguments = []string{"--urls", input, "--config", "config.yaml", "--cache", "cache.db", "--hooks", "none.py"}
		content = "url: " + strings.Join(urls, "\n---\nurl: ")
	case "whatsnew":
		arguments = []string{"check", "--json", "--config", input}
		content = fmt.Sprintf(whatsnewConfig, t.stateDir(), start, connections, 2*len(urls)+100_000)
	}
	t.command = append([]string{b.programs[name]}, arguments...)
	err := os.WriteFile(input, []byte(content), 0o644)
	if err == nil && name == "whatsnew" {
		t.database, err = localpg.Open(ctx, t.stateDir(), true, slog.New(slog.DiscardHandler))
	}
	return t, err
}

func (t *tool) stateDir() string { return filepath.Join(t.dir, "state") }

func (t *tool) close() error {
	if t.database == nil {
		return nil
	}
	return t.database.Close()
}

// run makes one pass, and returns what it cost and what it printed.
func (t *tool) run(ctx context.Context) (usage, []byte, error) {
	before, err := t.databaseCPU()
	if err != nil {
		return usage{}, nil, err
	}
	process := exec.CommandContext(ctx, t.command[0], t.command[1:]...)
	var stderr bytes.Buffer
	process.Dir, process.Stderr = t.dir, &stderr
	process.Env = append(os.Environ(), "HOME="+t.dir, "no_proxy=127.0.0.1")
	began := time.Now()
	output, err := process.Output()
	wall := time.Since(began)
	const wgetMetABrokenLink = 8
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || t.name != "wget2" || exit.ExitCode() != wgetMetABrokenLink) {
		return usage{}, nil, fmt.Errorf("%w\n%.2000s", err, stderr.Bytes())
	}
	after, err := t.databaseCPU()
	state := process.ProcessState
	return usage{
		cpu:      state.UserTime() + state.SystemTime() + after - before,
		database: after - before,
		wall:     wall,
		memory:   state.SysUsage().(*syscall.Rusage).Maxrss << 10,
	}, output, err
}
