package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// environment finds the values of variables. For the service's configuration it also
// looks where systemd does, so that `sudo whatsnew` has the same values as the service.
type environment struct {
	file        string // of NAME=value lines; "" for any other configuration
	fromFile    map[string]string
	credentials string // the folder to read them from where systemd names none
}

func serviceEnvironment(configFile, credentials string) environment {
	file := filepath.Join(filepath.Dir(configFile), "environment")
	// The service's user may be unable to read it; systemd has then put it in the environment.
	data, _ := readFile(file)
	return environment{file: file, fromFile: parseEnvironmentFile(string(data)), credentials: credentials}
}

// lookup finds a variable in the process's environment, else in the file, else among the systemd credentials.
func (e environment) lookup(name string) (string, error) {
	value, found := os.LookupEnv(name)
	if !found {
		value, found = e.fromFile[name]
	}
	if dir := cmp.Or(os.Getenv("CREDENTIALS_DIRECTORY"), e.credentials); !found && dir != "" {
		data, err := readFile(filepath.Join(dir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("can't read the systemd credential %s: %w", name, err)
		}
		value, found = string(data), err == nil
	}
	switch {
	case found:
		return strings.TrimRight(value, "\r\n"), nil
	case e.file != "":
		return "", fmt.Errorf("%s is not set; write %s=... in %s, or load %s as a credential, "+
			"and restart the service if it runs",
			placeholder(name), name, e.file, filepath.Join(e.credentials, name))
	}
	return "", fmt.Errorf("%s is not set; put it in the environment, or in a systemd credential of that name",
		placeholder(name))
}

// parseEnvironmentFile reads what systemd.exec(5) describes under EnvironmentFile=. A value is in single
// quotes, in double quotes, where a backslash escapes " \ ` and $, or bare, where it escapes anything.
func parseEnvironmentFile(text string) map[string]string {
	assignment := regexp.MustCompile(`(?m)^[ \t]*(\w+)[ \t]*=[ \t]*(?:'([^']*)'|"((?:[^"\\]|\\(?s:.))*)"|)((?:[^\\\n]|\\(?s:.))*)`)
	quotedEscape, bareEscape := regexp.MustCompile(`\\(?:\n|(["\\$\x60]))`), regexp.MustCompile(`\\(?:\n|(.))`)
	values := map[string]string{}
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		values[match[1]] = match[2] + quotedEscape.ReplaceAllString(match[3], "$1") +
			bareEscape.ReplaceAllString(strings.TrimSpace(match[4]), "$1")
	}
	return values
}
