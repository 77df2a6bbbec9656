package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"
)

const (
	firstVisit     = "first visit"
	nothingChanged = "nothing changed"
	someChanged    = "1% changed"
	warmUp         = "warm-up" // the tools learn that the validators are gone; not reported
	noValidators   = "no validators"
)

type cell struct{ pass, tool string }

type bench struct {
	site     *site
	server   *nginx
	names    []string
	programs map[string]string
	results  map[cell][]usage
}

// round takes each tool from knowing nothing through every pass.
func (b *bench) round(ctx context.Context, round int, dir string) (err error) {
	var tools []*tool
	defer func() {
		for _, t := range tools {
			err = errors.Join(err, t.close())
		}
		err = errors.Join(err, os.RemoveAll(dir))
	}()
	for _, name := range b.names {
		t, err := b.newTool(ctx, name, filepath.Join(dir, name))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		tools = append(tools, t)
	}
	for _, pass := range []string{firstVisit, nothingChanged, someChanged, warmUp, noValidators} {
		edited := 0
		switch pass {
		case firstVisit:
			err = b.server.start(ctx, "")
		case someChanged:
			edited, err = b.site.edit(round)
		case warmUp:
			err = b.server.start(ctx, withoutValidators)
		}
		if err != nil {
			return err
		}
		for _, t := range tools {
			if t.name == "colly" && pass != firstVisit { // it remembers nothing, so every pass is its first
				continue
			}
			if err := b.measure(ctx, t, pass, edited); err != nil {
				return fmt.Errorf("%s, %s: %w", t.name, pass, err)
			}
		}
	}
	return nil
}

// measure refuses a figure unless the whole job was done.
func (b *bench) measure(ctx context.Context, t *tool, pass string, edited int) error {
	used, output, err := t.run(ctx)
	if err != nil {
		return err
	}
	whole, notModified, err := b.server.answers(b.site.pages)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "%-16s %-9s %6.2f s of CPU, %d pages downloaded, %d not modified\n", pass, t.name, used.cpu.Seconds(), whole, notModified)
	if whole+notModified != len(b.site.pages) || whole < edited {
		return fmt.Errorf("it asked for %d of %d pages, and downloaded %d where %d had changed", whole+notModified, len(b.site.pages), whole, edited)
	}
	if t.name == "whatsnew" {
		var report struct{ Changes []json.RawMessage }
		if err := json.Unmarshal(output, &report); err != nil {
			return err
		}
		if len(report.Changes) != edited {
			return fmt.Errorf("it reported %d changes where %d pages had changed", len(report.Changes), edited)
		}
	}
	b.results[cell{pass, t.name}] = append(b.results[cell{pass, t.name}], used)
	return nil
}

// median returns the round with the median CPU time.
func (b *bench) median(pass, tool string) (usage, bool) {
	rounds := slices.SortedFunc(slices.Values(b.results[cell{pass, tool}]), func(x, y usage) int { return cmp.Compare(x.cpu, y.cpu) })
	if len(rounds) == 0 {
		return usage{}, false
	}
	return rounds[len(rounds)/2], true
}

func (b *bench) report(to io.Writer) error {
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "pass\ttool\tCPU s\twall s\tpeak MB\twhatsnew's CPU / this")
	for _, pass := range []string{firstVisit, nothingChanged, someChanged, noValidators} {
		ours, haveOurs := b.median(pass, "whatsnew")
		for _, name := range b.names {
			used, found := b.median(pass, name)
			if !found {
				continue
			}
			last := ""
			if name == "whatsnew" {
				last = fmt.Sprintf("(PostgreSQL: %.2f s of it)", used.database.Seconds())
			} else if haveOurs {
				last = fmt.Sprintf("%.2f", ours.cpu.Seconds()/max(used.cpu, time.Microsecond).Seconds())
			}
			fmt.Fprintf(table, "%s\t%s\t%.2f\t%.2f\t%d\t%s\n", pass, name, used.cpu.Seconds(), used.wall.Seconds(), used.memory>>20, last)
		}
	}
	return table.Flush()
}
