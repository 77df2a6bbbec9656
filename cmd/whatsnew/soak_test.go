package main

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"whatsnew/cmd/internal/rig"
	"whatsnew/store/storetest"
)

var soakLength = flag.Duration("soak", 0, "run TestSoak for so long, such as 20m")

// TestSoak watches pages that keep changing, and fails if anything but the history grows.
func TestSoak(t *testing.T) {
	if *soakLength == 0 {
		t.Skip("it runs with -soak=20m")
	}
	h := newHarbour(t, rig.New(t), 10, 100, rig.Keys{"schedule": "@every 2s", "connections": 2})
	h.app.Web()["token"] = soakToken
	daemon := h.app.Daemon()
	query := func(sql string) func() float64 {
		return func() float64 { return storetest.Value[float64](t, h.app.Database(), sql) }
	}
	gauges := []struct {
		name    string
		read    func() float64
		samples []float64
	}{
		{name: "memory (MB)", read: func() float64 { return metric(t, daemon, "process_resident_memory_bytes") / 1e6 }},
		{name: "goroutines", read: func() float64 { return metric(t, daemon, "go_goroutines") }},
		{name: "open files and sockets", read: func() float64 {
			files, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", daemon.PID()))
			return float64(len(files))
		}},
		{name: "database connections", read: query(`SELECT count(*)::float FROM pg_stat_activity WHERE datname = current_database()`)},
		{name: "tables that are rewritten (MB)", read: query(`SELECT sum(pg_total_relation_size(relid))::float / 1e6 FROM pg_stat_user_tables
			WHERE relname NOT IN ('passes', 'versions', 'bodies', 'settlements', 'changes', 'digests')`)},
		{name: "dead rows", read: query(`SELECT sum(n_dead_tup)::float FROM pg_stat_user_tables`)},
	}

	random := rand.New(rand.NewPCG(*faultSeed, 0))
	for start := time.Now(); time.Since(start) < *soakLength; time.Sleep(2 * time.Second) {
		h.editSome(random, 20)
		for _, site := range h.sites {
			site.Forget()
		}
		for i := range gauges {
			gauges[i].samples = append(gauges[i].samples, gauges[i].read())
		}
	}
	h.awaitAll()

	t.Logf("%d changes arrived; the median of each quarter of the run:", len(h.hook.Changes()))
	for _, gauge := range gauges {
		var medians []float64
		for quarter := range slices.Chunk(gauge.samples, (len(gauge.samples)+3)/4) {
			medians = append(medians, slices.Sorted(slices.Values(quarter))[len(quarter)/2])
		}
		t.Logf("%-30s %7.1f", gauge.name, medians)
		if medians[3] > 1.25*medians[1] { // the first quarter warms up
			t.Errorf("%s grew", gauge.name)
		}
	}
}

const soakToken = "the-token-of-the-soak-test"

func metric(t *testing.T, daemon *rig.Daemon, name string) float64 {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, daemon.URL+"/metrics", nil)
	request.Header.Set("Authorization", "Bearer "+soakToken)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	match := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(text)
	if match == nil {
		t.Fatalf("/metrics lacks %s: %s", name, text)
	}
	value, _ := strconv.ParseFloat(string(match[1]), 64)
	return value
}
