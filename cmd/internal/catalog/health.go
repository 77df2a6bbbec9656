package catalog

import "whatsnew/store"

// Health sums up how the watching of a site stands.
type Health string

// The states of health.
const (
	Healthy     Health = "healthy"
	Troubled    Health = "troubled" // its last pass could not read the start page, or has a warning
	Failing     Health = "failing"  // subscribers have been told
	Waiting     Health = "waiting"  // for its first pass to finish
	Paused      Health = "paused"
	Unscheduled Health = "unscheduled" // stored, but not among the catalog's Sites
)

// Healths returns the states of health, the worst first.
func Healths() []Health { return []Health{Failing, Troubled, Waiting, Healthy, Paused, Unscheduled} }

// InTrouble reports whether the site needs looking at.
func (h Health) InTrouble() bool { return h == Failing || h == Troubled }

// HealthOf returns a stored site's health; site is the catalog's, or nil.
func HealthOf(site *Site, stored store.SiteStatus) Health {
	switch {
	case site == nil:
		return Unscheduled
	case site.Paused:
		return Paused
	case stored.Failing:
		return Failing
	case stored.LastPass == nil:
		return Waiting
	case stored.LastPass.Failure != "" || stored.LastPass.Warning != "":
		return Troubled
	}
	return Healthy
}
