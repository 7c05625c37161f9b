package benchmark

import (
	"bytes"
	_ "embed"
	"fmt"
	"html"
	"image"
	"math"
	"slices"
	"text/template"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

//go:embed plot.svg.tmpl
var plotTemplate string

const (
	plotLeft, plotTop, plotSide = 70, 64, 620
	plotWidth, plotHeight       = plotLeft + plotSide + 40, plotTop + plotSide + 56
)

func plotX(recall float64) int    { return plotLeft + int(math.Round(recall*plotSide)) }
func plotY(precision float64) int { return plotTop + int(math.Round((1-precision)*plotSide)) }

type plot struct {
	Width, Height int
	Caption       string
	Ticks         []float64
	Points        []point
}

type point struct {
	Score
	Label image.Rectangle
}

func (p point) at() image.Point { return image.Pt(plotX(*p.Recall), plotY(*p.Precision)) }

// Plot draws precision against recall in an SVG file, for the configurations that have both.
func (s Scores) Plot(path string) error {
	p := plot{
		Width: plotWidth, Height: plotHeight, Ticks: []float64{0, 0.2, 0.4, 0.6, 0.8, 1},
		Caption: terminal.Count(s.Cases, "case") + ". Lines are 95% intervals. A hollow point is a lower bound.",
	}
	for _, each := range s.Configurations {
		if each.Precision != nil && each.Recall != nil {
			p.Points = append(p.Points, point{Score: each})
		}
	}
	if unknown := len(s.Configurations) - len(p.Points); unknown > 0 {
		p.Caption += fmt.Sprintf(" Not drawn, for unknown figures: %d.", unknown)
	}
	placeLabels(p.Points)
	svg := template.Must(template.New("plot").Funcs(template.FuncMap{
		"x": plotX, "y": plotY,
		"percent": func(fraction float64) string { return fmt.Sprintf("%.0f%%", 100*fraction) },
		"text":    func(text string) string { return html.EscapeString(terminal.Line(text)) },
	}).Parse(plotTemplate))
	var text bytes.Buffer
	if err := svg.Execute(&text, p); err != nil {
		return err
	}
	return Save(path, text.Bytes())
}

// placeLabels puts each label at the nearest spot beside its point that covers no point or other label.
func placeLabels(points []point) {
	const letterWidth, lineHeight, gap = 7, 14, 7
	page := image.Rect(plotLeft, plotTop-lineHeight, plotWidth, plotY(0)+lineHeight/2)
	taken := lists.Map(points, func(p point) image.Rectangle { return image.Rect(-4, -4, 4, 4).Add(p.at()) })
	for i, p := range points {
		width := letterWidth * utf8.RuneCountInString(p.ConfigurationID)
		box := image.Rect(0, -lineHeight/2, width, lineHeight/2).Add(p.at())
		var spots []image.Rectangle
		for _, halfLines := range []int{0, -1, 1, -2, 2, -4, 4, -6, 6} {
			down := halfLines * lineHeight / 2
			spots = append(spots, box.Add(image.Pt(gap, down)), box.Add(image.Pt(-gap-width, down)))
		}
		free := slices.IndexFunc(spots, func(spot image.Rectangle) bool { return spot.In(page) && !slices.ContainsFunc(taken, spot.Overlaps) })
		points[i].Label = spots[max(free, 0)]
		taken = append(taken, points[i].Label)
	}
}
