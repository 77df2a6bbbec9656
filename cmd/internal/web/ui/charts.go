package ui

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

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
	busiest := slices.MaxFunc(days, func(a, b service.Day) int { return a.Changes - b.Changes })
	c := chart{Width: 10 * len(days), Peak: busiest.Changes}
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

// valueChart is a series as steps, up to now. Its numbers are percentages of the chart's size.
type valueChart struct {
	service.Series
	Latest service.Point
	Path   string
	Dots   []dot
}

type dot struct {
	service.Point
	X, Y string
}

// mostDots keeps a value that changes with every pass from becoming a row of dots.
const mostDots = 60

func valueChartOf(s service.Series) valueChart {
	c := valueChart{Series: s, Latest: s.Points[len(s.Points)-1]}
	start := s.Points[0].At
	length, height := max(time.Since(start), time.Second), cmp.Or(s.Highest.Value-s.Lowest.Value, 1)
	var path strings.Builder
	for i, point := range s.Points {
		x := fmt.Sprintf("%.2f", min(100, 100*float64(point.At.Sub(start))/float64(length)))
		y := fmt.Sprintf("%.2f", 100*(s.Highest.Value-point.Value)/height)
		if i == 0 {
			fmt.Fprintf(&path, "M%s %s", x, y)
		} else {
			fmt.Fprintf(&path, "H%sV%s", x, y)
		}
		if len(s.Points) <= mostDots || point == s.Lowest || point == s.Highest {
			c.Dots = append(c.Dots, dot{point, x, y})
		}
	}
	c.Path = path.String() + "H100"
	return c
}

// Amount writes one of the series' values.
func (c valueChart) Amount(value float64) string {
	if c.Currency != "" && math.Round(value*100)/100 == value {
		return humanize.FormatFloat("#,###.##", value) + "\u00a0" + c.Currency
	}
	return strings.TrimSuffix(humanize.Commaf(value)+"\u00a0"+c.Currency, "\u00a0")
}
