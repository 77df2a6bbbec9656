package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"whatsnew/monitor/fetch"
	"whatsnew/notify/webhook"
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

// caFile reads the name of a file of certificates to trust.
func (v value) caFile(into *string) {
	if v.path(into); v.given() {
		v.reportCertificates(v.hidePath(*into, v.r.checkCertificates(fetch.Settings{CAFile: *into})))
	}
}

// checkClientCertificate checks that client_cert and client_key, which may be one file, are a pair.
func checkClientCertificate(s *section, settings *fetch.Settings) {
	switch cert, key := s.take("client_cert"), s.take("client_key"); {
	case key.given() && !cert.given():
		key.fail("there is no client_cert to go with it; add one")
	case cert.given() && settings.ClientCert != "":
		err := s.r.checkCertificates(fetch.Settings{ClientCert: settings.ClientCert, ClientKey: settings.ClientKey})
		cert.reportCertificates(key.hidePath(settings.ClientKey, cert.hidePath(settings.ClientCert, err)))
	}
}

func (r *reader) checkCertificates(files fetch.Settings) error {
	key := [3]string{files.CAFile, files.ClientCert, files.ClientKey}
	return r.once(key, func() error { return fetch.CheckCertificates(files) })
}

func (v value) reportCertificates(err error) {
	if err != nil {
		v.key = "" // the error names it
		v.unavailable("%v", err)
	}
}

// hidePath keeps a path that came from a variable out of an error: the variable may hold a key by mistake.
func (v value) hidePath(path string, err error) error {
	if err == nil || path == "" || !v.holdsVariable() {
		return err
	}
	written, _ := v.written()
	return errors.New(strings.ReplaceAll(err.Error(), path, written))
}

// template reads the name of a webhook's template, and that file.
func (v value) template(into **template.Template) {
	var path string
	if v.path(&path); path == "" {
		return
	}
	content, err := readFile(path)
	if err != nil {
		v.unavailable("%v", v.hidePath(path, fmt.Errorf("%s can't be read: %w", path, err)))
	} else if *into, err = webhook.ParseTemplate(filepath.Base(path), string(content)); err != nil {
		v.unavailable("%v", v.hidePath(path, fmt.Errorf("%s is not a valid Go template: %w", path, err)))
	}
}
