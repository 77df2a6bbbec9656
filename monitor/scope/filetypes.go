package scope

import "strings"

// FileType is what the name of a file suggests that it is.
type FileType uint8

// The file types.
const (
	NoFile   FileType = iota
	Document          // read, or compared by hash
	Table             // values with separators
	Archive           // or a program
	Picture
	Media // or a style, a script or a font
)

// typeOfExtension is the one table of file types.
func typeOfExtension(extension string) FileType {
	switch extension {
	case "pdf", "doc", "docx", "docm", "dot", "dotx", "xls", "xlsx", "xlsm", "xlsb", "ppt", "pptx", "pps", "ppsx",
		"odt", "ods", "odp", "odg", "rtf", "epub":
		return Document
	case "csv", "tsv":
		return Table
	case "zip", "gz", "tgz", "bz2", "tbz2", "xz", "txz", "zst", "tar", "7z", "rar", "cab", "iso", "img",
		"exe", "msi", "msix", "dmg", "pkg", "deb", "rpm", "apk", "appimage", "jar", "war", "whl", "bin":
		return Archive
	case "jpg", "jpeg", "png", "gif", "webp", "avif", "svg", "ico", "bmp", "tif", "tiff", "heic":
		return Picture
	case "mp3", "m4a", "ogg", "wav", "flac", "mp4", "m4v", "mov", "avi", "mkv", "webm", "wmv",
		"css", "js", "woff", "woff2", "ttf", "otf":
		return Media
	}
	return NoFile
}

// TypeOf returns the type that the path of a URL suggests.
func TypeOf(url string) FileType {
	_, path, _ := Split(url)
	return typeOfExtension(extension(path))
}

// IsFile reports whether a URL names a document, an archive or a program,
// in its path or as a parameter: /download?file=report.pdf.
func IsFile(url string) bool { return namesFile(url, Archive) }

func isDocument(url string) bool { return namesFile(url, Table) }

// namesFile reports whether a URL names a file of a type from Document to last.
func namesFile(url string, last FileType) bool {
	wanted := func(name string) bool {
		t := typeOfExtension(extension(name))
		return Document <= t && t <= last
	}
	_, path, query := Split(url)
	if wanted(path) {
		return true
	}
	for name, value := range parameters(query) {
		if wanted(value) && !isSearchParameter(name) {
			return true
		}
	}
	return false
}

func isSearchParameter(name string) bool {
	return name == "q" || name == "s" || name == "query" || name == "search"
}

// isStoredAsset wants a folder to agree with the extension, because only the
// server's answer tells an image from a page such as /wiki/File:Map.png. It
// saves asking for every picture of a gallery.
func isStoredAsset(path string) bool {
	if typeOfExtension(extension(path)) < Picture {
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
