package scope

import (
	"strings"
	"sync"
)

const (
	// maxHref cuts a longer link to a length that is cheap to parse and still too long to watch.
	maxHref = 4 * MaxURL
	// cacheBytes bounds the cache, which starts afresh when it is full.
	cacheBytes     = 4 << 20
	bytesPerRecord = 100
)

// Resolver turns links into canonical URLs. It is safe for concurrent use.
type Resolver struct {
	mu    sync.Mutex
	cache map[reference]string // "" for a link that leads to no web address
	size  int
}

// reference is a link with the part of its base that it depends on.
type reference struct{ context, href string }

// NewResolver returns a Resolver with an empty cache.
func NewResolver() *Resolver {
	return &Resolver{cache: map[reference]string{}}
}

// Resolve returns the address that href leads to from the canonical URL base,
// as a browser would find it, less its fragment, session ids and tracking
// parameters. It returns false unless that is an http or https address.
func (r *Resolver) Resolve(base, href string) (url string, ok bool) {
	href = trimHref(href)
	if scheme := schemeOf(href); scheme != "" && !isWebScheme(scheme) {
		return "", false
	}
	if url, ok := joinPlain(base, href); ok {
		return withoutVisitorMarks(url), true
	}

	key := reference{contextOf(base, href), href}
	r.mu.Lock()
	url, cached := r.cache[key]
	r.mu.Unlock()
	if !cached {
		url = withoutVisitorMarks(join(base, href))
		r.remember(key, url)
	}
	return url, url != ""
}

// Redirect returns the address to ask for after a Location header, and the
// canonical URL of the page there. They differ where a server puts a session id
// into every address, and would redirect again if that were left out.
func Redirect(base, location string) (request, url string, ok bool) {
	request = join(base, trimHref(location))
	return request, withoutVisitorMarks(request), request != ""
}

func (r *Resolver) remember(key reference, url string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.size > cacheBytes {
		clear(r.cache)
		r.size = 0
	}
	r.cache[reference{strings.Clone(key.context), strings.Clone(key.href)}] = url
	r.size += len(key.context) + len(key.href) + len(url) + bytesPerRecord
}

func trimHref(href string) string {
	href = strings.TrimFunc(href, func(r rune) bool { return r <= ' ' })
	for _, ignored := range [...]string{"\t", "\n", "\r"} {
		href = strings.ReplaceAll(href, ignored, "")
	}
	if fragment := strings.IndexByte(href, '#'); fragment >= 0 {
		href = href[:fragment]
		if strings.HasSuffix(href, " ") {
			href += "#" // keeps the parser from trimming a space that is part of the address
		}
	}
	return href[:min(len(href), maxHref)]
}

// contextOf returns as little of base as decides where href leads, so that
// pages share cache entries.
func contextOf(base, href string) string {
	origin, path, _ := Split(base)
	switch {
	case href == "" || href[0] == '?' || strings.Contains(base, "${"):
		return base
	case href[0] == '/' || strings.HasPrefix(href, "https://") || strings.HasPrefix(href, "http://"):
		return origin
	case schemeOf(href) != "": // "http:" and "http:?q" are relative to the page itself
		return base
	}
	return base[:len(origin)+len(folder(path))]
}

// join resolves href by the URL standard. It returns "" unless the result is a web address.
func join(base, href string) string {
	// A page must not be able to name a variable and have its value sent somewhere.
	parsed, err := parser().ParseRef(base, strings.ReplaceAll(href, "${", "$%7B"))
	if err != nil || !isWebScheme(parsed.Scheme()) || !isHostName(parsed.Hostname()) {
		return ""
	}
	url := serialize(parsed)
	if !strings.Contains(base, "${") {
		return url
	}
	origin, path, _ := Split(base)
	encodedBase := origin + strings.NewReplacer("{", "%7B", "}", "%7D").Replace(path)
	inherited := 0
	for inherited < min(len(url), len(encodedBase)) && url[inherited] == encodedBase[inherited] {
		inherited++
	}
	return restorePlaceholders(url[:inherited]) + url[inherited:]
}

// joinPlain resolves the links that need no encoding or other repair, which is
// nearly all of them, at a small part of the cost of the full parser.
func joinPlain(base, href string) (url string, ok bool) {
	if href == "" {
		return base, base != ""
	}
	origin, path, _ := Split(base)
	var head string
	switch scheme := schemeOf(href); {
	case path == "" || href[0] == '?' || strings.HasPrefix(href, "//"):
		return "", false
	case scheme != "":
		head = Origin(href)
		if len(head) == len(href) || head != origin && !isPlainOrigin(head) {
			return "", false
		}
		return href, isPlainPath(href[len(head):])
	case href[0] == '/':
		head = origin
	default:
		path, href = folder(path), strings.TrimPrefix(href, "./")
		for strings.HasPrefix(href, "../") {
			path, href = folder(path[:max(1, len(path)-1)]), href[len("../"):]
		}
		head = base[:len(origin)+len(path)]
	}
	if !isPlainPath(href) {
		return "", false
	}
	return head + href, true
}

// isPlainOrigin accepts a lower-case scheme and domain name with no port.
func isPlainOrigin(origin string) bool {
	host, ok := strings.CutPrefix(origin, "https://")
	if !ok {
		host, ok = strings.CutPrefix(origin, "http://")
	}
	topLevel := host[strings.LastIndexByte(host, '.')+1:]
	return ok && consistsOf(topLevel, isLetter) && host[0] != '.' &&
		!strings.Contains(host, "..") && !strings.Contains(host, "xn--") &&
		consistsOf(host, func(c byte) bool { return 'a' <= c && c <= 'z' || isDigit(c) || c == '.' || c == '-' })
}

// isPlainPath reports whether the URL standard leaves a path and query as they are.
func isPlainPath(s string) bool {
	for i := range len(s) {
		switch c := s[i]; c {
		case '/', '-', '_', '~', '=', '&', ',', '+', ';', ':', '@', '(', ')', '!', '*':
		case '.':
			if i == 0 || s[i-1] == '/' {
				return false
			}
		case '?':
			if i == len(s)-1 {
				return false
			}
		case '%':
			if !isEscape(s[i:]) || strings.EqualFold(s[i:i+3], "%2e") {
				return false
			}
		default:
			if !isLetter(c) && !isDigit(c) {
				return false
			}
		}
	}
	return true
}
