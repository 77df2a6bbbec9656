package main

import "whatsnew/cmd/internal/config"

type tokenCommand struct{}

func (*tokenCommand) Help() string {
	return `The token is web.token or, if that is not set, one that is generated and kept in the database.

Examples:

    whatsnew token
    curl -H "Authorization: Bearer $(whatsnew token)" http://127.0.0.1:8080/api/v1/changes`
}

func (*tokenCommand) Run(a *app) error {
	if err := a.load(config.NeedWeb); err != nil {
		return err
	}
	if token := a.config.Web.Token; token != "" {
		a.say("%s", token.Reveal())
		return nil
	}
	if err := a.open(false); err != nil {
		return err
	}
	kept, err := a.store.WebSecrets(a.ctx)
	if err == nil {
		a.say("%s", kept.Token)
	}
	return err
}
