package main

import "whatsnew/monitor/extract"

type showCommand struct {
	pageArguments
	Version *int32 `placeholder:"N" help:"The version, counted from 1. Default: the latest."`
	Raw     bool   `help:"Print the body as it was served, byte for byte."`
	allFlag
}

// allFlag is embedded by the commands that print a page's text.
type allFlag struct {
	All bool `help:"Include navigation, footers and other surroundings."`
}

func (*showCommand) Help() string {
	return `Examples:

    whatsnew show https://example.org/prices
    whatsnew show https://example.org/terms.pdf --version 1 --raw > old.pdf`
}

func (c *showCommand) Run(a *app) error {
	found, err := a.findPage(c.pageArguments)
	if err != nil {
		return err
	}
	number := found.page.Version
	if c.Version != nil {
		number = *c.Version
	}
	if c.Raw {
		body, err := a.store.Body(a.ctx, found.page.ID, number)
		if err == nil {
			_, err = a.out.Write(body.Data)
		}
		return noSuchVersion(err, found.page, number)
	}
	doc, err := a.monitor().Document(a.ctx, &found.site.Site, found.page, number)
	if err != nil {
		return noSuchVersion(err, found.page, number)
	}
	if doc.Note != "" {
		a.warn("%s", doc.Note)
	}
	a.printText(doc, c.All)
	return nil
}

// printText prints a document a block to a line, and returns how many blocks it left out.
func (a *app) printText(doc *extract.Document, all bool) (leftOut int) {
	begun := doc.Title != ""
	if begun {
		a.say("Title: %s", doc.Title)
	}
	for i, block := range doc.Blocks {
		if block.Surroundings != "" && !all {
			leftOut++
			continue
		}
		if begun && (block.IsHeading || i == leftOut) {
			a.say("")
		}
		switch begun = true; {
		case block.Surroundings != "":
			a.say("[%s] %s", block.Surroundings, block.Text)
		case block.IsHeading:
			a.say("# %s", block.Text)
		default:
			a.say("%s", block.Text)
		}
	}
	return leftOut
}
