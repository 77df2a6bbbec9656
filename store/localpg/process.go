package localpg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	logFile = "server.log"
	maxLog  = 1 << 20
	pidFile = dataDir + "/postmaster.pid"
	// socketSetting names the home from the data folder, where the server runs.
	socketSetting = ".."
	stopTimeout   = time.Minute
)

// ensure returns once the server accepts connections, having started it if need be.
func (s *Server) ensure(ctx context.Context, create bool) error {
	log, err := s.home.openFile(logFile)
	if err != nil {
		return err
	}
	defer log.Close()
	if info, err := log.Stat(); err == nil && info.Size() > maxLog {
		_ = log.Truncate(0) // a long log is no reason to fail
	}
	if s.ready(ctx) {
		return nil
	}

	slow := time.AfterFunc(10*time.Second, func() {
		s.log.Info("waiting for the private PostgreSQL to start", "log", log.Name())
	})
	defer slow.Stop()
	control, err := s.home.lock(ctx, controlLock, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer control.Close()

	// Another user's server may still be starting, or what is left of a crashed one exiting.
	alive, err := s.home.openFile(serverLock)
	if err != nil {
		return err
	}
	defer alive.Close()
	var gone bool
	err = poll(ctx, func() (bool, error) {
		var err error
		gone, err = tryLock(alive, syscall.LOCK_EX)
		return gone || s.ready(ctx), err
	})
	if err != nil || !gone {
		return err
	}
	if err := s.prepare(ctx, create, alive); err != nil {
		return err
	}
	return s.start(ctx, alive, log)
}

func (s *Server) ready(ctx context.Context) bool {
	if _, status := s.readPIDFile(); status != "ready" {
		return false
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(s.home.socketDir(), socket))
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// readPIDFile gives lines 5 and 8 of postmaster.pid, as PostgreSQL's pidfile.h lays it out.
func (s *Server) readPIDFile() (socketDir, status string) {
	text, _ := s.home.root.ReadFile(pidFile)
	lines := append(strings.Split(string(text), "\n"), make([]string, 8)...)
	return lines[4], strings.TrimSpace(lines[7])
}

// start runs the server, which inherits the lock alive, and waits until it is ready.
func (s *Server) start(ctx context.Context, alive, log *os.File) error {
	if err := s.removeStaleFiles(); err != nil {
		return err
	}
	logStart, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	cmd := s.home.command(context.WithoutCancel(ctx), s.program("postgres"), "-D", s.home.childPath(dataDir),
		"--cluster_name=whatsnew", "--listen_addresses=", "--port="+port,
		"--unix_socket_directories="+socketSetting, "--unix_socket_permissions=0700")
	cmd.ExtraFiles = append(cmd.ExtraFiles, alive)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	s.startKeeper(ctx)

	return poll(ctx, func() (bool, error) {
		select {
		case status := <-exited:
			said, _ := io.ReadAll(io.NewSectionReader(log, logStart, maxLog))
			return false, errors.Join(errors.New("the server did not start"), withOutput(status, said))
		default:
			return s.ready(ctx), nil
		}
	})
}

// removeStaleFiles clears up after a crash. PostgreSQL would refuse to start if the old
// process id were in use again, as is likely after a reboot. We hold server.lock, so no
// server of ours is left; the files of one that somebody started by hand stay.
func (s *Server) removeStaleFiles() error {
	stale := []string{socket + ".lock"}
	info, err := s.home.root.Stat(pidFile)
	if socketDir, _ := s.readPIDFile(); socketDir == socketSetting || err == nil && info.Size() == 0 {
		stale = append(stale, pidFile)
	}
	for _, name := range stale {
		if err := s.home.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// startKeeper leaves a small process waiting for users.lock, to stop the server if its
// last user is killed and cannot.
func (s *Server) startKeeper(ctx context.Context) {
	s.dismissKeeper()
	script := `"$1" stop --silent --timeout=3600 --mode=fast --pgdata="$2"`
	if s.disposable {
		script = `"$1" stop --silent --mode=immediate --pgdata="$2" && rm -rf "$2"`
	}
	cmd := s.home.command(context.WithoutCancel(ctx), "flock", s.home.childPath(usersLock),
		"/bin/sh", "-c", script, "sh", s.program("pg_ctl"), s.home.childPath(dataDir))
	if err := cmd.Start(); err != nil {
		s.log.Warn("if whatsnew is killed, its private PostgreSQL will run on until the next command ends", "error", err)
		return
	}
	s.keeper = cmd.Process
	go func() { _ = cmd.Wait() }()
}

func (s *Server) dismissKeeper() {
	if s.keeper != nil {
		_ = s.keeper.Kill() // it may have ended
	}
}

// stop shuts the server down. The caller holds users.lock exclusively.
func (s *Server) stop() error {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	alive, err := s.home.openFile(serverLock)
	if err != nil {
		return err
	}
	defer alive.Close()

	// The request is repeated because a server that has only just started has no pid file yet.
	var asked time.Time
	var refusal error
	err = poll(ctx, func() (bool, error) {
		if gone, err := tryLock(alive, syscall.LOCK_EX); gone || err != nil || time.Since(asked) < time.Second {
			return gone, err
		}
		if err := s.findPrograms(ctx); err != nil {
			return false, err
		}
		asked = time.Now()
		refusal = run(s.home.command(ctx, s.program("pg_ctl"), "stop", "--no-wait", "--mode=fast", "--pgdata",
			s.home.childPath(dataDir)))
		return false, nil
	})
	if err != nil {
		return fmt.Errorf("the server did not stop: %w", errors.Join(err, refusal))
	}
	s.dismissKeeper()
	if s.disposable {
		return s.home.root.RemoveAll(dataDir)
	}
	return nil
}

func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(cmd.Path), withOutput(err, output))
	}
	return nil
}

// withOutput adds the last lines that a program wrote to the error that it ended with.
func withOutput(err error, output []byte) error {
	lines := bytes.Split(bytes.TrimSpace(output), []byte("\n"))
	last := string(bytes.Join(lines[max(0, len(lines)-6):], []byte("\n")))
	if last == "" {
		return err
	}
	return errors.Join(err, errors.New(strings.ReplaceAll(last, inheritedHome+"/", "")))
}
