package ui

import (
	"slices"
	"time"

	"whatsnew/cmd/internal/service"
)

// chart is a bar for each day, in a box that is 10 units a day wide and 100 high.
type chart struct {
	Bars               []bar
	Width, Total, Peak int
	Start              string
}

type bar struct {
	service.Day
	Label        string
	X, Y, Height int
}

func chartOf(days []service.Day) chart {
	c := chart{Width: 10 * len(days), Peak: slices.MaxFunc(days, func(a, b service.Day) int { return a.Changes - b.Changes }).Changes}
	for i, day := range days {
		height := 2
		if day.Changes > 0 {
			height = max(100*day.Changes/c.Peak, 5)
		}
		date, _ := time.Parse(time.DateOnly, day.Date) // the service wrote it
		c.Bars = append(c.Bars, bar{day, date.Format("2 Jan"), 10 * i, 100 - height, height})
		c.Total += day.Changes
	}
	c.Start = c.Bars[0].Label
	return c
}
