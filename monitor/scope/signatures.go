package scope

import "strings"

// FileLink returns a link to a file less its signatures and cache-busters,
// which change while the file does not. Other links are returned as they are.
func FileLink(url string) string {
	origin, path, query := Split(url)
	if query == "" || !IsFile(url) {
		return url
	}
	signed := false
	for name := range parameters(query) {
		signed = signed || isSignature(strings.ToLower(name))
	}
	return withQuery(origin+path, withoutParameters(query, func(name, value string) bool {
		return isSignature(name) || signed && isSignedTerm(name) || isCacheBuster(name, value)
	}))
}

func isSignature(name string) bool {
	switch name {
	case "signature", "sig", "sign", "hmac", "md5", "token", "__token__", "hdnts", "jwt", "auth_key", "expires", "verify":
		return true
	}
	return strings.HasPrefix(name, "x-amz-") || strings.HasPrefix(name, "x-goog-")
}

// isSignedTerm knows what goes with a signature at S3, CloudFront, Google Cloud Storage and Azure.
func isSignedTerm(name string) bool {
	switch name {
	case "awsaccesskeyid", "googleaccessid", "key-pair-id", "keyname", "policy", "exp", "expiry", "e", "nonce",
		"sv", "ss", "srt", "sr", "sp", "st", "se", "spr", "sip", "si", "skoid", "sktid", "skt", "ske", "sks", "skv":
		return true
	}
	return false
}

func isCacheBuster(name, value string) bool {
	switch name {
	case "v", "ver", "t", "ts", "time", "timestamp", "_", "_t", "cb", "cache", "cachebust", "cachebuster", "bust",
		"nocache", "rand", "random", "rnd", "rev", "hash", "sfvrsn", "mtime", "modificationdate":
		return true
	}
	return value == "" && consistsOf(name, isHex)
}
