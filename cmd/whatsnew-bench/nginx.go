package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const nginxConfig = `
daemon off;
master_process off;
pid nginx.pid;
events { worker_connections 1024; }
http {
	client_body_temp_path temp; proxy_temp_path temp;
	fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
	types { text/html html; }
	charset utf-8;
	sendfile on;
	tcp_nopush on;
	log_format answers escape=none '$status $uri';
	access_log access.log answers;
	log_not_found off;
	ssl_certificate certificate.pem; ssl_certificate_key key.pem; ssl_protocols TLSv1.3;
	server { listen %s; root %q; %s }
}`

// serverMode is the directives that set one kind of pass apart.
type serverMode string

const (
	static      serverMode = ""
	unvalidated serverMode = `etag off; if_modified_since off; add_header Last-Modified "";`
	dynamic     serverMode = unvalidated + `sub_filter '<body' '<script nonce="$request_id">start()</script><body';`
	secure      serverMode = `gzip on;` // and TLS
)

type nginx struct {
	program, dir, root, address string
	mode                        serverMode
	process                     *exec.Cmd
}

func newNginx(dir, root string) (*nginx, error) {
	onPath, _ := exec.LookPath("nginx")
	program, err := exec.LookPath(cmp.Or(onPath, "/usr/sbin/nginx"))
	if err != nil {
		return nil, errors.New("nginx is not installed")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	n := &nginx{program: program, dir: dir, root: root, address: free.Addr().String()}
	return n, errors.Join(free.Close(), writeCertificate(n.certificate(), filepath.Join(dir, "key.pem")))
}

func (n *nginx) certificate() string { return filepath.Join(n.dir, "certificate.pem") }

func (n *nginx) url() string {
	if n.mode == secure {
		return "https://" + n.address + "/"
	}
	return "http://" + n.address + "/"
}

// start serves the site in a mode, in place of the server that is running.
func (n *nginx) start(ctx context.Context, mode serverMode) error {
	n.stop()
	listen := n.address
	if n.mode = mode; mode == secure {
		listen += " ssl"
	}
	config := filepath.Join(n.dir, "nginx.conf")
	if err := os.WriteFile(config, fmt.Appendf(nil, nginxConfig, listen, n.root, mode), 0o644); err != nil {
		return err
	}
	process := exec.CommandContext(ctx, n.program, "-p", n.dir, "-c", config, "-e", "stderr")
	process.Stderr = os.Stderr
	if err := process.Start(); err != nil {
		return err
	}
	n.process = process
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		conn, err := net.Dial("tcp", n.address)
		if err == nil {
			return conn.Close()
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("nginx did not start: %w", err)
		}
	}
}

func (n *nginx) stop() {
	if n.process != nil {
		_ = n.process.Process.Kill()
		_ = n.process.Wait()
		n.process = nil
	}
}

// answers counts, since it was last called, the distinct pages that were sent whole and that were answered with 304.
func (n *nginx) answers(pages []string) (whole, notModified int, err error) {
	time.Sleep(100 * time.Millisecond) // nginx logs an answer after sending it
	file := filepath.Join(n.dir, "access.log")
	log, err := os.ReadFile(file)
	if err != nil {
		return 0, 0, err
	}
	logged := map[string]bool{}
	for line := range strings.Lines(string(log)) {
		logged[line] = true
	}
	for _, page := range pages {
		if logged["200 /"+page+"\n"] {
			whole++
		} else if logged["304 /"+page+"\n"] {
			notModified++
		}
	}
	return whole, notModified, os.Truncate(file, 0)
}
