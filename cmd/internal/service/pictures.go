package service

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"

	"whatsnew/monitor/picture"
	"whatsnew/store"
)

// The names of a change's screenshots. Its other pictures are named by their hashes.
const (
	ScreenshotBefore = "before"
	ScreenshotAfter  = "after"
)

// Pictures gives the pictures of a change. Whoever may see the change may see these, and no others.
type Pictures struct {
	store    *store.Store
	decoding sync.Mutex // a pair of screenshots can take hundreds of megabytes
}

func screenshotVersion(c store.Change, name string) int32 {
	if name == ScreenshotBefore {
		return c.FromVersion
	}
	return c.ToVersion
}

// Screenshots names the screenshots that a change has.
func (ps *Pictures) Screenshots(ctx context.Context, c store.Change) (names []string, err error) {
	if c.Kind.IsHealth() || c.Kind == store.KindRemoved || c.FromVersion == c.ToVersion {
		return nil, nil
	}
	for _, name := range []string{ScreenshotBefore, ScreenshotAfter} {
		if found, err := ps.store.HasScreenshot(ctx, c.PageID, screenshotVersion(c, name)); err != nil {
			return nil, err
		} else if found {
			names = append(names, name)
		}
	}
	return names, nil
}

// Get returns a picture as JPEG or PNG, or store.ErrNotFound.
func (ps *Pictures) Get(ctx context.Context, c store.Change, name string) ([]byte, error) {
	if name == ScreenshotBefore || name == ScreenshotAfter {
		return ps.outlined(ctx, c, name)
	}
	hash, _ := strconv.ParseInt(name, 10, 64)
	if hash == 0 || !slices.ContainsFunc(c.Edits, func(e store.Edit) bool { return e.OldPicture == hash || e.NewPicture == hash }) {
		return nil, store.ErrNotFound
	}
	return ps.store.Picture(ctx, c.SiteID, hash)
}

// outlined returns a screenshot with a frame around what the other one, if there is one, does not show.
func (ps *Pictures) outlined(ctx context.Context, c store.Change, name string) ([]byte, error) {
	names, err := ps.Screenshots(ctx, c)
	if err != nil || !slices.Contains(names, name) {
		return nil, cmp.Or(err, store.ErrNotFound)
	}
	ps.decoding.Lock()
	defer ps.decoding.Unlock()
	shots := map[string][]byte{}
	for _, name := range names {
		if shots[name], err = ps.store.Screenshot(ctx, c.PageID, screenshotVersion(c, name)); err != nil {
			return nil, err
		}
	}
	if len(shots) == 1 {
		return shots[name], nil
	}
	areas, err := picture.ChangedAreas(shots[ScreenshotBefore], shots[ScreenshotAfter])
	if err != nil {
		return nil, err
	}
	if name == ScreenshotBefore {
		return picture.Outline(shots[name], areas.Before)
	}
	return picture.Outline(shots[name], areas.After)
}
