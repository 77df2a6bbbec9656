package notify

import (
	"io"
	"strings"
	"time"

	"whatsnew/notify/digest"
	"whatsnew/store"
)

// TextOptions say how changes are written for a terminal.
type TextOptions struct {
	Color    bool
	Width    int            // 0 does not wrap
	Minor    int            // differences held back, for the last lines
	Mentions []string       // lines that name them
	Zone     *time.Location // nil leaves times out
}

// WriteText writes changes, given oldest first, as a readable digest.
func WriteText(w io.Writer, changes []store.Change, options TextOptions) error {
	d := digest.New(changes, digest.Options{Minor: options.Minor, Mentions: options.Mentions, Zone: options.Zone})
	detail := digest.Detail{Entries: digest.All, Edits: 10, Characters: 600, Pages: 5}
	if d.Len() > 30 {
		detail.Edits, detail.Characters = 3, 300
	}
	text := digest.Text(d.View(detail), digest.Style{Color: options.Color, Width: options.Width})
	if heldBack := d.HeldBack(); heldBack != nil {
		if text != "" {
			text += "\n"
		}
		text += strings.Join(heldBack, "\n") + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

// WriteEdits writes edits in full, marked as WriteText marks them.
func WriteEdits(w io.Writer, edits []store.Edit, options TextOptions) error {
	_, err := io.WriteString(w, digest.EditsText(edits, digest.Style{Color: options.Color, Width: options.Width}))
	return err
}
