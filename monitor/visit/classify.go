package visit

import (
	"fmt"
	"net/http"
	"strings"

	"whatsnew/monitor/formats"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

// Kind is what an answer says of a page.
type Kind int

// The kinds of answer.
const (
	Unchanged    Kind = iota // without a download
	Undecided                // HEAD could not tell
	Content                  // a body to compare
	MetadataOnly             // a file known by its date and size alone
	Replaced                 // by a body that may not be the page, so it is asked for again after some others
	Shrunk                   // held until the next pass confirms it
	Moved                    // it redirects to another page of the site, which stands for it
	Missing                  // gone, if the next pass says so too
	Gone
	Failed
	Skipped
	Forbidden // skipped because of robots.txt or a noindex that names whatsnew
	NoPage    // an image, a script or the like, or an address that leads somewhere else each time
)

// Verdict is an answer's kind, with the reason that people are given.
type Verdict struct {
	Kind    Kind
	Reason  string
	Refusal bool // the host refused, challenged or erred
}

// Classify says what an answer means, as far as its status and headers tell.
func Classify(page *store.Page, a *Answer, site *Site) Verdict {
	switch {
	case a.Err != nil && a.Head && page.Probe != store.ProbeHeadOnly:
		return Verdict{Kind: Undecided}
	case a.Err != nil:
		return Verdict{Failed, a.Err.Error(), true}
	case a.Forbidden != "" && a.Elsewhere && page.Version > 0:
		return Verdict{Kind: Failed, Reason: "it redirects to " + a.URL + ", which robots.txt forbids"}
	case a.Forbidden != "":
		return Verdict{Kind: Forbidden, Reason: ForbiddenReason(a.Forbidden)}
	}
	if a.Elsewhere {
		if v, decided := classifyRedirect(page, a, site); decided {
			return v
		}
	}
	switch status := a.Status; {
	case status == http.StatusNotModified && a.Conditional:
		return Verdict{Kind: Unchanged}
	case a.Head && status != http.StatusOK:
		return Verdict{Kind: Undecided}
	case status == http.StatusGone:
		return Verdict{Kind: Gone, Reason: statusText(status)}
	case status == http.StatusNotFound:
		return Verdict{Kind: Missing, Reason: statusText(status)}
	case status != http.StatusOK && status != http.StatusNonAuthoritativeInfo:
		refusal := status >= 500 || status == http.StatusTooManyRequests || status == http.StatusForbidden ||
			status == http.StatusUnauthorized
		return Verdict{Failed, statusText(status), refusal}
	}
	return classifySuccess(page, a, site)
}

func classifySuccess(page *store.Page, a *Answer, site *Site) Verdict {
	sameLength := a.Length < 0 || page.Length < 0 || a.Length == page.Length
	if a.Head && sameLength && sameValidators(page, a.Header) && uint64(page.AnsweredBy) == scope.Key(a.URL)^site.Salt {
		return Verdict{Kind: Unchanged}
	}
	tooLarge := a.TooLarge || a.Head && a.Length > site.MaxSize
	if page.Role == store.RolePage {
		switch kind := formats.Detect(a.Header.Get("Content-Type"), a.URL, a.Body); {
		case kind == formats.Asset && !site.IsStart && page.Version == 0:
			return Verdict{Kind: NoPage, Reason: scope.Asset.Explain()}
		case kind == formats.Archive:
			return classifyFile(a, "an archive or a program")
		case tooLarge:
			return classifyFile(a, "larger than max_size")
		}
	}
	switch {
	case page.Role == store.RolePicture && (a.TooLarge || a.Head && a.Length > MaxPictureSize):
		return classifyFile(a, "a picture of over 10 MB")
	case a.Head:
		return Verdict{Kind: Undecided}
	case tooLarge:
		return Verdict{Kind: Failed, Reason: "it is too large"}
	case len(a.Body) == 0:
		return Verdict{Kind: Failed, Reason: "the answer is empty"}
	}
	return Verdict{Kind: Content}
}

func classifyFile(a *Answer, what string) Verdict {
	if metadataOf(a) == nil {
		return Verdict{Kind: Failed, Reason: "it is " + what + ", and its server gives no date or size to watch"}
	}
	return Verdict{Kind: MetadataOnly, Reason: "compared by date and size: it is " + what}
}

// metadataOf returns the text that stands for a file that is not downloaded.
func metadataOf(a *Answer) (lines []byte) {
	if modified := a.Header.Get("Last-Modified"); modified != "" {
		lines = fmt.Appendf(lines, "Modified: %s\n", text.Line(modified))
	} else if etag := a.Header.Get("Etag"); etag != "" {
		lines = fmt.Appendf(lines, "ETag: %s\n", text.Line(etag))
	}
	if a.Length >= 0 {
		lines = fmt.Appendf(lines, "Size: %d bytes\n", a.Length)
	}
	return lines
}

// classifyRedirect decides the redirects that say something of the page asked for. After
// any other, what came is compared under that page's address.
func classifyRedirect(page *store.Page, a *Answer, site *Site) (v Verdict, decided bool) {
	reason, refused := "it redirects to "+a.URL, site.Bounds.OutOfScope(a.URL)
	switch {
	case page.Role != store.RolePage && a.Response != nil:
		return v, false
	case page.Reason == wanderingReason && !a.Permanent:
		return Verdict{Kind: NoPage, Reason: wanderingReason}, true
	case isHome(a.URL, site) && !isHome(page.URL, site) && page.Version > 0:
		return Verdict{Kind: Missing, Reason: "it redirects to the home page"}, true
	case site.IsStart:
		// A site that has gone to another domain gets a notice, and keeps its scope.
		if !a.Permanent || !site.Bounds.IsFirst && !scope.SameDomain(a.URL, site.Bounds.Root) {
			return v, false
		}
	case refused != "" && a.Response == nil && page.Version == 0:
		return Verdict{Kind: Skipped, Reason: reason + ": " + refused.Explain()}, true
	case refused != "" && a.Response == nil && a.Permanent && refused != scope.Action:
		return Verdict{Kind: Missing, Reason: reason + ", outside the site"}, true
	case refused != "" && a.Response == nil:
		return Verdict{Kind: Failed, Reason: reason + ", outside the site"}, true
	case refused != "" || !a.Permanent && a.Response != nil:
		return v, false
	}
	if a.Response != nil && a.Status != http.StatusOK {
		return v, false // a move to a broken address is no move
	}
	return Verdict{Kind: Moved, Reason: reason}, true
}

// isHome reports whether an address is a domain's front page or, for other pages than
// the start page, the site's.
func isHome(url string, site *Site) bool {
	_, path, query := scope.Split(url)
	return path == "/" && query == "" || !site.IsStart && !site.Bounds.IsFirst && scope.Key(url) == scope.Key(site.Bounds.Root)
}

// ForbiddenReason quotes the line of robots.txt that forbids an address.
func ForbiddenReason(line string) string { return "robots.txt forbids it (" + text.Line(line) + ")" }

func statusText(status int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
}

// WorthFollowing reports whether to ask the address that a page redirects to. Watched says whether that is a watched page of the site.
func WorthFollowing(page *store.Page, a *Answer, site *Site, watched func() bool) bool {
	live, refused := page.Version > 0 && page.State != store.Removed, site.Bounds.OutOfScope(a.URL)
	switch {
	case page.Role != store.RolePage:
		return true
	case !site.IsStart && isHome(a.URL, site) && !isHome(page.URL, site):
		return false
	case !site.IsStart && refused != "":
		// Documents are often handed over to a storage host.
		document := scope.IsFile(page.URL) || live && formats.Detect(page.ContentType, page.URL, nil) != formats.HTML
		return document || scope.SameAddress(page.URL, a.URL) || scope.IsFile(a.URL) && scope.SameDomain(page.URL, a.URL)
	case a.Permanent && !live && refused == "":
		return !watched() // the page there is checked in its own right
	}
	return true
}
