// Package manual writes the man page and the shell completions from the command line's own
// model, so that they cannot fall behind it.
package manual

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Man returns the man page, in roff. closing holds the sections that follow the commands.
func Man(app *kong.Application, version, date string, closing ...Section) string {
	var b strings.Builder
	fmt.Fprintf(&b, ".TH %s 1 %q %q\n", strings.ToUpper(app.Name), date, app.Name+" "+version)
	b.WriteString(".nh\n.ad l\n") // so that paths and flags stay whole
	summary, description, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(app.Help), app.Name+" "), "\n")
	fmt.Fprintf(&b, ".SH NAME\n%s \\- %s\n", app.Name, roff(summary))
	fmt.Fprintf(&b, ".SH SYNOPSIS\n.B %s\n.I command\n.RI [ options ]\n.RI [ arguments ]\n", app.Name)
	if strings.TrimSpace(description) != "" {
		b.WriteString(".SH DESCRIPTION\n" + paragraphs(description))
	}
	b.WriteString(".SH OPTIONS\n")
	writeOptions(&b, app.Node)

	b.WriteString(".SH COMMANDS\n")
	for _, command := range commands(app) {
		fmt.Fprintf(&b, ".SS \"%s\"\n", roff(strings.TrimSuffix(command.Summary(), " [flags]")))
		b.WriteString(paragraphs(command.Help + "\n\n" + command.Detail))
		writeOptions(&b, command)
	}
	for _, section := range closing {
		fmt.Fprintf(&b, ".SH %q\n", section.Title)
		for _, entry := range section.Entries {
			writeEntry(&b, entry[0], entry[1])
		}
	}
	return b.String()
}

// Section is a list of terms, each with its meaning.
type Section struct {
	Title   string
	Entries [][2]string
}

func writeOptions(b *strings.Builder, node *kong.Node) {
	for _, argument := range node.Positional {
		if argument.Help != "" {
			writeEntry(b, "<"+argument.Name+">", argument.Help)
		}
	}
	for _, flag := range flags(node) {
		writeEntry(b, flag.String(), flag.Help)
	}
}

func writeEntry(b *strings.Builder, term, meaning string) {
	fmt.Fprintf(b, ".TP\n\\fB%s\\fR\n%s\n", roff(term), roff(meaning))
}

// paragraphs sets help text as kong does: indented paragraphs are examples, and stay as written.
func paragraphs(text string) string {
	var parts []string
	for paragraph := range strings.SplitSeq(strings.Trim(text, "\n"), "\n\n") {
		if strings.TrimSpace(paragraph) == "" {
			continue
		}
		var lines []string
		for line := range strings.SplitSeq(strings.ReplaceAll(paragraph, "\t", "    "), "\n") {
			lines = append(lines, roff(line))
		}
		part := strings.Join(lines, "\n") + "\n"
		if strings.HasPrefix(part, " ") || strings.Contains(part, "\n ") {
			part = ".nf\n" + part + ".fi\n"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ".PP\n")
}

// roff escapes one line of text.
func roff(line string) string {
	line = strings.NewReplacer(`\`, `\e`, `-`, `\-`, `"`, `\(dq`, `'`, `\(aq`, "`", `\(ga`, "\n", " ").Replace(line)
	if strings.HasPrefix(line, ".") {
		return `\&` + line
	}
	return line
}

func commands(app *kong.Application) []*kong.Node {
	return app.Leaves(true)
}

func flags(node *kong.Node) []*kong.Flag {
	return slices.DeleteFunc(slices.Clone(node.Flags), func(flag *kong.Flag) bool { return flag.Hidden })
}
