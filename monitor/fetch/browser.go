package fetch

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"whatsnew/monitor/scope"
)

// RoundTrip makes a browser's request under the same rules as Do: the address
// guard, credentials for the site's own origin only, its cookies and its limits.
// The answer's body is decoded.
func (c *Client) RoundTrip(from *http.Request) (*http.Response, error) {
	if from.Body != nil {
		defer from.Body.Close()
	}
	address, _, ok := scope.Redirect(c.start, from.URL.String())
	if !ok {
		return nil, fmt.Errorf("%.20s: only http and https addresses are fetched", from.URL.Scheme)
	}
	origin, path, query := scope.Split(c.reveal(address))
	d, err := c.destination(origin)
	if err != nil {
		return nil, err
	}

	header := http.Header{}
	maps.Copy(header, from.Header)
	for name, values := range d.header {
		if name != "Accept" || header[name] == nil {
			header[name] = values
		}
	}
	request := http.Request{Method: from.Method, URL: d.url(path, query), Header: header, Body: from.Body, ContentLength: from.ContentLength}
	response, err := c.exchange(from.Context(), d, &request, Request{})
	if err != nil {
		return nil, err
	}
	defer response.Release()
	if response.TooLarge {
		return nil, fmt.Errorf("the body is larger than %d bytes (`max_size`)", c.settings.MaxSize)
	}
	response.Header.Del("Content-Encoding")
	response.Header.Del("Content-Length")
	return &http.Response{
		Status:     strings.TrimSpace(fmt.Sprint(response.Status, " ", http.StatusText(response.Status))),
		StatusCode: response.Status,
		Proto:      "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header:        response.Header,
		Body:          io.NopCloser(bytes.NewReader(bytes.Clone(response.Body))),
		ContentLength: int64(len(response.Body)),
		Request:       from,
	}, nil
}
