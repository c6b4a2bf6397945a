package report

import (
	"errors"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// Period is the time from From up to, but without, To. Both are in the zone that it is shown in.
type Period struct{ From, To time.Time }

// Minutes is the period's length.
func (p Period) Minutes() domain.Amount { return domain.Amount(p.To.Sub(p.From) / time.Minute) }

// PeriodPreset is a period that is named from today.
type PeriodPreset struct {
	Name, Label string
	// length is zero for a calendar month, which lies monthsAgo back.
	length    time.Duration
	monthsAgo int
}

// PeriodPresets lists the named periods.
func PeriodPresets() []PeriodPreset {
	return []PeriodPreset{
		{"1h", "1 hour", time.Hour, 0}, {"24h", "24 hours", Day, 0}, {"7d", "7 days", 7 * Day, 0},
		{"30d", "30 days", 30 * Day, 0}, {"365d", "1 year", 365 * Day, 0},
		{"month", "This month", 0, 0}, {"last-month", "Last month", 0, 1},
	}
}

func (p PeriodPreset) until(end time.Time, calendar domain.Calendar) Period {
	if p.length > 0 {
		return Period{end.Add(-p.length), end}
	}
	first := calendar.Date(end.Add(-time.Minute)).FirstOfMonth().Plus(-p.monthsAgo, 0)
	return Period{calendar.Start(first), calendar.Start(first.Plus(1, 0))}
}

// PeriodChoice is a period as someone asked for it: From and To if either is
// set, and otherwise the name of a preset.
type PeriodChoice struct{ Preset, From, To string }

// WithDefault fills in an empty choice with the shortest preset that shows the
// whole history, up to 30 days.
func (c PeriodChoice) WithDefault(h History, now time.Time) PeriodChoice {
	switch age := now.Sub(h.Began); {
	case c.From != "" || c.To != "":
		c.Preset = ""
	case c.Preset != "":
	case age <= time.Hour:
		c.Preset = "1h"
	case age <= Day:
		c.Preset = "24h"
	case age <= 7*Day:
		c.Preset = "7d"
	default:
		c.Preset = "30d"
	}
	return c
}

// Period reads the choice. It leaves out the future, and widens the rest to
// the grain at which its ends are still stored. A midnight that was none when it was stored
// moves to the nearest one that was, so that no two days or months overlap. Its errors are Problems.
func (c PeriodChoice) Period(h History, calendar domain.Calendar, now time.Time) (Period, error) {
	end := h.end(now)
	p, err := c.read(end, calendar)
	if err != nil {
		return Period{}, err
	}
	p.To = domain.Earlier(end, p.To)
	stored := func(moment, widened time.Time) time.Time {
		if calendar.Day(moment).From.Equal(moment) {
			widened = h.nearest(moment, end)
		}
		return widened.In(calendar.Zone())
	}
	return Period{stored(p.From, h.around(p.From, end).From), stored(p.To, h.around(p.To, end).To)}, nil
}

func (c PeriodChoice) read(end time.Time, calendar domain.Calendar) (p Period, err error) {
	var problems domain.Problems
	if c.From == "" && c.To == "" {
		presets := PeriodPresets()
		if i := slices.IndexFunc(presets, func(preset PeriodPreset) bool { return preset.Name == c.Preset }); i >= 0 {
			return presets[i].until(end, calendar), nil
		}
		problems.Add("period", "There is no period named %s. Choose one of those listed, or enter dates.", domain.Quote(c.Preset))
		return p, problems
	}

	first, err := parseDayOrMoment(c.From, calendar)
	p.From = first.From
	if problems.Check("from", "From", err) && !p.From.Before(end) {
		problems.Add("from", "From must be in the past. It is now %s %s.", end.In(calendar.Zone()).Format(domain.MinuteLayout), calendar)
	}
	if p.To = end; c.To != "" {
		last, err := parseDayOrMoment(c.To, calendar)
		p.To = last.Until
		problems.Check("to", "To", err)
	}
	switch {
	case len(problems) > 0:
	case !p.To.After(p.From):
		problems.Add("to", "To must be after From.")
	case domain.Earlier(end, p.To).Sub(p.From) > Retention:
		problems.Add("from", "A period can have at most %d days, which is as long as usage is kept.", Retention/Day)
	}
	return p, problems.Err()
}

// parseDayOrMoment reads a date as its whole day, or a time as an interval of no length.
func parseDayOrMoment(text string, calendar domain.Calendar) (domain.Interval, error) {
	if day, err := calendar.ParseDay(text); err == nil {
		return day, nil
	}
	moment, err := domain.ParseMinute(text)
	if err != nil {
		return domain.Interval{}, errors.New("must be a date such as 2026-03-31, or a time such as 2026-03-31 18:00")
	}
	moment = domain.FirstReading(moment, calendar.Zone())
	return domain.Interval{From: moment, Until: moment}, nil
}

// maxPoints bounds the points of a chart.
const maxPoints = 200

// PointWidth is the time that one point of the period's chart stands for.
func (p Period) PointWidth(h History, now time.Time) time.Duration {
	for _, width := range []time.Duration{time.Minute, 10 * time.Minute, time.Hour, 4 * time.Hour, Day} {
		if width >= h.Grain(p.From, now) && p.To.Sub(p.From) <= maxPoints*width {
			return width
		}
	}
	return 7 * Day
}

// Split cuts the period at each multiple of width, by the clocks of its zone if that is over an hour.
func (p Period) Split(width time.Duration) []Period {
	var parts []Period
	for at := p.From; at.Before(p.To); {
		next := at.Truncate(width).Add(width)
		if _, offset := at.Zone(); width > time.Hour {
			wall := at.UTC().Add(time.Duration(offset) * time.Second)
			next = domain.Later(at.Add(time.Minute), domain.FirstReading(wall.Truncate(width).Add(width), at.Location()))
		}
		parts, at = append(parts, Period{at, domain.Earlier(p.To, next)}), next
	}
	return parts
}
