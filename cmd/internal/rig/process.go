package rig

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// shownLog is how much of a process's stderr a failed test prints.
const shownLog = 4000

// Process is a running command. It is killed when the test ends.
type Process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr buffer
	exited         chan struct{}
}

// Start starts a command.
func (a *App) Start(args ...string) *Process {
	a.t.Helper()
	a.SaveConfig()
	self, err := os.Executable()
	must(a.t, err)
	env := slices.Concat([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + a.Dir, "TZ=UTC", "WHATSNEW_CONFIG=" + a.Path("config.yaml")}, a.Env)
	if !slices.ContainsFunc(env, func(v string) bool { return strings.HasPrefix(v, "LISTEN=") }) {
		env = append(env, "LISTEN=off")
	}
	p := &Process{t: a.t, exited: make(chan struct{})}
	p.cmd = &exec.Cmd{
		Path: cmp.Or(os.Getenv("WHATSNEW_BIN"), self), Args: append([]string{programName}, args...), Dir: a.Dir,
		Env: env, Stdout: &p.stdout, Stderr: &p.stderr, SysProcAttr: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	}
	must(a.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // Wait gives the exit status
		close(p.exited)
	}()
	a.t.Cleanup(func() {
		if a.Config["database"] == nil && !a.t.Failed() {
			p.Stop() // and with it the private PostgreSQL, before its folder is deleted
		}
		p.Kill()
		if log := p.Log(); a.t.Failed() && log != "" {
			a.t.Logf("%v said:\n%s", args, log[max(0, len(log)-shownLog):])
		}
	})
	return p
}

// PID returns the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Log returns what the process has written to stderr so far.
func (p *Process) Log() string { return p.stderr.String() }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Signal sends the process a signal, unless it has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Wait waits for the process to end.
func (p *Process) Wait() Result {
	p.t.Helper()
	Until(p.t, fmt.Sprint(p.cmd.Args, " to end"), p.Exited)
	return Result{Stdout: p.stdout.String(), Stderr: p.Log(), Code: p.cmd.ProcessState.ExitCode()}
}

// Stop sends SIGTERM and waits.
func (p *Process) Stop() Result {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	return p.Wait()
}

// Kill sends SIGKILL and waits.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.exited
}

// Daemon is a `whatsnew run`, to which the rig plays systemd.
type Daemon struct {
	*Process
	URL     string // of its web server, as long as web.listen is ${LISTEN}
	notices buffer
}

// Daemon starts a daemon and waits until it is ready.
func (a *App) Daemon() *Daemon {
	a.t.Helper()
	d := a.StartDaemon()
	Until(a.t, "the daemon to be ready", func() bool { return d.Told("READY=1") > 0 || d.Exited() })
	if d.Exited() {
		a.t.Fatalf("the daemon ended with exit status %d", d.Wait().Code)
	}
	return d
}

// StartDaemon starts a daemon, whose web server listens on an address of its own.
func (a *App) StartDaemon() *Daemon {
	a.t.Helper()
	socket := "@whatsnew-test-" + rand.Text()
	systemd, err := net.ListenPacket("unixgram", socket)
	must(a.t, err)
	listener := listen(a.t)
	address := listener.Addr().String()
	must(a.t, listener.Close())

	app := *a
	app.Env = append(slices.Clone(a.Env), "NOTIFY_SOCKET="+socket, "LISTEN="+address)
	d := &Daemon{Process: app.Start("run"), URL: "http://" + address}
	go func() {
		<-d.exited
		_ = systemd.Close()
	}()
	go func() {
		for message := make([]byte, 4096); ; {
			n, _, err := systemd.ReadFrom(message)
			if err != nil {
				return
			}
			_, _ = fmt.Fprintf(&d.notices, "\n%s", message[:n])
		}
	}()
	return d
}

// Told counts the lines that the daemon has sent to systemd which begin with prefix.
func (d *Daemon) Told(prefix string) int { return strings.Count(d.notices.String(), "\n"+prefix) }

// buffer is a bytes.Buffer that is safe for concurrent use.
type buffer struct {
	mu    sync.Mutex
	bytes bytes.Buffer
}

func (b *buffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.bytes.Write(data)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.bytes.String()
}
