package visit

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/diff"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/noise/lang"
	"whatsnew/monitor/robots"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

// fewestReplaced is how many different pages one body must replace to be taken for an outage.
const fewestReplaced = 3

// checkReplacement deals with news that has swept most of a page away. The body may be a placeholder
// that other pages have too, or what the site serves for any unknown address; asking shows which.
func checkReplacement(ctx context.Context, in *Input, r Result, before *extract.Document, d compare.Difference) Result {
	const shortestHeld = 200 // below this length, halving is what an ordinary edit does
	b := in.Answer.body
	shrunk := d.OldLength >= shortestHeld && d.NewLength*2 < d.OldLength
	renamed := before.Title != b.doc.Title || headingOf(before) != headingOf(b.doc)
	asksToSignIn := b.scanned != nil && b.scanned.PasswordField && b.doc.AsksForName && d.Lost()*2 >= d.OldLength && d.OldLength > 0
	if b.scanned != nil && (shrunk || asksToSignIn || d.Lost()*4 >= d.OldLength*3 && (renamed || r.Page.NoIndex != in.Page.NoIndex)) {
		opening := openingOf(b.doc)
		r.ReplacementKey = xxhash.Sum64String(text.WithoutNumbers(opening))
		seen := in.Replacement
		if seen == nil && in.Site.MayPostpone {
			return refuse(in, r, Verdict{Kind: Replaced})
		} else if seen == nil || seen.Key != r.ReplacementKey {
			seen = &Replacement{Pages: 1}
		}
		outage := Verdict{Failed, fmt.Sprintf("many pages answer with one and the same page: %q", text.Clip(opening, 160)), true}
		switch {
		case seen.Pages >= fewestReplaced && seen.IsMost:
			return refuse(in, r, outage)
		case !in.Site.IsStart && r.needs(in, NeedProbe):
			return r
		case isLikeUnknownAddress(ctx, in):
			return refuse(in, r, Verdict{Kind: Missing, Reason: "it answers as an address that does not exist does"})
		case seen.Pages >= fewestReplaced && !in.Site.IsStart:
			return refuse(in, r, outage)
		case in.Site.IsSignInForm(ctx, in.Answer) && b.doc.AsksForName:
			return refuse(in, r, Verdict{Failed, "it answers with a login form", true})
		case len(opening) == d.NewLength+len(b.doc.Content())-1 && (renamed || seen.Pages > 1) && !b.doc.Strict && lang.Outage.In(opening):
			return refuse(in, r, Verdict{Kind: Failed, Reason: "it says only: " + opening})
		}
	}
	if shrunk && in.Page.Unconfirmed != store.SeemsShrunk {
		return refuse(in, r, Verdict{Kind: Shrunk, Reason: "its text has shrunk to under half; the next pass will tell whether that lasts"})
	}
	return r
}

func headingOf(doc *extract.Document) string {
	for i := range doc.Blocks {
		if b := &doc.Blocks[i]; b.IsHeading && b.Surroundings == "" {
			return b.Text
		}
	}
	return ""
}

// openingOf returns a page's content, up to the block that reaches 400 bytes.
func openingOf(doc *extract.Document) string {
	const enough = 400
	var blocks []string
	for length, i := 0, 0; i < len(doc.Blocks) && length < enough; i++ {
		if b := &doc.Blocks[i]; b.Surroundings == "" {
			blocks, length = append(blocks, b.Text), length+len(b.Text)
		}
	}
	return strings.Join(blocks, " ")
}

// isLikeUnknownAddress reports whether the page says what an address that can't exist does, its own name aside.
func isLikeUnknownAddress(ctx context.Context, in *Input) bool {
	const alike, akin = 0.75, 0.3
	if in.Probe == nil || in.Probe.Response == nil || in.Probe.Status != http.StatusOK || len(in.Probe.Body) == 0 {
		return false
	}
	unknown, err := in.Site.document(ctx, in.Site.bodyOf(in.Probe, Content))
	if err != nil {
		return false
	}
	page, other := diff.Vocabulary{}, diff.Vocabulary{}
	page.Add(openingOf(in.Answer.body.doc))
	other.Add(openingOf(unknown))
	// A wiki says "no longer" of a deleted page and "not yet" of an unknown one, and keeps robots off both in the same way.
	own, probe := in.Answer.body.scanned, in.Site.scan(in.Probe.body, nil)
	sameRobots := probe != nil && slices.Equal(own.Robots, probe.Robots) && robots.Directives(own.Robots...).NoIndex && !in.Page.NoIndex
	return page.Overlap(other) >= alike || sameRobots && page.Overlap(other) >= akin
}
