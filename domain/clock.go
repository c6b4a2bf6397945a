package domain

import (
	"errors"
	"path"
	"strings"
	"time"
	_ "time/tzdata" // a container may have no zone files
)

// MinuteLayout is how a date with its time is typed and shown.
const MinuteLayout = "2006-01-02 15:04"

// ParseMinute reads a date with its time, as UTC. A T may stand between the two.
func ParseMinute(text string) (time.Time, error) {
	return time.Parse(MinuteLayout, strings.Replace(text, "T", " ", 1))
}

// ParseZone finds a time zone by its IANA name.
func ParseZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	// These depend on the machine, on which replicas may differ.
	switch area, _, _ := strings.Cut(name, "/"); area {
	case "", ".", "Local", "localtime", "posixrules", "posix", "right":
	default:
		if err == nil && name == path.Clean(name) {
			return zone, nil
		}
	}
	return nil, errors.New("must be the name of an IANA time zone, such as `Europe/Berlin` or `UTC`")
}

// FirstReading returns the first moment at which the zone's clocks read at
// least what wall reads in UTC: the first of a repeated time, and the jump over
// a skipped one. time.Date promises neither.
func FirstReading(wall time.Time, zone *time.Location) time.Time {
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offsetAt(wall.AddDate(0, 0, -1)), offsetAt(wall.AddDate(0, 0, 1))
	for _, offset := range []time.Duration{before, after} {
		if moment := wall.Add(-offset); offsetAt(moment) == offset {
			return moment.In(zone)
		}
	}
	jump, _ := wall.Add(-before).In(zone).ZoneBounds()
	return jump
}

// Interval is the time from From up to, but without, Until.
type Interval struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

// Covers reports whether the moment lies in the interval.
func (i Interval) Covers(moment time.Time) bool {
	return !moment.Before(i.From) && moment.Before(i.Until)
}

// Earlier is min for times. Of one instant in two zones, it returns a.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Later is max for times. Of one instant in two zones, it returns a.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
