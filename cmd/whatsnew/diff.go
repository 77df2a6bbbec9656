package main

import (
	"errors"
	"slices"

	"whatsnew/cmd/internal/service"
	"whatsnew/notify"
	"whatsnew/store"
)

type diffCommand struct {
	pageArguments
	From int64 `arg:"" optional:"" help:"The older version. Default: the one before the last change."`
	To   int64 `arg:"" optional:"" help:"The newer version. Default: the latest."`
}

func (*diffCommand) Help() string {
	return `Minor differences follow the news, under their reasons.

Examples:

    whatsnew diff https://example.org/prices
    whatsnew diff https://example.org/prices 1 4`
}

func (c *diffCommand) Run(a *app) error {
	page, err := c.find(a)
	if err != nil {
		return err
	}
	comparison, err := a.service.History.Difference(a.ctx, page, c.From, c.To, true)
	if err != nil {
		return err
	}
	from, to := comparison.From, comparison.To
	if from == nil {
		return errors.New("the page has one version, so there is nothing to compare; `whatsnew show` prints it")
	}
	if from.URL != to.URL {
		a.say("%s, moved to", from.URL)
	}
	a.say("%s", to.URL)
	a.say("version %d (%s) to version %d (%s)", from.Number, a.when(from.FetchedAt), to.Number, a.when(to.FetchedAt))
	return printDifferences(a.printer, comparison.Rows)
}

func printDifferences(p *printer, rows []service.Row) error {
	reasons := []string{""}
	edits := map[string][]store.Edit{}
	for _, row := range slices.DeleteFunc(rows, func(row service.Row) bool { return !row.Differs() }) {
		if !slices.Contains(reasons, row.Minor) {
			reasons = append(reasons, row.Minor)
		}
		edits[row.Minor] = append(edits[row.Minor], row.Edit)
	}
	for _, reason := range reasons {
		p.say("")
		if reason != "" {
			p.say("Minor (%s):", reason)
		} else if len(edits[""]) == 0 {
			p.say("The content is the same.")
		}
		if err := notify.WriteEdits(p.out, edits[reason], p.textOptions()); err != nil {
			return err
		}
	}
	return nil
}
