package service

import (
	"bytes"
	"encoding/json"
	"maps"

	"whatsnew/cmd/internal/config"
)

// Keys is a site's keys, as the configuration file spells them.
type Keys map[string]any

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
	keys := Keys{}
	for key, value := range typed {
		if known, ok := config.FindSiteKey(key); ok {
			key = known.Name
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

// Parts returns the value of a key that is a mapping, or nil.
func (k Keys) Parts(key string) Keys {
	if parts, ok := k[key].(Keys); ok {
		return parts
	}
	parts, _ := k[key].(map[string]any)
	return parts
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
// one from the file. Neither holds secrets.
func (s Site) Settings() Keys {
	if !s.Editable() && s.Scheduled() {
		return s.InForce()
	}
	keys := s.stored().with(Keys{"url": s.URL})
	for _, secret := range s.Credentials() {
		delete(keys, secret)
	}
	return keys
}

// InForce returns the settings that a Scheduled site is watched under, defaults included.
func (s Site) InForce() Keys { return s.watched.Settings().InForce() }

// Credentials names the secret keys that are set.
func (s Site) Credentials() []string {
	names, stored := []string{}, s.stored()
	if !s.Editable() && s.Scheduled() {
		return append(names, s.watched.Settings().SecretsSet()...)
	}
	for _, key := range config.SiteKeys() {
		if key.Secret && stored[key.Name] != nil {
			names = append(names, key.Name)
		}
	}
	return names
}
