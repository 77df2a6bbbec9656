package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/importer"
	"whatsnew/store"
)

// Importer adds many sites at once.
type Importer struct{ catalog *catalog.Catalog }

// Imported is what came of an import.
type Imported struct {
	Source     string // what the data was taken for
	Added      int
	Notes      []string // on what was not carried over, or not added
	Conditions string   // subscriptions for the other tool's triggers, as a YAML comment
}

// Import adds the sites of a list of addresses or of another tool's file, each with the
// keys in common over its own. Only the extension of name counts. A site that can't be
// added, or that is there already, gets a note, and the others are added all the same.
func (im *Importer) Import(ctx context.Context, name string, data []byte, common Keys) (*Imported, error) {
	if _, _, err := draft(im.catalog.Config(), Site{}, Keys{"url": exampleURL}.with(common)); err != nil {
		return nil, err
	}
	read, err := importer.ReadData(name, data)
	if err != nil {
		return nil, invalid("%v", err)
	}
	imported := &Imported{Source: read.Source}
	if _, comment, found := strings.Cut(read.YAML, "\n#"); found {
		imported.Conditions = "#" + comment
	}
	for _, note := range read.Notes {
		imported.Notes = append(imported.Notes, note.String())
	}
	var (
		edits []catalog.Edit
		names []string
	)
	for _, own := range read.Keys {
		keys, err := ParseKeys(own)
		if err != nil {
			return nil, err
		}
		merged := keys.with(common)
		if tags, given := common["tags"].([]string); given {
			merged["tags"] = append(stringsOf(keys["tags"]), tags...)
		}
		edits = append(edits, catalog.Edit{Keys: merged.JSON(), Check: true})
		names = append(names, fmt.Sprint(cmp.Or(keys["name"], keys["url"])))
	}
	saved, err := im.catalog.Save(ctx, edits...)
	for i, outcome := range saved {
		switch {
		case outcome.Err == nil:
			imported.Added++
		case errors.Is(outcome.Err, store.ErrNameTaken):
			imported.Notes = append(imported.Notes, names[i]+": not added, as there is a site of that name already")
		default:
			imported.Notes = append(imported.Notes, fmt.Sprintf("%s: not added: %v", names[i], outcome.Err))
		}
	}
	return imported, err
}

// stringsOf returns the items of a list from JSON.
func stringsOf(list any) (texts []string) {
	items, _ := list.([]any)
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}
