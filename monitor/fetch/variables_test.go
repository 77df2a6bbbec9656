package fetch

import (
	"testing"

	"whatsnew/monitor/secret"
)

func TestValuesAreConcealedInText(t *testing.T) {
	values := map[string]secret.Text{"KEY": "sk/live+51Hq7", "LANG": "en"}
	for text, want := range map[string]string{
		`{"next": "\/a?key=sk\/live+51Hq7"}`:          `{"next": "\/a?key=${KEY}"}`,
		`<a href="?k=sk%2Flive%2B51Hq7&amp;l=en">`:    `<a href="?k=${KEY}&amp;l=${LANG}">`,
		`<html lang=en><a href="/en/">en route, then`: `<html lang=en><a href="/${LANG}/">en route, then`,
	} {
		if got := string(ConcealText(values, []byte(text))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
