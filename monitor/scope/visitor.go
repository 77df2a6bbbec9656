package scope

import (
	"regexp"
	"strings"
	"sync"
)

// pathSession matches session ids that take up path segments: ASP.NET's
// /(S(…))/ and its older /(…)/, and /PHPSESSID/…/ or /sid=…/.
var pathSession = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/(?:\((?:[A-Z]\([\w-]+\))+\)|\([a-z0-5]{24}\)|` +
		`(?i:(?:phpsessid|jsessionid|sessid)[/=][\w.,-]{16,}|(?:sid|session_?id)[/=][0-9a-f]{32}))(/|$)`)
})

// withoutVisitorMarks drops session ids and tracking parameters: the parts of
// an address that say who is asking, not what for.
func withoutVisitorMarks(url string) string {
	origin, path, query := Split(url)
	cleanPath, cleanQuery := withoutPathSession(path), withoutParameters(query, isVisitorMark)
	if len(cleanPath) == len(path) && len(cleanQuery) == len(query) {
		return url
	}
	if strings.Contains(cleanPath, "/.") || strings.Contains(strings.ToLower(cleanPath), "/%2e") { // "/..;jsessionid=1" has become a dot segment
		cleanPath = join(origin+"/", origin+cleanPath)[len(origin):]
	}
	return withoutVisitorMarks(withQuery(origin+cleanPath, cleanQuery))
}

func withQuery(url, query string) string {
	if query == "" {
		return url
	}
	return url + "?" + query
}

func withoutPathSession(path string) string {
	if strings.Contains(path, ";") {
		segments := strings.Split(path, "/")
		for i, segment := range segments {
			if name, list, found := strings.Cut(segment, ";"); found {
				if kept := withoutParameters(list, isVisitorMark); kept != list {
					segments[i] = strings.TrimSuffix(name+";"+kept, ";")
				}
			}
		}
		path = strings.Join(segments, "/")
	}
	if mayHoldSession(path) {
		path = pathSession().ReplaceAllString(path, "/")
	}
	return path
}

// mayHoldSession spares nearly all paths the regular expression.
func mayHoldSession(path string) bool {
	for i := 2; i < len(path); i++ {
		if c := path[i]; (c == '/' || c == '=') && path[i-1]|0x20 == 'd' && path[i-2]|0x20 == 'i' {
			return true
		}
	}
	return strings.Contains(path, "/(")
}

// withoutParameters removes pairs from a list separated by & or ;, leaving the rest as written.
func withoutParameters(list string, drop func(name, value string) bool) string {
	var kept []byte
	dropped := false
	for start := 0; start < len(list); {
		end := len(list)
		if i := strings.IndexAny(list[start:], "&;"); i >= 0 {
			end = start + i
		}
		name, value, _ := strings.Cut(list[start:end], "=")
		switch {
		case drop(strings.ToLower(name), value):
			if !dropped {
				// The separator before it goes too, and with it the "amp;" of a link that was escaped twice.
				kept, dropped = append(kept, strings.TrimSuffix(list[:max(0, start-1)], "&amp")...), true
			}
		case dropped && len(kept) > 0:
			kept = append(kept, list[start-1:end]...)
		case dropped:
			kept = append(kept, list[start:end]...)
		}
		start = end + 1
	}
	if !dropped {
		return list
	}
	return string(kept)
}

func isVisitorMark(name, value string) bool {
	return (isTracking(name) || isSession(name, value)) && !strings.Contains(value, "${")
}

func isTracking(name string) bool {
	switch name {
	case "gclid", "gclsrc", "gad_source", "gad_campaignid", "gbraid", "wbraid", "dclid", "srsltid", "_ga", "_gl",
		"fbclid", "igshid", "msclkid", "twclid", "ttclid", "yclid", "ysclid", "li_fat_id", "_openstat", "ref_src",
		"mc_cid", "mc_eid", "mkt_tok", "_hsenc", "_hsmi", "__hstc", "__hssc", "__hsfp", "hsctatracking",
		"pk_campaign", "pk_kwd", "pk_keyword", "pk_source", "pk_medium", "pk_content", "pk_cid", "pk_vid",
		"piwik_campaign", "piwik_kwd", "s_kwcid", "ef_id", "adobe_mc", "vero_id", "oly_anon_id", "oly_enc_id",
		"wt.mc_id", "wt_mc", "xtor", "at_medium", "at_campaign", "_kx":
		return true
	}
	return strings.HasPrefix(name, "utm_") || strings.HasPrefix(name, "mtm_") || strings.HasPrefix(name, "hsa_")
}

// isSession judges some names by their value, since ?sid=12 is a story and
// ?session=keynote is part of a conference.
func isSession(name, value string) bool {
	switch name {
	case "jsessionid", "phpsessid", "phpsessionid", "cfid", "cftoken", "oscsid", "zenid", "cgisessid",
		"moodlesession", "xtcsid", "force_sid", "bv_sessionid", "bv_engineid", "jservsessionid":
		return true
	case "sid", "sessid", "sess_id", "sessionid", "session_id", "session-id", "_sid", "sess":
		return isToken(value) || isUUID(value)
	case "session":
		return isToken(value)
	case "s": // vBulletin and Invision
		return len(value) == 32 && consistsOf(value, isHex)
	}
	return strings.HasPrefix(name, "aspsessionid") || name == "asp.net_sessionid"
}

// isToken reports whether s looks random: a long run of letters mixed with digits.
func isToken(s string) bool {
	const shortest = 16
	alternations := 0
	for i := range len(s) {
		if !isLetter(s[i]) && !isDigit(s[i]) {
			return false
		}
		if i > 0 && isDigit(s[i]) != isDigit(s[i-1]) {
			alternations++
		}
	}
	return len(s) >= shortest && alternations >= 3 || len(s) >= 2*shortest && consistsOf(s, isHex)
}

func isUUID(s string) bool {
	return len(s) == 36 && s[8] == '-' && s[23] == '-' && consistsOf(s, func(c byte) bool { return c == '-' || isHex(c) })
}
