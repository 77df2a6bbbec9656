package main

import (
	"whatsnew/cmd/internal/config"
	"whatsnew/notify/digest"
)

type validateCommand struct{}

func (*validateCommand) Help() string {
	return `It lists every problem with its line, and touches neither the database nor the network.

Example:

    whatsnew validate --config sites.yaml`
}

func (*validateCommand) Run(a *app) error {
	if err := a.load(config.NeedAll); err != nil {
		return err
	}
	if a.config.Path == "" {
		return usageError("there is no configuration file; write ~/.config/whatsnew/config.yaml or /etc/whatsnew/config.yaml, or name one with --config")
	}
	a.say("%s is valid: %s, %s.", a.config.Path, digest.Count(len(a.config.Sites), "site"), digest.Count(len(a.config.Notify.Subscriptions), "subscription"))
	return nil
}
