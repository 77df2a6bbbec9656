package scope

import "strings"

// isOtherView reports whether a query, in lower case, asks for a page's history, an old revision,
// a comparison, its source or its printable form. Wikis and forums have a dozen such views of each
// page, and they say nothing that the page does not.
func isOtherView(query string) bool {
	for name, value := range parameters(query) {
		switch name {
		case "action", "do", "view", "mode", "format", "output", "task":
			switch squeeze(value) {
			case "history", "revisions", "diff", "raw", "source", "backlink", "backlinks", "print", "printable", "random",
				"exportraw", "exportxhtml", "exportpdf":
				return true
			}
		case "diff", "oldid":
			return true
		case "print", "printable", "printview":
			if value == "" || value == "1" || value == "yes" || value == "true" {
				return true
			}
		case "redirect":
			if value == "no" {
				return true
			}
		}
	}
	return false
}

// IsView reports whether an address asks for a revision, a form for editing or the like, and not for a page.
func IsView(url string) bool {
	_, _, query := Split(url)
	query = strings.ToLower(query)
	return query != "" && (isOtherView(query) || isAction("", "", query))
}
