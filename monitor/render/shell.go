package render

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// HasEmptyMount reports whether a page is a site's header and footer around an
// element that scripts are to fill, with next to no text of its own.
func HasEmptyMount(page []byte) bool {
	const placeholder, ownText = 20, 60 // bytes: "Loading…", and a heading
	var mount, aside openElement
	inMount, outside, found := 0, 0, false
	for tokenizer := html.NewTokenizer(bytes.NewReader(page)); outside <= ownText; {
		switch kind := tokenizer.Next(); kind {
		case html.ErrorToken:
			return found
		case html.TextToken:
			if aside.depth > 0 {
				continue
			}
			text := bytes.ToLower(bytes.TrimSpace(tokenizer.Text()))
			if outside += len(text); mount.depth > 0 && (len(text) > placeholder || !bytes.HasPrefix(text, []byte("loading"))) {
				inMount += len(text)
			}
		case html.StartTagToken, html.EndTagToken:
			token := tokenizer.Token()
			aside.follow(token, isAside)
			if mount.depth > 0 && slices.Contains([]string{"img", "video", "iframe", "form", "canvas"}, token.Data) && aside.depth == 0 {
				inMount++ // it has content, though no text
			}
			if wasOpen := mount.depth > 0; !mount.follow(token, isMount) && wasOpen {
				found, inMount = found || inMount == 0, 0
			}
		}
	}
	return false
}

// openElement follows the outermost open element of some kind.
type openElement struct {
	name  string
	depth int
}

// follow takes a tag, and reports whether such an element is open after it.
func (e *openElement) follow(tag html.Token, starts func(html.Token) bool) bool {
	switch opens := tag.Type == html.StartTagToken; {
	case e.depth == 0 && opens && starts(tag):
		e.name, e.depth = tag.Data, 1
	case e.depth > 0 && tag.Data == e.name && opens:
		e.depth++
	case e.depth > 0 && tag.Data == e.name:
		e.depth--
	}
	return e.depth > 0
}

func isAside(tag html.Token) bool {
	return slices.Contains([]string{"title", "script", "style", "noscript", "template", "svg", "header", "nav", "footer", "aside", "dialog"}, tag.Data)
}

// isMount knows where React, Vue, Angular, Next, Nuxt, Gatsby and Svelte put a page.
func isMount(tag html.Token) bool {
	return tag.Data == "main" || strings.HasSuffix(tag.Data, "-root") || slices.ContainsFunc(tag.Attr, func(a html.Attribute) bool {
		return a.Key == "id" && slices.Contains([]string{"root", "app", "__next", "__nuxt", "___gatsby", "svelte"}, a.Val)
	})
}
