package main

import (
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

type historyCommand struct {
	pageArguments
	jsonFlag
}

func (*historyCommand) Help() string {
	return `A minor version differs from the one before only in what is not news; the list says why.

Example:

    whatsnew history https://example.org/prices`
}

func (c *historyCommand) Run(a *app) error {
	found, err := a.findPage(c.pageArguments)
	if err != nil {
		return err
	}
	versions, err := a.store.Versions(a.ctx, found.page.ID)
	if err != nil {
		return err
	}
	if c.JSON {
		type entry struct {
			Version   int32     `json:"version"`
			FetchedAt time.Time `json:"fetched_at"`
			Size      int64     `json:"size"`
			Minor     bool      `json:"minor"`
			Reason    string    `json:"reason,omitempty"`
		}
		entries := make([]entry, len(versions))
		for i, v := range versions {
			entries[i] = entry{v.Number, v.FetchedAt.UTC(), v.Size, v.Minor != "", v.Minor}
		}
		return a.printJSON(entries)
	}
	rows := [][]string{{"VERSION", "FETCHED", "SIZE", "DIFFERENCE"}}
	for _, v := range versions {
		remark := "changed"
		if v.Minor != "" {
			remark = "minor: " + v.Minor
		} else if v.Number == 1 {
			remark = "first seen"
		}
		rows = append(rows, []string{strconv.Itoa(int(v.Number)), a.when(v.FetchedAt), humanize.Bytes(uint64(v.Size)), remark})
	}
	return a.table(rows)
}
