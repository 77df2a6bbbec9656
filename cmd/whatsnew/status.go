package main

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/notify"
	"whatsnew/store"
)

type statusCommand struct{ jsonFlag }

func (*statusCommand) Help() string {
	return `Examples:

    whatsnew status
    sudo whatsnew status --json`
}

type siteStatus struct {
	Name      string         `json:"name"`
	URL       string         `json:"url"`
	Source    store.Source   `json:"source"`
	Health    catalog.Health `json:"health"`
	Checking  bool           `json:"checking"`
	NextRunAt *time.Time     `json:"next_run_at"`
	LastPass  *store.Pass    `json:"last_pass"`
}

func (c *statusCommand) Run(a *app) error {
	if err := a.look(); err != nil {
		return err
	}
	sites, err := a.siteStatuses()
	if err != nil {
		return err
	}
	subscriptions, err := a.notifier().Status(a.ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return a.printJSON(map[string]any{"sites": sites, "subscriptions": append([]notify.Status{}, subscriptions...)})
	}
	return errors.Join(a.printSites(sites), a.printSubscriptions(subscriptions))
}

func (a *app) siteStatuses() ([]siteStatus, error) {
	stored, err := a.store.SiteStatuses(a.ctx, store.SiteQuery{})
	if err != nil {
		return nil, err
	}
	statuses := []siteStatus{}
	for _, site := range a.catalog.Sites() {
		if site.ID == 0 {
			stored = append(stored, store.SiteStatus{Site: store.Site{Name: site.Name, URL: site.URL, Source: site.Source}})
		}
	}
	for _, row := range stored {
		site := a.catalog.ByID(row.ID)
		if row.ID == 0 {
			site = a.catalog.ByName(row.Name)
		}
		status := siteStatus{Name: row.Name, URL: row.URL, Source: row.Source, Health: catalog.HealthOf(site, row), LastPass: row.LastPass}
		if site != nil {
			status.Name, status.Checking, status.NextRunAt = site.Name, row.Running, site.NextRun(row.Site, time.Now())
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

func (a *app) printSites(sites []siteStatus) error {
	if len(sites) == 0 {
		a.say("No site is watched yet. Try `whatsnew check URL`, or add `sites:` to the configuration file.")
		return nil
	}
	rows := [][]string{{"SITE", "HEALTH", "PAGES", "ERRORS", "LAST PASS", "NEXT PASS"}}
	for _, site := range sites {
		row := []string{site.Name, string(site.Health), "-", "-", "-", "-"}
		if pass := site.LastPass; pass != nil {
			row[2], row[3], row[4] = humanize.Comma(int64(pass.Pages)), strconv.Itoa(pass.Errors), a.when(*pass.FinishedAt)
		}
		switch {
		case site.NextRunAt == nil:
		case site.Checking:
			row[5] = "begun"
		case site.NextRunAt.After(time.Now()):
			row[5] = a.when(*site.NextRunAt)
		default:
			row[5] = "due"
		}
		rows = append(rows, row)
	}
	err := a.table(rows)
	for _, site := range sites {
		if site.LastPass != nil && site.LastPass.Failure != "" {
			a.say("%s: %s", site.Name, site.LastPass.Failure)
		}
	}
	return err
}

func (a *app) printSubscriptions(subscriptions []notify.Status) error {
	if len(subscriptions) == 0 {
		return nil
	}
	rows := [][]string{{"SUBSCRIPTION", "WAITING", "PENDING", "FAILED", "LAST SENT", "SCHEDULE"}}
	for _, s := range subscriptions {
		row := []string{s.Name, strconv.Itoa(s.Waiting), strconv.Itoa(s.Pending), strconv.Itoa(s.Failed), "-", cmp.Or(s.Schedule, "with each pass")}
		if s.LastSentAt != nil {
			row[4] = a.when(*s.LastSentAt)
		}
		switch {
		case s.Left:
			row[5] = "unsubscribed"
		case s.Absent:
			row[5] = "not in this file"
		}
		rows = append(rows, row)
	}
	a.say("")
	err := a.table(rows)
	for _, s := range subscriptions {
		if s.Cause != "" {
			a.say("%s: %s; `whatsnew resend` tries again now", s.Name, s.Cause)
		}
	}
	return err
}
