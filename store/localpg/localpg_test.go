package localpg

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

const userVariable = "LOCALPG_TEST_USER"

var quiet = slog.New(slog.DiscardHandler)

// TestMain doubles as another process that uses the server until its input ends.
func TestMain(m *testing.M) {
	stateDir := os.Getenv(userVariable)
	if stateDir == "" {
		os.Exit(m.Run())
	}
	s, err := Open(context.Background(), stateDir, true, quiet)
	if err == nil {
		if _, err = ask(s, "SELECT 'up'"); err == nil {
			fmt.Println("up")
			_, _ = io.Copy(io.Discard, os.Stdin)
		}
		err = errors.Join(err, s.Close())
	}
	if err != nil {
		fmt.Println(strings.ReplaceAll(err.Error(), "\n", " "))
		os.Exit(1)
	}
}

type otherProcess struct {
	*exec.Cmd
	input io.Closer
	said  string
}

func startUser(t *testing.T, stateDir string, as *syscall.Credential) *otherProcess {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe")
	cmd.Dir, cmd.Env = "/", append(os.Environ(), userVariable+"="+stateDir, "GOCOVERDIR=")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: as}
	input, err := cmd.StdinPipe()
	check(t, err)
	output, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	said, _ := bufio.NewReader(output).ReadString('\n')
	return &otherProcess{cmd, input, strings.TrimSpace(said)}
}

func (p *otherProcess) leave() error { return errors.Join(p.input.Close(), p.Wait()) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("error %v does not say %q", err, part)
		}
	}
}

func ask(s *Server, sql string) (answer string, err error) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.URL())
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
	if err != nil {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func wantAnswer(t *testing.T, s *Server, sql, want string) {
	t.Helper()
	if got, err := ask(s, sql); err != nil || got != want {
		t.Fatalf("%s gave %q, %v; want %q", sql, got, err, want)
	}
}

func mustOpen(t *testing.T, stateDir string, create bool) *Server {
	t.Helper()
	s, err := Open(t.Context(), stateDir, create, quiet)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func running(t *testing.T, stateDir string) bool {
	t.Helper()
	file, err := os.Open(filepath.Join(stateDir, homeName, serverLock))
	check(t, err)
	defer file.Close()
	free, err := tryLock(file, syscall.LOCK_EX)
	check(t, err)
	check(t, syscall.Flock(int(file.Fd()), syscall.LOCK_UN))
	return !free
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if poll(ctx, func() (bool, error) { return done(), nil }) != nil {
		t.Fatalf("gave up waiting until %s", what)
	}
}

// crash kills the postmaster and leaves its id, in the pid file, to a process that lives.
func crash(t *testing.T, stateDir string) {
	t.Helper()
	path := filepath.Join(stateDir, homeName, pidFile)
	text, err := os.ReadFile(path)
	check(t, err)
	first, rest, _ := strings.Cut(string(text), "\n")
	pid, err := strconv.Atoi(first)
	check(t, err)
	check(t, syscall.Kill(pid, syscall.SIGKILL))
	await(t, "the server is gone", func() bool { return !running(t, stateDir) })

	h, err := openHome(stateDir, false)
	check(t, err)
	defer h.close()
	heir := h.command(t.Context(), "sleep", "600")
	check(t, heir.Start())
	t.Cleanup(func() { _ = heir.Wait() })
	check(t, os.WriteFile(path, fmt.Appendf(nil, "%d\n%s", heir.Process.Pid, rest), 0o600))
}

// One database serves all these steps, since making one takes a second.
func TestLifeOfADatabase(t *testing.T) {
	t.Parallel()
	// Too long for a socket, awkward to quote, and closed to the user that root runs the server as.
	closed := filepath.Join(t.TempDir(), "Zoë's state, 100% "+strings.Repeat("long ", 30)+"way")
	check(t, os.Mkdir(closed, 0o700))
	stateDir := filepath.Join(closed, "state")

	t.Run("several create it at once", func(t *testing.T) {
		var group errgroup.Group
		for range 4 {
			group.Go(func() error {
				s, err := Open(t.Context(), stateDir, true, quiet)
				if err != nil {
					return err
				}
				_, err = ask(s, "SELECT 1")
				return errors.Join(err, s.Close())
			})
		}
		check(t, group.Wait())
		wantAnswer(t, mustOpen(t, stateDir, false), "CREATE TABLE kept AS SELECT 'Ärger' AS word; SELECT lower(word) FROM kept", "ärger")
	})

	t.Run("only its owner can reach it", func(t *testing.T) {
		s := mustOpen(t, stateDir, false)
		wantAnswer(t, s, "SHOW listen_addresses", "")
		wantAnswer(t, s, "SHOW fsync", "on")
		for _, name := range []string{".", socket} {
			info, err := s.home.root.Stat(name)
			check(t, err)
			if info.Mode().Perm() != 0o700 {
				t.Errorf("%s has mode %v", name, info.Mode())
			}
		}
	})

	t.Run("its tools reach it", func(t *testing.T) {
		cmd, err := mustOpen(t, stateDir, false).Tool(t.Context(), "pg_dump")
		check(t, err)
		if dump, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(dump), "Ärger") {
			t.Fatalf("%v: %s", err, dump)
		}
	})

	t.Run("the last user stops it", func(t *testing.T) {
		starter := startUser(t, stateDir, nil)
		s := mustOpen(t, stateDir, false)
		check(t, starter.leave())
		wantAnswer(t, s, "SELECT word FROM kept", "Ärger")
		check(t, s.Close())
		if running(t, stateDir) {
			t.Error("the server outlived its last user")
		}
	})

	t.Run("users come and go", func(t *testing.T) {
		var group errgroup.Group
		for range 3 {
			group.Go(func() error {
				for range 5 {
					s, err := Open(t.Context(), stateDir, false, quiet)
					if err != nil {
						return err
					}
					_, err = ask(s, "SELECT word FROM kept")
					if err := errors.Join(err, s.Close()); err != nil {
						return err
					}
				}
				return nil
			})
		}
		check(t, group.Wait())
		await(t, "the server has stopped", func() bool { return !running(t, stateDir) })
	})

	t.Run("it stops when its last user is killed", func(t *testing.T) {
		killed := startUser(t, stateDir, nil)
		if killed.said != "up" {
			t.Fatal(killed.said)
		}
		check(t, killed.Process.Kill())
		wantError(t, killed.Wait(), "killed")
		await(t, "the server has stopped", func() bool { return !running(t, stateDir) })
	})

	t.Run("a crash loses nothing", func(t *testing.T) {
		s := mustOpen(t, stateDir, false)
		wantAnswer(t, s, "INSERT INTO kept VALUES ('later') RETURNING word", "later")
		crash(t, stateDir)
		check(t, s.Ensure(t.Context()))
		wantAnswer(t, s, "SELECT count(*) FROM kept", "2")
	})

	t.Run("a copy of the folder works", func(t *testing.T) {
		copied := t.TempDir()
		check(t, os.CopyFS(copied, os.DirFS(stateDir)))
		wantAnswer(t, mustOpen(t, copied, false), "SELECT count(*) FROM kept", "2")
	})

	t.Run("a server that cannot start says why", func(t *testing.T) {
		settings := filepath.Join(stateDir, homeName, dataDir, "postgresql.auto.conf")
		check(t, os.WriteFile(settings, []byte("work_mem = plenty\n"), 0o600))
		_, err := Open(t.Context(), stateDir, true, quiet)
		wantError(t, err, "did not start", "work_mem")
		check(t, os.WriteFile(settings, nil, 0o600))
		wantAnswer(t, mustOpen(t, stateDir, true), "SELECT count(*) FROM kept", "2")
	})
}

func TestRootBesideAService(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can be two users")
	}
	service, stranger := account(t, "nobody"), account(t, "daemon")
	stateDir := t.TempDir()
	check(t, os.Chmod(filepath.Dir(stateDir), 0o755))
	check(t, os.Chmod(stateDir, 0o755))
	check(t, os.Chown(stateDir, int(service.Uid), int(service.Gid)))

	// Root goes first, as `sudo whatsnew check` before the service ever ran.
	s := mustOpen(t, stateDir, true)
	daemon := startUser(t, stateDir, service)
	check(t, s.Close())
	if daemon.said != "up" || !running(t, stateDir) {
		t.Fatalf("the service did not join root's server: %s", daemon.said)
	}
	check(t, daemon.leave())
	if running(t, stateDir) {
		t.Fatal("the service did not stop root's server")
	}

	daemon = startUser(t, stateDir, service)
	s = mustOpen(t, stateDir, false)
	other := startUser(t, stateDir, stranger)
	if other.leave() == nil || !strings.Contains(other.said, "sudo") {
		t.Errorf("a third user was told %q", other.said)
	}
	check(t, daemon.leave())
	wantAnswer(t, s, "SELECT current_user", superuser)
	check(t, s.Close())

	check(t, filepath.WalkDir(stateDir, func(path string, entry fs.DirEntry, err error) error {
		check(t, err)
		info, err := entry.Info()
		check(t, err)
		if uid := info.Sys().(*syscall.Stat_t).Uid; uid != service.Uid {
			t.Errorf("%s belongs to user %d", path, uid)
		}
		return nil
	}))
}

func account(t *testing.T, name string) *syscall.Credential {
	t.Helper()
	found, err := user.Lookup(name)
	check(t, err)
	credential, err := credentialOf(found)
	check(t, err)
	return credential
}

func TestOnlyCreateCreates(t *testing.T) {
	t.Parallel()
	stateDir := filepath.Join(t.TempDir(), "state")
	if _, err := Open(t.Context(), stateDir, false, quiet); !errors.Is(err, ErrNoDatabase) {
		t.Errorf("with no folder: %v", err)
	}
	if _, err := os.Stat(stateDir); err == nil {
		t.Error("the folder was created")
	}
	check(t, os.MkdirAll(filepath.Join(stateDir, homeName, dataDir+".new"), 0o700))
	if _, err := Open(t.Context(), stateDir, false, quiet); !errors.Is(err, ErrNoDatabase) {
		t.Errorf("after an interrupted creation: %v", err)
	}
}

func TestDisposableDataIsDeleted(t *testing.T) {
	t.Parallel()
	stateDir := t.TempDir()
	s, err := OpenDisposable(t.Context(), stateDir, quiet)
	check(t, err)
	address := filepath.Join(s.home.socketDir(), socket)
	check(t, s.Close())
	if _, err := new(net.Dialer).DialContext(t.Context(), "unix", address); err == nil {
		t.Error("the server still answers")
	}
	if _, err := os.Stat(filepath.Join(stateDir, homeName, dataDir)); err == nil {
		t.Error("the data is still there")
	}
}
