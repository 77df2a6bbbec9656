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

// The tools' names.
const (
	floor    = "floor"
	whatsnew = "whatsnew"
	baseline = "baseline" // another build of whatsnew
	wget2    = "wget2"
	colly    = "colly"
	urlwatch = "urlwatch"
)

func isWhatsnew(tool string) bool { return tool == whatsnew || tool == baseline }

// tool is a crawler, set up in a folder of its own.
type tool struct {
	name, program, dir string
	arguments, env     []string
	database           *localpg.Server // whatsnew's, kept running between passes as it is under the daemon
}

// usage is what one pass cost.
type usage struct {
	cpu      time.Duration // user and system, the database's included
	database time.Duration
	wall     time.Duration
	memory   int64 // peak resident bytes, without the database's
}

const whatsnewConfig = `
state_dir: %q
web: {listen: "off"}
sites: [{url: %q, delay: 0s, connections: %d, max_pages: %d}]
`

func newTool(ctx context.Context, name, program, dir string, site *site, server *nginx) (*tool, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	start, input, content := server.url(), filepath.Join(dir, "input"), ""
	t := &tool{name: name, program: program, dir: dir, env: []string{
		"HOME=" + dir, "no_proxy=127.0.0.1", "WHATSNEW_CONFIG=" + input,
		"SSL_CERT_FILE=" + server.certificate(), "REQUESTS_CA_BUNDLE=" + server.certificate(),
	}}
	urls := make([]string, len(site.pages))
	for i, page := range site.pages {
		urls[i] = start + escaped(page)
	}
	switch name {
	case floor:
		t.arguments, content = []string{"floor", input}, strings.Join(urls, "\n")
	case colly:
		t.arguments = []string{start, strconv.Itoa(connections)}
	case wget2:
		t.arguments = []string{
			"--no-config", "-q", "-r", "-N", "--no-parent", "--max-threads", strconv.Itoa(connections),
			"--no-ocsp", "--ca-certificate", server.certificate(), start,
		}
	case urlwatch:
		t.arguments = []string{"--urls", input, "--config", "config.yaml", "--cache", "cache.db", "--hooks", "none.py"}
		content = "url: " + strings.Join(urls, "\n---\nurl: ")
	default:
		content = fmt.Sprintf(whatsnewConfig, t.stateDir(), start, connections, 2*len(urls)+100_000)
	}
	err := os.WriteFile(input, []byte(content), 0o644)
	if err == nil && isWhatsnew(name) {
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

// run runs the tool's program to its end, and returns what that cost and what it printed.
func (t *tool) run(ctx context.Context, arguments ...string) (usage, []byte, error) {
	var stdout, stderr bytes.Buffer
	used, err := t.measure(ctx, arguments, func(process *exec.Cmd) error {
		process.Stdout, process.Stderr = &stdout, &stderr
		err := process.Run()
		const wgetMetABrokenLink = 8
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && t.name == wget2 && exit.ExitCode() == wgetMetABrokenLink {
			return nil
		}
		return err
	})
	if err != nil {
		err = fmt.Errorf("%w\n%.2000s", err, stderr.Bytes())
	}
	return used, stdout.Bytes(), err
}

// measure returns the cost of a process of the tool, which drive starts and waits for.
func (t *tool) measure(ctx context.Context, arguments []string, drive func(*exec.Cmd) error) (usage, error) {
	before, err := t.databaseCPU()
	if err != nil {
		return usage{}, err
	}
	process := exec.CommandContext(ctx, t.program, arguments...)
	process.Dir, process.Env = t.dir, append(os.Environ(), t.env...)
	began := time.Now()
	if err := drive(process); err != nil {
		return usage{}, err
	}
	wall := time.Since(began)
	after, err := t.databaseCPU()
	state := process.ProcessState
	return usage{
		cpu:      state.UserTime() + state.SystemTime() + after - before,
		database: after - before,
		wall:     wall,
		memory:   state.SysUsage().(*syscall.Rusage).Maxrss << 10,
	}, err
}
