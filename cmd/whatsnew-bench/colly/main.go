// Command colly is the benchmark's crawler that only follows links: it keeps
// nothing and compares nothing. It is a module of its own, so that colly is no
// dependency of whatsnew.
package main

import (
	"log"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/gocolly/colly/v2"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: colly URL CONNECTIONS")
	}
	start := os.Args[1]
	connections, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = connections

	c := colly.NewCollector(colly.Async(), colly.MaxBodySize(0))
	c.WithTransport(transport)
	if err := c.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: connections}); err != nil {
		log.Fatal(err)
	}
	c.OnHTML("a[href]", func(a *colly.HTMLElement) {
		if url, _, _ := strings.Cut(a.Request.AbsoluteURL(a.Attr("href")), "#"); strings.HasPrefix(url, start) {
			_ = c.Visit(url) // most links have been visited
		}
	})
	if err := c.Visit(start); err != nil {
		log.Fatal(err)
	}
	c.Wait()
}
