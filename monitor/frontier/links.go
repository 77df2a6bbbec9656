package frontier

import (
	"bytes"
	"iter"
	"strings"

	"whatsnew/store"
)

// LinkKind is the first byte of a link's stored line.
type LinkKind byte

// The kinds of link.
const (
	Plain      LinkKind = ' '
	NoFollow   LinkKind = 'n' // it has rel=nofollow
	Embedded   LinkKind = 'e' // a frame or a redirect: it has its parent's depth
	Feed       LinkKind = 'f'
	Sitemap    LinkKind = 's'
	PerRequest LinkKind = 'r' // made up anew for each request
	Blocked    LinkKind = 'x' // its page said nofollow when watching began
	Picture    LinkKind = 'p'
	Prominent  LinkKind = 'P' // a picture on a page with few words
)

// Link is an address that a page, sitemap or feed leads to.
type Link struct {
	URL    string
	Kind   LinkKind
	Date   string // in a sitemap or feed
	Gained bool   // the page did not have it when it was last read
}

func (l Link) role() store.Role {
	switch l.Kind {
	case Feed:
		return store.RoleFeed
	case Sitemap:
		return store.RoleSitemap
	case Picture, Prominent:
		return store.RolePicture
	}
	return store.RolePage
}

// IsPicture reports whether the link is to a picture that its page shows.
func (l Link) IsPicture() bool { return l.role() == store.RolePicture }

// Depth returns the level of a link's target. Sitemaps and feeds are at level 0, so
// that their entries are at level 1.
func (l Link) Depth(parent int32) int32 {
	switch {
	case l.Kind == Embedded || l.IsPicture():
		return parent
	case l.role() != store.RolePage:
		return 0
	}
	return parent + 1
}

// EncodeLinks returns links as they are stored.
func EncodeLinks(links []Link) []byte {
	size := 0
	for _, l := range links {
		size += len(l.URL) + 2
	}
	lines := bytes.NewBuffer(make([]byte, 0, size))
	for _, l := range links {
		lines.WriteByte(byte(l.Kind))
		lines.WriteString(l.URL)
		lines.WriteByte('\n')
	}
	return lines.Bytes()
}

// DecodeLinks undoes EncodeLinks.
func DecodeLinks(lines []byte) iter.Seq[Link] {
	return func(yield func(Link) bool) {
		for line := range strings.Lines(string(lines)) {
			if !yield(Link{Kind: LinkKind(line[0]), URL: line[1 : len(line)-1]}) {
				return
			}
		}
	}
}
