package main

import (
	"errors"

	"whatsnew/cmd/internal/importer"
	"whatsnew/monitor/text"
)

type importCommand struct {
	File string `arg:"" help:"A list of addresses (text or CSV), urlwatch's urls.yaml, or a changedetection.io backup."`
}

func (*importCommand) Help() string {
	return `It prints a sites: section for the configuration file, with one page a site, and as a comment
the subscriptions that carry triggers and price limits. It lists on stderr each setting that it can't carry over.
It runs no command and fetches nothing.

Examples:

    whatsnew import ~/.config/urlwatch/urls.yaml > sites.yaml
    whatsnew import changedetection-backup.zip > sites.yaml
    whatsnew check --config sites.yaml`
}

func (c *importCommand) Run(a *app) error {
	result, err := importer.Read(c.File)
	if err != nil {
		return usageError(err.Error())
	}
	if result.Sites > 0 {
		if _, err := a.out.WriteString(result.YAML); err != nil {
			return err
		}
	}
	for _, note := range result.Notes {
		a.warn("%s", note)
	}
	if result.Sites == 0 {
		return errors.New("nothing could be imported")
	}
	a.warn("imported %s from %s", text.Count(result.Sites, "site"), result.Source)
	return nil
}
