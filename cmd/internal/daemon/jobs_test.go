package daemon

import (
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
)

func TestWhichJobsAreWaitedFor(t *testing.T) {
	const year = 365 * 24 * time.Hour
	now := time.Now()
	for _, c := range []struct {
		name         string
		state        rivertype.JobState
		dated        time.Duration // from now
		connectedFor time.Duration
		stranded     bool
	}{
		{"in a long queue", rivertype.JobStateAvailable, -time.Hour, time.Second, false},
		{"snoozed", rivertype.JobStateAvailable, time.Second, time.Hour, false},
		{"snoozed by a clock that ran ahead", rivertype.JobStateAvailable, year, time.Hour, true},
		{"running", rivertype.JobStateRunning, -20 * time.Second, time.Hour, false},
		{"about to be rescued", rivertype.JobStateRunning, -80 * time.Second, time.Hour, false},
		{"never rescued", rivertype.JobStateRunning, -time.Hour, year, true},
		{"begun before a restart", rivertype.JobStateRunning, -2 * time.Second, time.Second, true},
		{"begun by a clock that ran ahead", rivertype.JobStateRunning, year, time.Hour, true},
		{"to be retried", rivertype.JobStateRetryable, 16 * time.Second, time.Hour, false},
		{"to be retried by a clock that ran ahead", rivertype.JobStateRetryable, year, time.Hour, true},
		{"never retried", rivertype.JobStateRetryable, -time.Hour, time.Hour, true},
	} {
		at := now.Add(c.dated)
		job := &rivertype.JobRow{State: c.state, ScheduledAt: at, AttemptedAt: &at}
		if got := isStranded(job, now, c.connectedFor); got != c.stranded {
			t.Errorf("%s: stranded = %t", c.name, got)
		}
	}
}
