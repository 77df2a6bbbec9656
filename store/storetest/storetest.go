// Package storetest gives each test an empty PostgreSQL database of its own.
//
// Test processes that run at the same time share one disposable server, which stops and
// deletes its data when the last of them exits.
package storetest

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"whatsnew/store/localpg"
)

// server is never closed: its keeper stops it once the process has exited.
var server = sync.OnceValues(func() (*localpg.Server, error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("whatsnew-tests-%d", os.Geteuid()))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return nil, err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Geteuid() {
		return nil, fmt.Errorf("%s belongs to another user; set TMPDIR to another folder", dir)
	}
	return localpg.OpenDisposable(context.Background(), dir, slog.New(slog.DiscardHandler))
})

// URL creates a database and returns its address. It is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	s, err := server()
	if err != nil {
		t.Fatal(err)
	}
	name := "test_" + strings.ToLower(rand.Text())
	Exec(t, s.URL(), "CREATE DATABASE "+name)
	t.Cleanup(func() { Exec(t, s.URL(), "DROP DATABASE "+name+" WITH (FORCE)") })

	address, err := url.Parse(s.URL())
	if err != nil {
		t.Fatal(err)
	}
	address.Path = "/" + name
	return address.String()
}

// Exec runs a statement on a connection of its own, for tests that arrange what the store cannot.
func Exec(t testing.TB, url, sql string, args ...any) {
	t.Helper()
	connected(t, url, sql, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql, args...)
		return err
	})
}

// Value gives the one value that a query selects.
func Value[T any](t testing.TB, url, sql string, args ...any) (value T) {
	t.Helper()
	connected(t, url, sql, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, sql, args...).Scan(&value)
	})
	return value
}

func connected(t testing.TB, url, sql string, use func(context.Context, *pgx.Conn) error) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context()) // cleanups run after it is cancelled
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if err := use(ctx, conn); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}
