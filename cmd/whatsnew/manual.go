package main

import (
	"github.com/alecthomas/kong"

	"whatsnew/cmd/internal/manual"
)

type manualCommand struct {
	Date string `help:"The date in its footer."`
}

func (c *manualCommand) Run(a *app, line *kong.Context) error {
	_, err := a.out.WriteString(manual.Man(line.Model, release(), c.Date,
		manual.Section{Title: "EXIT STATUS", Entries: [][2]string{
			{"0", "Done."},
			{"1", "A site's start page or a delivery failed, or there was another error at run time."},
			{"2", "The command line or the configuration is wrong."},
			{"SIGABRT", "whatsnew crashed."},
		}},
		manual.Section{Title: "FILES", Entries: [][2]string{
			{"~/.config/whatsnew/config.yaml", "A user's configuration."},
			{"~/.local/state/whatsnew", "A user's private PostgreSQL."},
			{"/etc/whatsnew/config.yaml", "The service's configuration."},
			{"/etc/whatsnew/environment", "NAME=value lines for the variables in the service's configuration."},
			{"/var/lib/whatsnew", "The service's private PostgreSQL, which is also root's."},
			{"/usr/share/whatsnew/config.example.yaml", "Every key, with comments."},
			{"/usr/share/doc/whatsnew", "The full manual."},
		}}))
	return err
}

type completionsCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionsCommand) Run(a *app, line *kong.Context) error {
	script := map[string]func(*kong.Application) string{"bash": manual.Bash, "zsh": manual.Zsh, "fish": manual.Fish}[c.Shell]
	_, err := a.out.WriteString(script(line.Model))
	return err
}
