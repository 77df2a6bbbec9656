package visit

import (
	"encoding/json"
	"errors"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/picture"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// MaxPictureSize is the most bytes that are read of a picture.
const MaxPictureSize = 10 << 20

// readPicture keeps a small copy of a picture, and finds whether another has taken its place.
// A picture's TextHash is that of the copy which subscribers know.
func readPicture(in *Input, r Result, b *body) Result {
	known, hash := in.Page.TextHash, int64(b.hash)
	if b.kind != formats.Asset && b.kind != formats.Other && r.Kind != MetadataOnly {
		return refuse(in, r, Verdict{Kind: Failed, Reason: "it is no picture"})
	}
	if hash == known || known != 0 && r.needs(in, NeedPrevious) {
		return r
	}
	small, fingerprint, err := picture.Small(b.served)
	switch {
	case err == nil && in.Previous != nil && picture.Same(in.Previous.Data, fingerprint):
		return r // the older fingerprint stays, so that small steps add up
	case err == nil:
		r.Picture = &store.Picture{Hash: hash, Data: small.Data, Fingerprint: fingerprint}
	case r.Kind == MetadataOnly:
	case errors.Is(err, picture.ErrFormat), errors.Is(err, picture.ErrTooLarge):
		r.Page.Reason = "compared by its bytes: " + err.Error()
	default:
		return refuse(in, r, Verdict{Kind: Failed, Reason: err.Error()})
	}
	if r.Page.TextHash = hash; known != 0 {
		name := scope.Name(in.Page.URL)
		r.Pending = &store.Pending{PageID: in.Page.ID, Kind: store.KindChanged, DetectedAt: in.Now, TextBefore: known, TextAfter: hash}
		r.Pending.Difference, _ = json.Marshal(Finding{Edits: []compare.Edit{{ // plain values always can be
			Old: "[picture: " + name + "]", New: "[picture: " + name + ", replaced by another]", OldPicture: in.Page.URL, NewPicture: in.Page.URL,
		}}})
	}
	return r
}
