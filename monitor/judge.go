package monitor

import (
	"fmt"
	"net/http"
	"strings"

	"whatsnew/monitor/formats"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// meaning is what an answer says of a page.
type meaning int

const (
	unchanged meaning = iota // without a download
	download                 // HEAD could not tell
	content                  // a body to compare
	measured                 // a file known by its date and size alone
	shrunk                   // held until the next pass confirms it
	moved                    // it redirects to another page of the site, which stands for it
	missing                  // gone, if the next pass says so too
	gone
	failed
	skipped
	forbidden // skipped because of robots.txt
	asset
)

type verdict struct {
	meaning meaning
	reason  string
	refusal bool // the host refused, challenged or erred
}

// setting is what judge must know of the site.
type setting struct {
	start   bool         // the page is the start page
	root    string       // the address that sets the scope; "" before the first visit
	refused scope.Reason // why the address that answered is no part of the site
	salt    uint64
	maxSize int64
}

// judge says what an answer means, as far as its status and headers tell.
func judge(page *store.Page, a *answer, in setting) verdict {
	switch {
	case a.err != nil && a.head && page.Probe != store.ProbeHeadOnly:
		return verdict{meaning: download}
	case a.err != nil:
		return verdict{failed, a.err.Error(), true}
	case a.forbidden != "" && a.elsewhere && page.Version > 0:
		return verdict{meaning: failed, reason: "it redirects to " + a.url + ", which robots.txt forbids"}
	case a.forbidden != "":
		return verdict{meaning: forbidden, reason: forbiddenReason(a.forbidden)}
	}
	if a.elsewhere {
		if v, decided := judgeRedirect(page, a, in); decided {
			return v
		}
	}
	switch status := a.Status; {
	case status == http.StatusNotModified && a.conditional:
		return verdict{meaning: unchanged}
	case a.head && status != http.StatusOK:
		return verdict{meaning: download}
	case status == http.StatusGone:
		return verdict{meaning: gone, reason: statusText(status)}
	case status == http.StatusNotFound:
		return verdict{meaning: missing, reason: statusText(status)}
	case status != http.StatusOK && status != http.StatusNonAuthoritativeInfo:
		refusal := status >= 500 || status == http.StatusTooManyRequests || status == http.StatusForbidden || status == http.StatusUnauthorized
		return verdict{failed, statusText(status), refusal}
	}
	return judgeSuccess(page, a, in)
}

func judgeSuccess(page *store.Page, a *answer, in setting) verdict {
	sameLength := a.Length < 0 || page.Length < 0 || a.Length == page.Length
	if a.head && sameLength && sameValidators(page, a.Header) && uint64(page.AnsweredBy) == scope.Key(a.url)^in.salt {
		return verdict{meaning: unchanged}
	}
	tooLarge := a.TooLarge || a.head && a.Length > in.maxSize
	if page.Role == store.RolePage {
		switch kind := formats.Detect(a.Header.Get("Content-Type"), a.url, a.Body); {
		case kind == formats.Asset && !in.start && page.Version == 0:
			return verdict{meaning: asset, reason: scope.Asset.Explain()}
		case kind == formats.Archive:
			return judgeFile(a, "an archive or a program")
		case tooLarge:
			return judgeFile(a, "larger than max_size")
		}
	}
	switch {
	case a.head:
		return verdict{meaning: download}
	case tooLarge:
		return verdict{meaning: failed, reason: "it is larger than a sitemap may be"}
	case len(a.Body) == 0:
		return verdict{meaning: failed, reason: "the answer is empty"}
	}
	return verdict{meaning: content}
}

func judgeFile(a *answer, what string) verdict {
	if measure(a) == nil {
		return verdict{meaning: failed, reason: "it is " + what + ", and its server gives no date or size to watch"}
	}
	return verdict{meaning: measured, reason: "compared by date and size: it is " + what}
}

// measure returns the text that stands for a file that is not downloaded.
func measure(a *answer) (text []byte) {
	if modified := a.Header.Get("Last-Modified"); modified != "" {
		text = fmt.Appendf(text, "Modified: %s\n", plain(modified))
	} else if etag := a.Header.Get("Etag"); etag != "" {
		text = fmt.Appendf(text, "ETag: %s\n", plain(etag))
	}
	if a.Length >= 0 {
		text = fmt.Appendf(text, "Size: %d bytes\n", a.Length)
	}
	return text
}

// judgeRedirect decides the redirects that say something of the page asked for. After
// any other, what came is compared under that page's address.
func judgeRedirect(page *store.Page, a *answer, in setting) (v verdict, decided bool) {
	reason := "it redirects to " + a.url
	switch {
	case page.Role != store.RolePage && a.Response != nil:
		return v, false
	case isHome(a.url, in) && !isHome(page.URL, in) && page.Version > 0:
		return verdict{meaning: missing, reason: "it redirects to the home page"}, true
	case in.start:
		// A site that has gone to another domain gets a notice, and keeps its scope.
		if !a.permanent || in.root != "" && !scope.SameDomain(a.url, in.root) {
			return v, false
		}
	case in.refused != "" && a.Response == nil && page.Version == 0:
		return verdict{meaning: skipped, reason: reason + ": " + in.refused.Explain()}, true
	case in.refused != "" && a.Response == nil && a.permanent && in.refused != scope.Action:
		return verdict{meaning: missing, reason: reason + ", outside the site"}, true
	case in.refused != "" && a.Response == nil:
		return verdict{meaning: failed, reason: reason + ", outside the site"}, true
	case in.refused != "" || !a.permanent && a.Response != nil:
		return v, false
	}
	if a.Response != nil && a.Status != http.StatusOK {
		return v, false // a move to a broken address is no move
	}
	return verdict{meaning: moved, reason: reason}, true
}

// isHome reports whether an address is a domain's front page or, for other pages than
// the start page, the site's.
func isHome(url string, in setting) bool {
	_, path, query := scope.Split(url)
	return path == "/" && query == "" || !in.start && in.root != "" && scope.Key(url) == scope.Key(in.root)
}

func forbiddenReason(line string) string { return "robots.txt forbids it (" + plain(line) + ")" }

func statusText(status int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
}

// standing is what transition must know of the site.
type standing struct {
	start       bool
	alone       bool // the site is this one page
	startFailed bool
}

// transition moves a page to the state that a verdict other than content or measured
// puts it in, and returns the kind of difference that this makes, if it makes one.
func transition(page *store.Page, v verdict, site standing) (kind store.Kind) {
	if v.meaning == unchanged {
		return ""
	}
	if (v.meaning == missing || v.meaning == gone) && page.Version > 0 && (site.startFailed || site.start && !site.alone) {
		v.meaning = failed // the site is down, which says nothing of its pages
	}
	live, doubt := page.Version > 0 && page.State != store.Removed, page.Doubt
	page.ETag, page.LastModified, page.BodyHash = nil, nil, 0
	page.Reason, page.Doubt = plain(v.reason), store.NoDoubt
	strikes := page.Strikes
	page.Strikes = 0

	switch v.meaning {
	case shrunk:
		page.State, page.Doubt = store.Watched, store.DoubtShrunk
	case skipped, forbidden, asset:
		if page.State != store.Removed {
			page.State = store.Skipped
		}
		if v.meaning == asset {
			page.Role = store.RoleAsset
		}
	case failed:
		if page.State != store.Removed {
			page.State, page.Strikes = store.Failing, strikes+1
		}
	case moved:
		page.State = store.Removed
		if live {
			kind = store.KindMoved
		} else if page.Version == 0 {
			page.State = store.Skipped
		}
	case missing, gone:
		switch {
		case page.Version == 0:
			page.State = store.Failing
			if page.Arrival == store.ArrivedQuietly && (!site.start || site.alone) && !site.startFailed {
				page.Arrival = store.ArrivedBeneath // it was not there, so it is new if it comes
			}
		case !live:
		case v.meaning == gone || doubt == store.DoubtMissing:
			page.State, kind = store.Removed, store.KindRemoved
		default:
			page.State, page.Doubt, page.Strikes = store.Failing, store.DoubtMissing, strikes+1
		}
	}
	return kind
}

// plain makes text from a server fit to store and to show: one line of valid UTF-8, of bounded length.
func plain(text string) string {
	const limit = 1000
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' || r >= 0x7f && r < 0xa0 {
			return ' '
		}
		return r
	}, text)
}
