package scope

import "strings"

// IsFile reports whether a URL names a document, an archive or a program,
// in its path or as a parameter: /download?file=report.pdf.
func IsFile(url string) bool {
	return names(url, func(ext string) bool { return isDocumentExtension(ext) || isDownloadExtension(ext) })
}

func isDocument(url string) bool { return names(url, isDocumentExtension) }

func names(url string, wanted func(extension string) bool) bool {
	_, path, query := Split(url)
	if wanted(extension(path)) {
		return true
	}
	for name, value := range parameters(query) {
		if wanted(extension(value)) && !isSearchParameter(name) {
			return true
		}
	}
	return false
}

func isSearchParameter(name string) bool {
	return name == "q" || name == "s" || name == "query" || name == "search"
}

func isDocumentExtension(ext string) bool {
	switch ext {
	case "pdf", "doc", "docx", "docm", "dot", "dotx", "xls", "xlsx", "xlsm", "xlsb", "ppt", "pptx", "pps", "ppsx",
		"odt", "ods", "odp", "odg", "rtf", "epub", "csv":
		return true
	}
	return false
}

func isDownloadExtension(ext string) bool {
	switch ext {
	case "zip", "gz", "tgz", "bz2", "tbz2", "xz", "txz", "zst", "tar", "7z", "rar", "cab", "iso", "img",
		"exe", "msi", "msix", "dmg", "pkg", "deb", "rpm", "apk", "appimage", "jar", "war", "whl", "bin":
		return true
	}
	return false
}

// isStoredAsset wants a folder to agree with the extension, because only the
// server's answer tells an image from a page such as /wiki/File:Map.png. It
// saves asking for every picture of a gallery.
func isStoredAsset(path string) bool {
	switch extension(path) {
	case "jpg", "jpeg", "png", "gif", "webp", "avif", "svg", "ico", "bmp", "tif", "tiff", "heic",
		"mp3", "m4a", "ogg", "wav", "flac", "mp4", "m4v", "mov", "avi", "mkv", "webm", "wmv",
		"css", "js", "woff", "woff2", "ttf", "otf":
	default:
		return false
	}
	for segment := range strings.SplitSeq(strings.ToLower(folder(path)), "/") {
		switch strings.TrimPrefix(segment, "_") {
		case "blob", "tree", "wiki":
			return false
		case "images", "image", "img", "imgs", "photos", "pictures", "pics", "thumbs", "icons", "uploads", "media",
			"assets", "static", "files", "fileadmin", "audio", "video", "videos", "fonts", "css", "js":
			return true
		}
	}
	return false
}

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
