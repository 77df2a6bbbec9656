// Command whatsnew-bench serves a folder of HTML with nginx on loopback, and
// compares the CPU time that whatsnew and other crawlers spend on it.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/alecthomas/kong"
)

const connections = 8

type options struct {
	Folder   string   `arg:"" type:"existingdir" help:"A folder of .html files."`
	Copies   int      `default:"10" help:"Serve this many distinct copies of it."`
	Grow     int      `default:"1" help:"Put the content of this many pages into each page."`
	Rounds   int      `default:"3" help:"Repeat everything, and report the medians."`
	Passes   []string `default:"${passes}" enum:"${passes}" help:"What to measure."`
	Tools    []string `default:"${tools}" enum:"${tools},urlwatch" help:"What to run; urlwatch is another choice."`
	Whatsnew string   `type:"existingfile" help:"The whatsnew to measure, instead of building this checkout's."`
	Baseline string   `type:"existingfile" help:"Another whatsnew to measure beside it, such as the last release."`
}

func main() {
	var commands struct {
		Compare options      `cmd:"" default:"withargs" help:"Run the benchmark, from the root of the checkout."`
		Floor   floorCommand `cmd:"" hidden:""`
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command := kong.Parse(&commands, kong.BindTo(ctx, (*context.Context)(nil)), kong.Vars{
		"passes": "first,index,unchanged,changed,unvalidated,dynamic,tls,daemon",
		"tools":  "floor,whatsnew,wget2,colly",
	})
	command.FatalIfErrorf(command.Run())
}

func (o *options) Validate() error {
	if min(o.Copies, o.Grow, o.Rounds) < 1 {
		return fmt.Errorf("--copies, --grow and --rounds must be at least 1, not %d", min(o.Copies, o.Grow, o.Rounds))
	}
	return nil
}

func (o *options) Run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "whatsnew-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.Chmod(dir, 0o755); err != nil { // under root, PostgreSQL runs as another user
		return err
	}
	if o.Baseline != "" {
		o.Tools = append([]string{baseline}, o.Tools...)
	}
	programs, err := o.programs(ctx, dir)
	if err != nil {
		return err
	}
	site, err := makeSite(o.Folder, filepath.Join(dir, "site"), o.Copies, o.Grow)
	if err != nil {
		return err
	}
	server, err := newNginx(dir, site.root)
	if err != nil {
		return err
	}
	defer server.stop()

	b := &bench{
		site: site, server: server, passes: choosePasses(o.Passes),
		names: o.Tools, programs: programs, results: map[cell][]usage{},
	}
	for range o.Rounds {
		if err := b.round(ctx, filepath.Join(dir, "round")); err != nil {
			return err
		}
	}
	fmt.Printf("%d pages, %d MB, %d connections; medians of %d rounds\n\n",
		len(site.pages), site.bytes>>20, connections, o.Rounds)
	return b.report(os.Stdout)
}

// programs finds or builds each tool's program.
func (o *options) programs(ctx context.Context, dir string) (map[string]string, error) {
	sources := map[string]string{whatsnew: "cmd/whatsnew", colly: "cmd/whatsnew-bench/colly"}
	programs := map[string]string{}
	for _, name := range o.Tools {
		var err error
		switch {
		case name == floor:
			programs[name], err = os.Executable()
		case name == baseline:
			programs[name] = o.Baseline
		case name == whatsnew && o.Whatsnew != "":
			programs[name] = o.Whatsnew
		case sources[name] != "":
			programs[name] = filepath.Join(dir, name)
			build := exec.CommandContext(ctx, "go", "build", "-o", programs[name], ".")
			build.Dir, build.Stderr = sources[name], os.Stderr
			if err = build.Run(); err != nil {
				err = fmt.Errorf("building %s, which needs the root of the checkout as the current folder: %w", name, err)
			}
		default:
			if programs[name], err = exec.LookPath(name); err != nil {
				err = fmt.Errorf("%s is not installed; install it, or leave it out of --tools", name)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return programs, nil
}
