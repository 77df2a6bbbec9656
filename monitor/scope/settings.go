// Package scope gives each page one address, and decides which addresses belong to a site.
package scope

// Settings say which addresses belong to a site.
type Settings struct {
	WholeHost     bool     // the start URL's whole origin, not only its path
	Include       []string // globs on path and query
	Exclude       []string
	DocumentHosts []string // other hosts whose linked documents are watched
}
