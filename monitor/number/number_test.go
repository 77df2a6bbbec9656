package number

import (
	"errors"
	"math"
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"pgregory.net/rapid"
)

func TestRead(t *testing.T) {
	for _, c := range []struct {
		text, language string
		value          float64
		currency       string
	}{
		{"Now only 1.250,50 €", "", 1250.5, "EUR"},
		{"$1,250.50", "de", 1250.5, ""},
		{"US$ 1,250,000.", "", 1250000, "USD"},
		{"$5 CAD", "", 5, "CAD"},
		{"AUD $5", "", 5, "AUD"},
		{"1\u202f250 Kč", "", 1250, "CZK"},
		{"1 250,5zł", "", 1250.5, "PLN"},
		{"1 250Ft", "", 1250, "HUF"},
		{"EUR1 250", "", 1250, "EUR"},
		{"CHF 1’250.–", "", 1250, "CHF"},
		{"1.250,- Euro", "", 1250, "EUR"},
		{"₹1,25,000", "", 125000, "INR"},
		{"Rs.500", "", 500, ""},
		{"١٬٢٥٠٫٥", "", 1250.5, ""},
		{"१२५", "", 125, ""},
		{"１，２５０円です", "ja", 1250, "JPY"},
		{"−3.5 °C", "", -3.5, ""},
		{"-£5", "", -5, "GBP"},
		{"EUR -5", "", -5, "EUR"},
		{"Total - 5", "", 5, ""},
		{"B-150", "", 150, ""},
		{"$.99", "", 0.99, ""},
		{"12€50", "", 12.5, "EUR"},
		{"50 m²", "", 50, ""},
		{"0,125", "", 0.125, ""},
		{"1250.125", "", 1250.125, ""},
		{"1.250", "de-DE", 1250, ""},
		{"1.250", "en_GB", 1.25, ""},
		{"1,250", "fr", 1.25, ""},
		{"1,2 Mio. €", "", 1.2e6, "EUR"},
		{"45k", "", 45000, ""},
		{"45kg", "", 45, ""},
		{"49.00 (49 EUR)", "", 49, "EUR"},
	} {
		if got, err := Read(c.text, c.language); err != nil || got != (Number{c.value, c.currency}) {
			t.Errorf("%q in %q: got %v, %v", c.text, c.language, got, err)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]error{
		"": ErrNone, "Sold out": ErrNone,
		"was 49, now 39": ErrSeveral, "10-20": ErrSeveral, "15.03.2027": ErrSeveral, "1.2.3": ErrSeveral, "12 3456": ErrSeveral,
		"1.250": ErrAmbiguous, "€1,250": ErrAmbiguous,
	} {
		if got, err := Read(text, ""); !errors.Is(err, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestReadsWhatEachLanguageWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tag := rapid.SampledFrom([]string{"en", "en-IN", "de", "de-CH", "fr", "sv", "pt-BR", "ar", "fa", "bn", "he", "ja"}).Draw(t, "tag")
		decimals := rapid.IntRange(0, 3).Draw(t, "decimals")
		want := float64(rapid.IntRange(-1e11, 1e11).Draw(t, "digits")) / math.Pow10(decimals)
		text := message.NewPrinter(language.MustParse(tag)).Sprintf("%.*f", decimals, want)
		if got, err := Read(text, tag); err != nil || got.Value != want {
			t.Fatalf("%q: got %v, %v", text, got, err)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add("-CHF 1'250.– ١٫٥ Mio.", "de-CH")
	f.Fuzz(func(t *testing.T, text, tag string) {
		_, err := Read(text, tag)
		if err != nil && !errors.Is(err, ErrNone) && !errors.Is(err, ErrSeveral) && !errors.Is(err, ErrAmbiguous) {
			t.Error(err)
		}
	})
}
