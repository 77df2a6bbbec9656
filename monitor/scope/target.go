package scope

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"whatsnew/monitor/text"
)

// Place is the same for the spellings of one address that servers treat alike: /a, /a/ and /a/index.html.
func Place(url string) uint64 {
	origin, path, query := Split(url)
	return Key(withQuery(origin+cmp.Or(withoutIndex(path), "/"), query))
}

func withoutIndex(path string) string {
	if name := strings.ToLower(stem(leaf(path))); (name == "index" || name == "default") && !strings.Contains(leaf(path), ";") {
		path = folder(path)
	}
	return strings.TrimSuffix(path, "/")
}

// Target returns what tells where a link leads from where another does. It leaves out the scheme,
// "www.", a final slash, and parameters that sign the link or say where it was clicked. The host is
// left out too if it is among own, so that a site's links to itself survive a change of domain.
func Target(link string, own ...string) string {
	_, path, query := Split(FileLink(link))
	if query != "" {
		// A link that goes through a redirector carries a fresh signature beside the address that it leads to.
		const shortestSignature = 20
		redirects := text.ContainsAny(strings.ToLower(query), "=http%3a", "=https%3a", "=http:", "=https:")
		query = decodeQuery(withoutParameters(query, func(name, value string) bool {
			return isNoPartOfTarget(name, value) || redirects && len(value) >= shortestSignature && !strings.HasPrefix(value, "http")
		}))
		pairs := strings.Split(query, "&")
		slices.Sort(pairs)
		query = strings.Join(pairs, "&")
	}
	host := bareHost(link)
	if slices.ContainsFunc(own, func(url string) bool { return bareHost(url) == host }) {
		host = ""
	}
	return withQuery(host+withoutIndex(decodePath(path)), query)
}

func bareHost(url string) string { return strings.TrimPrefix(authority(url), "www.") }

func isNoPartOfTarget(name, value string) bool {
	switch squeeze(name) {
	case "ref": // a referrer, or the number of a vacancy
		return !isNumber(value)
	case "", "cb", "cachebust", "cachebuster", "nocache", "rand", "rnd", "ts", "timestamp", "nonce", "wpnonce", "csrf", "csrftoken", "sectok", "sesskey", "chash",
		"refsrc", "referrer", "referer", "trk", "tracking", "trackingid", "clickid", "cmpid", "icid", "intcmp", "spm", "si",
		"returnto", "returnurl", "redirectto":
		return true
	}
	return isSignature(name) || isCacheBuster(name, value) && len(value) >= len("1700000000") && isNumber(value)
}

var (
	// How programs name one size of a picture: quay-800x600, quay@2x, quay_800w, 220px-quay.
	sizeInName = text.Pattern(`(?:[-_.@](?:\d+x\d*|x\d+|\d+[wh]|[wh]\d+|scaled|thumb|small|medium|large))+$|^\d+px-`)
	// Folders that resize, sign or version a picture: 800x600, w_800,h_600, fit-in, v1700000000.
	resizingFolder = text.Pattern(`^(?:\d+x\d*|x\d+|[swh]\d{2,4}|v\d{6,}|[a-z]{1,7}[_=:][\w.:()]+(?:,[^/]+)+|[whqf][_=]\w+|fit-in|thumbs?|small|medium|large|original)$`)
)

// PictureTarget is Target for a picture: it also leaves out the host, the size and the file format.
func PictureTarget(link string) string {
	_, path, query := Split(link)
	for _, value := range parameters(query) { // an image service, given the picture's own address
		if inner, err := url.QueryUnescape(value); err == nil {
			if inner, _, _ = strings.Cut(inner, "?"); typeOfExtension(extension(inner)) == Picture {
				path = inner
			}
		}
	}
	if typeOfExtension(extension(path)) == Picture {
		query = withoutParameters(query, func(name, _ string) bool { return name != "id" })
	}
	for typeOfExtension(extension(path)) == Picture { // quay.jpg.webp
		path = path[:strings.LastIndexByte(path, '.')]
	}
	folders := slices.DeleteFunc(strings.Split(folder(path), "/"), resizingFolder().MatchString)
	query = withoutParameters(query, func(name, value string) bool {
		switch name {
		case "w", "h", "width", "height", "size", "s", "q", "quality", "format", "fm", "fit", "crop", "dpr", "auto", "resize", "tok":
			return true
		}
		return isNoPartOfTarget(name, value) || isCacheBuster(name, value)
	})
	return withQuery(decodePath(strings.Join(folders, "/")+sizeInName().ReplaceAllString(leaf(path), "")), query)
}

// Name returns the last part of a URL's path, as people read it.
func Name(url string) string {
	_, path, _ := Split(url)
	return text.Line(decode(leaf(strings.TrimSuffix(path, "/")), ""))
}

// Unknown returns an address beside a page's that no site has, to see how the site answers for a page that is not there.
func Unknown(url string) string {
	const name = "whatsnew-no-such-page"
	origin, path, query := Split(url)
	if last := strings.LastIndexByte(query, '='); last >= 0 {
		return origin + path + "?" + query[:last+1] + name
	}
	trimmed := strings.TrimSuffix(path, "/")
	return origin + cmp.Or(folder(trimmed), "/") + name + strings.TrimPrefix(leaf(trimmed), stem(leaf(trimmed))) + path[max(len(trimmed), 1):]
}
