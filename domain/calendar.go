package domain

import (
	"cmp"
	"errors"
	"sync"
	"time"
)

// Date is a day of the calendar, such as "2026-01-31". Dates sort as text.
type Date string

// ParseDate reads a date.
func ParseDate(text string) (Date, error) {
	midnight, err := time.Parse(time.DateOnly, text)
	if err != nil || midnight.Year() == 0 { // whose last day ends at the zero time, which means no end
		return "", errors.New("must be a date, such as 2030-01-31")
	}
	return Date(text), nil
}

// Time is the start of the date in UTC, for formatting it. Calendar.Start gives the moment at which it begins.
func (d Date) Time() time.Time {
	midnight, _ := time.Parse(time.DateOnly, string(d)) // ParseDate has passed it
	return midnight
}

// Plus moves the date by whole months and days.
func (d Date) Plus(months, days int) Date {
	return Date(d.Time().AddDate(0, months, days).Format(time.DateOnly))
}

// FirstOfMonth is the first day of the date's month.
func (d Date) FirstOfMonth() Date { return d.Plus(0, 1-d.Time().Day()) }

// String reads as "31 Jan 2026".
func (d Date) String() string { return d.Time().Format("2 Jan 2006") }

// Calendar finds days, months and quarters in a time zone. The zero value is that of UTC.
type Calendar struct{ zone *time.Location }

// calendars saves reading a zone's file for every page.
var calendars sync.Map

// CalendarOf returns the calendar of a zone, and that of UTC for a name that ParseZone refuses.
func CalendarOf(name string) Calendar {
	known, _ := calendars.Load(name)
	if c, ok := known.(Calendar); ok || name == "" {
		return c
	}
	zone, err := ParseZone(name)
	if err == nil {
		calendars.Store(name, Calendar{zone})
	}
	return Calendar{zone}
}

// Calendar is that of the cluster's time zone, which is UTC until an admin sets one.
func (p Plan) Calendar() Calendar { return CalendarOf(p.Billed().Zone) }

// Zone is never nil.
func (c Calendar) Zone() *time.Location { return cmp.Or(c.zone, time.UTC) }

// String is the zone's name.
func (c Calendar) String() string { return c.Zone().String() }

// Start is the first moment of a date, in the zone.
func (c Calendar) Start(d Date) time.Time { return FirstReading(d.Time(), c.Zone()) }

// Date is the day that a moment lies in. A day that has begun lasts even if clocks then go back over midnight.
func (c Calendar) Date(moment time.Time) Date {
	d := Date(moment.In(c.Zone()).Format(time.DateOnly))
	if !moment.Before(c.span(d, 0, 1).Until) {
		return d.Plus(0, 1)
	}
	return d
}

// Day returns the bounds of the day that a moment lies in.
func (c Calendar) Day(moment time.Time) Interval { return c.span(c.Date(moment), 0, 1) }

// Month returns the bounds of the month that a moment lies in.
func (c Calendar) Month(moment time.Time) Interval {
	return c.span(c.Date(moment).FirstOfMonth(), 1, 0)
}

// Quarter returns the bounds of the quarter that a moment lies in. The first begins in January.
func (c Calendar) Quarter(moment time.Time) Interval {
	first := c.Date(moment).FirstOfMonth()
	return c.span(first.Plus(-int(first.Time().Month()-1)%3, 0), 3, 0)
}

func (c Calendar) span(first Date, months, days int) Interval {
	return Interval{c.Start(first), FirstReading(first.Time().AddDate(0, months, days), c.Zone())} // a Date ends with the year 9999
}

// ParseDay reads a date as the whole of that day.
func (c Calendar) ParseDay(text string) (Interval, error) {
	day, err := ParseDate(text)
	if err != nil {
		return Interval{}, err
	}
	return c.span(day, 0, 1), nil
}

// ParseDays reads the fields "from" and "to", a first and a last day. One that is blank leaves its end zero.
func (c Calendar) ParseDays(from, to string) (_ Interval, problems Problems) {
	day := func(field, label, text string) Interval {
		day, err := c.ParseDay(text)
		if text != "" {
			problems.Check(field, label, err)
		}
		return day
	}
	days := Interval{From: day("from", "From", from).From, Until: day("to", "To", to).Until}
	return days, problems
}
