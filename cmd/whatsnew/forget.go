package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"whatsnew/monitor/text"
	"whatsnew/store"
)

type forgetCommand struct {
	Site string `arg:"" name:"name" help:"The site, by name or URL."`
	Yes  bool   `short:"y" help:"Don't ask, even on a terminal."`
}

func (*forgetCommand) Help() string {
	return `Its pages, versions and changes are deleted, those that are not sent yet too. A site that is still in the configuration file starts again from a new baseline.

Example:

    whatsnew forget docs`
}

func (c *forgetCommand) Run(a *app) error {
	if c.Site == "" { // Named takes that for all of them
		return usageError("the site's name is empty; `whatsnew status` lists the names")
	}
	if err := a.look(); err != nil {
		return err
	}
	sites, err := a.service.Sites.Named(c.Site)
	if err != nil {
		return err
	}
	if len(sites) > 1 {
		return usagef("that could mean %q or %q; give the exact name", sites[0].Name, sites[1].Name)
	}
	site := sites[0]
	if !c.Yes && term.IsTerminal(int(os.Stdin.Fd())) && !confirm(a.ctx, fmt.Sprintf("Delete %s and all its history?", site.Name)) {
		return errors.New("nothing was deleted")
	}
	if err := a.store.Forget(a.ctx, site.ID); errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("nothing of %s is stored", site.Name)
	} else if err != nil {
		return err
	}
	a.say("Forgot %s.", site.Name)
	if _, configured := a.catalog.IDs()[site.Name]; configured {
		a.say("It is still in %s, so its next pass takes a new baseline.", a.config.Path)
	}
	return nil
}

// confirm asks a question on the terminal. Ctrl-C is a no.
func confirm(ctx context.Context, question string) bool {
	fmt.Fprint(os.Stderr, text.Harmless(question), " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
