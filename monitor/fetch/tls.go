package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"whatsnew/monitor/scope"
)

// certificates holds the contents of PEM files, so that a renewed one makes a new route.
type certificates struct{ ca, cert, key string }

// CheckCertificates reports what is wrong with the files in ca_file, client_cert and client_key.
func CheckCertificates(s Settings) error {
	c, err := readCertificates(s)
	if err == nil {
		_, err = c.tlsConfig()
	}
	return err
}

func readCertificates(s Settings) (certificates, error) {
	if s.ClientKey != "" && s.ClientCert == "" {
		return certificates{}, errors.New("client_key is set without client_cert; name the certificate too")
	}
	ca, caErr := readPEM("ca_file", s.CAFile)
	cert, certErr := readPEM("client_cert", s.ClientCert)
	key, keyErr := readPEM("client_key", s.ClientKey)
	return certificates{ca, cert, cmp.Or(key, cert)}, cmp.Or(caErr, certErr, keyErr) // one file may hold both
}

func readPEM(setting, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", setting, err)
	}
	if !strings.Contains(string(content), "-----BEGIN ") {
		return "", fmt.Errorf("%s: %s is not a PEM file; convert it with openssl", setting, path)
	}
	return strings.TrimPrefix(string(content), "\ufeff"), nil
}

func (c certificates) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{
		MinVersion:         tls.VersionTLS12,
		ClientSessionCache: tls.NewLRUClientSessionCache(maxIdle),
		// Browsers still offer RSA key exchange, last, and old servers have nothing else.
		CipherSuites: []uint16{
			tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
			tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
		},
		// Apache and IIS ask for a client certificate this way where only some paths need one.
		Renegotiation: tls.RenegotiateFreelyAsClient,
	}
	for _, suite := range tls.CipherSuites() {
		config.CipherSuites = append(config.CipherSuites, suite.ID)
	}
	if c.ca != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if !roots.AppendCertsFromPEM([]byte(c.ca)) {
			return nil, errors.New("ca_file holds no certificate; name the PEM file of the authority that signed the site's")
		}
		config.RootCAs = roots
	}
	if c.cert != "" {
		pair, err := tls.X509KeyPair([]byte(c.cert), []byte(c.key))
		if err != nil {
			return nil, fmt.Errorf("client_cert and client_key must be a certificate and its unencrypted key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// completeChain deals with a server that leaves out an intermediate certificate, as browsers do: it
// fetches the issuers that the certificates name. If the chain then leads to a trusted root, it returns
// a destination that also trusts the server's issuer, for this origin alone. Otherwise it returns nil.
func (c *Client) completeChain(ctx context.Context, d *destination, failure error) *destination {
	const mostMissing = 3
	refused, ok := errors.AsType[*tls.CertificateVerificationError](failure)
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](failure); !ok || !unknown {
		return nil
	}
	sent := refused.UnverifiedCertificates
	options := x509.VerifyOptions{Roots: d.transport.TLSClientConfig.RootCAs, Intermediates: x509.NewCertPool()}
	for _, certificate := range sent[1:] {
		options.Intermediates.AddCert(certificate)
	}
	last := sent[0]
	for range mostMissing {
		if last = c.fetchIssuer(ctx, last); last == nil {
			return nil
		}
		options.Intermediates.AddCert(last)
		chains, err := sent[0].Verify(options)
		if err != nil {
			continue
		}
		completed := *d
		completed.route.ca += "\n" + string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: chains[0][1].Raw}))
		if completed.transport, err = c.pool.transport(completed.route); err != nil {
			return nil
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.destinations[d.scheme+"://"+d.host] = &completed
		return &completed
	}
	return nil
}

// fetchIssuer fetches the certificate that signed another, from its Authority Information Access
// (RFC 5280, 4.2.2.1), through the address guard. It returns nil if there is none to be had.
func (c *Client) fetchIssuer(ctx context.Context, certificate *x509.Certificate) *x509.Certificate {
	const mostAddresses, largest = 2, 64 << 10
	for _, written := range certificate.IssuingCertificateURL[:min(len(certificate.IssuingCertificateURL), mostAddresses)] {
		address, _, ok := scope.Redirect(c.start, written)
		origin, path, query := scope.Split(address)
		d, err := c.destination(origin)
		if !ok || err != nil {
			continue
		}
		request := &http.Request{Method: http.MethodGet, URL: d.url(path, query), Header: c.other.header}
		response, err := c.send(ctx, d, request, Request{MaxSize: largest})
		if err != nil {
			continue
		}
		encoded := response.Body
		if block, _ := pem.Decode(encoded); block != nil {
			encoded = block.Bytes
		}
		if issuer, err := x509.ParseCertificate(encoded); err == nil {
			return issuer
		}
	}
	return nil
}
