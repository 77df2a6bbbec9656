package extract

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"whatsnew/monitor/formats"
	"whatsnew/monitor/number"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
)

// Source is a body as it was served.
type Source struct {
	URL, ContentType string
	Body             []byte
	FormerURLs       []string // where the site was before it changed domain
}

// Reader reads bodies of every kind. It is safe for concurrent use.
type Reader struct {
	formats  *formats.Reader
	resolver *scope.Resolver
}

// NewReader returns a Reader that hands what is not HTML to f.
func NewReader(f *formats.Reader, r *scope.Resolver) *Reader {
	return &Reader{formats: f, resolver: r}
}

// Read reduces a body to blocks. An error, unless it is the context's, means
// that the body is not the page. The Document keeps no part of the body.
func (r *Reader) Read(ctx context.Context, source Source, rules *Rules) (doc *Document, err error) {
	language := "en" // for the value of JSON and XML
	switch kind := formats.Detect(source.ContentType, source.URL, source.Body); {
	case Cost(kind, source.Body) > MostMemory:
		doc = r.documentOf(formats.Hashed(source.Body, errTooLarge), source, rules)
	case kind == formats.HTML:
		doc, language, err = r.readHTML(source, rules)
	default:
		var read *formats.Text
		if read, err = r.formats.Read(ctx, kind, source.ContentType, source.Body, r.options(source, rules)); err == nil {
			doc = r.documentOf(read, source, rules)
		}
	}
	if err != nil {
		return nil, err
	}
	doc.own = append([]string{source.URL}, source.FormerURLs...)
	if doc.Selected {
		readValue(doc, language)
	}
	return doc, nil
}

func (r *Reader) readHTML(source Source, rules *Rules) (doc *Document, language string, err error) {
	charset, named := text.Charset(rules.charset, text.Label(source.ContentType))
	body, valid := text.Decode(source.Body, charset)
	tags := countTags(body)
	root, err := parse(body, tags)
	if err == nil && !named {
		if declared, _ := text.Charset(declaredCharset(root)); declared != charset {
			body, valid = text.Decode(source.Body, declared)
			root, err = parse(body, tags)
		}
	}
	if err != nil {
		return nil, "", err
	}
	chosen, err := rules.choose(root)
	if err != nil {
		return nil, "", err
	}
	w := walker{writer: writer{rules: rules}, choice: chosen, resolver: r.resolver, page: source.URL}
	doc = w.read(root, tags.blocks)
	doc.Garbled = !valid && hasInvalidBytes(doc)
	findRecords(doc)
	if !doc.Selected {
		markSurroundings(doc)
	}
	nameSections(doc.Blocks)
	w.offers.addTo(doc, rules)
	placeExtras(doc)
	return doc, w.language, nil
}

// declaredCharset returns the label in a page's first meta element that has one, or "".
func declaredCharset(root *html.Node) string {
	for n := range root.Descendants() {
		if n.DataAtom == atom.Meta {
			if label := text.MetaLabel(attribute(n, "charset"), attribute(n, "http-equiv"), attribute(n, "content")); label != "" {
				return label
			}
		}
	}
	return ""
}

var escapedByte = text.Pattern(`%[89A-F][0-9A-F]`)

// hasInvalidBytes tells bytes that garble the text from those in a script or a comment.
func hasInvalidBytes(d *Document) bool {
	for i := range d.Blocks {
		if escapedByte().MatchString(d.Blocks[i].Text) {
			return true
		}
	}
	return escapedByte().MatchString(d.Title)
}

// options returns the rules that apply to what is not HTML.
func (r *Reader) options(source Source, rules *Rules) formats.Options {
	options := formats.Options{Charset: rules.charset, JQ: rules.jq}
	if len(rules.selects)+len(rules.ignores) > 0 {
		options.Choose = rules.find
	}
	options.Paragraphs = func(markup string) (paragraphs []string) {
		tags := countTags([]byte(markup))
		root, err := parse([]byte(markup), tags)
		if err != nil {
			return []string{markup}
		}
		w := walker{writer: writer{rules: &Rules{}}, resolver: r.resolver, page: source.URL}
		for _, b := range w.read(root, tags.blocks).Blocks {
			paragraphs = append(paragraphs, b.Text)
		}
		return paragraphs
	}
	return options
}

// documentOf makes blocks of the lines of a body that is not HTML.
func (r *Reader) documentOf(read *formats.Text, source Source, rules *Rules) *Document {
	doc := &Document{
		Title: read.Title, Note: read.Note, Garbled: read.Garbled, Data: read.Data, Selected: read.Chosen, Strict: rules.strict,
		Blocks: make([]Block, 0, len(read.Lines)),
	}
	var (
		section *Section
		record  *Record
		link    string
	)
	for _, line := range read.Lines {
		if line.Heading == "" {
			section = nil
		} else if section == nil || section.Heading != line.Heading {
			section = &Section{Heading: line.Heading}
		}
		if line.Entry != link {
			link, record = line.Entry, nil
			if url, ok := r.resolver.Resolve(source.URL, link); ok && link != "" {
				record = &Record{Name: line.Heading, URL: url}
			}
		}
		block := Block{Text: line.Text, Section: section, Record: record, Row: line.Row}
		if line.IsMetadata {
			block.Surroundings = Metadata
		}
		if style := line.Style; style != nil {
			r.applyStyle(&block, style, source)
		}
		if !read.Hashed {
			rules.stripBlock(&block)
		}
		if block.Text != "" {
			doc.Blocks = append(doc.Blocks, block)
		}
	}
	if read.HasHeadings {
		nameSections(doc.Blocks)
	}
	return doc
}

func (r *Reader) applyStyle(b *Block, style *formats.Style, source Source) {
	b.level, b.IsHeading = uint8(style.Level), style.Level > 0
	if style.Struck != "" {
		b.Marks = []Mark{{Kind: Struck, Text: strings.TrimPrefix(text.Clean(style.Struck), b.Text)}}
	}
	for _, href := range style.Links {
		if url, ok := r.resolver.Resolve(source.URL, href); ok {
			b.Links = append(b.Links, Link{URL: url})
		}
	}
}

// readValue reads the number in what select or jq has picked.
func readValue(doc *Document, language string) {
	const mostBlocks = 3
	if len(doc.Blocks) > mostBlocks {
		return
	}
	var said []string
	for _, b := range doc.Blocks {
		for _, m := range b.Marks {
			if m.Kind == Struck { // the price before a sale
				b.Text = strings.Replace(b.Text, m.Text, "", 1)
			}
		}
		said = append(said, b.Text)
	}
	value, err := number.Read(strings.Join(said, " "), language)
	if err == nil {
		doc.Value = &value
	} else if errors.Is(err, number.ErrAmbiguous) && doc.Note == "" {
		doc.Note = fmt.Sprint("it has no value: ", err)
	}
}
