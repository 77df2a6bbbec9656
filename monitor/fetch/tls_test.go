package fetch

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// issue returns a certificate for 127.0.0.1, or an authority's, that issuer has signed; with none, it signs itself.
func issue(t *testing.T, name string, issuer *tls.Certificate, issuerURL ...string) *tls.Certificate {
	t.Helper()
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{{127, 0, 0, 1}}, IsCA: name != "site", BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IssuingCertificateURL: issuerURL,
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	leaf, _ := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}

func pemFile(t *testing.T, der []byte) string {
	return writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
}

func serveWith(t *testing.T, config *tls.Config) string {
	server := unstarted(t, echo)
	server.TLS = config
	server.StartTLS()
	return server.URL
}

func TestAMissingIntermediateIsFetchedAndVerified(t *testing.T) {
	root := issue(t, "root", nil)
	middle := issue(t, "middle", root)
	issuers := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(middle.Leaf.Raw) })
	origin := serveWith(t, &tls.Config{Certificates: []tls.Certificate{*issue(t, "site", middle, issuers+"/middle.cer")}})
	trusted := pemFile(t, root.Leaf.Raw)

	wantAll(t, get(t, newClient(t, origin, Settings{CAFile: trusted, AllowPrivate: true}), origin+"/"), "GET / ")
	// The guard keeps the issuer's private address closed, and an issuer with no trusted root counts for nothing.
	wantAll(t, failure(t, newClient(t, origin, Settings{CAFile: trusted}), origin+"/"), "unknown authority")
	wantAll(t, failure(t, newClient(t, origin, Settings{AllowPrivate: true}), origin+"/"), "unknown authority")
}

func TestServerWithRSAKeyExchangeOnly(t *testing.T) {
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	template := issue(t, "site", nil).Leaf
	template.PublicKey, template.SignatureAlgorithm = key.Public(), x509.SHA256WithRSA
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	origin := serveWith(t, &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}},
		MaxVersion:   tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256},
	})
	wantAll(t, get(t, newClient(t, origin, Settings{CAFile: pemFile(t, der)}), origin+"/"), "GET / ")
}

// Go's own server never renegotiates. OpenSSL's asks for a certificate that way when it reads an R.
func TestClientCertificateAskedForByRenegotiation(t *testing.T) {
	cert, key := selfSigned(t, "127.0.0.1", time.Hour)
	both := writeFile(t, cert+key)
	server := exec.CommandContext(t.Context(), "openssl", "s_server", "-accept", "127.0.0.1:0", "-tls1_2", "-msg", "-cert", both)
	input, _ := server.StdinPipe()
	output, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Skip("openssl is not installed")
	}
	t.Cleanup(func() { _ = server.Wait() })
	origins := make(chan string, 1)
	go func() {
		shown := false
		for lines := bufio.NewScanner(output); lines.Scan(); {
			switch line := lines.Text(); {
			case strings.HasPrefix(line, "ACCEPT "):
				origins <- "https://" + line[len("ACCEPT "):]
			case strings.HasPrefix(line, "GET /"):
				fmt.Fprintln(input, "R")
			case strings.HasSuffix(line, "CertificateVerify"):
				shown = true
			case shown && strings.HasPrefix(line, ">>>") && strings.HasSuffix(line, "Finished"):
				fmt.Fprint(input, "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nwelcome")
			}
		}
	}()
	origin := <-origins
	wantAll(t, get(t, newClient(t, origin, Settings{CAFile: both, ClientCert: both, Timeout: 20 * time.Second}), origin+"/"), "welcome")
}

func TestPostSendsItsBody(t *testing.T) {
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Method, " ", r.Header.Get("Content-Type"), " ", string(body))
	})
	for body, want := range map[string]string{`{"a":1}`: "POST application/json", "a=1": "POST application/x-www-form-urlencoded"} {
		got := do(t, newClient(t, origin, Settings{}), Request{Method: http.MethodPost, URL: origin + "/", Body: []byte(body)})
		wantAll(t, string(got.Body), want+" "+body)
	}
}
