package lang

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestEveryPhraseIsFoundInAnyCaseAndNotInsideAWord(t *testing.T) {
	for concept, p := range concepts() {
		for _, phrase := range p.all {
			written := strings.NewReplacer("#", "12", "*", "en").Replace(phrase)
			if upper := strings.ToUpper(written); strings.ToLower(upper) == written {
				written = upper
			}
			if !concept.In("So, "+written+"!") || phrase != strings.ToLower(phrase) {
				t.Errorf("%s: %q is not found as %q", concept, phrase, written)
			}
		}
	}
	if Accept.In("a broken yoke") || !LabelOf("« Next page »").Is(Step) || LabelOf("Next meeting").Is(Step) {
		t.Error("a phrase must be whole words, and for Is the whole label")
	}
}

func TestFigures(t *testing.T) {
	for _, want := range []string{
		"Apply by [4:14 March 2031] or [4:Fri, March 3rd, 2031 at 9:12 pm]",
		"am [4:4. Januar 2027 um 14:05 Uhr], [4:3 de marzo de 2031], [4:7 марта] и [4:2031年3月14日]",
		"[4:2031-03-14T09:12:33Z] | [4:14.03.2031] | [4:Mon Mar 3 09:12:33 2031]",
		"[4:9am] to [4:17:00], [4:today at 14:05]",
		"[1:£1,250.50] or [1:1 250,50 €] for [0:5] out of [0:10], in [2:2.4.1], B150",
		"Dodano [5:5 minut temu] · [5:2시간 전] · [5:vor einer Stunde] · [5:il y a environ 2 heures] · [5:1 day, 3 hours ago] · [5:2h ago] · [6:gestern]",
		"[0:1.3K] views of [3:9f8e7d6c5b4a] and [0:1.250.000]",
	} {
		plain := strings.NewReplacer("]", "", "[0:", "", "[1:", "", "[2:", "", "[3:", "", "[4:", "", "[5:", "", "[6:", "").Replace(want)
		got, at := "", 0
		for _, f := range Figures(plain) {
			got, at = got+fmt.Sprintf("%s[%d:%s]", plain[at:f.Start], f.Kind, plain[f.Start:f.End]), f.End
		}
		if got += plain[at:]; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestMomentsAreReadAsNearAsTheyCanBe(t *testing.T) {
	now := time.Date(2031, 3, 4, 23, 50, 0, 0, time.UTC)
	for written, want := range map[string]string{
		"03/04/2031 9:05 pm": "2031-03-04 21:05:00", "00:10": "2031-03-05 00:10:00", "31 December": "2030-12-31 00:00:00",
	} {
		if got := Figures(written)[0].Nearest(now).Format(time.DateTime); got != want {
			t.Errorf("%s is read as %s", written, got)
		}
	}
}

func FuzzFigures(f *testing.F) {
	f.Add("Mon, 3 March 2031 at 9:12 pm, vor 3 Minuten, £5, İ 2031-03-14T09:12")
	f.Fuzz(func(t *testing.T, s string) {
		end := 0
		for _, figure := range Figures(s) {
			if figure.Start < end || figure.End <= figure.Start || figure.End > len(s) {
				t.Fatalf("%+v after %d", figure, end)
			}
			end = figure.End
		}
	})
}
