package digest

import (
	"reflect"
	"testing"

	"whatsnew/store"
)

func TestACardThatCameOrWentIsOneLine(t *testing.T) {
	got := joinCards([]store.Edit{
		{Row: "Rope", New: "On offer"},
		{Old: "Paint"},
		{New: "Rope"},
		{Row: "Paint", Old: "£6"},
		{Row: "Rope", New: "Length"},
		{Row: "Rope", Heading: "Length", New: "20 m"},
		{Row: "Oars", New: "Sold in pairs"},
		{Row: "Oars", Old: "£30", New: "£35"},
	})
	want := []store.Edit{
		{Old: "Paint · £6"},
		{New: "Rope · On offer · Length: 20 m"},
		{Row: "Oars", New: "Sold in pairs"},
		{Row: "Oars", Old: "£30", New: "£35"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
