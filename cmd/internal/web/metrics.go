package web

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/store"
)

// Totals counts the passes that this process finishes, and is safe for concurrent use.
type Totals struct {
	passes                                                    *prometheus.CounterVec
	requests, notModified, bytes, savedBytes, errors, changes prometheus.Counter
	registry                                                  *prometheus.Registry
}

// NewTotals returns totals of zero.
func NewTotals() *Totals {
	t := &Totals{registry: prometheus.NewRegistry()}
	counter := func(name, help string) prometheus.Counter {
		c := prometheus.NewCounter(prometheus.CounterOpts{Name: "whatsnew_" + name + "_total", Help: help})
		t.registry.MustRegister(c)
		return c
	}
	t.requests = counter("requests", "Requests made by finished passes.")
	t.notModified = counter("not_modified", "Requests that found a page unchanged without downloading it.")
	t.bytes = counter("downloaded_bytes", "Bytes downloaded.")
	t.savedBytes = counter("saved_bytes", "Bytes of pages that were not downloaded again.")
	t.errors = counter("page_errors", "Pages that could not be read.")
	t.changes = counter("changes", "Changes found.")
	t.passes = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "whatsnew_passes_total", Help: "Finished passes; a failed one could not read the start page.",
	}, []string{"result"})
	t.passes.WithLabelValues("ok")
	t.passes.WithLabelValues("failed")
	t.registry.MustRegister(t.passes, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return t
}

// Add counts a finished pass.
func (t *Totals) Add(pass store.Pass) {
	result := "ok"
	if pass.Failure != "" {
		result = "failed"
	}
	t.passes.WithLabelValues(result).Inc()
	t.requests.Add(float64(pass.Requests))
	t.notModified.Add(float64(pass.NotModified))
	t.bytes.Add(float64(pass.Bytes))
	t.savedBytes.Add(float64(pass.SavedBytes))
	t.errors.Add(float64(pass.Errors))
	t.changes.Add(float64(pass.Changes))
}

func (s *Server) metrics(totals *Totals) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var state gauges
		err := s.gate.Admit(r)
		if err == nil {
			state, err = s.state(r.Context())
		}
		if err != nil {
			s.failPlainly(w, r, err)
			return
		}
		registry := prometheus.NewRegistry()
		registry.MustRegister(state)
		promhttp.HandlerFor(prometheus.Gatherers{totals.registry, registry}, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	}
}

// gauges are the values of one moment.
type gauges []prometheus.Metric

func (gauges) Describe(chan<- *prometheus.Desc) {}

func (g gauges) Collect(out chan<- prometheus.Metric) {
	for _, metric := range g {
		out <- metric
	}
}

// gauge returns the function that adds a value, given its labels' values.
func (g *gauges) gauge(name, help string, labels ...string) func(value float64, values ...string) {
	desc := prometheus.NewDesc("whatsnew_"+name, help, labels, nil)
	return func(value float64, values ...string) {
		*g = append(*g, prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, values...))
	}
}

// state reads from the database how sites and deliveries stand, which all daemons on it agree on.
func (s *Server) state(ctx context.Context) (g gauges, err error) {
	sites, err := s.Sites.All(ctx)
	if err != nil {
		return nil, err
	}
	up := g.gauge("site_up", "1 if the site is healthy: its last pass had no trouble, and no failure is outstanding.", "site")
	pages := g.gauge("site_pages", "Pages watched.", "site")
	finished := g.gauge("site_last_pass_timestamp_seconds", "When the site's last pass finished.", "site")
	byHealth := map[catalog.Health]float64{}
	for _, site := range sites {
		byHealth[site.Health]++
		if pass := site.LastPass; pass != nil && pass.FinishedAt != nil && site.Scheduled() && !site.Paused {
			if site.Health == catalog.Healthy {
				up(1, site.Name)
			} else {
				up(0, site.Name)
			}
			pages(float64(pass.Pages), site.Name)
			finished(float64(pass.FinishedAt.UnixNano())/float64(time.Second), site.Name)
		}
	}
	count := g.gauge("sites", "Stored sites.", "health")
	for _, health := range catalog.Healths() {
		count(byHealth[health], string(health))
	}

	subscriptions, err := s.Store.DeliveryStatus(ctx)
	var pending, failed int
	for _, sub := range subscriptions {
		pending, failed = pending+sub.Pending, failed+sub.Failed
	}
	g.gauge("subscriptions", "Stored subscriptions.")(float64(len(subscriptions)))
	unsent := g.gauge("digests_unsent", "Digests that are still being tried, or were given up on.", "state")
	unsent(float64(pending), string(store.DigestPending))
	unsent(float64(failed), string(store.DigestFailed))
	g.gauge("search_backlog_pages", "Pages that this process is about to index.")(float64(s.Index.Left()))
	return g, err
}
