package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// ServerTool returns the Tool for the database at address. find gives the path of a program
// that suits the server's major version. The address goes to the program in its
// environment, because every user of the machine can read a command line.
func ServerTool(ctx context.Context, address string, find func(name string, major int) (string, error)) (Tool, error) {
	conn, err := connect(ctx, address)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	var major int
	if err := conn.QueryRow(ctx, `SELECT current_setting('server_version_num')::integer / 10000`).Scan(&major); err != nil {
		return nil, err
	}
	env := append(os.Environ(), clientEnvironment(address, &conn.Config().Config)...)
	return func(ctx context.Context, name string, args ...string) (*exec.Cmd, error) {
		path, err := find(name, major)
		if err != nil {
			return nil, err
		}
		cmd := exec.CommandContext(ctx, path, args...)
		cmd.Env = env
		return cmd, nil
	}, nil
}

// connect opens one connection without looking at the schema.
func connect(ctx context.Context, address string) (*pgx.Conn, error) {
	config, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return nil, fmt.Errorf("connecting to the database: %w", err)
	}
	return conn, nil
}

// clientEnvironment says in libpq's variables what address says. Settings that only pgx
// knows, such as pool_max_conns, are left out.
func clientEnvironment(address string, config *pgconn.Config) []string {
	// pgx lists a host twice, with TLS and without, where libpq tries both by itself.
	var hosts, ports []string
	for _, server := range append([]*pgconn.FallbackConfig{{Host: config.Host, Port: config.Port}}, config.Fallbacks...) {
		port := strconv.Itoa(int(server.Port))
		if n := len(hosts) - 1; n < 0 || hosts[n] != server.Host || ports[n] != port {
			hosts, ports = append(hosts, server.Host), append(ports, port)
		}
	}
	env := []string{
		"PGHOST=" + strings.Join(hosts, ","), "PGPORT=" + strings.Join(ports, ","),
		"PGUSER=" + config.User, "PGPASSWORD=" + config.Password, "PGDATABASE=" + config.Database,
	}
	passed := []string{
		"sslmode", "sslcert", "sslkey", "sslrootcert", "sslsni", "sslnegotiation", "channel_binding",
		"target_session_attrs", "options",
	}
	for key, values := range addressSettings(address) {
		if slices.Contains(passed, key) {
			env = append(env, "PG"+strings.ToUpper(strings.ReplaceAll(key, "_", ""))+"="+values[0])
		}
	}
	return append(env, trustEnvironment(address, config.TLSConfig)...) // of two values, the later counts
}

// trustEnvironment has libpq verify the server against the system's authorities where pgx does.
// By itself libpq wants ~/.postgresql/root.crt, and before version 16 it knows no sslrootcert=system.
func trustEnvironment(address string, config *tls.Config) (env []string) {
	switch {
	case cmp.Or(addressSettings(address).Get("sslrootcert"), os.Getenv("PGSSLROOTCERT")) == "system":
		env = []string{"PGSSLMODE=verify-full"}
	case config == nil || config.RootCAs != nil || config.InsecureSkipVerify && config.VerifyPeerCertificate == nil:
		return nil
	}
	// These are the files that crypto/x509 reads.
	for _, file := range []string{
		os.Getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
		"/etc/ssl/ca-bundle.pem", "/etc/pki/tls/cacert.pem", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
		"/etc/ssl/cert.pem",
	} {
		if _, err := os.Stat(file); err == nil {
			return append(env, "PGSSLROOTCERT="+file)
		}
	}
	return env
}

// addressSettings reads a URL's query, or the key=value form of an address.
func addressSettings(address string) url.Values {
	if strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://") {
		_, query, _ := strings.Cut(address, "?")
		settings, _ := url.ParseQuery(query)
		return settings
	}
	settings := url.Values{}
	for _, match := range regexp.MustCompile(`(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|(\S*))`).FindAllStringSubmatch(address, -1) {
		settings.Set(match[1], strings.NewReplacer(`\\`, `\`, `\'`, `'`).Replace(match[2]+match[3]))
	}
	return settings
}
