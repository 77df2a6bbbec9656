package digest

import (
	"time"

	"whatsnew/store"
)

// Sample returns made-up changes, for trying out a destination or a template. Their ids are 0.
func Sample(now time.Time) []store.Change {
	changes := []store.Change{{
		Kind: store.KindNew, URL: "https://example.org/news/hello", Title: "This is a test",
		Edits: []store.Edit{{New: "Digests reach this destination. The pages in this one are made up; real ones will look like it."}},
	}, {
		Kind: store.KindChanged, URL: "https://example.org/library/hours", Title: "Opening hours",
		Edits: []store.Edit{
			{Heading: "Reading room", Old: "The reading room closes at 18:00 on weekdays.", New: "The reading room closes at 20:00 on weekdays."},
			{Heading: "Café", New: "The café now also opens on Sundays."},
		},
	}, {
		Kind: store.KindRemoved, URL: "https://example.org/events/summer-fair", Title: "Summer fair",
	}}
	for i := range changes {
		changes[i].Site, changes[i].DetectedAt = "whatsnew test", now
	}
	return changes
}
