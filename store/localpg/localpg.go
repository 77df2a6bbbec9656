// Package localpg runs the private PostgreSQL: a server under the state folder that
// listens on a socket only, starts with its first user and stops with its last.
//
// Processes coordinate through three file locks, which the kernel releases however
// their holder dies:
//
//	control.lock  exclusive, held by the one process that is starting or stopping the server
//	users.lock    shared by every user; whoever gets it exclusively is the last and stops the server
//	server.lock   inherited by every PostgreSQL process, so it is free only when none is left
package localpg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// ErrNoDatabase means that the state folder holds no database and none was to be created.
var ErrNoDatabase = errors.New("there is no database yet")

const (
	superuser = "whatsnew"
	database  = "postgres"
)

// Server is one process's use of the private PostgreSQL. It is safe for concurrent use.
type Server struct {
	home       *home
	source     source
	disposable bool
	log        *slog.Logger

	mu     sync.Mutex
	users  *os.File // nil once closed
	bin    string   // the folder of PostgreSQL's programs, found when first needed
	keeper *os.Process
}

// Open joins the server under stateDir, starting it if nobody else has. With create, it
// first makes the database if there is none. Existing data is never removed or replaced.
func Open(ctx context.Context, stateDir string, create bool, log *slog.Logger) (*Server, error) {
	return open(ctx, stateDir, create, &Server{source: defaultSource(), log: log})
}

// OpenDisposable is Open for tests: nothing is synced to disk, and the data is deleted
// when the server stops.
func OpenDisposable(ctx context.Context, stateDir string, log *slog.Logger) (*Server, error) {
	return open(ctx, stateDir, true, &Server{source: defaultSource(), log: log, disposable: true})
}

func open(ctx context.Context, stateDir string, create bool, s *Server) (*Server, error) {
	var err error
	if s.home, err = openHome(stateDir, create); err != nil {
		return nil, err
	}
	if s.users, err = s.home.lock(ctx, usersLock, syscall.LOCK_SH); err != nil {
		s.home.close()
		return nil, s.describe(err)
	}
	if err := s.ensure(ctx, create); err != nil {
		_ = s.Close() // the first error is the one to tell
		return nil, s.describe(err)
	}
	return s, nil
}

// URL is the address of the database. It holds until Close, across restarts of the server.
func (s *Server) URL() string {
	// Explicit values keep PGPORT and PGSSLMODE, meant for other servers, from applying.
	query := "host=" + url.QueryEscape(s.home.socketDir()) + "&port=" + port + "&sslmode=disable"
	return fmt.Sprintf("postgres://%s@/%s?%s", superuser, database, query)
}

// Ensure restarts the server if it has crashed. While it runs, this costs one connection.
func (s *Server) Ensure(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users == nil {
		return s.describe(os.ErrClosed)
	}
	return s.describe(s.ensure(ctx, false))
}

// Tool prepares a client program of the server's own version, such as pg_dump, to run
// against the database. It runs as the data's owner, so hand it files as stdin or stdout.
func (s *Server) Tool(ctx context.Context, name string, args ...string) (*exec.Cmd, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.findPrograms(ctx); err != nil {
		return nil, s.describe(err)
	}
	cmd := s.home.command(ctx, s.program(name), args...)
	cmd.Env = append(cmd.Env, "PGHOST="+inheritedHome, "PGPORT="+port, "PGUSER="+superuser, "PGDATABASE="+database)
	return cmd, nil
}

// Close ends this use of the server and, if it was the last, stops the server and waits for it.
func (s *Server) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users == nil {
		return nil
	}
	defer func() {
		_ = s.users.Close()
		s.users = nil
		s.home.close()
	}()

	// Linux drops the shared lock even if the exclusive one is refused, so of two users
	// that leave together the second gets it.
	last, err := tryLock(s.users, syscall.LOCK_EX)
	if err != nil || !last {
		return s.describe(err)
	}
	return s.describe(s.stop())
}

func (s *Server) describe(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("private PostgreSQL in %s: %w", s.home.path, err)
}
