package compare

import (
	"net/http"
	"strings"

	"whatsnew/monitor/discover"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/phrase"
)

// Suspicion is a reason to doubt that an HTML answer is the page that was asked for.
type Suspicion int

// The suspicions.
const (
	None      Suspicion = iota
	Blank               // it shows nothing
	Challenge           // it asks whether the visitor is a robot
	Soft404             // it says "not found" under a status of success
	Login               // it is little more than a form for a password
	Shell               // scripts fill it
)

// Only a page with little text is suspected: a long one that uses these words is about them.
const (
	briefText = 1200
	errorText = 6000 // an error page comes in the site's whole template
	shellText = 200
)

var (
	challengeTitle = phrase.Pattern(`^(?:just a moment|one moment,? please|attention required|access denied|access to this page has been denied|` +
		`pardon our interruption|are you (?:a )?(?:human|robot)|(?:human|bot) verification|robot check|security check(?:point)?|vercel security checkpoint|` +
		`ddos-guard|checking your browser.*|making sure you.re not a bot|verifying (?:that )?you are human|request rejected|client challenge|captcha)\W*(?:$|[-|–] )`)
	challengeText = phrase.Pattern(`checking (?:your browser|if the site connection is secure)|verify(?:ing)? (?:that )?you(?: are|'re|’re) (?:a )?(?:human|not a (?:ro)?bot)|` +
		`enable javascript and cookies to continue|please enable js and disable any ad ?blocker|unusual traffic from your|incapsula incident id|` +
		`(?:sure|confirm|prove) (?:that )?you(?: are|'re|’re) (?:(?:a )?human|not a (?:ro)?bot)|complete the security check to|your request is being verified`)

	notFound = `(?:(?:oops|sorry|whoops|uh.oh)\W+)?(?:(?:error |http )?404(?: error)?\W*)?(?:(?:the |this |that )?(?:page|file|article|product|document|content) ` +
		`(?:was |is )?(?:not found|(?:could not|couldn.t|cannot|can.t) be found|does(?: not|n.t) exist)|not found|` +
		`seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página (?:no|não) encontrada|pagina (?:non trovata|niet gevonden)|` +
		`страница не найдена|页面不存在|页面未找到|ページが見つかりません)`
	notFoundTitle = phrase.Pattern(`^(?:` + notFound + `|(?:error )?404(?: error)?)[.!]*$`)
	notFoundText  = phrase.Pattern(`(?:page|url) (?:that )?you(?: are|'re|’re| were)? (?:requested|looking for) ` +
		`(?:was not found|(?:could not|couldn.t|cannot|can.t) be found|does(?: not|n.t) exist|no longer exists)|` +
		`we (?:could not|couldn.t|cannot|can.t) find (?:the|that|this) page`)
	// A heading is known by the capital, or the end of the text, that follows it.
	notFoundOpening = phrase.Pattern(`^(?i:` + notFound + `)[.!]*(?:$| \P{Ll})`)
	notFoundHeading = phrase.Pattern(`^.{0,300}\bPage [Nn]ot [Ff]ound[.!]*(?:$| \P{Ll})`)
	titleBreak      = phrase.Pattern(` [-|–—·•»:]+ |: `)

	outageText = phrase.Pattern(`(?:down for|unavailable for|offline for|under|undergoing|performing) (?:some )?(?:scheduled |routine |planned )?maintenance|` +
		`maintenance mode|wartungsarbeiten|wartungsmodus|en maintenance|en mantenimiento|error establishing a database connection|` +
		`critical error on this website|fatal error:|internal server error|bad gateway|gateway time-?out|service (?:temporarily )?unavailable`)

	needsScripts = phrase.Pattern(`(?:enable|turn on|activate) javascript|(?:requires|needs|without) javascript|javascript (?:is (?:required|disabled)|must be)|^loading\W*$`)
)

// Suspect says what an HTML answer looks like, if not like a page.
func Suspect(status int, header http.Header, page *discover.Page) Suspicion {
	title, text := strings.ToLower(page.Title), ""
	brief := page.TextLen <= briefText
	if brief {
		text = strings.ToLower(page.Opening)
	}
	switch {
	case header.Get("Cf-Mitigated") == "challenge", header.Get("X-Amzn-Waf-Action") != "":
		return Challenge
	case brief && len(page.Links) <= 5 && (challengeTitle().MatchString(title) || !page.PasswordField && asksForProof(text)):
		return Challenge
	case page.PasswordField && (brief || page.TextLen <= errorText && phrase.ContainsAny(title, "log in", "login", "log on", "sign in", "sign-in", "anmeld", "connexion")):
		return Login
	case status == http.StatusOK && page.TextLen <= errorText && (titleSaysNotFound(title) || brief && textSaysNotFound(page.Opening, text)):
		return Soft404
	case page.Frames:
		return None
	case page.Scripts && page.TextLen <= shellText && (page.TextLen == 0 || needsScripts().MatchString(text)):
		return Shell
	case page.TextLen == 0 && len(page.Links) == 0:
		return Blank
	}
	return None
}

// Every page of a first visit comes this way, so a search for plain words goes before each unanchored pattern.

func asksForProof(text string) bool {
	return phrase.ContainsAny(text, "human", "not a ", "checking ", "enable j", "unusual traffic", "incapsula", "security check", "being verified") &&
		challengeText().MatchString(text)
}

func titleSaysNotFound(title string) bool {
	if !phrase.ContainsAny(title, "-", "|", "–", "—", "·", "•", "»", ":") {
		return notFoundTitle().MatchString(title)
	}
	parts := titleBreak().Split(title, -1)
	return notFoundTitle().MatchString(parts[0]) || notFoundTitle().MatchString(parts[len(parts)-1])
}

func textSaysNotFound(text, lower string) bool {
	return notFoundOpening().MatchString(text[:min(len(text), 120)]) ||
		strings.Contains(lower, "page not found") && notFoundHeading().MatchString(text) ||
		phrase.ContainsAny(lower, "t found", "be found", "t find", "t exist", "longer exists") && notFoundText().MatchString(lower)
}

// Outage returns a page's content if that is only the stock words of a site that is down, and else "".
func Outage(doc *extract.Document) string {
	const longest = 400
	text := ""
	for _, block := range doc.Content() {
		if text += " " + block.Text; len(text) > longest {
			return ""
		}
	}
	if !outageText().MatchString(strings.ToLower(text)) {
		return ""
	}
	return text[1:]
}
