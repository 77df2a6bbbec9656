package monitor

import (
	"context"
	"errors"
	"slices"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/frontier"
	"whatsnew/monitor/noise"
	"whatsnew/monitor/picture"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/settle"
	"whatsnew/monitor/visit"
	"whatsnew/store"
)

// pictureEdits joins what is known of pictures to the differences of the pages that show them.
type pictureEdits struct {
	*round
	overwritten []overwritten
}

// overwritten is a picture that has given way to another at the same address.
type overwritten struct {
	pending store.Pending
	edits   []compare.Edit
}

// resolve gives each edit of a picture its small copies, holds back a picture that was only saved again
// under another name, and makes an overwritten one an edit of the first page that shows it.
func (p *pictureEdits) resolve(ctx context.Context) error {
	for _, d := range p.differences {
		for i := range d.Edits {
			if err := p.lookUp(ctx, &d.Edits[i]); err != nil {
				return err
			}
		}
	}
	shownOn, err := p.pagesShowing(ctx)
	if err != nil {
		return err
	}
	for _, o := range p.overwritten {
		p.settlement.Settled = append(p.settlement.Settled, o.pending.ID)
		n, shown := shownOn[uint64(p.pages[o.pending.PageID].Key)]
		if !shown {
			continue
		}
		page, err := p.numbered(ctx, n)
		if err != nil {
			return err
		}
		o.edits[0].OldCopy, o.edits[0].NewCopy = o.pending.TextBefore, o.pending.TextAfter
		at := slices.IndexFunc(p.sources, func(s source) bool { return s.page == page && s.pending.Kind == store.KindChanged })
		if at >= 0 {
			p.differences[at].Edits = append(p.differences[at].Edits, o.edits...)
			continue
		}
		pending := store.Pending{
			PageID: page.ID, Kind: store.KindChanged, DetectedAt: o.pending.DetectedAt, FromVersion: page.Version, ToVersion: page.Version,
			TextBefore: page.TextHash, TextAfter: page.TextHash,
		}
		p.add(source{page: page, pending: pending}, settle.Changed, visit.Finding{Edits: o.edits})
	}
	return nil
}

func (p *pictureEdits) lookUp(ctx context.Context, e *compare.Edit) error {
	e.OldCopy, e.NewCopy = p.copyOf(e.OldPicture), p.copyOf(e.NewPicture)
	if e.OldCopy == 0 || e.NewCopy == 0 || p.site.Extract.Strict {
		return nil
	}
	old, oldErr := p.store.PictureFingerprint(ctx, p.site.ID, e.OldCopy)
	now, err := p.store.PictureFingerprint(ctx, p.site.ID, e.NewCopy)
	if err = errors.Join(oldErr, err); e.OldCopy == e.NewCopy || err == nil && picture.Same(old, now) {
		e.Minor = noise.Renamed
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// copyOf returns the hash of the picture at an address, or 0 if it has not been fetched.
func (p *pictureEdits) copyOf(url string) int64 {
	if n, known := p.frontier.Find(scope.Key(url)); url != "" && known && p.frontier.Outline(n).Role == store.RolePicture {
		return p.frontier.Outline(n).TextHash
	}
	return 0
}

// pagesShowing returns, by its key, the number of the first watched page that shows each overwritten picture.
func (p *pictureEdits) pagesShowing(ctx context.Context) (map[uint64]int, error) {
	shownOn, wanted := map[uint64]int{}, map[uint64]bool{}
	for _, o := range p.overwritten {
		wanted[uint64(p.pages[o.pending.PageID].Key)] = true
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	return shownOn, p.store.EachLinks(ctx, p.site.ID, func(pageID int64, lines []byte) error {
		n := store.PageNumber(pageID)
		for l := range frontier.DecodeLinks(lines) {
			if o := p.frontier.Outline(n); l.IsPicture() && wanted[scope.Key(l.URL)] && o.Version > 0 && o.State != store.Removed {
				shownOn[scope.Key(l.URL)] = n
				delete(wanted, scope.Key(l.URL))
			}
		}
		return nil
	})
}
