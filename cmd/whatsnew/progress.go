package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"whatsnew/monitor"
)

const progressEvery = 250 * time.Millisecond

// newBar returns a progress bar with an estimate, which shows only on a terminal.
func newBar(description string) *progressbar.ProgressBar {
	return progressbar.NewOptions(1,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription(description), progressbar.OptionShowCount(), progressbar.OptionSetWidth(24),
		progressbar.OptionSetPredictTime(true), progressbar.OptionClearOnFinish())
}

// showProgress follows that many passes until the function that it returns is called.
func showProgress(m *monitor.Monitor, passes int) (stop func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return func() {}
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		bar, ticker := newBar("Checking"), time.NewTicker(progressEvery)
		defer ticker.Stop()
		for {
			select {
			case <-stopping:
				_ = bar.Clear()
				return
			case <-ticker.C:
			}
			done, left := m.Visits(passes)
			bar.ChangeMax(done + max(left, 1))
			_ = bar.Set(done)
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}
