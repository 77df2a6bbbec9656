package visit

import (
	"context"
	"html"
	"net/http"
	"slices"
	"strings"

	"whatsnew/monitor/discover"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/noise/lang"
	"whatsnew/monitor/text"
)

// appearance is what an HTML answer looks like, if not like a page.
type appearance int

const (
	ordinary  appearance = iota
	blank                // it shows nothing
	challenge            // it asks whether the visitor is a robot
	notFound             // it says so, under a status of success
	signIn               // it is little more than a form for a password
	shell                // scripts fill it
)

// Only a page with little text is suspected: a long one that uses these words is about them.
const (
	briefText = discover.MaxShortText
	frameText = 3000 // a site's header and footer
	errorText = 6000 // an error page comes in the site's whole template
	shellText = 200
	fewLinks  = 5 // of a challenge
)

// The reasons that people are given.
const (
	ShellWarning    = "its text is filled in by scripts; set `render: true` to watch that"
	challengeReason = "the site answers with a bot challenge"
)

// checkAppearance reports whether an HTML body can be the page, and gives the verdict if not.
func checkAppearance(ctx context.Context, r *Result, in *Input, b *body) (v Verdict, isPage bool) {
	looks := in.Site.appearanceOf(ctx, in.Answer, b)
	if looks == shell && b.ContentType != renderedType {
		r.Shell, r.Page.Reason = true, ShellWarning
	}
	hadVersion := in.Page.Version > 0
	switch {
	case looks == ordinary:
	case hadVersion && (b.scanned.TextHash == in.Page.TextHash || in.isLastSeen(b)): // it was accepted before
	case looks == challenge:
		return Verdict{Failed, challengeReason, true}, false
	case looks == notFound && (hadVersion || !in.Site.IsStart):
		return Verdict{Kind: Missing, Reason: `the page says "not found"`}, false
	case looks == blank && hadVersion:
		return Verdict{Kind: Failed, Reason: "the page is blank"}, false
	}
	return v, true
}

// IsSignInForm reports whether an answer is little more than a form for a password.
func (r *Reading) IsSignInForm(ctx context.Context, a *Answer) bool {
	if a.Response == nil || len(a.Body) == 0 {
		return false
	}
	b := r.bodyOf(a, Content)
	return r.scan(b, nil) != nil && b.scanned.PasswordField && r.appearanceOf(ctx, a, b) == signIn
}

// appearanceOf has the body read only if its title, its length or a password field gives cause.
func (r *Reading) appearanceOf(ctx context.Context, a *Answer, b *body) appearance {
	scan := b.scanned
	switch {
	case a.Header.Get("Cf-Mitigated") == "challenge", a.Header.Get("X-Amzn-Waf-Action") != "":
		return challenge
	case scan.TextLen > errorText:
		return ordinary
	case scan.PasswordField && (scan.TextLen <= briefText || lang.SignIn.In(scan.Title)):
		return signIn
	case a.Status == http.StatusOK && titleSaysNotFound(scan.Title):
		return notFound
	case scan.TextLen > briefText && (scan.TextLen > frameText || !scan.Scripts):
		return ordinary
	case !scan.Scripts && len(scan.Links) > fewLinks && !mentionsNotFound(scan.ShortText):
		return ordinary
	}
	doc, err := r.unfiltered(ctx, b)
	if err != nil {
		return ordinary
	}
	return appearanceOfText(scan, doc)
}

func appearanceOfText(scan *discover.Page, doc *extract.Document) appearance {
	var blocks []string
	for i := range doc.Blocks {
		blocks = append(blocks, doc.Blocks[i].Text)
	}
	all := strings.Join(blocks, " ")
	switch brief := len(all) <= briefText; {
	case brief && len(scan.Links) <= fewLinks && (titleChallenges(scan.Title) || lang.ChallengeText.In(all)):
		return challenge
	case brief && (slices.ContainsFunc(doc.Blocks, headingSaysNotFound) || lang.NotFoundText.In(all) ||
		len(blocks) > 0 && saysNotFound(lang.LabelOf(blocks[0]))):
		return notFound
	case scan.Frames:
		return ordinary
	case scan.Scripts && (doc.EmptyMount || all == "" ||
		len(all) <= shellText && (lang.NeedsScripts.In(all) || lang.LabelOf(all).Is(lang.Loading))):
		return shell
	case all == "" && len(scan.Links)+len(doc.Extras) == 0:
		return blank
	}
	return ordinary
}

// titleChallenges looks at a title without the site's name. What follows a colon is part of the page's own.
func titleChallenges(title string) bool {
	first := text.TitleParts(title)[0]
	return lang.LabelOf(first).Is(lang.ChallengeTitle) && !strings.HasPrefix(title, first+": ")
}

func titleSaysNotFound(title string) bool {
	parts := text.TitleParts(title)
	return slices.ContainsFunc([]string{parts[0], parts[len(parts)-1]}, func(part string) bool {
		label := lang.LabelOf(part).Without(lang.Apology).WithoutLast(lang.Apology)
		return label == "#" && strings.Contains(part, "404") || saysNotFound(label)
	})
}

func mentionsNotFound(written string) bool {
	said := text.Clean(html.UnescapeString(written))
	return lang.NotFound.In(said) || lang.NotFoundText.In(said)
}

func headingSaysNotFound(b extract.Block) bool {
	return b.IsHeading && saysNotFound(lang.LabelOf(b.Text))
}

func saysNotFound(label lang.Label) bool {
	label = label.Without(lang.Apology).Without(lang.Apology)
	return lang.Label(strings.TrimLeft(string(label), "# -–:")).Without(lang.Apology).Is(lang.NotFound)
}
