package store_test

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"whatsnew/store"
	"whatsnew/store/localpg"
	"whatsnew/store/storetest"
)

func toolFor(t *testing.T, url string) store.Tool {
	t.Helper()
	tool, err := store.ServerTool(t.Context(), url, localpg.FindClient)
	must(t, err)
	if _, err := tool(t.Context(), "pg_dump"); err != nil {
		t.Skip(err)
	}
	return tool
}

func backUp(t *testing.T, url string) []byte {
	t.Helper()
	var backup bytes.Buffer
	must(t, store.Backup(t.Context(), toolFor(t, url), &backup))
	return backup.Bytes()
}

func restore(t *testing.T, url string, backup []byte) error {
	_, err := store.Restore(t.Context(), url, toolFor(t, url), bytes.NewReader(backup))
	return err
}

func TestBackupAndRestore(t *testing.T) {
	t.Parallel()
	original := newArchive(t).addSite()
	original.add("bcmp")
	storetest.Exec(t, original.url, `INSERT INTO pictures SELECT id, 1, 'a picture' FROM sites;
		INSERT INTO screenshots SELECT id, 1, 'a screenshot' FROM pages`)
	backup := backUp(t, original.url)

	restored := func(t *testing.T, url string) {
		t.Helper()
		must(t, restore(t, url, backup))
		h := &history{archive: openArchive(t, url), id: original.id, passes: 4, latest: map[int]int32{0: 4}}
		h.add("c")
		if got := fmt.Sprint(h.kept(t, 0), h.count("changes"), h.count("pending")); got != "[1 2 3 4 5] 2 1" {
			t.Errorf("versions, changes and pending differences: %s", got)
		}
		if h.count("pictures") != 1 || h.count("screenshots") == 0 {
			t.Error("the pictures or the screenshots are lost")
		}
	}
	refused := func(t *testing.T, url string, backup []byte, because string) {
		t.Helper()
		if err := restore(t, url, backup); err == nil || !strings.Contains(err.Error(), because) {
			t.Fatalf("got %v, want %q", err, because)
		}
	}

	t.Run("after a damaged backup left nothing behind", func(t *testing.T) {
		url := storetest.URL(t)
		refused(t, url, backup[:len(backup)-100], "nothing was restored")
		later := slices.Clone(backup)
		later[len(store.BackupMagic)+1] = 99 // the format's minor version
		refused(t, url, later, "a newer PostgreSQL made it")
		restored(t, url)
	})
	t.Run("where a command has only made tables, once it has ended", func(t *testing.T) {
		a := newArchive(t)
		a.addSite()
		refused(t, a.url, backup, "stop it first")
		a.Close()
		restored(t, a.url)
	})
	t.Run("not over data", func(t *testing.T) {
		refused(t, original.url, backup, "already has data")
		if len(original.kept(t, 0)) != 4 {
			t.Error("the data was touched")
		}
	})
	t.Run("not over or from another application", func(t *testing.T) {
		url := storetest.URL(t)
		storetest.Exec(t, url, "CREATE TABLE invoices ()")
		refused(t, url, backup, "invoices")
		refused(t, storetest.URL(t), backUp(t, url), "not of a whatsnew database")
	})
}

func TestBackupLeavesOutTheSearchIndex(t *testing.T) {
	t.Parallel()
	list, err := toolFor(t, storetest.URL(t))(t.Context(), "pg_restore", "--list")
	must(t, err)
	list.Stdin = bytes.NewReader(backUp(t, newArchive(t).url))
	contents, err := list.Output()
	must(t, err)
	for entry, want := range map[string]bool{"TABLE public search_": true, "TABLE DATA public search_": false, "TABLE DATA public pages": true} {
		if bytes.Contains(contents, []byte(entry)) != want {
			t.Errorf("that the backup lists %q is %v", entry, !want)
		}
	}
}

func TestPasswordStaysOffTheCommandLine(t *testing.T) {
	t.Parallel()
	url := strings.Replace(storetest.URL(t), "@", ":s3%2Fcret@", 1) + "&pool_max_conns=20&target_session_attrs=read-write"
	tool := toolFor(t, url)
	var ran *exec.Cmd
	must(t, store.Backup(t.Context(), func(ctx context.Context, name string, args ...string) (cmd *exec.Cmd, err error) {
		ran, err = tool(ctx, name, args...)
		return ran, err
	}, new(bytes.Buffer)))
	if strings.Contains(ran.String(), "cret") {
		t.Errorf("the command line is %s", ran)
	}
	for _, want := range []string{"PGPASSWORD=s3/cret", "PGSSLMODE=disable", "PGTARGETSESSIONATTRS=read-write"} {
		if !slices.Contains(ran.Env, want) {
			t.Errorf("the environment lacks %s", want)
		}
	}
}
