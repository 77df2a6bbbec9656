package main

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"whatsnew/cmd/internal/service"
	"whatsnew/notify"
)

type statusCommand struct{ jsonFlag }

func (*statusCommand) Help() string {
	return `Examples:

    whatsnew status
    sudo whatsnew status --json`
}

func (c *statusCommand) Run(a *app) error {
	if err := a.look(); err != nil {
		return err
	}
	sites, err := a.service.Sites.All(a.ctx)
	if err != nil {
		return err
	}
	subscriptions, err := a.service.Notifier.Status(a.ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return a.printJSON(map[string]any{"sites": sites, "subscriptions": append([]notify.Status{}, subscriptions...)})
	}
	return errors.Join(printSites(a.printer, sites), printSubscriptions(a.printer, subscriptions))
}

func printSites(p *printer, sites []service.Site) error {
	if len(sites) == 0 {
		p.say("No site is watched yet. Try `whatsnew check URL`, or add `sites:` to the configuration file.")
		return nil
	}
	rows := [][]string{{"SITE", "HEALTH", "PAGES", "ERRORS", "LAST PASS", "NEXT PASS"}}
	for _, site := range sites {
		row := []string{site.Name, string(site.Health), "-", "-", "-", "-"}
		if pass := site.LastPass; pass != nil {
			row[2], row[3], row[4] = humanize.Comma(int64(pass.Pages)), strconv.Itoa(pass.Errors), p.when(*pass.FinishedAt)
		}
		switch {
		case site.NextRunAt == nil:
		case site.Checking:
			row[5] = "now"
		case site.NextRunAt.After(time.Now()):
			row[5] = p.when(*site.NextRunAt)
		default:
			row[5] = "due"
		}
		rows = append(rows, row)
	}
	err := p.table(rows)
	for _, site := range sites {
		if trouble := site.Trouble(); trouble != "" {
			p.say("%s: %s", site.Name, trouble)
		}
	}
	return err
}

func printSubscriptions(p *printer, subscriptions []notify.Status) error {
	if len(subscriptions) == 0 {
		return nil
	}
	rows := [][]string{{"SUBSCRIPTION", "STATE", "WAITING", "PENDING", "FAILED", "LAST SENT", "SCHEDULE"}}
	for _, s := range subscriptions {
		row := []string{
			s.Name, service.SubscriptionState(s), strconv.Itoa(s.Waiting), strconv.Itoa(s.Pending), strconv.Itoa(s.Failed),
			"-", cmp.Or(s.Schedule, "-"),
		}
		if s.LastSentAt != nil {
			row[5] = p.when(*s.LastSentAt)
		}
		rows = append(rows, row)
	}
	p.say("")
	err := p.table(rows)
	for _, s := range subscriptions {
		if s.Cause != "" {
			p.say("%s: %s; `whatsnew resend` tries again now", s.Name, s.Cause)
		}
		for _, site := range s.UnknownSites {
			p.say("%s: its `sites` has %q, which is neither in the file nor on the web", s.Name, site)
		}
	}
	return err
}
