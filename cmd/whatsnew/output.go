package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"whatsnew/cmd/internal/service"
	"whatsnew/monitor/text"
	"whatsnew/notify"
)

const widestText = 110

// jsonFlag is embedded by the listing commands.
type jsonFlag struct {
	JSON bool `help:"Print JSON."`
}

// printer writes a command's result.
type printer struct {
	out  *bufio.Writer
	zone *time.Location
}

func newPrinter() *printer { return &printer{bufio.NewWriterSize(os.Stdout, 64<<10), time.Local} }

// say prints a line of the result. Text from pages can't control the terminal through it.
func (p *printer) say(format string, args ...any) {
	fmt.Fprintln(p.out, text.Harmless(fmt.Sprintf(format, args...)))
}

// warn prints a line on stderr, after the result so far.
func (p *printer) warn(format string, args ...any) {
	p.out.Flush()
	fmt.Fprintln(os.Stderr, "whatsnew:", text.Harmless(fmt.Sprintf(format, args...)))
}

func (p *printer) printJSON(value any) error {
	encoder := json.NewEncoder(p.out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// table prints rows in columns; the first is the heading.
func (p *printer) table(rows [][]string) error {
	columns := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = text.Harmless(row[i])
		}
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	return columns.Flush()
}

// textOptions suits a digest or a diff to stdout.
func (p *printer) textOptions() notify.TextOptions {
	options := notify.TextOptions{Zone: p.zone}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		options.Width, options.Color = min(width, widestText), os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return options
}

// when writes a time in the configured zone.
func (p *printer) when(t time.Time) string { return service.When(t, p.zone) }
