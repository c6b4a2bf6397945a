package views

import (
	"fmt"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/budget"
)

// burnDown is a chart of what is left of a budget, over its whole period.
type burnDown struct {
	budget.BurnDown
	axis
}

func newBurnDown(b budget.BurnDown) burnDown { return burnDown{b, newAxis(b.Allowed().Decimal())} }

func (c burnDown) x(t time.Time) float64 {
	return 100 * t.Sub(c.Period.From).Seconds() / c.Period.Until.Sub(c.Period.From).Seconds()
}

func (c burnDown) point(t time.Time, left domain.HeldTime) string {
	return fmt.Sprintf("%.2f %.1f", c.x(t), c.y(left.Hours(4)))
}

func (c burnDown) start() string { return "M" + c.point(c.Period.From, c.Allowed().Time()) }

func (c burnDown) left() string {
	var d strings.Builder
	d.WriteString(c.start())
	for _, day := range c.Days {
		d.WriteString("L" + c.point(day.End, day.Left))
	}
	return d.String()
}

func (c burnDown) evenPace() string { return c.start() + "L" + c.point(c.Period.Until, 0) }

func (c burnDown) forecast() string {
	end := c.RunsOut()
	return "M" + c.point(c.At, c.Left()) + "L" + c.point(either(end.IsZero(), c.Period.Until, end), c.LeftAtEnd())
}

// ticks marks every fifth day of a month and every fourteenth of a quarter, clear of the edges.
func (c burnDown) ticks() (ticks []chartTick) {
	every := either(c.Budget.Period == domain.Quarterly, 14, 5)
	for day := c.Calendar.Date(c.Period.From).Plus(0, every-1); c.x(c.Calendar.Start(day)) < 95; day = day.Plus(0, every) {
		ticks = append(ticks, chartTick{c.Calendar.Start(day), day.Time().Format("2 Jan")})
	}
	return ticks
}
