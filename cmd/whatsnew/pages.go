package main

import (
	"encoding/json"
	"fmt"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/store"
)

type pagesCommand struct {
	Site  string `arg:"" optional:"" name:"name" help:"A site. Default: all."`
	State string `enum:",watched,failing,removed,skipped" default:"" placeholder:"STATE" help:"Only pages that are watched, failing, removed or skipped."`
	jsonFlag
}

func (*pagesCommand) Help() string {
	return `Examples:

    whatsnew pages docs
    whatsnew pages --state failing`
}

func (c *pagesCommand) Run(a *app) error {
	if err := a.look(); err != nil {
		return err
	}
	sites, err := a.findSites(c.Site)
	if err != nil {
		return err
	}
	// A site may have millions, so each page is printed as it is read.
	listed := 0
	for _, site := range sites {
		for query := (store.PageQuery{SiteID: site.ID, State: store.State(c.State), Limit: 5000}); ; {
			pages, err := a.store.ListPages(a.ctx, query)
			if err != nil {
				return err
			}
			for _, page := range pages {
				if err := c.print(a, site, page, listed == 0); err != nil {
					return err
				}
				listed, query.AfterID = listed+1, page.ID
			}
			if len(pages) < query.Limit {
				break
			}
		}
	}
	switch {
	case c.JSON && listed == 0:
		a.say("[]")
	case c.JSON:
		fmt.Fprint(a.out, "\n]\n")
	case listed == 0:
		a.warn("no such page is known")
	}
	return nil
}

func (c *pagesCommand) print(a *app, site *catalog.Site, page *store.Page, first bool) error {
	if !c.JSON {
		if first {
			a.say("STATE    DEPTH  URL")
		}
		remark := page.Title
		if page.State != store.Watched && page.Reason != "" {
			remark = "(" + page.Reason + ")"
		}
		a.say("%-7s  %5d  %s  %s", page.State, page.Depth, page.URL, remark)
		return nil
	}
	line, err := json.Marshal(struct {
		Site   string      `json:"site"`
		URL    string      `json:"url"`
		Title  string      `json:"title"`
		Depth  int32       `json:"depth"`
		State  store.State `json:"state"`
		Reason string      `json:"reason,omitempty"`
	}{site.Name, page.URL, page.Title, page.Depth, page.State, page.Reason})
	separator := ","
	if first {
		separator = "["
	}
	fmt.Fprintf(a.out, "%s\n  %s", separator, line)
	return err
}
