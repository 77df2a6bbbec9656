package store

import (
	"testing"
	"time"

	"whatsnew/store/storetest"
)

func TestLocksOutlastTheLeaseUnlessTheProcessFreezes(t *testing.T) {
	t.Parallel()
	const lease = 3 * time.Second
	config, err := parseAddress(storetest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	first, second := &sessionLocks{config: config.ConnConfig, lease: lease}, &sessionLocks{config: config.ConnConfig, lease: lockLease}
	defer first.close()
	defer second.close()
	gets := func(l *sessionLocks) bool {
		unlock, err := l.try(t.Context(), lockHost, "example.org")
		if err != nil {
			t.Fatal(err)
		}
		return unlock != nil
	}
	if !gets(first) || gets(first) {
		t.Fatal("a lock is to be had once")
	}
	time.Sleep(lease + lease/5)
	if gets(second) {
		t.Fatal("a live process lost its lock")
	}

	first.mu.Lock() // no renewal can run
	defer first.mu.Unlock()
	for start := time.Now(); !gets(second); time.Sleep(lease / 20) {
		if time.Since(start) > 10*lease {
			t.Fatal("a frozen process kept its lock")
		}
	}
}
