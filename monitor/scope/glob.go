package scope

import "strings"

// glob is a pattern cut at each *, which matches anything.
type glob []string

// pathGlob reads a pattern on path and query, which people also write as a
// whole URL or without the first slash.
func pathGlob(pattern string) glob {
	pattern = strings.TrimSpace(pattern)
	if isWebScheme(schemeOf(pattern)) {
		pattern = pattern[len(Origin(pattern)):]
	}
	switch {
	case strings.HasPrefix(pattern, "?"):
		pattern = "*" + pattern
	case !strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "*"):
		pattern = "/" + pattern
	}
	path, query, _ := strings.Cut(pattern, "?")
	return strings.Split(withQuery(decodePath(path), decodeQuery(query)), "*")
}

// hostGlob reads a host, with or without a port, which people also write as a URL.
func hostGlob(pattern string) glob {
	if url, err := Parse(pattern); err == nil {
		return glob{authority(url)}
	}
	return strings.Split(strings.ToLower(strings.TrimSpace(pattern)), "*")
}

func (g glob) matches(s string) bool {
	s, found := strings.CutPrefix(s, g[0])
	if !found || len(g) == 1 {
		return found && s == ""
	}
	for _, part := range g[1 : len(g)-1] {
		if _, s, found = strings.Cut(s, part); !found {
			return false
		}
	}
	return strings.HasSuffix(s, g[len(g)-1])
}

// matchesAny tries the path alone as well, so that *.pdf matches /a.pdf?v=2.
func matchesAny(globs []glob, path, query string) bool {
	for _, g := range globs {
		if g.matches(path) || query != "" && g.matches(path+"?"+query) {
			return true
		}
	}
	return false
}
