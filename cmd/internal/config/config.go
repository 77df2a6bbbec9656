// Package config finds and reads the configuration file, and fills the settings
// of the other packages. It is strict about keys and generous about values, and
// reports all of a file's problems at once, each with its line and the way out.
package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"whatsnew/monitor"
	"whatsnew/monitor/secret"
	"whatsnew/notify"
)

const (
	systemFile        = "/etc/whatsnew/config.yaml"
	systemStateDir    = "/var/lib/whatsnew"
	systemCredentials = "/etc/credstore"
	maxFileSize       = 32 << 20
)

// Config is a configuration file with every default filled in.
type Config struct {
	Path      string      // "" if there is no file
	Database  secret.Text // "" for a private PostgreSQL under StateDir
	StateDir  string
	Chromium  string // "" to look in PATH
	Heartbeat secret.Text
	Zone      *time.Location
	Sites     []Site
	Notify    notify.Settings
	Web       Web

	// Warnings are about lines that are valid but may not say what was meant.
	Warnings []Problem

	defaults   Site
	references []siteReference
	deferred   []Problem // those of parts that the command did not need
}

// Web holds the web server's settings.
type Web struct {
	Listen  string // "" if the server is off
	BaseURL string // without a trailing slash
	Token   secret.Text
}

// Needs names the parts of the configuration that a command uses. An unset
// ${NAME} or an unreadable file is an error only in those; elsewhere it leaves
// the setting at its default.
type Needs uint8

// The parts of the configuration.
const (
	NeedSites Needs = 1 << iota
	NeedDelivery
	NeedWeb
	needHeartbeat
	needDatabase

	// WithoutDatabase is for the few commands that open none.
	WithoutDatabase

	NeedAll = NeedSites | NeedDelivery | NeedWeb | needHeartbeat
)

// Load reads the file that flagPath names, else the first of $WHATSNEW_CONFIG,
// the user's file and the system's. With no file it returns the defaults.
// version goes into the User-Agent. Its errors are of type *Error.
func Load(flagPath, version string, needs Needs) (*Config, error) {
	m := machine{systemFile: systemFile, credentials: systemCredentials, root: os.Geteuid() == 0}
	return m.load(flagPath, version, needs)
}

// machine is what Load knows of its surroundings, the environment aside.
type machine struct {
	systemFile  string
	credentials string
	root        bool
}

func (m machine) load(flagPath, version string, needs Needs) (*Config, error) {
	path, data, err := m.find(flagPath)
	if err != nil {
		return nil, &Error{Problems: []Problem{{File: path, Message: err.Error()}}}
	}
	r := newReader(path)
	if sameFile(path, m.systemFile) {
		r.environment = serviceEnvironment(m.systemFile, m.credentials)
	}
	cfg := r.config(r.parse(data), version)
	if cfg.StateDir == "" {
		if cfg.StateDir, err = m.stateDir(path); err != nil && cfg.Database == "" {
			r.failAt(0, "there is no folder for the state (%v); set state_dir or $XDG_STATE_HOME", err)
		}
	}
	if needs&WithoutDatabase == 0 {
		needs |= needDatabase
	}
	var problems []Problem
	for _, problem := range r.problems {
		if problem.part == 0 || problem.part&needs != 0 {
			problems = append(problems, problem)
		} else {
			cfg.deferred = append(cfg.deferred, problem)
		}
	}
	if err := newError(problems); err != nil {
		return nil, err
	}
	cfg.Warnings = r.warnings
	return cfg, nil
}

// RequireSites returns the errors that Load left out for want of NeedSites, for
// these sites alone: one site's unset password need not stop a check of another.
func (c *Config) RequireSites(sites ...monitor.Site) error {
	wanted := map[string]bool{"": true}
	for i := range sites {
		wanted[sites[i].Name] = true
	}
	var problems []Problem
	for _, problem := range c.deferred {
		if problem.part == NeedSites && wanted[problem.site] {
			problems = append(problems, problem)
		}
	}
	return newError(problems)
}

// find returns the configuration file and its content, or nothing if there is none.
func (m machine) find(flagPath string) (path string, data []byte, err error) {
	for _, named := range [][2]string{{flagPath, "--config"}, {os.Getenv("WHATSNEW_CONFIG"), "$WHATSNEW_CONFIG"}} {
		if path = named[0]; path != "" {
			if data, err = readFile(path); err != nil {
				err = fmt.Errorf("can't read the file that %s names: %w", named[1], err)
			}
			return path, data, err
		}
	}
	paths := []string{m.systemFile}
	if dir, err := os.UserConfigDir(); err == nil {
		paths = []string{filepath.Join(dir, "whatsnew", "config.yaml"), m.systemFile}
	}
	for _, path = range paths {
		switch data, err = readFile(path); {
		case err == nil:
			return path, data, nil
		case errors.Is(err, fs.ErrPermission) && path != m.systemFile && !exists(path):
			// The home folder is another user's, as under sudo -u.
		case !errors.Is(err, fs.ErrNotExist):
			return path, nil, fmt.Errorf("can't read the file: %w; "+
				"use sudo for the service's configuration, or --config for one of your own", err)
		}
	}
	return "", nil, nil
}

func (m machine) stateDir(path string) (string, error) {
	if m.root || sameFile(path, m.systemFile) {
		return systemStateDir, nil
	}
	// systemd sets this for StateDirectory=; that of another service may be inherited.
	if dir := os.Getenv("STATE_DIRECTORY"); filepath.Base(dir) == "whatsnew" {
		return dir, nil
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "whatsnew"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, ".local", "state", "whatsnew"), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// readFile reads a file of bounded size. Its errors leave the path out.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("it is larger than %d MB", maxFileSize>>20)
	}
	return data, nil
}
