package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestRead holds all that needs the engine, which takes seconds to compile.
func TestRead(t *testing.T) {
	engine := NewEngine(t.TempDir())
	engine.memory = 128 << 20
	t.Cleanup(engine.Close)
	read := func(t *testing.T, f *file) []Paragraph {
		t.Helper()
		document, err := engine.Read(t.Context(), f.bytes())
		if err != nil {
			t.Fatal(err)
		}
		return document.Paragraphs
	}
	fees := new(file).text(typed(700, "The fee is 30 euros"))
	wantUnreadable := func(t *testing.T, body []byte, want error) {
		t.Helper()
		if _, err := engine.Read(t.Context(), body); !errors.Is(err, want) {
			t.Errorf("the error is %v, want %v", err, want)
		}
		engine.pageTimeout = pageTimeout
		wantParagraphs(t, read(t, fees), Paragraph{1, "The fee is 30 euros"})
	}

	t.Run("paragraphs with their pages", func(t *testing.T) {
		f := new(file)
		f.text(typed(700, "Members may borrow up to ten books at a time, and may keep each of them for a month if no other mem-",
			"ber has asked for it. A book that comes back late costs one euro for each week or part of a week, and") + typed(40, "Page 1 of 2"))
		f.text(typed(700, "afterwards stays in.") + typed(660, "Children pay nothing.") + typed(40, "Page 2 of 2"))
		f.trailer = "/Info " + f.add("<</Title(Rules)>>")
		document, err := engine.Read(t.Context(), f.bytes())
		if err != nil || document.Title != "Rules" {
			t.Fatalf("got %+v, %v", document, err)
		}
		wantParagraphs(t, document.Paragraphs,
			Paragraph{1, "Members may borrow up to ten books at a time, and may keep each of them for a month if no other member has asked for it. " +
				"A book that comes back late costs one euro for each week or part of a week, and afterwards stays in."},
			Paragraph{2, "Children pay nothing."})
	})

	t.Run("form fields", func(t *testing.T) {
		f := new(file)
		f.page(f.stream("", typed(700, "Order")), "", "/Annots[<</Subtype/Widget/FT/Tx/T(Amount)/V(45)/Rect[0 0 9 9]>>]")
		wantParagraphs(t, read(t, f), Paragraph{1, "Order"}, Paragraph{1, "Amount: 45"})
	})

	t.Run("a scanned page among typed ones", func(t *testing.T) {
		one, two := read(t, new(file).text(typed(700, "Annex")).scan("aaaa")), read(t, new(file).text(typed(700, "Annex")).scan("aaab"))
		if len(one) != 2 || one[0] != two[0] || one[1] == two[1] || one[1].Page != 2 {
			t.Errorf("got %v and %v", one, two)
		}
	})

	t.Run("text far off the page", func(t *testing.T) {
		far := strings.Repeat("1000000000 0 0 1 0 0 cm ", 3)
		wantParagraphs(t, read(t, new(file).text(far+typed(700, "Far away"))), Paragraph{1, "Far away"})
	})

	t.Run("scanned", func(t *testing.T) { wantUnreadable(t, new(file).scan("aaaa").bytes(), errScanned) })

	t.Run("damaged", func(t *testing.T) { wantUnreadable(t, fees.bytes()[:60], errDamaged) })

	t.Run("encrypted", func(t *testing.T) {
		f := new(file).text(typed(700, "Secret"))
		key := "(" + strings.Repeat("k", 32) + ")"
		f.trailer = "/ID[(id)(id)]/Encrypt " + f.add("<</Filter/Standard/V 1/R 2/P -4/O"+key+"/U"+key+">>")
		wantUnreadable(t, f.bytes(), errEncrypted)
	})

	// Each form draws the one before ten times, which comes to 10^12 drawings.
	endless := new(file)
	form := endless.stream("/Subtype/Form/BBox[0 0 9 9]", "")
	for range 12 {
		form = endless.stream("/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X "+form+">>>>", strings.Repeat("/X Do ", 10))
	}
	endless.page(endless.stream("", "/X Do"), form, "")

	t.Run("a hang", func(t *testing.T) {
		engine.pageTimeout = 50 * time.Millisecond
		wantUnreadable(t, endless.bytes(), errSlow)
	})

	t.Run("a cancelled read is not the file's fault", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if _, err := engine.Read(ctx, endless.bytes()); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the error is %v", err)
		}
	})

	t.Run("a crash", func(t *testing.T) {
		// The page's content is one stream over and over, and more than the engine's memory.
		f := new(file)
		part := f.stream("/Filter/FlateDecode", string(deflated(bytes.Repeat([]byte(" "), 1<<20))))
		wantUnreadable(t, f.page("["+strings.Repeat(part+" ", 200)+"]", "", "").bytes(), errDamaged)
	})
}

func wantParagraphs(t *testing.T, got []Paragraph, want ...Paragraph) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", list(got), list(want))
	}
}

func list(paragraphs []Paragraph) string {
	var text strings.Builder
	for _, p := range paragraphs {
		fmt.Fprintf(&text, "\t%d: %s\n", p.Page, p.Text)
	}
	return text.String()
}
