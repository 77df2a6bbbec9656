package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"whatsnew/notify"
)

const widestText = 110

// jsonFlag is embedded by the listing commands.
type jsonFlag struct {
	JSON bool `help:"Print JSON."`
}

// say prints a line of the result. Text from pages can't control the terminal through it.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.out, notify.Harmless(fmt.Sprintf(format, args...)))
}

// warn prints a line on stderr, after the result so far.
func (a *app) warn(format string, args ...any) {
	a.out.Flush()
	fmt.Fprintln(os.Stderr, "whatsnew:", notify.Harmless(fmt.Sprintf(format, args...)))
}

func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// table prints rows in columns; the first is the heading.
func (a *app) table(rows [][]string) error {
	columns := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = notify.Harmless(row[i])
		}
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	return columns.Flush()
}

// textOptions suits a digest or a diff to stdout.
func (a *app) textOptions() notify.TextOptions {
	options := notify.TextOptions{Zone: a.config.Zone}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		options.Width, options.Color = min(width, widestText), os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return options
}

// when writes a time in the configured zone.
func (a *app) when(t time.Time) string { return t.In(a.config.Zone).Format("2006-01-02 15:04") }
