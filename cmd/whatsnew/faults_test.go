package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"whatsnew/cmd/internal/rig"
)

var (
	faultKills = flag.Int("kills", 5, "how often each fault test kills whatsnew")
	faultSeed  = flag.Uint64("seed", 1, "chooses the fault tests' edits and faults")
)

const killFault = "kill -9"

// storm is a harbour that goes on changing while its daemons suffer faults.
type storm struct {
	*harbour
	random  *rand.Rand
	daemons []*rig.Daemon
	faults  map[string]int
}

// fault begins something bad and returns how to end it.
type fault struct {
	name  string
	begin func() (end func())
}

func newStorm(t *testing.T, app *rig.App, daemons int) *storm {
	s := &storm{
		harbour: newHarbour(t, app, 3, 40, rig.Keys{"delay": "2ms"}),
		random:  rand.New(rand.NewPCG(*faultSeed, uint64(daemons))), faults: map[string]int{},
	}
	for range daemons {
		s.daemons = append(s.daemons, app.Daemon())
	}
	return s
}

// blow deals the kills, with the other faults among them. Those are outlasted by the very
// daemons that met them: no restart helps a daemon to recover.
func (s *storm) blow(others ...fault) {
	const killsPerFault = 10
	for kill := range *faultKills {
		s.stir()
		s.kill()
		if kill%killsPerFault == killsPerFault-1 {
			s.endure(others[s.random.IntN(len(others))])
		}
	}
	for _, fault := range others {
		s.endure(fault)
	}
	s.t.Logf("%v: %d changes arrived in %d posts", s.faults, len(s.hook.Changes()), len(s.hook.Posts()))
}

func (s *storm) stir() {
	s.editSome(s.random, 30)
	if s.random.IntN(3) == 0 {
		s.addPage(s.random.IntN(len(s.sites)))
	}
}

// aim waits for a moment at which something is happening: a pass, its settling or a delivery.
func (s *storm) aim() {
	requests, posts := s.requests()+1+s.random.IntN(120), len(s.hook.Posts())
	if s.random.IntN(4) == 0 {
		rig.Until(s.t, "a delivery", func() bool { return len(s.hook.Posts()) > posts || s.requests() > requests+240 })
		return
	}
	rig.Until(s.t, "a pass", func() bool { return s.requests() >= requests })
	s.pause(20 * time.Millisecond)
}

func (s *storm) pause(most time.Duration) { time.Sleep(time.Duration(s.random.Int64N(int64(most)))) }

func (s *storm) kill() {
	s.faults[killFault]++
	n := s.random.IntN(len(s.daemons))
	victim := s.daemons[n].Process
	switch s.random.IntN(6) {
	case 0:
		victim = s.app.Start("check")
		s.pause(300 * time.Millisecond)
		victim.Kill()
		return
	case 1:
		s.pause(300 * time.Millisecond) // as a rule, it is still starting
	default:
		s.aim()
	}
	s.requireAlive()
	victim.Kill()
	s.daemons[n] = s.app.StartDaemon()
}

func (s *storm) endure(f fault) {
	s.faults[f.name]++
	for _, daemon := range s.daemons { // one that starts without its database exits, as it should
		rig.Until(s.t, "the daemon to be ready", func() bool { return daemon.Told("READY=1") > 0 || daemon.Exited() })
	}
	s.editAll()
	s.aim()
	end := f.begin()
	s.stir()
	time.Sleep(time.Second)
	s.pause(time.Second)
	end()
	start := time.Now()
	s.stir()
	s.awaitAll()
	s.requireAlive()
	s.t.Logf("%d kills; caught up %.1f s after: %s", s.faults[killFault], time.Since(start).Seconds(), f.name)
}

func (s *storm) requireAlive() {
	for _, daemon := range s.daemons {
		if daemon.Exited() {
			s.t.Fatalf("a daemon has ended: %s", daemon.Log())
		}
	}
}

// dropNetwork cuts the sites off, and loses the receiver's answers.
func (s *storm) dropNetwork() (end func()) {
	set := func(down bool, status int) {
		for _, site := range s.sites {
			site.SetDown(down)
		}
		s.hook.Answer(status)
	}
	set(true, rig.HangUp)
	return func() { set(false, http.StatusOK) }
}

// crashPostgres kills the App's private server.
func (s *storm) crashPostgres() (end func()) {
	text, err := os.ReadFile(filepath.Join(s.app.Config["state_dir"].(string), "postgres/data/postmaster.pid"))
	if errors.Is(err, os.ErrNotExist) {
		return func() {} // the full disk has stopped it already
	}
	line, _, _ := strings.Cut(string(text), "\n")
	pid, err := strconv.Atoi(line)
	if err == nil {
		err = syscall.Kill(pid, syscall.SIGKILL)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	return func() {}
}

// smallDisk puts the App's state on a file system of its own, and returns the fault that fills it.
func smallDisk(t *testing.T, app *rig.App) (fill func() (end func()), err error) {
	const roomy = "size=2g,mode=700"
	dir := app.Config["state_dir"].(string)
	if err := errors.Join(os.Mkdir(dir, 0o700), syscall.Mount("tmpfs", dir, "tmpfs", 0, roomy)); err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	resize := func(options string) bool { return syscall.Mount("", dir, "", syscall.MS_REMOUNT, options) == nil }
	return func() func() {
		rig.Until(t, "the disk to be full", func() bool { // it refuses if a file has grown meanwhile
			var disk syscall.Statfs_t
			return syscall.Statfs(dir, &disk) == nil && resize(fmt.Sprint("nr_blocks=", disk.Blocks-disk.Bfree))
		})
		return func() { rig.Until(t, "room on the disk", func() bool { return resize(roomy) }) }
	}, nil
}

func TestFaultsOnOneMachine(t *testing.T) {
	t.Parallel()
	app := rig.NewPrivate(t)
	fillDisk, err := smallDisk(t, app)
	s := newStorm(t, app, 1)
	faults := []fault{{"PostgreSQL crash", s.crashPostgres}, {"dropped network", s.dropNetwork}}
	if err != nil {
		t.Logf("a full disk is left out, since mounting one takes root: %v", err)
	} else {
		faults = append(faults, fault{"full disk", fillDisk}, fault{"PostgreSQL crash on a full disk", func() func() {
			defer s.crashPostgres()
			return fillDisk()
		}})
	}
	s.blow(faults...)
}

func TestFaultsWithSeveralDaemons(t *testing.T) {
	t.Parallel()
	app := rig.New(t)
	relay := app.Relay()
	s := newStorm(t, app, 2)
	s.blow(fault{"dropped network", s.dropNetwork}, fault{"database cut off", func() func() {
		relay.SetDown(true)
		return func() { relay.SetDown(false) }
	}})
}

func TestKilledPassResumesWhereItWas(t *testing.T) {
	t.Parallel()
	const pages = 400
	h := newHarbour(t, rig.New(t), 1, pages, rig.Keys{"schedule": "@every 1h"})
	site := h.sites[0]
	h.editAll()
	site.SetLatency(4 * time.Millisecond)
	site.Forget()
	check := h.app.Start("check")
	rig.Until(t, "most of the pass", func() bool { return site.Count(fmt.Sprint("/p", pages*3/4)) > 0 })
	check.Kill()
	before := pathsAsked(site)

	site.SetLatency(0)
	h.app.Daemon()
	h.awaitAll()
	again := 0
	for path := range pathsAsked(site) {
		if before[path] {
			again++
		}
	}
	if again > pages/4 {
		t.Errorf("%d of %d pages were asked for again", again, pages)
	}
}

// pathsAsked returns the paths that a site has been asked for since the last call.
func pathsAsked(site *rig.Site) map[string]bool {
	paths := map[string]bool{}
	for _, request := range site.Requests() {
		paths[request.Path] = true
	}
	site.Forget()
	return paths
}
