package main

type whyCommand struct{ pageArguments }

func (*whyCommand) Help() string {
	return `It may fetch the site's robots.txt, and nothing else.

Example:

    whatsnew why https://example.org/docs/old/`
}

func (c *whyCommand) Run(a *app) error {
	if err := a.look(); err != nil {
		return err
	}
	url, explanations, err := a.service.Pages.Why(a.ctx, c.URL, c.Site)
	if err != nil {
		return err
	}
	a.say("%s", url)
	if explanations == nil {
		a.say("It is not watched: it is outside the scope of every site, none being on its domain. " +
			"`whatsnew check URL` makes a site of it.")
	}
	for _, explanation := range explanations {
		a.say("")
		a.say("In the site %s:", explanation.Site)
		for _, sentence := range explanation.Sentences {
			a.say("  %s", sentence)
		}
		printPlaces(a.printer, "  ", explanation.Site, explanation.Noise)
	}
	return nil
}
