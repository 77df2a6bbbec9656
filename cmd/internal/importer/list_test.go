package importer

import (
	"fmt"
	"strings"
	"testing"
)

const cleanList = "name,url\nCafé prices,https://example.org/prices\nRules,\"https://example.org/rules?a=1,2\"\n"

func TestListAsPeopleSaveIt(t *testing.T) {
	utf16 := []byte{0xff, 0xfe}
	for _, r := range "Name\tURL\r\nCafé prices\thttps://example.org/prices\r\nRules\thttps://example.org/rules?a=1,2\r\n" {
		utf16 = append(utf16, byte(r), byte(r>>8))
	}
	for form, content := range map[string]string{
		"clean":           cleanList,
		"CRLF with a BOM": "\ufeff" + strings.ReplaceAll(cleanList, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(cleanList, "\n", "\r"),
		"UTF-16":          string(utf16),
		"semicolons":      "sep=;\n Web Address ;TITLE;\n;;\nExample.org/prices;Café prices;\n\nhttps://example.org/rules?a=1,2 ;Rules;\n",
		"no header":       strings.TrimPrefix(cleanList, "name,url\n"),
		"words":           "# ours\nhttps://example.org/prices  Café prices\n\nRules: https://example.org/rules?a=1,2 # new\n",
		"Markdown":        "- [Café prices](https://example.org/prices)\n2. [Rules](https://example.org/rules?a=1,2)\n",
	} {
		t.Run(form, func(t *testing.T) {
			list := importFile(t, "list.csv", content)
			list.wantNotes(t)
			list.wantYAML(t, `
  - url: https://example.org/prices
    name: Café prices
    depth: 0
  - url: https://example.org/rules?a=1,2
    name: Rules
    depth: 0
`)
		})
	}
}

func TestListNamesWhatItLeavesOut(t *testing.T) {
	list := importFile(t, "list.csv", `Sites that we watch,,,,
Site,Link,Interval,CSS selector,Owner
Booking.com,https://example.org/a,1 day,#price,Ann
booking.com,https://example.org/b,now and then,,Bob
Files,ftp://example.org/,,,
Later,ask Bob,,,
`)
	list.wantYAML(t, `
  - url: https://example.org/a
    name: Booking.com
    depth: 0
    schedule: 1 day
    select: '#price'
  - url: https://example.org/b
    name: booking.com (2)
    depth: 0
`)
	list.wantNotes(t, "booking.com (2): not carried over: schedule", "Files: not imported", `the column "Owner" is not carried over`,
		"line 1 is not imported", "line 6 is not imported")
}

func TestListOfAddressesAlone(t *testing.T) {
	list := importFile(t, "list", "https://example.org/map/@52.5,13.4\nexample.org/${HOME}\nhttps://ann:hunter2@example.org/\nexample.org/${HOME}\n")
	if list.Sites != 3 || list.sites[0].URL != "https://example.org/map/@52.5,13.4" || list.sites[1].Fetch.Variables != nil ||
		list.sites[2].Fetch.Password.Reveal() != "hunter2" || strings.Contains(fmt.Sprint(list.Notes), "hunter2") {
		t.Errorf("got %s%v", list.YAML, list.Notes)
	}
}

func BenchmarkList(b *testing.B) {
	for _, rows := range []int{1000, 10_000} {
		text := []byte("name,url\n")
		for i := range rows {
			text = fmt.Appendf(text, "Shop,https://example.org/%d\n", i)
		}
		path := save(b, "list.csv", string(text))
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				if _, err := Read(path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
