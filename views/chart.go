package views

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/allot-project/allot/domain/report"
)

// A chart stretches to any width without a script: its shapes are drawn in
// percent of the plot, and its labels, which must not stretch, stand around them.
type chart struct {
	id, label string
	points    []report.Point
	curves    []curve
	axis
}

// axis is a chart's scale of values.
type axis struct {
	// top is the value at the upper edge, and lines the values between that have a grid line.
	top   decimal.Decimal
	lines []decimal.Decimal
	// height is top again, for drawing.
	height float64
}

// curve is one figure over time, as a line that may have its area filled.
type curve struct {
	label, class string
	area         bool
	value        func(report.Point) decimal.Decimal
}

func newChart(id, label string, points []report.Point, curves ...curve) chart {
	c := chart{id: id, label: label, points: points, curves: curves}
	highest := decimal.NewFromInt(1)
	for _, curve := range curves {
		for _, point := range points {
			highest = decimal.Max(highest, curve.value(point))
		}
	}
	c.axis = newAxis(highest)
	return c
}

func newAxis(highest decimal.Decimal) (a axis) {
	step := roundStep(highest.InexactFloat64() / 4)
	for a.lines = []decimal.Decimal{a.top}; a.top.LessThan(highest); a.lines = append(a.lines, a.top) {
		a.top = a.top.Add(step)
	}
	a.height = a.top.InexactFloat64()
	return a
}

// roundStep is the first of 1, 2, 5, 10, 20 and so on that is no less than least.
func roundStep(least float64) decimal.Decimal {
	power := math.Floor(math.Log10(least))
	for _, factor := range []int64{1, 2, 5} {
		if float64(factor)*math.Pow(10, power) >= least {
			return decimal.New(factor, int32(power))
		}
	}
	return decimal.New(10, int32(power))
}

func (c chart) period() report.Period {
	return report.Period{From: c.points[0].From, To: c.points[len(c.points)-1].To}
}

func (c chart) x(t time.Time) float64 {
	p := c.period()
	return 100 * t.Sub(p.From).Seconds() / p.To.Sub(p.From).Seconds()
}

func (a axis) y(value decimal.Decimal) float64 { return 100 - 100*value.InexactFloat64()/a.height }

func svgPercent(position float64) string { return fmt.Sprintf("%.2f%%", position) }

// path draws a curve in steps, or the area under it, and lifts the pen at each gap.
func (c chart) path(curve curve, area bool) string {
	var d strings.Builder
	for i, point := range c.points {
		if point.Sampled() == 0 {
			continue
		}
		y := c.y(curve.value(point))
		if i == 0 || c.points[i-1].Sampled() == 0 {
			fmt.Fprintf(&d, "M%.2f %.1f", c.x(point.From), either(area, 100, y))
		}
		fmt.Fprintf(&d, "V%.1fH%.2f", y, c.x(point.To))
		if area && (i == len(c.points)-1 || c.points[i+1].Sampled() == 0) {
			d.WriteString("V100Z")
		}
	}
	return d.String()
}

// chartGap is a run of points that lack all their samples, or that lack some.
type chartGap struct {
	report.Period
	whole bool
}

func (c chart) gaps() []chartGap {
	var gaps []chartGap
	for _, point := range c.points {
		last, whole := len(gaps)-1, point.Sampled() == 0
		switch {
		case point.Missing() == 0:
		case last >= 0 && gaps[last].To.Equal(point.From) && gaps[last].whole == whole:
			gaps[last].To = point.To
		default:
			gaps = append(gaps, chartGap{point.Period, whole})
		}
	}
	return gaps
}

type chartTick struct {
	at    time.Time
	label string
}

// ticks marks up to eight round times, clear of the edges.
func (c chart) ticks() []chartTick {
	const most, day = 8, report.Day
	p, every := c.period(), 112*day
	for _, round := range []time.Duration{
		time.Minute, 5 * time.Minute, 10 * time.Minute, 30 * time.Minute, time.Hour, 3 * time.Hour,
		6 * time.Hour, 12 * time.Hour, day, 2 * day, 4 * day, 7 * day, 14 * day, 28 * day, 56 * day,
	} {
		if p.To.Sub(p.From) <= most*round {
			every = round
			break
		}
	}
	var ticks []chartTick
	for _, part := range p.Split(every) {
		if x := c.x(part.From); x > 3 && x < 97 {
			midnight := every >= day || part.From.Format("15:04") == "00:00"
			ticks = append(ticks, chartTick{part.From, part.From.Format(either(midnight, "2 Jan", "15:04"))})
		}
	}
	return ticks
}

// tip is what a point says under the pointer.
func (c chart) tip(point report.Point) string {
	lines := []string{periodText(point.Period)}
	for _, curve := range c.curves {
		if point.Sampled() > 0 {
			lines = append(lines, curve.label+": "+report.FormatMean(curve.value(point)))
		}
	}
	if point.Missing() > 0 {
		lines = append(lines, either(point.Sampled() == 0, notSampled, point.Coverage().String()+" sampled"))
	}
	return strings.Join(lines, "\n")
}

// axisText keeps a label within five characters.
func axisText(value decimal.Decimal) string {
	switch {
	case value.GreaterThanOrEqual(decimal.New(1, 6)):
		return value.Shift(-6).String() + "M"
	case value.GreaterThanOrEqual(decimal.New(1, 4)):
		return value.Shift(-3).String() + "k"
	default:
		return report.FormatMean(value)
	}
}
