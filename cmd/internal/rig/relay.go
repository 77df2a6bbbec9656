package rig

import (
	"context"
	"io"
	"net"
	"net/url"
	"path/filepath"
	"sync"
)

// Relay is a network between whatsnew and its database, which a test can cut.
type Relay struct {
	mu   sync.Mutex
	up   context.Context
	down context.CancelFunc
}

// Relay makes the App reach its database over TCP, through the Relay returned.
func (a *App) Relay() *Relay {
	a.t.Helper()
	address, err := url.Parse(a.Database())
	must(a.t, err)
	socket := filepath.Join(address.Query().Get("host"), ".s.PGSQL."+address.Query().Get("port"))
	listener, r := listen(a.t), new(Relay)
	r.SetDown(false)
	a.t.Cleanup(func() {
		_ = listener.Close()
		r.SetDown(true)
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.carry(client, socket)
		}
	}()
	address.Host, address.RawQuery = listener.Addr().String(), "sslmode=disable"
	a.Config["database"] = address.String()
	return r
}

func (r *Relay) carry(client net.Conn, socket string) {
	defer client.Close()
	r.mu.Lock()
	ctx, end := context.WithCancel(r.up)
	r.mu.Unlock()
	defer end()
	server, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return
	}
	defer server.Close()
	for _, ends := range [][2]net.Conn{{client, server}, {server, client}} {
		go func() {
			_, _ = io.Copy(ends[0], ends[1])
			end()
		}()
	}
	<-ctx.Done()
}

// SetDown drops every connection and each new one, or carries them again.
func (r *Relay) SetDown(down bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.down != nil {
		r.down()
	}
	if !down {
		r.up, r.down = context.WithCancel(context.Background())
	}
}
