package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// command is how whatsnew makes a pass.
type command int

const (
	byCheck  command = iota // the only way that other tools take part in
	bySearch                // which indexes what is stored, and asks for no page
	byDaemon
)

// pass is one thing to measure.
type pass struct {
	flag, name string
	peer       string // the tool to compare with, if any
	server     serverMode
	command    command
	fresh      bool // the tools begin with no memory; the passes that follow build on this one
	edit       bool // 1% of the pages change first
	warmUp     bool // it is made twice, as the first time tells the tools that the server has changed
}

func allPasses() []pass {
	return []pass{
		{flag: "first", name: "first visit", peer: colly, server: static, fresh: true},
		{flag: "index", name: "search index", server: static, command: bySearch},
		{flag: "unchanged", name: "nothing changed", peer: wget2, server: static},
		{flag: "changed", name: "1% changed", peer: wget2, server: static, edit: true},
		{flag: "unvalidated", name: "no validators", peer: wget2, server: unvalidated, warmUp: true},
		{flag: "dynamic", name: "dynamic", peer: colly, server: dynamic, warmUp: true},
		{flag: "tls", name: "TLS and gzip, first visit", peer: colly, server: secure, fresh: true},
		{flag: "tls", name: "TLS and gzip, 1% changed", peer: wget2, server: secure, edit: true},
		{flag: "daemon", name: "daemon, first visit and index", peer: colly, server: static, command: byDaemon, fresh: true},
	}
}

// choosePasses returns the passes with these flags, and those that they build on.
func choosePasses(flags []string) (chosen []pass) {
	needed := false
	for _, p := range slices.Backward(allPasses()) {
		if slices.Contains(flags, p.flag) || p.fresh && needed {
			chosen, needed = append(chosen, p), !p.fresh
		}
	}
	slices.Reverse(chosen)
	return chosen
}

// includes reports whether a tool takes part. colly remembers nothing, so it runs only where it is the peer.
func (p pass) includes(tool string) bool {
	return isWhatsnew(tool) || tool == p.peer || tool != colly && p.command == byCheck
}

type cell struct{ pass, tool string }

type bench struct {
	site     *site
	server   *nginx
	passes   []pass
	names    []string // of the tools
	programs map[string]string
	results  map[cell][]usage

	tools []*tool // those of the current pass
}

// round makes every pass once, keeping the tools' files in dir.
func (b *bench) round(ctx context.Context, dir string) (err error) {
	defer func() { err = errors.Join(err, b.closeTools(dir)) }()
	for _, p := range b.passes {
		if err := b.server.start(ctx, p.server); err != nil {
			return err
		}
		if p.fresh {
			if err := b.replaceTools(ctx, dir); err != nil {
				return err
			}
		}
		edited := 0
		if p.edit {
			if edited, err = b.site.edit(); err != nil {
				return err
			}
		}
		for _, t := range b.tools {
			if !p.includes(t.name) {
				continue
			}
			used, err := b.measure(ctx, t, p, edited)
			if err == nil && p.warmUp && t.name != colly {
				used, err = b.measure(ctx, t, p, edited)
			}
			if err != nil {
				return fmt.Errorf("%s, %s: %w", t.name, p.name, err)
			}
			fmt.Fprintf(os.Stderr, "%-30s %-9s %6.2f s of CPU\n", p.name, t.name, used.cpu.Seconds())
			b.results[cell{p.name, t.name}] = append(b.results[cell{p.name, t.name}], used)
		}
	}
	return nil
}

func (b *bench) replaceTools(ctx context.Context, dir string) error {
	if err := b.closeTools(dir); err != nil {
		return err
	}
	for _, name := range b.names {
		t, err := newTool(ctx, name, b.programs[name], filepath.Join(dir, name), b.site, b.server)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		b.tools = append(b.tools, t)
	}
	return nil
}

func (b *bench) closeTools(dir string) (err error) {
	for _, t := range b.tools {
		err = errors.Join(err, t.close())
	}
	b.tools = nil
	return errors.Join(err, os.RemoveAll(dir))
}

// measure has a tool make a pass, and refuses the figure unless the whole job was done.
func (b *bench) measure(ctx context.Context, t *tool, p pass, edited int) (used usage, err error) {
	switch {
	case !isWhatsnew(t.name):
		used, _, err = t.run(ctx, t.arguments...)
	case p.command == bySearch:
		return t.search(ctx, b.site.lastWord)
	case p.command == byDaemon:
		used, err = t.runDaemon(ctx, b.site.lastWord)
	default:
		used, err = t.check(ctx, edited)
	}
	if err != nil {
		return used, err
	}
	whole, notModified, err := b.server.answers(b.site.pages)
	if err == nil && (whole+notModified != len(b.site.pages) || whole < edited) {
		err = fmt.Errorf("it asked for %d of %d pages, and downloaded %d where %d had changed",
			whole+notModified, len(b.site.pages), whole, edited)
	}
	return used, err
}
