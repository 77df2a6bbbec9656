package main

import (
	"strconv"

	"github.com/dustin/go-humanize"

	"whatsnew/cmd/internal/service"
)

// pageArguments name one page.
type pageArguments struct {
	URL  string `arg:"" name:"url" help:"The page's address."`
	Site string `placeholder:"NAME" help:"The site, where two hold the address."`
}

// find opens the store, and returns the page.
func (p pageArguments) find(a *app) (service.Page, error) {
	if err := a.look(); err != nil {
		return service.Page{}, err
	}
	return a.service.Pages.Find(a.ctx, p.URL, p.Site)
}

type historyCommand struct {
	pageArguments
	jsonFlag
}

func (*historyCommand) Help() string {
	return `A minor version differs from the one before only in what is not news; the list says why.

The list runs on through a move; each address numbers its own versions.

Example:

    whatsnew history https://example.org/prices`
}

func (c *historyCommand) Run(a *app) error {
	page, err := c.find(a)
	if err != nil {
		return err
	}
	versions, err := a.service.Moves.Versions(a.ctx, page)
	if err != nil {
		return err
	}
	if c.JSON {
		return a.printJSON(versions)
	}
	rows := [][]string{{"VERSION", "FETCHED", "SIZE", "DIFFERENCE"}}
	for i, v := range versions {
		remark := "changed"
		switch {
		case i > 0 && v.PageID != versions[i-1].PageID:
			remark = "moved to " + v.URL
		case v.Minor:
			remark = "minor: " + v.Reason
		case v.Number == 1:
			remark = "first seen"
		}
		if i == 0 && v.PageID != versions[len(versions)-1].PageID {
			remark += " at " + v.URL
		}
		rows = append(rows, []string{strconv.Itoa(int(v.Number)), a.when(v.FetchedAt), humanize.Bytes(uint64(v.Size)), remark})
	}
	return a.table(rows)
}
