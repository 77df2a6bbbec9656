package email

import (
	"archive/zip"
	"bytes"
	"context"
	_ "embed"
	"html/template"
	"slices"
	"strings"
	"sync"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/text"
	"whatsnew/notify/digest"
	"whatsnew/store"
)

const (
	// maxHTML is for the encoded part. It leaves room for the footer under the 102 KB at which Gmail clips.
	maxHTML = 92_000

	// highlights is how many entries a letter shows when it cannot show them all.
	highlights = 40

	// An attachment gives up detail past maxDetailed bytes, and is zipped past maxPlain.
	maxDetailed = 300_000
	maxPlain    = 1_000_000
)

//go:embed letter.html
var letterHTML string

var letterTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"count":   text.Count,
		"added":   func(op diff.Op) bool { return op == diff.Added },
		"removed": func(op diff.Op) bool { return op == diff.Removed },
		"tone":    tone,
		"min":     func(a, b int) int { return min(a, b) },
		"bare": func(address string) string {
			return text.Clip(strings.NewReplacer("https://", "", "http://", "").Replace(address), 180)
		},
	}).Parse(strings.NewReplacer("\n\t", "\n", "\t", "").Replace(letterHTML)))
})

// Letter is the part of a mail that is the same for all who get it.
type Letter struct {
	Subject    string
	Text, HTML string       // both without the footer
	Pictures   []Attachment // that HTML shows, each by its name as a content id
	Attachment Attachment
}

// Attachment is a file in a mail. The zero value is none.
type Attachment struct {
	Name, Type string
	Content    []byte
}

// Footer holds the links that belong to one reader. Either may be empty.
type Footer struct {
	ManageURL      string
	UnsubscribeURL string
}

// page is what the "digest" template shows.
type page struct {
	*digest.Digest
	*gallery
	Groups  []digest.Group
	Preview string // what an inbox shows after the subject
	Closing string
}

// Show is how the template gives an item its pictures.
func (p page) Show(item digest.Item) shownItem { return shownItem{item, p.gallery} }

// shownItem is an item with the pictures that the letter embeds for it.
type shownItem struct {
	digest.Item
	*gallery
}

// DigestLetter writes a digest in as much detail as fits, and attaches what does not.
// It embeds the first pictures of what it shows, unless pictures is nil.
func DigestLetter(ctx context.Context, d *digest.Digest, pictures PictureStore) (Letter, error) {
	details := []digest.Detail{
		{Entries: digest.All, Edits: 8, Characters: 500, Pages: 5},
		{Entries: digest.All, Edits: 3, Characters: 300, Pages: 3},
		{Entries: digest.All, Edits: 1, Characters: 220, Pages: 3},
	}
	if d.Len() > 4*highlights { // the markup alone would not fit
		details = nil
	}
	for entries := highlights; ; entries /= 2 {
		details = append(details, digest.Detail{Entries: entries, Edits: 2, Characters: 260, Pages: 3})
		if entries == 0 {
			break
		}
	}

	letter := Letter{Subject: d.Subject()}
	var shown page
	gallery := newGallery(pictures)
	for i, detail := range details {
		shown = page{Digest: d, gallery: gallery, Groups: d.View(detail)}
		shown.Preview = preview(shown.Groups)
		if i > 0 || detail.Entries != digest.All || cutsMoves(shown.Groups) {
			shown.Closing = strings.TrimSpace(d.LeftOut(detail) + " The full list is attached.")
		}
		var err error
		if letter.Pictures, err = gallery.choose(ctx, shown.Groups); err != nil {
			return letter, err
		}
		if letter.HTML, err = render("digest", shown); err != nil {
			return letter, err
		}
		if encodedSize(letter.HTML) <= maxHTML {
			break
		}
	}
	letter.Text = plainText(d, shown.Groups, shown.Closing)
	if shown.Closing == "" {
		return letter, nil
	}
	var err error
	letter.Attachment, err = fullList(d)
	return letter, err
}

// ConfirmationLetter asks whether its reader wants digests of these sites.
func ConfirmationLetter(sites []string, when, link string) (Letter, error) {
	names := text.Harmless(strings.Join(sites, ", "))
	letter := Letter{Subject: "Confirm your subscription to " + text.Clip(names, 80)}
	letter.Text = "Someone, probably you, asked for news of " + names + " to be sent to this address " + when + ".\n\n" +
		"To confirm, open this link:\n" + link + "\n\nIf it was not you, ignore this mail: nothing will be sent.\n"
	var err error
	letter.HTML, err = render("confirmation",
		map[string]string{"Subject": letter.Subject, "Sites": names, "When": when, "Link": link})
	return letter, err
}

func render(name string, data any) (string, error) {
	var html strings.Builder
	err := letterTemplate().ExecuteTemplate(&html, name, data)
	return html.String(), err
}

// encodedSize is an upper bound for the size of text as quoted-printable.
func encodedSize(text string) int {
	size := len(text)
	for _, b := range []byte(text) {
		if b == '=' || b > '~' || b < ' ' {
			size += 2
		}
	}
	return size + size*3/73
}

func cutsMoves(groups []digest.Group) bool {
	return slices.ContainsFunc(groups, func(group digest.Group) bool {
		return slices.ContainsFunc(group.Items,
			func(item digest.Item) bool { return item.Kind == store.KindMoved && item.MorePages > 0 })
	})
}

// preview gives the first titles, or for a lone entry, whose title is in the subject, its text.
func preview(groups []digest.Group) string {
	var items []digest.Item
	for _, group := range groups {
		items = append(items, group.Items...)
	}
	var words []string
	for _, item := range items {
		words = append(words, item.Title)
	}
	if len(items) == 1 {
		words = append([]string{items[0].Value}, items[0].Notes...)
		for _, passage := range items[0].Passages {
			words = append(words, passage.Now())
		}
		words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	}
	return text.Clip(strings.Join(words, " · "), 140)
}

func plainText(d *digest.Digest, groups []digest.Group, closing string) string {
	body := digest.Text(groups, digest.Style{})
	paragraphs := []string{d.Subject() + "\n" + d.Period(), body, closing, "", strings.Join(d.HeldBack(), "\n")}
	if len(groups) == 1 { // its heading says as much as the subject
		paragraphs[0] = d.Period()
	}
	if strings.Contains(body, "\n  ~ ") || strings.Contains(body, "\n  + ") || strings.Contains(body, "\n  - ") {
		paragraphs[3] = "Key: + added, - removed, ~ edited, with [-old words-] and {+new words+}."
	}
	var text []string
	for _, paragraph := range paragraphs {
		if paragraph = strings.TrimSpace(paragraph); paragraph != "" {
			text = append(text, paragraph)
		}
	}
	return strings.Join(text, "\n\n") + "\n"
}

// fullList has every entry, with as much of its text as keeps the mail small.
func fullList(d *digest.Digest) (Attachment, error) {
	const (
		name          = "all-changes"
		smallestEntry = 100 // bytes
	)
	var text string
	if d.Len()*smallestEntry <= maxDetailed {
		text = plainText(d,
			d.View(digest.Detail{Entries: digest.All, Edits: digest.All, Characters: 2000, Pages: digest.All}), "")
	}
	if text == "" || len(text) > maxDetailed {
		text = plainText(d, d.View(digest.Detail{Entries: digest.All, Edits: 1, Characters: 160, Pages: digest.All}), "")
	}
	if len(text) <= maxPlain {
		return Attachment{name + ".txt", "text/plain; charset=utf-8", []byte(text)}, nil
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	file, err := archive.Create(name + ".txt")
	if err == nil {
		_, err = file.Write([]byte(text))
	}
	if err == nil {
		err = archive.Close()
	}
	return Attachment{name + ".zip", "application/zip", packed.Bytes()}, err
}

// tone is the class that colours a kind's label.
func tone(kind store.Kind) string {
	switch kind {
	case store.KindNew, store.KindRecovered:
		return "good"
	case store.KindRemoved, store.KindFailing:
		return "bad"
	case store.KindNotice:
		return "warn"
	}
	return "plain"
}

func (f Footer) text() string {
	var text string
	if f.ManageURL != "" {
		text += "Change your choices: " + f.ManageURL + "\n"
	}
	if f.UnsubscribeURL != "" {
		text += "Unsubscribe: " + f.UnsubscribeURL + "\n"
	}
	if text == "" {
		return ""
	}
	return "\n-- \n" + text
}
