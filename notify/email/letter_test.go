package email

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"mime/quotedprintable"
	"strings"
	"testing"
	"time"

	"whatsnew/notify/digest"
	"whatsnew/store"
)

// townNews returns n changes, the first twenty of which are of every kind.
func townNews(n int) []store.Change {
	const town, docs = "https://www.harbourtown.example/", "https://docs.tideline.example/"
	page := func(kind store.Kind, url, title string, edits ...store.Edit) store.Change {
		return store.Change{Kind: kind, URL: url, Title: title, Edits: edits}
	}
	reword := func(heading, text, before, after string) store.Edit {
		return store.Edit{Heading: heading, Old: fmt.Sprintf(text, before), New: fmt.Sprintf(text, after)}
	}
	changes := []store.Change{
		page(store.KindChanged, town+"parking/permits", "Residents’ parking permits",
			reword("Fees", "A permit for a first car costs %s a year, payable in advance.", "£85", "£110"),
			store.Edit{Heading: "Fees", Old: "Electric cars are exempt until further notice."}),
		page(store.KindNew, town+"news/swing-bridge-closure", "Swing bridge to close for six weeks",
			store.Edit{New: "Swing bridge to close for six weeks"},
			store.Edit{New: "The bridge closes to all traffic on 8 March while its bearings are replaced. A free ferry will run every 20 minutes from Customs Quay."}),
		page(store.KindChanged, town+"grants/community-fund", "Community fund",
			reword("How to apply", "Any group that meets in the borough may apply, whether or not it is a registered charity, and we can help with the form. Applications close on %s at noon. We read every application and answer within six weeks, and money is paid in the month after that.", "30 April", "16 April"),
			store.Edit{Heading: "How to apply", New: "Groups that had a grant last year must enclose their report."}),
		page(store.KindRemoved, town+"events/winter-market", "Winter market"),
		{Kind: store.KindFailing, URL: docs, Title: "Failing: 2 pages", Reason: "HTTP 503 Service Unavailable", Pages: 2, URLs: []string{docs + "status", docs + "api/changelog"}},
		{Kind: store.KindSitewide, URL: docs + "intro", Pages: 214, URLs: []string{docs + "intro", docs + "install", docs + "api/", docs + "api/auth", docs + "faq", docs + "cli"},
			Edits: []store.Edit{reword("", "This page describes Tideline %s.", "4.1", "4.2")}},
		page(store.KindChanged, docs+"api/limits", "Rate limits", reword("Requests", "Each key may make %s requests a minute.", "600", "300")),
		page(store.KindChanged, docs+"api/limits", "Rate limits", reword("Requests", "Each key may make %s requests a minute.", "300", "120")),
		page(store.KindChanged, docs+"pricing", "Pricing", reword("Team plan", "%s a seat each month", "$12", "$21")),
		page(store.KindChanged, docs+"pricing", "Pricing", reword("Team plan", "%s a seat each month", "$21", "$12")),
		page(store.KindChanged, docs+"ja/install", "インストール", reword("必要条件", "メモリは%sGB以上必要です。", "4", "8")),
		page(store.KindChanged, town+"ar/library", "المكتبة", reword("ساعات العمل", "تفتح المكتبة في الساعة %s صباحا كل يوم.", "التاسعة", "العاشرة")),
		page(store.KindChanged, docs+"privacy", "Privacy notice", store.Edit{
			Heading: "Retention",
			Old:     "We keep server logs for thirty days and then delete them, unless the law requires us to hold on to them.",
			New:     "Diagnostic records may be stored for as long as is useful and shared with the partners who help us run the service.",
		}),
		{Kind: store.KindChanged, URL: town + "files/" + strings.Repeat("budget_2027_", 12) + "final.xlsx", Reason: "compared by hash"},
		{Kind: store.KindMoved, URL: town + "waste/calendar", FromURL: town + "bins", Title: "Bin collection days"},
	}
	for _, name := range []string{"backup", "cluster", "metrics", "proxy", "upgrade"} {
		changes = append(changes, store.Change{Kind: store.KindMoved, URL: docs + "guides/" + name, FromURL: docs + "howto/" + name})
	}
	for i := len(changes); i < n; i++ {
		changes = append(changes, page(store.KindChanged, fmt.Sprint(town, "planning/", 27000+i), fmt.Sprint("Planning application ", 27000+i),
			reword("Status", "Comments on this application are accepted until %s.", "12 February", fmt.Sprint(1+i%28, " March"))))
	}
	for i := range changes {
		changes[i].ID, changes[i].Site = int64(i+1), "Harbour Town"
		changes[i].DetectedAt = time.Date(2027, time.February, 1, 7, 30, 0, 0, time.UTC)
		if strings.HasPrefix(changes[i].URL, docs) {
			changes[i].Site = "Tideline docs"
		}
	}
	return changes[:n]
}

func letterOf(t *testing.T, changes []store.Change) Letter {
	t.Helper()
	letter, err := DigestLetter(t.Context(), digest.New(changes, digest.Options{Minor: 7, Zone: time.UTC, Link: func(_, last int64) string {
		return fmt.Sprintf("https://news.example.org/change/%030d", last)
	}}), nil)
	if err != nil {
		t.Fatal(err)
	}
	return letter
}

func TestTextPartStandsByItself(t *testing.T) {
	const want = `Mon 1 Feb 2027, 07:30 UTC

Harbour Town: 1 new page, 1 changed
───────────────────────────────────

NEW  Swing bridge to close for six weeks
  https://www.harbourtown.example/news/swing-bridge-closure
  | The bridge closes to all traffic on 8 March while its bearings are replaced. A free ferry will run every 20 minutes from Customs Quay.
  In full: https://news.example.org/change/000000000000000000000000000002

CHANGED  Residents’ parking permits
  https://www.harbourtown.example/parking/permits
  § Fees
  ~ A permit for a first car costs [-£85-]{+£110+} a year, payable in advance.
  - Electric cars are exempt until further notice.
  In full: https://news.example.org/change/000000000000000000000000000001

Key: + added, - removed, ~ edited, with [-old words-] and {+new words+}.

7 minor differences held back (menus, time stamps and the like).
`
	if letter := letterOf(t, townNews(2)); letter.Text != want || letter.Attachment.Name != "" {
		t.Errorf("with attachment %q:\n%s", letter.Attachment.Name, letter.Text)
	}
}

func TestPageTextStaysTextInHTML(t *testing.T) {
	const markup = `"><script>go()</script>`
	html := letterOf(t, []store.Change{{
		Kind: store.KindChanged, Site: markup, Title: markup, URL: "javascript:go()", FromURL: markup, Reason: markup, URLs: []string{markup},
		Edits: []store.Edit{{Heading: "In " + markup, Old: "a b c", New: "a b c " + markup}, {New: markup}, {Old: markup}},
	}}).HTML
	if strings.Contains(html, "<script") || strings.Contains(html, `href="javascript`) || !strings.Contains(html, "&lt;script&gt;go()") {
		t.Error(html)
	}
}

func TestLargeDigestsStayUnclippedAndAttachEveryPage(t *testing.T) {
	wordy := townNews(60)
	for i := range wordy {
		wordy[i].Edits = nil
		for j := range 20 {
			wordy[i].Edits = append(wordy[i].Edits, store.Edit{Old: strings.Repeat("東京と", 300+j), New: strings.Repeat("京都と", 300+j)})
		}
	}
	for _, c := range []struct {
		changes []store.Change
		subject string
		file    string
	}{
		{townNews(20), "Tideline docs and Harbour Town: checks failing, 1 new page, 8 changed, 1 removed, 6 moved, 1 site-wide edit", ""},
		{wordy, "48 changed", "all-changes.txt"},
		{townNews(2000), "1,988 changed", "all-changes.txt"},
		{townNews(8000), "7,988 changed", "all-changes.zip"},
	} {
		letter := letterOf(t, c.changes)
		var encoded bytes.Buffer
		if _, err := io.WriteString(quotedprintable.NewWriter(&encoded), letter.HTML); err != nil || encoded.Len() > 95_000 {
			t.Errorf("%s: %d bytes of HTML, %v", letter.Subject, encoded.Len(), err)
		}
		if !strings.Contains(letter.Subject, c.subject) || !strings.Contains(letter.HTML, c.subject) || letter.Attachment.Name != c.file {
			t.Errorf("subject %q with %q attached", letter.Subject, letter.Attachment.Name)
		}
		listed := map[string]bool{}
		for word := range strings.FieldsSeq(letter.Text + attachedText(t, letter.Attachment)) {
			listed[word] = true
		}
		for _, change := range c.changes {
			if !listed[change.URL] {
				t.Fatalf("%s: %s is missing", letter.Subject, change.URL)
			}
		}
	}
}

func attachedText(t *testing.T, file Attachment) string {
	t.Helper()
	if file.Type != "application/zip" {
		return string(file.Content)
	}
	archive, err := zip.NewReader(bytes.NewReader(file.Content), int64(len(file.Content)))
	if err != nil {
		t.Fatal(err)
	}
	inner, err := archive.File[0].Open()
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(inner)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
