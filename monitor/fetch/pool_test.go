package fetch

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"whatsnew/monitor/secret"
)

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// selfSigned returns the PEM text of a certificate for an address, and of its key.
func selfSigned(t *testing.T, address string, life time.Duration) (cert, key string) {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, IPAddresses: []net.IP{net.ParseIP(address)},
		NotBefore: time.Now().Add(-48 * time.Hour), NotAfter: time.Now().Add(life),
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	keyDER, _ := x509.MarshalPKCS8PrivateKey(private)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}

func serveTLS(t *testing.T, cert, key string, clients tls.ClientAuthType) string {
	t.Helper()
	pair, err := tls.X509KeyPair([]byte(cert), []byte(key))
	if err != nil {
		t.Fatal(err)
	}
	server := unstarted(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%d certificates\n", len(r.TLS.PeerCertificates))
		echo(w, r)
	})
	server.EnableHTTP2, server.TLS = true, &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: clients}
	server.StartTLS()
	return server.URL
}

func TestCertificatesAreVerified(t *testing.T) {
	cert, key := selfSigned(t, "127.0.0.1", time.Hour)
	origin := serveTLS(t, cert, key, tls.NoClientCert)
	wantAll(t, failure(t, newClient(t, origin, Settings{}), origin+"/"), "unknown authority", "ca_file")
	saved := writeFile(t, "\ufeff"+strings.ReplaceAll(cert, "\n", "\r\n"))
	wantAll(t, get(t, newClient(t, origin, Settings{CAFile: saved}), origin+"/"), "GET / HTTP/2.0")

	upgraded := newClient(t, strings.Replace(origin, "https", "http", 1), Settings{CAFile: saved, Username: "ann"})
	wantAll(t, get(t, upgraded, origin+"/"), "Authorization")

	for _, c := range []struct {
		address string
		life    time.Duration
		want    string
	}{{"127.0.0.1", -time.Hour, "has expired"}, {"192.0.2.1", time.Hour, "not valid for 127.0.0.1"}} {
		cert, key := selfSigned(t, c.address, c.life)
		origin := serveTLS(t, cert, key, tls.NoClientCert)
		wantAll(t, failure(t, newClient(t, origin, Settings{CAFile: writeFile(t, cert)}), origin+"/"), c.want)
	}

	plain := strings.Replace(serve(t, echo), "http", "https", 1)
	wantAll(t, failure(t, newClient(t, plain, Settings{}), plain+"/"), "does not speak TLS")
}

func TestClientCertificateIsShownToItsSiteOnly(t *testing.T) {
	cert, key := selfSigned(t, "127.0.0.1", time.Hour)
	own, other := serveTLS(t, cert, key, tls.RequestClientCert), serveTLS(t, cert, key, tls.RequestClientCert)
	ca := writeFile(t, cert)
	for _, s := range []Settings{{ClientCert: ca, ClientKey: writeFile(t, key)}, {ClientCert: writeFile(t, key+cert)}} {
		s.CAFile, s.AllowPrivate = ca, true
		c := newClient(t, own, s)
		wantAll(t, get(t, c, own+"/"), "1 certificates")
		wantAll(t, get(t, c, other+"/"), "0 certificates")

		neighbour, err := c.pool.Client(own+"/", true, Settings{CAFile: ca})
		if err != nil {
			t.Fatal(err)
		}
		wantAll(t, get(t, neighbour, own+"/"), "0 certificates")
	}
}

// forward is a proxy that wants a password, and tunnels to one address.
func forward(target string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic YW5uOnB3" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		if r.Method != http.MethodConnect {
			echo(w, r)
			return
		}
		server, err := net.Dial("tcp", target)
		if err != nil {
			return
		}
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			defer server.Close()
			_, _ = io.Copy(server, client)
		}()
		_, _ = io.Copy(client, server)
	}
}

func TestProxy(t *testing.T) {
	cert, key := selfSigned(t, "127.0.0.1", time.Hour)
	secure, plain := serveTLS(t, cert, key, tls.NoClientCert), serve(t, http.NotFound)
	proxy := strings.TrimPrefix(serve(t, forward(strings.TrimPrefix(secure, "https://"))), "http://")
	settings := Settings{Proxy: secret.Text("ann:pw@" + proxy), CAFile: writeFile(t, cert)}

	c := newClient(t, plain, settings)
	wantAll(t, get(t, c, plain+"/a?b"), "GET "+plain+"/a?b ")
	wantAll(t, failure(t, c, secure+"/"), "private address")

	tunnelled := get(t, newClient(t, secure, settings), secure+"/")
	wantAll(t, tunnelled, "HTTP/2.0")
	wantNone(t, tunnelled, "Proxy-Authorization")

	settings.Proxy = secret.Text("http://ann:hunter2@" + proxy)
	refused := failure(t, newClient(t, secure, settings), secure+"/")
	wantAll(t, refused, "Proxy Authentication Required", "through the proxy "+proxy)
	wantNone(t, refused, "hunter2")
}
