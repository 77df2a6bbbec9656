package monitor

import (
	"net/http"
	"strings"
	"time"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/formats"
	"whatsnew/store"
)

const (
	// Of the documents over largeDocument, one in sampleEvery is verified each period.
	largeDocument = 1 << 20
	sampleEvery   = 8

	// changesToTrustAgain is how many changes validators must be right about after a lie.
	changesToTrustAgain = 3
)

// question is how a page is to be asked for.
type question struct {
	head         bool
	etag         string
	lastModified string
	answeredBy   uint64
	index        bool // a sitemap or feed
	start        bool
}

// validates reports whether the question has validators for the address with this salted key.
func (q question) validates(key uint64) bool {
	return key == q.answeredBy && (q.etag != "" || q.lastModified != "")
}

// inFull returns the question that downloads the page whatever its validators say.
func (q question) inFull() question { return question{index: q.index, start: q.start} }

// ask chooses the cheapest question that can be trusted. A page that is failing or in
// doubt has no validators stored, so it is fetched in full.
func ask(page *store.Page, start, verify bool) question {
	q := question{
		etag: string(page.ETag), lastModified: string(page.LastModified), answeredBy: uint64(page.AnsweredBy),
		index: page.Role != store.RolePage, start: start,
	}
	switch {
	case page.Probe == store.ProbeHeadOnly:
		q.head = true
	case page.State == store.Queued:
		q.head = !q.index && formats.Detect("", page.URL, nil) == formats.Archive
	case verify:
		return q.inFull()
	case page.Probe == store.ProbeHead:
		q.head = q.validates(q.answeredBy)
	}
	return q
}

// verifyDue reports whether a page is to be downloaded in full, to catch a server that lies.
func verifyDue(page *store.Page, check store.Check, every time.Duration, now time.Time) bool {
	if every <= 0 {
		return false
	}
	period := every.Seconds()
	if page.Size > largeDocument && mediaType(page.ContentType) != "text/html" {
		period *= sampleEvery
	}
	if check.Flags&store.Verified == 0 {
		// A baseline downloads all pages at once. Each takes a place of its own in the
		// first period, past the first sixteenth, and so keeps it in later ones.
		period *= (1 + 15*float64(uint16(page.Key))/(1<<16)) / 16
	}
	return now.Sub(time.Unix(int64(check.FullAt), 0)).Seconds() >= period
}

func mediaType(contentType string) string {
	media, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(media))
}

// validators returns those of a response's validators that can be relied on. A page can
// change again within the second of its Last-Modified (RFC 9110, 8.8.2.2).
func validators(header http.Header, now time.Time) (etag, lastModified string) {
	etag, lastModified = header.Get("Etag"), header.Get("Last-Modified")
	if lastModified == "" {
		return etag, ""
	}
	date, ok := fetch.ParseTime(header.Get("Date"))
	if !ok {
		date = now
	}
	if modified, ok := fetch.ParseTime(lastModified); !ok || date.Sub(modified) < time.Second {
		return etag, ""
	}
	return etag, lastModified
}

// sameValidators reports whether a response has the validators that are stored, and some are.
func sameValidators(page *store.Page, header http.Header) bool {
	return len(page.ETag)+len(page.LastModified) > 0 && header.Get("Etag") == string(page.ETag) &&
		(len(page.LastModified) == 0 || header.Get("Last-Modified") == string(page.LastModified))
}
