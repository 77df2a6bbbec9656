package service

import (
	"slices"
	"strings"

	"whatsnew/cmd/internal/config"
	"whatsnew/monitor"
	"whatsnew/monitor/scope"
)

// exampleURL stands in for an address where only other keys are to be checked.
const exampleURL = "https://example.org/"

// KeyError returns an error that blames one of a site's keys.
func KeyError(key, message string) error {
	return &config.Error{Problems: []config.Problem{{Key: key, Message: message}}}
}

// draft applies a patch to a site's keys, or to none for the zero Site, and checks the
// result. Of a credential with parts, those that the patch does not name are kept:
// nobody can read them to give them again.
func draft(cfg *config.Config, site Site, patch Keys) (Keys, *monitor.Site, error) {
	stored := site.stored()
	keys := stored.with(patch)
	for _, key := range config.SiteKeys() {
		if parts := patch.Parts(key.Name); key.Input == config.Mapping && len(parts) > 0 {
			keys[key.Name] = lowerCased(stored.Parts(key.Name)).with(lowerCased(parts))
		}
	}
	drafted, err := cfg.SiteFromJSON(keys.JSON())
	if err != nil {
		return nil, nil, err
	}
	drafted.ID = site.ID
	if err := refuseRedirectedSecrets(site, &drafted.Site, patch); err != nil {
		return nil, nil, err
	}

	// A password in the address moves to where it is kept out of sight.
	keys["url"] = config.Literal(drafted.URL)
	if fetch := drafted.Fetch; fetch.Username != "" || fetch.Password != "" {
		keys["auth"] = Keys{"username": config.Literal(fetch.Username), "password": config.Literal(fetch.Password.Reveal())}
	}
	return keys, &drafted.Site, nil
}

func lowerCased(keys Keys) Keys {
	lower := Keys{}
	for key, value := range keys {
		lower[strings.ToLower(key)] = value
	}
	return lower
}

// refuseRedirectedSecrets keeps saved credentials, which nobody may read, from being sent
// to another server to be read there.
func refuseRedirectedSecrets(site Site, drafted *monitor.Site, patch Keys) error {
	moved := patch["proxy"] != nil || isOtherServer(site.URL, drafted.URL)
	loginMoved := !site.Scheduled() || isOtherServer(site.watched.Login.URL, drafted.Login.URL)
	for _, key := range config.SiteKeys() {
		if !key.Credential || !slices.Contains(site.Credentials(), key.Name) {
			continue
		}
		_, given := patch[key.Name]
		if parts := lowerCased(patch.Parts(key.Name)); key.Input == config.Mapping && len(parts) > 0 {
			_, given = parts["password"]
		}
		if !given && (moved || key.Name == "login" && loginMoved) {
			return KeyError(key.Name, "what is saved would go to another server; enter it again, or remove it")
		}
	}
	return nil
}

// isOtherServer reports whether an address has left its origin, other than for https.
func isOtherServer(before, after string) bool {
	before, after = scope.Origin(before), scope.Origin(after)
	return after != before && after != strings.Replace(before, "http:", "https:", 1)
}
