// Package visit works out what an answer means for a page. Decide is a function of its input:
// it does no I/O and takes no lock. Where it must know more, it says what, and is called again.
package visit

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/frontier"
	"whatsnew/monitor/noise"
	"whatsnew/monitor/render"
	"whatsnew/store"
)

// Site is what a visit must know of its site and its pass.
type Site struct {
	Reading
	Bounds      *frontier.Bounds
	IsStart     bool // the page is the start page
	StartFailed bool
	MaxSize     int64
	ObeysRobots bool
	// Salt goes into the hashes by which a page is known to be unchanged, so that each
	// page is read again when a setting that can make it unreadable is edited.
	Salt uint64
	// Setup is a hash of the settings that alter what the site serves, or 0 if there are none.
	Setup       uint64
	MayAskAgain bool // a second look is allowed
	MayPostpone bool // the site has other pages, and the budget has room
	Places      []noise.Place
	Reported    []int64 // the ids of the places that someone wants reported all the same
}

// Answer is where asking for an address led.
type Answer struct {
	*fetch.Response        // nil if the asking failed or stopped short
	URL             string // the address that answered, or that was not asked
	Elsewhere       bool   // URL is another page's than the one asked for
	Permanent       bool   // and every redirect on the way there said so
	Conditional     bool   // the validators were sent
	Head            bool
	Forbidden       string // the line of robots.txt that stopped the asking
	Err             error
	Rendered        *render.Page // what the browser made of it

	body *body // made on first use
}

// Input is all that Decide goes by. The fields after Now are filled in as Decide asks for them.
type Input struct {
	Site   Site
	Page   store.Page
	Check  store.Check
	Plan   Plan
	Answer *Answer
	Now    time.Time

	Have        Need
	Previous    *store.Body // the page's last version, or for a picture its fingerprint
	StoredLinks []byte
	SeenImages  bool            // all of the page's images have been met on other pages
	Unknown     map[string]bool // those of Result.Ask that are no pages of the site yet
	Looks       []*Answer       // the page, asked for again; fewer than two if that failed
	Probe       *Answer         // an address beside the page's that can't exist
	Replacement *Replacement    // set when the page is asked for after it was Replaced

	previous *body
}

// Need is something that Decide must be given.
type Need uint8

// The needs, by the field of Input that meets them.
const (
	NeedPrevious Need = 1 << iota
	NeedStoredLinks
	NeedSeenImages // of Result.Ask
	NeedUnknown    // of Result.Ask
	NeedLooks
	NeedProbe
)

// Replacement is what a pass has seen of a body that replaced a page.
type Replacement struct {
	Key    uint64
	Pages  int  // that it has replaced
	IsMost bool // those are most of the pages visited so far
}

// Result is all that one visit found. With a Need, only Ask is set besides.
type Result struct {
	Need Need
	Ask  []string

	Verdict
	Page   store.Page // as the visit leaves it
	Landed string     // the address that answered, if it was another page's

	Links       []frontier.Link // to take in
	Dropped     []string        // links that the page no longer has
	StoredLinks *store.Links
	Version     *store.Packed
	Picture     *store.Picture
	Pending     *store.Pending
	Mention     string // a line that names the version's minor difference

	Learnt, Unlearnt []noise.Place
	ReplacementKey   uint64

	Altered        bool // its content or its links differ, so it was worth the visit
	SameValidators bool // it came with the validators that were stored
	Remarks
}

// Remarks are what a site's subscribers may need to hear of a page.
type Remarks struct {
	Shell     bool // scripts fill it
	Garbled   bool // it is not valid in its charset
	Unindexed bool // it is skipped for saying noindex
	NoFollow  bool // its nofollow has kept the site's pages from being found
}

// needs reports whether the input lacks something. If so, it replaces the whole result by one that asks
// for it, and the caller must return at once.
func (r *Result) needs(in *Input, need Need, ask ...string) bool {
	if in.Have&need == 0 {
		*r = Result{Need: need, Ask: ask}
	}
	return r.Need != 0
}

// Decide works out what the answer means. An error is ctx's, or says that a version could not be packed.
func Decide(ctx context.Context, in *Input) (Result, error) {
	a := in.Answer
	r := Result{Page: in.Page, Verdict: Classify(&in.Page, a, &in.Site)}
	if a.Elsewhere {
		r.Landed = a.URL
	}
	if (r.Kind == Moved || r.Kind == Content) && leadsToSignIn(ctx, in) {
		r.Verdict = Verdict{Kind: Failed, Reason: "it redirects to a login form at " + a.URL}
	}
	var err error
	switch r.Kind {
	case Moved:
		r.setLinks(in, []frontier.Link{{URL: r.Landed, Kind: frontier.Embedded}})
	case Content, MetadataOnly:
		r, err = read(ctx, in, r)
	case Unchanged:
		if r.holdStill(in); isFromSchema3(&in.Page) && in.Previous != nil {
			r, err = reread(ctx, in, r)
		}
	}
	if err == nil {
		err = ctx.Err()
	}
	if r.Need != 0 || err != nil || r.Kind == Content || r.Kind == MetadataOnly {
		return r, err
	}
	return r.withoutBody(in), nil
}

// Rejected returns the result for a page that is not asked for, or could not be read.
func Rejected(in *Input, v Verdict) Result { return Result{Page: in.Page, Verdict: v}.withoutBody(in) }

func (r Result) withoutBody(in *Input) Result {
	if kind := transition(&r.Page, r.Verdict, &in.Site); kind != "" {
		r.Pending = &store.Pending{
			PageID: in.Page.ID, Kind: kind, DetectedAt: in.Now, FromVersion: in.Page.Version, TextBefore: in.Page.TextHash, Target: r.Landed,
		}
	}
	return r
}

// refuse returns the result for a body that is not accepted. It leaves the page as it was.
func refuse(in *Input, r Result, v Verdict) Result {
	return Result{Page: in.Page, Verdict: v, Landed: r.Landed, ReplacementKey: r.ReplacementKey}
}

// remember alters the page's memory.
func (r *Result) remember(alter func(*memory)) {
	m := memoryOf(&r.Page)
	alter(&m)
	if r.Page.Memory = nil; len(m.Earlier)+len(m.Refilled)+len(m.Varying) > 0 || m.Setup != 0 || m.Obeyed || m.Assembled {
		r.Page.Memory, _ = json.Marshal(m) // plain values always can be
	}
}

// holdStill counts a visit that found nothing altered.
func (r *Result) holdStill(in *Input) {
	if in.Page.Memory == nil {
		return
	}
	r.remember(func(m *memory) {
		for i := range m.Varying {
			m.Varying[i].Still++
		}
	})
}

// accept notes the body and its validators as the page's latest.
func (r *Result) accept(in *Input, b *body, hash int64) {
	a, page := in.Answer, &r.Page
	page.URL, page.BodyHash, page.Size, page.ContentType = in.Page.URL, hash, int64(len(b.served)), b.ContentType
	page.ETag, page.LastModified, page.Length, page.AnsweredBy = nil, nil, a.Length, in.answeredBy()
	if page.MarkupHash = hash; b.scanned != nil {
		page.MarkupHash = b.scanned.MarkupHash ^ int64(in.salt())
	} else if b.kind == formats.HTML {
		page.MarkupHash = in.Page.MarkupHash
	}
	page.Unconfirmed = store.NothingUnconfirmed
	if page.State == store.Failing || slices.ContainsFunc(r.Links, func(l frontier.Link) bool { return l.Kind == frontier.PerRequest }) {
		page.BodyHash = 0 // so that the next answer is read again
		return
	}
	page.FailureCount = 0
	if b.ContentType != renderedType { // an unchanged shell says nothing of what its scripts fetch
		if etag, lastModified := validators(a.Header, in.Now); etag != "" || lastModified != "" {
			page.ETag, page.LastModified = []byte(etag), []byte(lastModified)
		}
	}
	if assembled := in.Site.IsStart && isAssembled(a.Header); assembled || page.Memory != nil {
		r.remember(func(m *memory) { m.Assembled = assembled })
	}
	if r.Kind == MetadataOnly {
		page.Probe, page.Size = store.ProbeHeadOnly, max(a.Length, 0)
	} else if page.Probe == store.ProbeHeadOnly {
		page.Probe = store.ProbeConditional
	}
}
