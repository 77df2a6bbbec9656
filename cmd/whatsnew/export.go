package main

import (
	"io"
	"strings"
	"time"

	"whatsnew/cmd/internal/warc"
	"whatsnew/store"
)

type exportCommand struct {
	Site   string `arg:"" optional:"" name:"name" help:"A site, by name or URL. Default: all."`
	Output string `short:"o" default:"-" placeholder:"FILE" help:"Where to write it, compressed if the name ends in .gz. Default: stdout."`
	Latest bool   `help:"Only the latest version of each page."`
}

func (*exportCommand) Help() string {
	return `Each stored version becomes a WARC 1.1 resource record, with its body as it was served.

Examples:

    whatsnew export --output all.warc.gz
    whatsnew export docs --latest > docs.warc`
}

func (c *exportCommand) Run(a *app) error {
	if err := a.look(); err != nil {
		return err
	}
	sites, err := a.service.Sites.Named(c.Site)
	if err != nil {
		return err
	}
	return writeFile(a, c.Output, func(out io.Writer) error {
		archive, err := warc.NewWriter(out, strings.HasSuffix(strings.ToLower(c.Output), ".gz"), "whatsnew/"+release(), time.Now())
		if err != nil {
			return err
		}
		for _, site := range sites {
			err := a.store.EachVersion(a.ctx, site.ID, c.Latest, func(url string, v store.Version, body []byte) error {
				return archive.Resource(url, v.FetchedAt, v.ContentType, body)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}
