package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"
)

// median returns the round with the median CPU time.
func (b *bench) median(pass, tool string) (usage, bool) {
	rounds := slices.Clone(b.results[cell{pass, tool}])
	if len(rounds) == 0 {
		return usage{}, false
	}
	slices.SortFunc(rounds, func(x, y usage) int { return cmp.Compare(x.cpu, y.cpu) })
	return rounds[len(rounds)/2], true
}

func (b *bench) report(to io.Writer) error {
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "pass\ttool\tCPU s\tof it PostgreSQL\tms a page\twall s\tpeak MB\ttimes faster than the peer")
	for _, p := range b.passes {
		peer, havePeer := b.median(p.name, p.peer)
		for _, name := range b.names {
			used, found := b.median(p.name, name)
			if !found {
				continue
			}
			database, ratio := "", ""
			if isWhatsnew(name) {
				database = fmt.Sprintf("%.2f", used.database.Seconds())
			}
			if havePeer && name != p.peer {
				ratio = fmt.Sprintf("%.2f (%s)", peer.cpu.Seconds()/max(used.cpu, time.Microsecond).Seconds(), p.peer)
			}
			fmt.Fprintf(table, "%s\t%s\t%.2f\t%s\t%.3f\t%.2f\t%d\t%s\n", p.name, name, used.cpu.Seconds(), database,
				used.cpu.Seconds()*1000/float64(len(b.site.pages)), used.wall.Seconds(), used.memory>>20, ratio)
		}
	}
	return table.Flush()
}
