package main

import (
	"cmp"

	"whatsnew/cmd/internal/service"
)

type noiseCommand struct {
	Name   string `arg:"" name:"name" help:"The site's name or start URL."`
	Report string `placeholder:"ID" xor:"action" help:"Make the differences in this place news again."`
	Undo   string `placeholder:"ID" xor:"action" help:"Make them minor again."`
	jsonFlag
}

func (*noiseCommand) Help() string {
	return `A place that differs between answers seconds apart varies by itself, and its differences are not sent.

Examples:

    whatsnew noise shop
    whatsnew noise shop --report 5f3a9c01`
}

func (c *noiseCommand) Run(a *app) error {
	if err := a.look(); err != nil {
		return err
	}
	sites, err := a.service.Sites.Named(c.Name)
	if err != nil {
		return err
	}
	if len(sites) != 1 {
		return usagef("%q is not one site; give its name, which `whatsnew status` lists", c.Name)
	}
	site := service.Site{ID: sites[0].ID, Name: sites[0].Name}
	if id := cmp.Or(c.Report, c.Undo); id != "" {
		if _, err := a.service.Noise.SetReported(a.ctx, site, id, c.Report != ""); err != nil {
			return err
		}
	}
	places, err := a.service.Noise.List(a.ctx, site)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return a.printJSON(places)
	case len(places) == 0:
		a.say("Nothing in %s has been learnt as noise.", site.Name)
	}
	printPlaces(a.printer, "", site.Name, places)
	return nil
}

func printPlaces(p *printer, indent, site string, places []service.Place) {
	if len(places) == 0 {
		return
	}
	p.say("%sLearnt as noise in this site, because it differed between answers seconds apart:", indent)
	for _, place := range places {
		state, where := "not sent", place.URL
		if place.Reported {
			state = "made news again"
		}
		if place.Heading != "" {
			where += ", under “" + place.Heading + "”"
		}
		p.say("%s  %s  %s", indent, place.ID, place.Example)
		p.say("%s            %s; seen at %s", indent, state, where)
	}
	p.say("%s`whatsnew noise %q --report ID` makes one news again, and --undo ID undoes that.", indent, site)
}
