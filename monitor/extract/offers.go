package extract

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"whatsnew/monitor/number"
	"whatsnew/monitor/text"
)

// offers gathers what schema.org data says of the page's own product or event. The data of
// suggestions and lists, which are about other pages, is left out.
type offers struct {
	facts      []fact
	properties []fact // from microdata, which counts only where there is no JSON-LD
}

type fact struct {
	subject, property, value string
	part                     *part
}

// factProperties are those of schema.org that are compared.
var factProperties = []string{"price", "lowPrice", "highPrice", "priceCurrency", "availability", "startDate", "endDate", "eventStatus"}

func (o *offers) noteJSON(script string) {
	var data any
	if text.ContainsAny(script, `"offers"`, `"price"`, `"startDate"`) && json.Unmarshal([]byte(script), &data) == nil {
		o.noteItem(data, "", 0)
	}
}

func (o *offers) noteItem(data any, subject string, depth int) {
	const deepest, mostFacts = 6, 300
	if depth > deepest || len(o.facts) > mostFacts {
		return
	}
	switch data := data.(type) {
	case []any:
		for _, item := range data {
			o.noteItem(item, subject, depth+1)
		}
	case map[string]any:
		if name, ok := data["name"].(string); ok {
			subject = text.Line(html.UnescapeString(name))
		} else if sku, ok := data["sku"].(string); ok && subject != "" {
			subject += " (" + text.Line(sku) + ")"
		}
		for _, property := range factProperties {
			switch value := data[property].(type) {
			case string, float64:
				if kind := fmt.Sprint(data["@type"]); !strings.HasSuffix(property, "Date") ||
					!text.ContainsAny(kind, "Offer", "Series", "Role") {
					o.facts = append(o.facts, fact{subject: subject, property: property, value: fmt.Sprint(value)})
				}
			}
		}
		for _, key := range [...]string{"@graph", "mainEntity", "hasVariant", "offers", "priceSpecification"} {
			o.noteItem(data[key], subject, depth+1)
		}
	}
}

func (o *offers) noteProperty(n *html.Node, in *part) {
	if property := attribute(n, "itemprop"); property != "" && slices.Contains(factProperties, property) {
		value := attribute(n, "content") + attribute(n, "href") + attribute(n, "datetime")
		if value == "" {
			value = textOf(n)
		}
		o.properties = append(o.properties, fact{property: property, value: value, part: in})
	}
}

// addTo gives a document its facts, and its value if they hold a price.
func (o *offers) addTo(doc *Document, rules *Rules) {
	facts := o.facts
	if len(facts) == 0 {
		facts = ownProperties(doc, o.properties)
	}
	currency := ""
	for _, f := range facts {
		value := text.Line(f.value)
		switch f.property {
		case "priceCurrency":
			if value = strings.ToUpper(value); currency == "" {
				currency = value
			}
		case "price", "lowPrice", "highPrice":
			if price, err := number.Read(value, "en"); err == nil {
				if value = strconv.FormatFloat(price.Value, 'f', -1, 64); price.Value == math.Round(price.Value*100)/100 {
					value = fmt.Sprintf("%.2f", price.Value)
				}
				if doc.Value == nil && f.property != "highPrice" {
					doc.Value = &price
				}
			}
		case "availability", "eventStatus":
			value = spaced(value[strings.LastIndexByte(value, '/')+1:]) // https://schema.org/InStock
		}
		if said := rules.strip(spaced(f.property) + ": " + value); said != "" {
			doc.Extras = append(doc.Extras, Extra{Kind: Fact, Key: f.subject + "\n" + said, Text: strings.TrimPrefix(f.subject+", "+said, ", ")})
		}
	}
	if doc.Value != nil && currency != "" {
		doc.Value.Currency = currency
	}
}

// ownProperties returns the microdata outside teasers and surroundings, unless it is that of many things.
func ownProperties(doc *Document, all []fact) (own []fact) {
	for _, f := range all {
		if doc.Selected || !isInContent(doc, Extra{part: f.part, Before: int(f.part.start)}) && f.part.parent != nil {
			continue
		}
		if slices.ContainsFunc(own, func(other fact) bool { return other.property == f.property }) {
			return nil
		}
		own = append(own, f)
	}
	return own
}

var wordInName = text.Pattern(`([a-z])([A-Z])`)

// spaced makes "out of stock" of OutOfStock.
func spaced(name string) string { return strings.ToLower(wordInName().ReplaceAllString(name, "$1 $2")) }
