package store

import (
	"context"
	"errors"
	"net"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sys/unix"
)

// tune makes both ends notice within a minute that the other has vanished: the server,
// so that a dead machine's locks are freed, and we, so that no query waits for ever.
func tune(config *pgx.ConnConfig) {
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 15 * time.Second
	}
	dialer := net.Dialer{
		Control:         limitSilence,
		Timeout:         config.ConnectTimeout,
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 20 * time.Second, Interval: 10 * time.Second, Count: 3},
	}
	config.DialFunc = dialer.DialContext
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "whatsnew"
	}
	config.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		// Compiling our short queries costs more than running them.
		return conn.Exec(ctx, `SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 10;
			SET tcp_keepalives_count = 3; SET idle_in_transaction_session_timeout = '60s'; SET jit = off`).Close()
	}
}

// limitSilence does for a query that is on its way what keep-alives do for an idle
// connection. Linux would go on sending it for a quarter of an hour.
func limitSilence(network, _ string, conn syscall.RawConn) (err error) {
	if network == "unix" {
		return nil
	}
	closed := conn.Control(func(fd uintptr) {
		err = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, 50_000) // milliseconds
	})
	return errors.Join(closed, err)
}
