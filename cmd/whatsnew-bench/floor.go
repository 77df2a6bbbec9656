package main

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"
)

// floorCommand is the least that a Go program does to recheck pages: a loop of
// conditional GETs with net/http that throws the bodies away.
type floorCommand struct {
	List string `arg:"" help:"A file of lines 'URL ETag', which is brought up to date."`
}

func (f *floorCommand) Run(ctx context.Context) error {
	list, err := os.ReadFile(f.List)
	if err != nil {
		return err
	}
	lines := strings.Split(string(list), "\n")
	transport := &http.Transport{MaxIdleConnsPerHost: connections}
	var workers errgroup.Group
	for first := range connections {
		workers.Go(func() (err error) {
			for i := first; i < len(lines) && err == nil; i += connections {
				lines[i], err = recheck(ctx, transport, lines[i])
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	return os.WriteFile(f.List, []byte(strings.Join(lines, "\n")), 0o644)
}

func recheck(ctx context.Context, transport *http.Transport, line string) (string, error) {
	url, etag, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return url + " " + response.Header.Get("Etag"), err
}
