package main

import (
	"encoding/json"
	"fmt"

	"whatsnew/cmd/internal/service"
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
	sites, err := a.service.Sites.Named(c.Site)
	if err != nil {
		return err
	}
	listed := 0
	for _, site := range sites {
		err := a.service.Pages.Each(a.ctx, site, store.State(c.State), func(page service.Page) error {
			listed++
			return c.print(a.printer, page, listed == 1)
		})
		if err != nil {
			return err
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

func (c *pagesCommand) print(p *printer, page service.Page, first bool) error {
	if !c.JSON {
		if first {
			p.say("STATE    DEPTH  URL")
		}
		remark := page.Title
		if page.State != store.Watched && page.Reason != "" {
			remark = "(" + page.Reason + ")"
		}
		p.say("%-7s  %5d  %s  %s", page.State, page.Depth, page.URL, remark)
		return nil
	}
	line, err := json.Marshal(page)
	separator := ","
	if first {
		separator = "["
	}
	fmt.Fprintf(p.out, "%s\n  %s", separator, line)
	return err
}
