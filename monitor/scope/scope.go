package scope

import (
	"slices"
	"strings"
	"time"
)

// Scope decides which addresses belong to one site. It is safe for concurrent use.
type Scope struct {
	start         string
	origin        string
	folder        string // decoded, with a final slash
	include       []glob
	exclude       []glob
	documentHosts []glob
}

// New returns the scope of a site that starts at a canonical URL.
func New(start string, s Settings) *Scope {
	origin, path, _ := Split(start)
	scope := &Scope{start: start, origin: origin, folder: "/"}
	if !s.WholeHost {
		scope.folder = decodePath(coveredFolder(path))
	}
	for _, pattern := range s.Include {
		scope.include = append(scope.include, pathGlob(pattern))
		// Links to /docs/v2/ are often written without the slash.
		if hub, found := strings.CutSuffix(strings.TrimSpace(pattern), "/*"); found {
			scope.include = append(scope.include, pathGlob(hub))
		}
	}
	for _, pattern := range s.Exclude {
		scope.exclude = append(scope.exclude, pathGlob(pattern))
	}
	for _, pattern := range s.DocumentHosts {
		scope.documentHosts = append(scope.documentHosts, hostGlob(pattern))
	}
	return scope
}

// Widened returns the scope with the folder of the address that was given, if the start page redirected
// from there to a narrower one: "/" that leads to /wiki/Main_Page still covers "/".
func (s *Scope) Widened(given string) *Scope {
	_, path, _ := Split(given)
	wider := *s
	if folder := decodePath(coveredFolder(path)); strings.HasPrefix(s.folder, folder) {
		wider.folder = folder
	}
	return &wider
}

// coveredFolder takes /news and /docs/3.12 for folders, and /docs/index.html for a file in one.
func coveredFolder(path string) string {
	name, ext := leaf(path), extension(path)
	if name == "" || len(ext) > 1 && isLetter(ext[0]) {
		return folder(path)
	}
	return folder(path) + name + "/"
}

// Refuses returns why a link is not followed, or "" if its page is watched.
// nofollow says that the link has rel=nofollow; now places calendar pages.
func (s *Scope) Refuses(url string, nofollow bool, now time.Time) Reason {
	if url == s.start {
		return ""
	}
	origin, rawPath, rawQuery := Split(url)
	path := decodePath(rawPath)
	switch {
	case origin != s.origin && (!s.IsDocumentHost(url) || !IsFile(url)):
		return OtherHost
	case len(url) > MaxURL:
		return TooLong
	case origin == s.origin && !s.covers(path) && !isDocument(url):
		return Outside
	}

	query := decodeQuery(rawQuery)
	switch {
	case matchesAny(s.exclude, path, query):
		return Excluded
	case len(s.include) > 0 && origin == s.origin && !matchesAny(s.include, path, query):
		return NotIncluded
	case isStoredAsset(path):
		return Asset
	}

	// What the start URL itself holds was chosen by a person, so it is no sign of anything.
	own := strings.ToLower(s.below(path))
	query = strings.ToLower(query)
	if query != "" && isDocument(url) { // signatures and download switches are neither filters nor actions
		query = ""
	}
	switch {
	case nofollow && query != "", isAction(strings.ToLower(path), own, query):
		return Action
	case isOtherView(query):
		return OtherView
	case isTrap(strings.ToLower(path), own, query, now):
		return Trap
	}
	return ""
}

func (s *Scope) covers(path string) bool {
	rest, found := strings.CutPrefix(path, s.folder[:len(s.folder)-1])
	return found && (rest == "" || rest[0] == '/' || rest[0] == ';')
}

// below returns the part of a decoded path under the site's folder, from its slash on.
func (s *Scope) below(path string) string {
	if s.covers(path) {
		return path[len(s.folder)-1:]
	}
	return path
}

// Excludes reports whether a pattern in exclude matches an address.
func (s *Scope) Excludes(url string) bool {
	_, path, query := Split(url)
	return matchesAny(s.exclude, decodePath(path), decodeQuery(query))
}

// IsDocumentHost reports whether an address is on one of document_hosts.
func (s *Scope) IsDocumentHost(url string) bool {
	return slices.ContainsFunc(s.documentHosts, func(g glob) bool { return g.matches(Host(url)) || g.matches(authority(url)) })
}

// Family names the corner of the site that a URL is of: a calendar, the queries
// of one page, /item/N. However many addresses a trap makes up, they fall into
// few families, so sharing max_pages between families keeps room for the rest.
func (s *Scope) Family(url string) string {
	const foldersKept = 2
	_, path, query := Split(url)
	var family strings.Builder
	rest := strings.TrimPrefix(s.below(decodePath(path)), "/")
	for range foldersKept {
		segment, after, isFolder := strings.Cut(rest, "/")
		if !isFolder {
			break
		}
		family.WriteString(withoutNumbers(segment))
		family.WriteByte('/')
		rest = after
	}
	if strings.Contains(rest, "/") {
		return family.String() + "*"
	}
	if name := withoutNumbers(rest); name != rest || query != "" {
		family.WriteString(name)
	}
	if query != "" {
		family.WriteByte('?')
	}
	return family.String()
}

// withoutNumbers replaces a segment, from the word that holds its first digit on, by "#".
func withoutNumbers(segment string) string {
	digit := strings.IndexAny(segment, "0123456789;")
	if digit < 0 {
		return segment
	}
	return segment[:strings.IndexAny(segment[:digit], "-_.")+1] + "#"
}
