package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"whatsnew/cmd/internal/rig"
	"whatsnew/store/storetest"
)

// serveTree serves pages /0 to /(pages-1), of about 2 KB, each linking to ten more, on every loopback address given.
func serveTree(b *testing.B, pages int, latency time.Duration, hosts int) (origins []string) {
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(latency)
		n, err := strconv.Atoi(r.URL.Path[1:])
		switch {
		case err != nil:
			w.WriteHeader(http.StatusNotFound)
		case r.Header.Get("If-None-Match") != "":
			w.WriteHeader(http.StatusNotModified)
		default:
			w.Header().Set("Etag", fmt.Sprintf(`"%d"`, n))
			fmt.Fprintf(w, "<!doctype html><title>Berth %d</title><main>", n)
			for line := range 25 {
				fmt.Fprint(w, "<p>", rig.Sentence(n, line))
			}
			for child := 10*n + 1; child <= 10*n+10 && child < pages; child++ {
				fmt.Fprint(w, rig.Link(fmt.Sprint("/", child)))
			}
		}
	})}
	b.Cleanup(func() { server.Close() })
	for host := range hosts {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.251.%d.%d:0", host/250, 1+host%250))
		if err != nil {
			b.Fatal(err)
		}
		go func() { _ = server.Serve(listener) }()
		origins = append(origins, "http://"+listener.Addr().String())
	}
	return origins
}

// megabytes reads one figure of a process's memory, or 0 once it has ended.
func megabytes(p *rig.Process, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	match := regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)
	if match == nil {
		return 0
	}
	kilobytes, _ := strconv.ParseFloat(string(match[1]), 64)
	return kilobytes / 1024
}

// timedCheck runs `check`, and returns its time and its peak memory in MB.
func timedCheck(b *testing.B, app *rig.App, pages int) (took time.Duration, peak float64) {
	process, begun := app.Start("check", "--json"), time.Now()
	for ; !process.Exited(); time.Sleep(10 * time.Millisecond) {
		peak = max(peak, megabytes(process, "VmHWM"))
	}
	took = time.Since(begun)
	var report rig.Report
	err := json.Unmarshal([]byte(process.Wait().Stdout), &report)
	for _, site := range report.Sites {
		pages -= site.Pages
	}
	if err != nil || pages != 0 {
		b.Fatalf("%d pages were missed: %v", pages, err)
	}
	return took, peak
}

func BenchmarkOneSite(b *testing.B) {
	for _, pages := range []int{10_000, 1_000_000} {
		b.Run(strconv.Itoa(pages), func(b *testing.B) {
			app := rig.New(b)
			app.Watch(serveTree(b, pages, 0, 1)[0]+"/0", rig.Keys{"scope": "host", "max_pages": pages, "connections": 8})
			for _, pass := range []string{"first", "unchanged"} {
				took, peak := timedCheck(b, app, pages)
				b.ReportMetric(float64(took.Microseconds())/float64(pages), pass+"-µs/page")
				b.ReportMetric(peak, pass+"-MB")
			}
		})
	}
}

func BenchmarkManySites(b *testing.B) {
	const hosts, each = 1000, 10
	app := rig.New(b)
	var sites []rig.Keys
	for _, origin := range serveTree(b, 0, 100*time.Millisecond, hosts) {
		for n := range each {
			sites = append(sites, app.Watch(fmt.Sprint(origin, "/", n), rig.Keys{"depth": 0}))
		}
	}
	for _, pass := range []string{"first", "unchanged"} {
		took, peak := timedCheck(b, app, len(sites))
		b.ReportMetric(took.Seconds(), "check-"+pass+"-s")
		b.ReportMetric(peak, "check-"+pass+"-MB")
	}

	storetest.Exec(b, app.Database(), `UPDATE sites SET started_at = started_at - interval '1 day'`)
	begun, daemon := time.Now(), app.Daemon()
	for strings.Count(daemon.Log(), "pass finished") < len(sites) && !daemon.Exited() {
		time.Sleep(200 * time.Millisecond)
	}
	b.ReportMetric(time.Since(begun).Seconds(), "daemon-s")
	b.ReportMetric(megabytes(daemon.Process, "VmHWM"), "daemon-MB")
	reportIdle(b, daemon)
}

func BenchmarkIdleDaemon(b *testing.B) {
	app := rig.New(b)
	app.Watch(serveTree(b, 1000, 0, 1)[0]+"/0", rig.Keys{"scope": "host"})
	daemon := app.Daemon()
	rig.Until(b, "the pass", func() bool { return strings.Contains(daemon.Log(), "pass finished") })
	reportIdle(b, daemon)
}

// reportIdle lets a daemon come to rest, and then watches it.
func reportIdle(b *testing.B, daemon *rig.Daemon) {
	const watching = 30 * time.Second
	ticks := func() int { // hundredths of a second of CPU
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", daemon.PID()))
		if err != nil {
			b.Fatal(err)
		}
		fields := strings.Fields(string(stat))
		user, _ := strconv.Atoi(fields[13])
		system, _ := strconv.Atoi(fields[14])
		return user + system
	}
	time.Sleep(90 * time.Second)
	before := ticks()
	time.Sleep(watching)
	b.ReportMetric(float64(ticks()-before)/watching.Seconds(), "idle-%CPU")
	b.ReportMetric(megabytes(daemon.Process, "VmRSS"), "idle-MB")
}
