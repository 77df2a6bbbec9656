package extract

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/semaphore"

	"whatsnew/monitor/discover"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/scope"
)

const (
	maxElements = 2_000_000
	treeMemory  = 128 << 20 // for all the trees being built at once; a larger one is built alone
)

// Source is a body as it was served.
type Source struct {
	URL, ContentType string
	Body             []byte
}

// Reader reads bodies of every kind. It is safe for concurrent use.
type Reader struct {
	formats  *formats.Reader
	resolver *scope.Resolver
	memory   *semaphore.Weighted
}

// NewReader returns a Reader that hands what is not HTML to f.
func NewReader(f *formats.Reader, r *scope.Resolver) *Reader {
	return &Reader{formats: f, resolver: r, memory: semaphore.NewWeighted(treeMemory)}
}

// Read reduces a body to blocks. An error, unless it is the context's, means
// that the body is not the page. The Document keeps no part of the body.
func (r *Reader) Read(ctx context.Context, source Source, rules *Rules) (*Document, error) {
	kind := formats.Detect(source.ContentType, source.URL, source.Body)
	if kind == formats.HTML {
		return r.readHTML(ctx, source, rules)
	}
	text, err := r.formats.Read(ctx, kind, source.ContentType, source.Body, rules.forFormats())
	if err != nil {
		return nil, err
	}
	doc := &Document{Title: text.Title, Note: text.Note, Strict: rules.strict}
	hashed := strings.HasPrefix(text.Note, "compared by hash")
	doc.Data = hashed || kind == formats.JSON || kind == formats.CSV
	doc.Blocks = make([]Block, 0, len(text.Lines))
	for _, line := range text.Lines {
		block := Block{Text: line.Text, Heading: line.Heading, Surroundings: line.Minor}
		if !hashed && len(rules.ignoreText) > 0 {
			block.Text = rules.strip(line.Text)
		}
		if line.Link != "" {
			block.Entry, _ = r.resolver.Resolve(source.URL, line.Link)
			block.Links = []Link{{URL: block.Entry}}
		}
		if block.Text != "" {
			doc.Blocks = append(doc.Blocks, block)
		}
	}
	return doc, nil
}

func (r *Reader) readHTML(ctx context.Context, source Source, rules *Rules) (*Document, error) {
	elements, unclosed := countTags(source.Body)
	if elements > maxElements {
		return nil, fmt.Errorf("the page has %d elements, and at most %d can be compared", elements, maxElements)
	}
	const perByte, perElement = 3, 500
	weight := min(int64(perByte*len(source.Body)+perElement*elements), treeMemory)
	if err := r.memory.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	defer r.memory.Release(weight)

	root, err := parse(discover.UTF8(source.Body, source.ContentType), unclosed)
	if err != nil {
		return nil, err
	}
	chosen, err := rules.choose(root)
	if err != nil {
		return nil, err
	}
	w := walker{rules: rules, choice: chosen, resolver: r.resolver, page: source.URL}
	doc := w.read(root, elements)
	findEntries(doc)
	if len(rules.selects) == 0 {
		markSurroundings(doc)
	}
	nameSections(doc.Blocks)
	return doc, nil
}
