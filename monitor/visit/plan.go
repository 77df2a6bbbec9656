package visit

import (
	"net/http"
	"strings"
	"time"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

const (
	// Of the documents over largeDocument, one in sampleEvery is verified each period.
	largeDocument = 1 << 20
	sampleEvery   = 8
)

// Plan is how a page is to be asked for.
type Plan struct {
	Head               bool
	ETag, LastModified string
	Role               store.Role
	Start              bool

	answeredBy uint64
}

// HasValidators reports whether the plan has validators for the address with this salted key.
func (p Plan) HasValidators(key uint64) bool {
	return key == p.answeredBy && (p.ETag != "" || p.LastModified != "")
}

// InFull returns the plan that downloads the page whatever its validators say.
func (p Plan) InFull() Plan { return Plan{Role: p.Role, Start: p.Start} }

// PlanFor chooses the cheapest request that can be trusted. A page that is failing or
// unconfirmed has no validators stored, so it is fetched in full.
func PlanFor(page *store.Page, site *Site, verify bool) Plan {
	p := Plan{ETag: string(page.ETag), LastModified: string(page.LastModified), answeredBy: uint64(page.AnsweredBy), Role: page.Role, Start: site.IsStart}
	switch {
	case page.Probe == store.ProbeHeadOnly:
		p.Head = true
	case page.State == store.Queued:
		p.Head = page.Role == store.RolePage && scope.TypeOf(page.URL) == scope.Archive
	case verify, mustReadAgain(page, site.ObeysRobots), site.IsStart && memoryOf(page).Assembled:
		return p.InFull()
	case page.Probe == store.ProbeHead:
		p.Head = p.HasValidators(p.answeredBy)
	}
	return p
}

// VerifyDue reports whether a page is to be downloaded in full, to catch a server that lies.
func VerifyDue(page *store.Page, check store.Check, every time.Duration, now time.Time) bool {
	if every <= 0 {
		return false
	}
	period := every.Seconds()
	if page.Size > largeDocument && formats.MediaType(page.ContentType) != "text/html" {
		period *= sampleEvery
	}
	if check.Flags&store.Verified == 0 {
		// A baseline downloads all pages at once. To spread the later downloads, each page's first
		// period is cut to between a sixteenth and all of it, by the page's key.
		period *= (1 + 15*float64(uint16(page.Key))/(1<<16)) / 16
	}
	return now.Sub(time.Unix(int64(check.FullAt), 0)).Abs().Seconds() >= period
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

// isAssembled reports whether a program made an answer for each visitor, and dated it itself. Such a date
// is the article's, so a notice that comes on every page leaves it as it was.
func isAssembled(header http.Header) bool {
	perVisitor := text.ContainsAny(strings.ToLower(header.Get("Cache-Control")+strings.Join(header["Vary"], ",")), "private", "cookie")
	return perVisitor && header.Get("Etag") == "" && header.Get("Last-Modified") != ""
}

// sameValidators reports whether a response has the validators that are stored, and some are.
func sameValidators(page *store.Page, header http.Header) bool {
	return len(page.ETag)+len(page.LastModified) > 0 && header.Get("Etag") == string(page.ETag) &&
		(len(page.LastModified) == 0 || header.Get("Last-Modified") == string(page.LastModified))
}
