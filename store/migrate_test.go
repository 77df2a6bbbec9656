package store_test

import (
	"strings"
	"sync"
	"testing"

	"whatsnew/store"
	"whatsnew/store/storetest"
)

func TestNewerSchemaIsRefused(t *testing.T) {
	t.Parallel()
	a := newArchive(t)
	a.addSite().add("bc")
	storetest.Exec(t, a.url, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
	refused := func(err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), "schema 9999, from a newer whatsnew") {
			t.Errorf("got %v", err)
		}
	}
	_, err := store.Open(t.Context(), a.url)
	refused(err)

	// It can still be backed up, and that backup is refused before it fills a database.
	other := storetest.URL(t)
	refused(restore(t, other, backUp(t, a.url)))
	openArchive(t, other)
}

func TestProcessesThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	var processes sync.WaitGroup
	for range 3 {
		processes.Go(func() {
			s, err := store.Open(t.Context(), url)
			if err != nil {
				t.Error(err)
				return
			}
			s.Close()
		})
	}
	processes.Wait()
	if twice := storetest.Value[int](t, url, `SELECT count(*) - count(DISTINCT version_id) FROM goose_db_version`); twice != 0 {
		t.Errorf("%d migrations were applied twice", twice)
	}
}
