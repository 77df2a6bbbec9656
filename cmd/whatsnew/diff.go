package main

import (
	"errors"
	"slices"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/notify"
	"whatsnew/store"
)

type diffCommand struct {
	pageArguments
	From *int32 `arg:"" optional:"" help:"The older version. Default: the one before the last change."`
	To   *int32 `arg:"" optional:"" help:"The newer version. Default: the latest."`
}

func (*diffCommand) Help() string {
	return `Minor differences follow the news, under their reasons.

Examples:

    whatsnew diff https://example.org/prices
    whatsnew diff https://example.org/prices 1 4`
}

func (c *diffCommand) Run(a *app) error {
	found, err := a.findPage(c.pageArguments)
	if err != nil {
		return err
	}
	versions, err := a.store.Versions(a.ctx, found.page.ID)
	if err != nil {
		return err
	}
	numbers, err := c.choose(versions)
	if err != nil {
		return err
	}
	var (
		m     = a.monitor()
		docs  [2]*extract.Document
		dates [2]string
	)
	for i, number := range numbers {
		if docs[i], err = m.Document(a.ctx, &found.site.Site, found.page, number); err != nil {
			return noSuchVersion(err, found.page, number)
		}
		if at := slices.IndexFunc(versions, func(v store.Version) bool { return v.Number == number }); at >= 0 {
			dates[i] = a.when(versions[at].FetchedAt)
		}
	}
	a.say("%s", found.page.URL)
	a.say("version %d (%s) to version %d (%s)", numbers[0], dates[0], numbers[1], dates[1])
	return a.printDifference(compare.Versions(docs[0], docs[1], nil))
}

// choose returns the numbers of the two versions.
func (c *diffCommand) choose(versions []store.Version) ([2]int32, error) {
	last := len(versions) - 1
	switch {
	case c.To != nil:
		return [2]int32{*c.From, *c.To}, nil
	case c.From != nil:
		return [2]int32{*c.From, versions[last].Number}, nil
	case last == 0:
		return [2]int32{}, errors.New("the page has one version, so there is nothing to compare; `whatsnew show` prints it")
	}
	from := last - 1
	for i := last; i > 0; i-- {
		if versions[i].Minor == "" {
			from = i - 1
			break
		}
	}
	return [2]int32{versions[from].Number, versions[last].Number}, nil
}

func (a *app) printDifference(difference compare.Difference) error {
	reasons := []string{""}
	edits := map[string][]store.Edit{}
	for _, edit := range difference.Edits {
		if !slices.Contains(reasons, edit.Minor) {
			reasons = append(reasons, edit.Minor)
		}
		edits[edit.Minor] = append(edits[edit.Minor], store.Edit{Heading: edit.Heading, Old: edit.Old, New: edit.New})
	}
	for _, reason := range reasons {
		a.say("")
		if reason != "" {
			a.say("Minor (%s):", reason)
		} else if len(edits[""]) == 0 {
			a.say("The content is the same.")
		}
		if err := notify.WriteEdits(a.out, edits[reason], a.textOptions()); err != nil {
			return err
		}
	}
	return nil
}
