// Command whatsnew watches web sites and tells people what is new.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"whatsnew/cmd/internal/config"
	"whatsnew/cmd/internal/service"
	"whatsnew/monitor/text"
)

// version is set by the linker in a release.
var version string

const description = `whatsnew crawls web sites politely, keeps every version of every page, and tells you what is new, changed, moved or gone.

    whatsnew demo                         see it work on a sample site
    whatsnew check https://example.org/   look at a site now; again later for its news
    whatsnew run                          watch the configured sites on their schedules
    whatsnew --version`

type commands struct {
	Config string `help:"The configuration file. Default: $$WHATSNEW_CONFIG, else ~/.config/whatsnew/config.yaml, else /etc/whatsnew/config.yaml." short:"c" placeholder:"FILE"`

	Demo     demoCommand     `cmd:"" group:"Watch" help:"Show what whatsnew does, on a sample site."`
	Check    checkCommand    `cmd:"" group:"Watch" help:"Check sites now, print the news and send the digests that are due."`
	Run      runCommand      `cmd:"" group:"Watch" help:"Run the daemon: passes and digests on schedule, and the web server."`
	Status   statusCommand   `cmd:"" group:"Look" help:"Show the health of sites and deliveries."`
	Pages    pagesCommand    `cmd:"" group:"Look" help:"List the pages known."`
	History  historyCommand  `cmd:"" group:"Look" help:"List a page's versions."`
	Show     showCommand     `cmd:"" group:"Look" help:"Print a version of a page."`
	Diff     diffCommand     `cmd:"" group:"Look" help:"Compare two versions of a page."`
	Search   searchCommand   `cmd:"" group:"Look" help:"Search the current text of the pages."`
	Why      whyCommand      `cmd:"" group:"Look" help:"Say why a page is or isn't watched, and why its last difference was or wasn't sent."`
	Noise    noiseCommand    `cmd:"" group:"Look" help:"List what a site has been seen to vary by itself, or make it news again."`
	Preview  previewCommand  `cmd:"" group:"Set up" help:"Fetch a page and show the text that would be compared and the links followed."`
	Token    tokenCommand    `cmd:"" group:"Set up" help:"Print the token for the web pages and the API."`
	Validate validateCommand `cmd:"" group:"Set up" help:"Check the configuration."`
	Import   importCommand   `cmd:"" group:"Set up" help:"Turn a list of addresses, or another tool's watches, into sites."`

	TestNotify testNotifyCommand `cmd:"" group:"Set up" help:"Send a sample digest to each destination."`
	Resend     resendCommand     `cmd:"" group:"Watch" help:"Send pending and failed digests again now."`

	Export  exportCommand  `cmd:"" group:"Keep" help:"Write the stored versions as a web archive (WARC)."`
	Backup  backupCommand  `cmd:"" group:"Keep" help:"Write the whole database to a file."`
	Restore restoreCommand `cmd:"" group:"Keep" help:"Load a backup into an empty database."`
	Forget  forgetCommand  `cmd:"" group:"Keep" help:"Delete a site with its history."`

	Reload      reloadCommand      `cmd:"" hidden:"" help:"Check the configuration, and have a daemon read it again."`
	Manual      manualCommand      `cmd:"" hidden:"" help:"Print the man page."`
	Completions completionsCommand `cmd:"" hidden:"" help:"Print the completions for a shell."`
}

// usageError is a mistake in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// errReported ends a command that has already said what failed.
var errReported = errors.New("reported")

func main() {
	// Go ends a crash with status 2, which here means a bad configuration and stops systemd
	// from restarting the service. This makes a crash end by SIGABRT.
	debug.SetTraceback("crash")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(execute(ctx, os.Args[1:]))
}

func execute(ctx context.Context, args []string) (status int) {
	// It is no flag of every command, because `show` has a --version of its own.
	if len(args) == 1 && (args[0] == "--version" || args[0] == "version") {
		fmt.Println("whatsnew", release())
		return 0
	}
	cli := commands{Check: checkCommand{siteFlags: newSiteFlags()}, Preview: previewCommand{siteFlags: newSiteFlags()}}
	parser := kong.Must(&cli, kong.Name("whatsnew"), kong.Description(description),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}))
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "help" {
		args = append(args[1:], "--help")
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return report(usagef("%v; see whatsnew --help", err))
	}
	a := &app{ctx: ctx, configPath: cli.Config, printer: newPrinter(), log: commandLog()}
	err = parsed.Run(a)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	return report(errors.Join(err, a.close()))
}

// report prints an error, and returns the exit status for it.
func report(err error) (status int) {
	if err == nil {
		return 0
	}
	_, badConfig := errors.AsType[*config.Error](err)
	_, badUsage := errors.AsType[usageError](err)
	for line := range strings.Lines(err.Error()) {
		if line = strings.TrimSuffix(line, "\n"); line != errReported.Error() {
			fmt.Fprintln(os.Stderr, "whatsnew:", text.Harmless(line))
		}
	}
	if badConfig || badUsage || service.IsInvalid(err) {
		return 2
	}
	return 1
}

// release returns the version of this build.
func release() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(build.Main.Version, "v") {
		return build.Main.Version[1:]
	}
	return "dev"
}
