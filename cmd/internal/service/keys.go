package service

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"whatsnew/monitor"
	"whatsnew/monitor/schedule"
)

// Keys is a site's keys, as the configuration file spells them.
type Keys map[string]any

// secretKeys are never shown once they are saved.
func secretKeys() []string { return []string{"auth", "headers", "proxy"} }

// ParseKeys reads a JSON object, and gives each key that it knows its usual spelling:
// a password under "Auth" must be known for one.
func ParseKeys(data []byte) (Keys, error) {
	var typed Keys
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &typed); err != nil || typed == nil {
		cause := ""
		if err != nil {
			cause = " (" + err.Error() + ")"
		}
		return nil, invalid(`expected one JSON object, such as {"url": "https://example.org/"}%s`, cause)
	}
	fold := strings.NewReplacer("_", "", "-", "", " ", "")
	usual := map[string]string{}
	for _, key := range slices.AppendSeq(secretKeys(), maps.Keys(inForce(&monitor.Site{}))) {
		usual[fold.Replace(key)] = key
	}
	keys := Keys{}
	for key, value := range typed {
		if known, ok := usual[fold.Replace(strings.ToLower(strings.TrimSpace(key)))]; ok {
			key = known
		}
		if _, twice := keys[key]; twice {
			return nil, invalid("%s is given twice; keep one", key)
		}
		keys[key] = value
	}
	return keys, nil
}

// JSON returns the keys as they are stored.
func (k Keys) JSON() []byte {
	data, _ := json.Marshal(k) // they came from JSON or a form
	return data
}

// with returns the keys with those of patch in their place; one that is nil there is removed.
func (k Keys) with(patch Keys) Keys {
	merged := Keys{}
	maps.Copy(merged, k)
	maps.Copy(merged, patch)
	maps.DeleteFunc(merged, func(_ string, value any) bool { return value == nil })
	return merged
}

// stored returns the keys of a site whose settings live in the database.
func (s Site) stored() Keys {
	keys, _ := ParseKeys(s.keys) // none for a site from the file
	return keys
}

// Settings returns the keys that were given for a site from the web, or those in force for
// one from the file. Neither holds credentials.
func (s Site) Settings() Keys {
	if s.Editable() || s.watched == nil {
		keys := s.stored().with(Keys{"url": s.URL})
		maps.DeleteFunc(keys, func(key string, _ any) bool { return slices.Contains(secretKeys(), key) })
		return keys
	}
	return s.InForce()
}

// InForce returns the settings that a Scheduled site is watched under, defaults included.
func (s Site) InForce() Keys { return inForce(s.watched) }

// Credentials names the secret keys that are set.
func (s Site) Credentials() []string {
	set := s.stored().with(nil)
	if s.watched != nil && !s.Editable() {
		fetch := s.watched.Fetch
		set = Keys{"auth": fetch.Username != "" || fetch.Password != "", "headers": len(fetch.Headers) > 0, "proxy": fetch.Proxy != ""}
	}
	return slices.DeleteFunc(secretKeys(), func(key string) bool { return set[key] == nil || set[key] == false })
}

// inForce returns a site's settings as keys, leaving out credentials and local files.
func inForce(s *monitor.Site) Keys {
	either := func(on bool, ifOn, ifOff string) string {
		if on {
			return ifOn
		}
		return ifOff
	}
	list := func(items []string) []string { return append([]string{}, items...) }
	return Keys{
		"name": s.Name, "url": s.URL, "schedule": s.Schedule.Text(), "paused": s.Paused, "public": s.Public,
		"depth": s.Depth, "scope": either(s.Scope.WholeHost, "host", "path"), "max_pages": s.MaxPages,
		"include": list(s.Scope.Include), "exclude": list(s.Scope.Exclude), "document_hosts": list(s.Scope.DocumentHosts),
		"max_size": size(s.Fetch.MaxSize), "timeout": schedule.FormatDuration(s.Fetch.Timeout),
		"delay": schedule.FormatDuration(s.Delay), "connections": s.Connections,
		"budget":       either(s.Budget == monitor.BudgetAuto, "auto", strconv.Itoa(s.Budget)),
		"verify_every": schedule.FormatDuration(s.VerifyEvery), "fail_after": s.FailAfter,
		"robots": either(s.IgnoreRobots, "ignore", "obey"), "allow_private": s.Fetch.AllowPrivate,
		"select": list(s.Extract.Select), "ignore": list(s.Extract.Ignore), "ignore_text": list(s.Extract.IgnoreText),
		"jq": s.Extract.JQ, "strict": s.Extract.Strict, "render": s.Render, "wait_for": s.WaitFor,
		"keep": either(s.Keep == 0, "forever", schedule.FormatDuration(s.Keep)), "keep_minor": s.KeepMinor,
	}
}

func size(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return decimal(bytes>>20) + "MB"
	}
	return decimal(bytes) + "B"
}
