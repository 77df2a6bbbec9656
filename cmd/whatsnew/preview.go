package main

import (
	"errors"
	"io"
	"maps"
	"slices"

	"whatsnew/cmd/internal/config"
	"whatsnew/cmd/internal/service"
	"whatsnew/monitor"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
)

type previewCommand struct {
	URL            string `arg:"" name:"url" help:"A page's address, or a site's name."`
	Site           string `placeholder:"NAME" help:"Use this site's settings. Default: the configured site that has the address in scope."`
	SaveScreenshot string `placeholder:"FILE" help:"Take a screenshot, and save it as this PNG file."`
	textFlags
	siteFlags
}

func (*previewCommand) Help() string {
	return `It stores nothing and needs no database. Flags try settings out, over those of the site.

Examples:

    whatsnew preview https://example.org/prices
    whatsnew preview https://example.org/prices --select '#plans' --ignore .ad
    whatsnew preview shop --save-screenshot shop.png`
}

func (c *previewCommand) Run(a *app) error {
	if err := a.load(config.WithoutDatabase); err != nil {
		return err
	}
	if c.SaveScreenshot == "-" {
		return usageError("--save-screenshot needs a file, as the text goes to stdout")
	}
	keys := c.keys()
	if c.SaveScreenshot != "" {
		keys["screenshot"], keys["render"] = true, true
	}
	site, url, err := service.ToPreview(a.config, c.URL, c.Site, keys)
	if err != nil {
		return err
	}
	preview, err := a.monitor().Preview(a.ctx, site, url)
	if err != nil {
		return err
	}
	if preview.URL != url {
		a.say("Redirected to %s", preview.URL)
	}
	if leftOut := c.printText(a.printer, preview.Document); leftOut > 0 {
		a.say("")
		a.say("Left out as surroundings: %s; --all shows them.", text.Count(leftOut, "block"))
	}
	printLinks(a.printer, preview.Links)
	if preview.Warning != "" {
		a.warn("%s: %s", preview.URL, preview.Warning)
	}
	return c.saveScreenshot(a, preview.Screenshot)
}

func (c *previewCommand) saveScreenshot(a *app, png []byte) error {
	switch {
	case c.SaveScreenshot != "" && png == nil:
		return errors.New("no screenshot was taken: only a page of HTML has one")
	case c.SaveScreenshot != "":
		return writeFile(a, c.SaveScreenshot, func(w io.Writer) error {
			_, err := w.Write(png)
			return err
		})
	case png != nil:
		a.say("A screenshot was taken; --save-screenshot FILE keeps it.")
	}
	return nil
}

func printLinks(p *printer, links []monitor.PreviewLink) {
	var followed []string
	refused := map[scope.Reason]int{}
	for _, link := range links {
		if link.Reason == "" {
			followed = append(followed, link.URL)
		} else {
			refused[link.Reason]++
		}
	}
	p.say("")
	p.say("%s followed", text.Count(len(followed), "link"))
	for _, url := range followed {
		p.say("  %s", url)
	}
	for _, reason := range slices.Sorted(maps.Keys(refused)) {
		p.say("%s", reason.Summary(refused[reason]))
	}
}
