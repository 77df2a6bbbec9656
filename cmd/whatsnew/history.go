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

Example:

    whatsnew history https://example.org/prices`
}

func (c *historyCommand) Run(a *app) error {
	page, err := c.find(a)
	if err != nil {
		return err
	}
	versions, err := a.service.History.All(a.ctx, page)
	if err != nil {
		return err
	}
	if c.JSON {
		return a.printJSON(versions)
	}
	rows := [][]string{{"VERSION", "FETCHED", "SIZE", "DIFFERENCE"}}
	for _, v := range versions {
		remark := "changed"
		if v.Minor {
			remark = "minor: " + v.Reason
		} else if v.Number == 1 {
			remark = "first seen"
		}
		rows = append(rows, []string{strconv.Itoa(int(v.Number)), a.when(v.FetchedAt), humanize.Bytes(uint64(v.Size)), remark})
	}
	return a.table(rows)
}
