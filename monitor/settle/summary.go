package settle

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/diff"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/scope"
)

// Summary is what settling uses of a page's text.
type Summary struct {
	Content uint64   // a hash of its content; 0 if it has none
	Details uint64   // and one of where the content's links lead, and of its states
	Entries []string // where its teasers and list items lead
	OwnText int      // bytes of content outside those
	// These are left out unless they are asked for.
	Words, ContentWords diff.Vocabulary
	Template            diff.Vocabulary // words that most of its entries have, such as "Read more"
}

// Summarise reduces a document. Without words, the summary is small.
func Summarise(doc *extract.Document, withWords bool) *Summary {
	const mostEntries = 200
	s, hash := &Summary{}, xxhash.New()
	content := doc.Content()
	for i, b := range content {
		_, _ = hash.WriteString(b.Text + "\x00") // it never fails
		for _, link := range b.Links {
			if !doc.IsOwnAddress(link.URL) {
				s.Details += xxhash.Sum64String(doc.Target(link.URL))
			}
		}
		for _, mark := range b.Marks {
			if mark.IsState() {
				s.Details += xxhash.Sum64String(mark.String())
			}
		}
		switch {
		case b.Entry() == "":
			s.OwnText += len(b.Text)
		case len(s.Entries) < mostEntries && !b.InMenu && (i == 0 || content[i-1].Record != b.Record):
			s.Entries = append(s.Entries, b.Entry())
		}
	}
	for _, extra := range doc.Extras {
		_, _ = hash.WriteString(extra.Key + "\x00")
	}
	if len(content)+len(doc.Extras) > 0 {
		s.Content = hash.Sum64()
	}
	if withWords {
		s.Words, s.ContentWords, s.Template = compare.WordsOf(doc), diff.Vocabulary{}, templateOf(content)
		for _, b := range content {
			s.ContentWords.Add(b.Text)
		}
	}
	return s
}

// templateOf returns the words that at least two of a list's entries have, and half of them.
func templateOf(content []extract.Block) diff.Vocabulary {
	template := diff.Vocabulary{}
	content = slices.DeleteFunc(slices.Clone(content), func(b extract.Block) bool { return b.Entry() == "" })
	for _, list := range groupBy(content, func(b extract.Block) uint64 { return b.Record.List() }) {
		counts, entries := map[uint32]int{}, groupBy(list, func(b extract.Block) *extract.Record { return b.Record })
		for _, entry := range entries {
			words := diff.Vocabulary{}
			for _, b := range entry {
				words.Add(b.Text)
			}
			for word := range words {
				if counts[word]++; counts[word] >= max(2, (len(entries)+1)/2) {
					template[word] = struct{}{}
				}
			}
		}
	}
	return template
}

// ToSummarise returns the pages whose summaries Settle may want, and for each whether with words.
// Of site, it reads Twins and Reported.
func ToSummarise(differences []Difference, site Site) map[string]bool {
	wanted, differs := map[string]bool{}, map[uint64]string{}
	want := func(url string, words bool) {
		if url != "" {
			wanted[url] = wanted[url] || words
		}
	}
	goneTitles := map[string]bool{}
	for _, d := range differences {
		if differs[scope.Place(d.URL)] = d.URL; d.Kind == Removed || d.Kind == Missing {
			goneTitles[d.Title] = true
		}
	}
	for _, d := range differences {
		switch d.Kind {
		case New:
			want(d.URL, goneTitles[d.Title])
			want(site.Twins[d.After], false)
			want(d.Target, false)
		case Removed, Missing:
			want(d.URL, true)
		case Changed:
			if d.Target != "" && scope.Place(d.Target) != scope.Place(d.URL) && differs[scope.Place(d.Target)] != "" {
				want(d.URL, true)
				want(d.Target, true)
			}
		}
		for _, e := range d.Edits {
			for _, url := range [...]string{e.OldEntry, e.NewEntry} {
				if url == "" {
					continue
				}
				if page := differs[scope.Place(url)]; page != "" {
					want(page, true)
					want(d.URL, true)
				} else if site.Reported[scope.Key(url)] != "" {
					want(url, true)
					want(d.URL, true)
				}
			}
		}
	}
	return wanted
}

// Mentioned returns the addresses of which Settle may ask whether they are watched, given site's Summaries.
func Mentioned(differences []Difference, site Site) (urls []string) {
	for _, d := range differences {
		urls = append(urls, d.Target)
		for _, e := range d.Edits {
			urls = append(urls, e.OldEntry, e.NewEntry, e.OldLink, e.NewLink)
		}
	}
	for _, summary := range site.Summaries {
		urls = append(urls, summary.Entries...)
	}
	return slices.DeleteFunc(urls, func(url string) bool { return url == "" })
}
