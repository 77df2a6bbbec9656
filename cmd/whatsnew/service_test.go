package main

import (
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"whatsnew/cmd/internal/rig"
	"whatsnew/store/storetest"
)

// Status 2 would keep systemd from restarting the service.
func TestTheWatchdogsSignalDoesNotEndInStatus2(t *testing.T) {
	t.Parallel()
	daemon := rig.New(t).Daemon()
	daemon.Signal(syscall.SIGABRT)
	if result := daemon.Wait(); result.Code == 2 || result.Code == 0 || !strings.Contains(result.Stderr, "SIGABRT") {
		t.Errorf("exit status %d after:\n%.500s", result.Code, result.Stderr)
	}
}

func TestAPanicEndsBySIGABRT(t *testing.T) {
	if os.Getenv("PANIC_IN_MAIN") != "" {
		os.Args = nil
		main()
	}
	t.Parallel()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env, child.Dir = []string{"PANIC_IN_MAIN=1"}, t.TempDir()
	output, err := child.CombinedOutput()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || exit.Sys().(syscall.WaitStatus).Signal() != syscall.SIGABRT || !strings.Contains(string(output), "panic: runtime error") {
		t.Errorf("%v after:\n%.500s", err, output)
	}
}

func TestReloadCommandFailsOnWhatTheDaemonWouldRefuse(t *testing.T) {
	t.Parallel()
	app := rig.New(t)
	daemon := app.Daemon()
	pid := strconv.Itoa(daemon.PID())

	app.Config["shedule"] = "@daily"
	app.Fails(2, "shedule", "reload", pid)
	delete(app.Config, "shedule")

	app.Config["contact"], app.Env = "${SET_SINCE}", []string{"SET_SINCE=ops@example.org"}
	app.OK("validate")
	app.Fails(2, "${SET_SINCE} is not set", "reload", pid)
	delete(app.Config, "contact")

	app.OK("reload", pid)
	rig.Until(t, "the reload", func() bool { return strings.Contains(daemon.Log(), "reloaded") })
	if strings.Contains(daemon.Log(), "stays in force") {
		t.Error("the daemon was sent a bad file")
	}
}

func TestValidateKnowsTheSitesAddedOnTheWeb(t *testing.T) {
	t.Parallel()
	for name, app := range map[string]*rig.App{"server": rig.New(t), "none yet": rig.NewPrivate(t)} {
		app.Watch("https://example.org/", rig.Keys{"name": "docs"})
		subscription := app.Subscribe(rig.Keys{"webhook": "https://example.org/hook", "sites": "dcos"})
		app.Fails(2, `named "dcos" (did you mean "docs"?)`, "validate")
		if name == "server" {
			storetest.Exec(t, app.Database(), `INSERT INTO sites (name, url, source) VALUES ('docs2', 'https://example.com/', 'web')`)
			subscription["sites"] = []string{"docs", "Docs2"}
			app.OK("validate")
		}
	}
}

func TestUserAgentAsReceived(t *testing.T) {
	t.Parallel()
	app, site := rig.NewPrivate(t), rig.NewSite(t)
	site.Fill(1)
	for contact, want := range map[string]string{
		"":                          "",
		"mailto:ops@example.org":    " (+mailto:ops@example.org)",
		"(+https://example.org/)":   " (+https://example.org/)",
		"Zoë (ops) ops@example.org": " (+Zo%C3%AB %28ops%29 ops@example.org)",
	} {
		site.Forget()
		app.Config["contact"] = contact
		app.OK("preview", site.URL)
		if site.Count("/") == 0 {
			t.Fatal("the page was not asked for")
		}
		for _, request := range site.Requests() {
			if got := request.Header.Get("User-Agent"); got != "whatsnew/"+release()+want {
				t.Errorf("with the contact %q, %s is asked for as %q", contact, request.Path, got)
			}
		}
	}
}

// serveOverTLS puts a TLS server before the App's database, and returns its address and certificate.
func serveOverTLS(t *testing.T, app *rig.App) (address *url.URL, certificate []byte) {
	app.Relay()
	address, _ = url.Parse(app.Database())
	plain, authority := address.Host, httptest.NewTLSServer(nil)
	authority.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	carry := func(client net.Conn) {
		defer client.Close()
		_, _ = io.CopyN(io.Discard, client, 8) // the request for TLS
		_, _ = io.WriteString(client, "S")
		server, err := net.Dial("tcp", plain)
		if err != nil {
			return
		}
		defer server.Close()
		secure := tls.Server(client, &tls.Config{Certificates: authority.TLS.Certificates})
		go func() { _, _ = io.Copy(secure, server) }()
		_, _ = io.Copy(server, secure)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go carry(client)
		}
	}()
	address.Host = listener.Addr().String()
	return address, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.Certificate().Raw})
}

func TestBackupTrustsTheSystemsAuthorities(t *testing.T) {
	t.Parallel()
	app := rig.New(t)
	address, certificate := serveOverTLS(t, app)
	app.Write("roots.pem", string(certificate))
	for _, query := range []string{"sslmode=verify-full", "sslmode=verify-ca", "sslrootcert=system"} {
		address.RawQuery = query
		app.Config["database"], app.Env = address.String(), nil
		app.Fails(1, "certificate", "backup", "all.backup")
		app.Env = []string{"SSL_CERT_FILE=" + app.Path("roots.pem")}
		app.OK("backup", "all.backup")
	}
}

func TestAFileHasNoNameUntilItIsWhole(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "all.backup")
	names := func() string {
		entries, _ := os.ReadDir(filepath.Dir(path))
		return fmt.Sprint(entries)
	}
	draft, err := newDraft(path)
	if err != nil {
		t.Fatal(err)
	}
	defer draft.discard()
	if !draft.unnamed {
		t.Skip("this file system has no unnamed files")
	}
	if _, err := draft.WriteString("whole"); err != nil || names() != "[]" {
		t.Errorf("%v; a kill now would leave %s", err, names())
	}
	err = draft.saveAs(path)
	if content, _ := os.ReadFile(path); err != nil || string(content) != "whole" || names() != "[- all.backup]" {
		t.Errorf("%v; it holds %q, in %s", err, content, names())
	}
}
