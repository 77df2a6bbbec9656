package settle

import (
	"slices"
	"strings"
	"testing"
)

func TestMoves(t *testing.T) {
	site := pages{"/a": post('a'), "/b": post('b')}
	canonical := `<link rel="canonical" href="/sale">`
	const archive = "Modified: Mon, 03 Mar 2031 09:00:00 GMT\nSize: 100 bytes"
	forms := pages{"/": page("Forms", `<p>Fill in <a href="/2030.pdf">the form</a> and bring it to the office.</p>`),
		"/2030.pdf": "The fee is 5."}
	replaced := forms.replacing("2030", "2031").with("/2031.pdf", "The fee is 7.")
	run(t, map[string]scenario{
		"by a redirect":                {before: site, after: site.with("/a", "→/sale", "/sale", post('a')), want: "moved /a to /sale"},
		"by a redirect to an old page": {before: site, after: site.with("/a", "→/b"), want: "moved /a to /b"},
		"with no redirect":             {before: site, after: site.with("/a", "", "/sale", post('a')), want: "moved /a to /sale"},
		"at the first 404":             {before: site, after: site.with("/a", notFound, "/sale", post('a')), want: "moved /a to /sale"},
		"a first 404 alone":            {before: site, after: site.with("/a", notFound)},
		"with an edit": {
			before: site, after: site.with("/a", "", "/sale", strings.Replace(post('a'), "Saturday", "Sunday", 1)),
			want: "moved /a to /sale",
		},
		"another page under the same title": {
			before: site, after: site.with("/a", "", "/sale", page(posts['a'][0], "<p>"+posts['g'][1])),
			want: "removed /a, new /sale",
		},
		"an unrelated page": {before: site, after: site.with("/a", "", "/c", post('c')), want: "removed /a, new /c"},
		"as a wiki does": {
			before: site, after: site.with("/a",
				canonical+strings.Replace(post('a'), "</h1>", "</h1><p>Redirected from A</p>", 1), "/sale",
				canonical+post('a')), want: "moved /a to /sale",
		},
		"a page that is rewritten and names another as canonical": {
			before: site, after: site.with("/a", canonical+post('g'), "/sale", canonical+post('c')),
			want: "changed /a, new /sale",
		},
		"an archive, to another folder": {
			before: pages{"/a/x.zip": archive}, after: pages{"/b/x.zip": archive}, want: "moved /a/x.zip to /b/x.zip",
		},
		"an archive of the same size and date": {
			before: pages{"/x.zip": archive}, after: pages{"/y.zip": archive}, want: "removed /x.zip, new /y.zip",
		},
		"a document replaced under a new name": {before: forms, after: replaced, want: "changed /2031.pdf from /2030.pdf"},
		"and the old one deleted": {
			before: forms, after: replaced.with("/2030.pdf", ""), want: "moved /2030.pdf to /2031.pdf",
		},
		"a link repointed to an old document": {
			before: forms.with("/2031.pdf", "The fee is 7."), after: replaced, want: "changed /", shows: "2031.pdf",
		},
	})
}

func TestAMoveNamesThePageToCompareAndTheAddressThatItLeft(t *testing.T) {
	result := settled(t, pages{"/a": post('a')}, pages{"/a": notFound, "/sale": post('a')}, Site{})
	if len(result.Items) != 1 || result.Items[0].Compare != origin+"/a" || !slices.Equal(result.Left, []int{0}) {
		t.Errorf("got %+v", result)
	}
}

func TestTwins(t *testing.T) {
	site := pages{"/": post('a'), "/index.html": post('a'), "/b": post('b')}
	dogs := handbook(2)
	run(t, map[string]scenario{
		"one edit at two addresses": {
			before: site, after: site.replacing("Saturday", "Sunday"), want: "changed /", shows: "Sunday",
		},
		"an edit at one of them": {
			before: site, after: site.with("/index.html", strings.Replace(post('a'), "Saturday", "Friday", 1)),
			want: "changed /index.html",
		},
		"two edits at two addresses": {
			before: site, after: site.replacing("Saturday", "Sunday").with("/index.html",
				strings.Replace(post('a'), "Saturday", "Friday", 1)),
			want: "changed /, changed /index.html", shows: "Friday",
		},
		"one edit on two pages": {
			before: dogs, after: dogs.replacing("welcome", "banned"), want: "changed /00, changed /01",
		},
		"one new page, twice": {before: site, after: site.with("/c", post('c'), "/c?print=1", post('c')), want: "new /c"},
		"two pages with no content": {
			before: site, after: site.with("/x", "<html>", "/y", "<html>"), want: "new /x, new /y",
		},
		"two pages with other pictures": {
			before: site, after: site.with("/x", page("Photo", `<img src="/x.jpg">`), "/y",
				page("Photo", `<img src="/y.jpg">`)), want: "new /x, new /y",
		},
		"two new pages that pay different payees": {
			before: site, after: site.with("/x", page("Pay", `<p><a href="/pay/ann">Pay</a>`), "/y",
				page("Pay", `<p><a href="/pay/bo">Pay</a>`)),
			want: "new /x, new /y",
		},
		"a new address of a known page": {before: site, after: site.with("/copy", post('b'))},
		"a near copy": {
			before: site, after: site.with("/copy", strings.Replace(post('b'), "yellow", "green", 1)), want: "new /copy",
		},
		"a page that names a known one as canonical": {
			before: site, after: site.with("/c", `<link rel="canonical" href="/b">`+post('c')), want: "new /c",
		},
		"one of two addresses goes": {before: site, after: site.with("/index.html", "")},
		"both go":                   {before: site, after: site.with("/index.html", "", "/", ""), want: "removed /"},
	})
}
