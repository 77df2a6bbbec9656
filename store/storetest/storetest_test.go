package storetest

import (
	"testing"
)

func TestEachDatabaseIsSeparateAndDropped(t *testing.T) {
	first := URL(t)
	Exec(t, first, "CREATE TABLE kept ()")
	var name string
	t.Run("second", func(t *testing.T) {
		second := URL(t)
		name = Value[string](t, second, "SELECT current_database()")
		if Value[bool](t, second, "SELECT to_regclass('kept') IS NOT NULL") {
			t.Error("the second database has the first one's table")
		}
	})
	if Value[bool](t, first, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", name) {
		t.Errorf("%s outlived its test", name)
	}
}
