package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"whatsnew/monitor/fetch"
)

const fileOnly = "a local file can be named in the configuration file only; put this there"

// path reads the name of a local file. A relative one starts from the
// configuration file's folder, whatever the working directory.
func (v value) path(into *string) {
	if v.r.remote && v.given() {
		v.fail(fileOnly)
		return
	}
	if written, ok := v.written(); ok && written == "" {
		*into = "" // undoes a default
	}
	set(v, into, func(path string) (string, error) {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			home, err := os.UserHomeDir()
			return filepath.Join(home, rest), err
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(v.r.file), path)
		}
		return filepath.Abs(path)
	})
}

// certificates reads the name of a file of certificates.
func (v value) certificates(into *string) {
	if v.path(into); v.given() && *into != "" {
		v.reportFile(*into, v.r.checkCertificates(*into))
	}
}

// reportFile reports what is wrong with the file that a value names, if anything.
func (v value) reportFile(path string, err error) {
	if err == nil {
		return
	}
	if written, _ := v.written(); hasVariable(written) {
		path = written
	}
	v.unavailable("%s %v", path, err)
}

func checkFile(path string, check func(content []byte) error) error {
	content, err := readFile(path)
	if err != nil {
		return fmt.Errorf("can't be read: %w", err)
	}
	return check(content)
}

func (r *reader) checkCertificates(path string) error {
	return r.once([3]string{"certificates", path}, func() error {
		return checkFile(path, func(content []byte) error {
			if !x509.NewCertPool().AppendCertsFromPEM(content) {
				return errors.New("holds no certificate in PEM form; convert a DER file with `openssl x509 -inform der`")
			}
			return nil
		})
	})
}

// checkClientCertificate checks that client_cert and client_key, which may be one file, are a pair.
func checkClientCertificate(s *section, settings *fetch.Settings) {
	cert, key := s.take("client_cert"), s.take("client_key")
	if cert.node == nil && key.node == nil {
		return
	}
	if key.given() && !cert.given() {
		key.fail("there is no client_cert to go with it; add one")
	}
	if !key.given() {
		key, settings.ClientKey = cert, settings.ClientCert
	}
	if settings.ClientCert == "" || settings.ClientKey == "" || s.r.checkCertificates(settings.ClientCert) != nil {
		return
	}
	key.reportFile(settings.ClientKey, s.r.once([3]string{"pair", settings.ClientCert, settings.ClientKey}, func() error {
		return checkFile(settings.ClientKey, func([]byte) error {
			if _, err := tls.LoadX509KeyPair(settings.ClientCert, settings.ClientKey); err != nil {
				return fmt.Errorf("does not hold the certificate's key (%w); set client_key to that key, in PEM form and without a passphrase", err)
			}
			return nil
		})
	}))
}
