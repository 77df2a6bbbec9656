package email

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html/template"
	"image"

	"whatsnew/monitor/picture"
	"whatsnew/notify/digest"
	"whatsnew/store"
)

// A letter embeds at most so many pictures, of so many bytes in all, and compares so many pairs of screenshots.
const (
	maxPictures     = 12
	maxPictureBytes = 600_000
	maxCrops        = 3
)

// PictureStore holds the pictures that changes name. Both methods give store.ErrNotFound for one that is not kept.
type PictureStore interface {
	Picture(ctx context.Context, siteID, hash int64) ([]byte, error)
	Screenshot(ctx context.Context, pageID int64, number int32) ([]byte, error)
}

// embedded is a picture in a letter.
type embedded struct {
	Attachment
	Width int
}

// Source returns the address by which the letter's HTML shows the picture.
func (e *embedded) Source() template.URL { return template.URL("cid:" + e.Name) }

// gallery chooses and holds a letter's pictures.
type gallery struct {
	store  PictureStore
	read   map[string]*embedded // by key; nil for one that is not kept or cannot be read
	chosen map[string]*embedded
	crops  int
}

func newGallery(pictures PictureStore) *gallery {
	return &gallery{store: pictures, read: map[string]*embedded{}}
}

func pictureKey(siteID, hash int64) string { return fmt.Sprintf("picture-%d-%x", siteID, uint64(hash)) }

func cropKey(item digest.Item) string {
	return fmt.Sprintf("screenshot-%x-%d", item.PageID, item.ToVersion)
}

// Picture returns a picture of a site, or nil if the letter does not hold it.
func (g *gallery) Picture(siteID, hash int64) *embedded { return g.chosen[pictureKey(siteID, hash)] }

// Crop returns the first changed area of an item's page, or nil.
func (g *gallery) Crop(item digest.Item) *embedded { return g.chosen[cropKey(item)] }

// choose takes the pictures of the groups in order, within the limits, and returns them.
func (g *gallery) choose(ctx context.Context, groups []digest.Group) (files []Attachment, err error) {
	g.chosen = map[string]*embedded{}
	size := 0
	add := func(key string, load func() ([]byte, error)) {
		if g.store == nil || err != nil || len(files) == maxPictures || g.chosen[key] != nil {
			return
		}
		if _, known := g.read[key]; !known {
			g.read[key], err = readPicture(key, load)
		}
		if e := g.read[key]; e != nil && size+len(e.Content) <= maxPictureBytes {
			g.chosen[key], files, size = e, append(files, e.Attachment), size+len(e.Content)
		}
	}
	for _, group := range groups {
		for _, item := range group.Items {
			for _, passage := range item.Passages {
				for _, hash := range []int64{passage.NewPicture, passage.OldPicture} {
					if hash != 0 {
						add(pictureKey(item.SiteID, hash),
							func() ([]byte, error) { return g.store.Picture(ctx, item.SiteID, hash) })
					}
				}
			}
			if item.FromVersion > 0 && item.ToVersion > item.FromVersion {
				add(cropKey(item), func() ([]byte, error) { return g.crop(ctx, item) })
			}
		}
	}
	return files, err
}

// readPicture returns nil for a picture that is gone or cannot be read: the words of the change go without it.
func readPicture(key string, load func() ([]byte, error)) (*embedded, error) {
	data, err := load()
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	if config, format, err := image.DecodeConfig(bytes.NewReader(data)); err == nil {
		return &embedded{Attachment{key + "." + format, "image/" + format, data}, config.Width}, nil
	}
	return nil, nil
}

// crop returns the first area of a page that looks different, or nothing.
func (g *gallery) crop(ctx context.Context, item digest.Item) ([]byte, error) {
	if g.crops == maxCrops {
		return nil, nil
	}
	after, err := g.store.Screenshot(ctx, item.PageID, item.ToVersion)
	if err != nil {
		return nil, err
	}
	before, err := g.store.Screenshot(ctx, item.PageID, item.FromVersion)
	if err != nil {
		return nil, err
	}
	g.crops++
	return firstChangedArea(before, after), nil
}

func firstChangedArea(before, after []byte) []byte {
	areas, _ := picture.ChangedAreas(before, after) // screenshots that cannot be read have none
	var cropped picture.Copy
	switch {
	case len(areas.After) > 0:
		cropped, _ = picture.Crop(after, areas.After[0])
	case len(areas.Before) > 0: // something was only taken out
		cropped, _ = picture.Crop(before, areas.Before[0])
	}
	return cropped.Data
}
