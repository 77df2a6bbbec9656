package settle

import (
	"whatsnew/monitor/extract"
	"whatsnew/monitor/phrase"
	"whatsnew/monitor/scope"
)

var (
	numbers    = phrase.Pattern(`\d(?:[\d.,]*\d)?`)
	entryCount = phrase.Pattern(`^\D{1,60}(?:\d{4} ?)?(?:\(\d+\)|\[\d+\]| \d+)$`)
	listCount  = phrase.Pattern(`(?i)^\D{0,40}(?:\d+ ?(?:[-–]|to) ?\d+ of |\d+ of )?\d[\d,]* (?:posts?|articles?|results?|entries|items?|products?|pages?|topics?|docs?)\b\D{0,40}$|` +
		`^(?:showing|displaying) \D{0,12}\d+ ?(?:[-–]|to) ?\d+ of [\d,]+$`)

	paged   = phrase.Pattern(`(?i)(?:[/_-]page[/_-]?|[?&](?:page|paged|pg|start|offset)=)\d+(?:/|/index\.html|\.html|&.*)?$`)
	archive = phrase.Pattern(`(?i)/(?:tags?|categor(?:y|ies)|authors?)/[^/]+/?(?:index\.html)?$|/(?:19|20)\d\d(?:/\d\d){0,2}/?(?:index\.html)?$`)
)

func differInNumbers(a, b string) bool {
	return !extract.HasPrice(b) && numbers().ReplaceAllString(a, "0") == numbers().ReplaceAllString(b, "0")
}

func isPaged(url string) bool { return paged().MatchString(url[len(scope.Origin(url)):]) }

// isNewListing knows the last page of a list that has grown, and the page of a tag or a month
// that has got its first post: they hold a heading, and entries for pages that are watched.
func (s *settler) isNewListing(f *finding) bool {
	if !isPaged(f.URL) && !archive().MatchString(f.URL[len(scope.Origin(f.URL)):]) {
		return false
	}
	doc := s.Document(f.URL)
	if doc == nil {
		return false
	}
	const mostOwnText = 120
	own, listed := 0, false
	for _, block := range doc.Content() {
		if block.Entry != "" && s.Watched(block.Entry) {
			listed = listed || !isPaged(block.Entry) && !block.InMenu
		} else {
			own += len(block.Text)
		}
	}
	return listed && own <= mostOwnText
}
