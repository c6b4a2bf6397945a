package domain

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Duration is a length of time in a plan, in whole seconds. Zero stands for none.
type Duration int64

// The units of a Duration, and the longest one.
const (
	Second Duration = 1
	Minute          = 60 * Second
	Hour            = 60 * Minute
	Day             = 24 * Hour

	MaxDuration = 365 * Day
)

// DurationPattern matches what ParseDuration reads, but for its bounds.
const DurationPattern = `^(?:([0-9]+) ?d ?)?(?:([0-9]+) ?h ?)?(?:([0-9]+) ?m ?)?(?:([0-9]+) ?s)?$`

var (
	durationText  = regexp.MustCompile(DurationPattern)
	durationUnits = []struct {
		length       Duration
		letter, noun string
	}{{Day, "d", "day"}, {Hour, "h", "hour"}, {Minute, "m", "minute"}, {Second, "s", "second"}}

	errDurationRange = errors.New("must be from 1 second to 365 days, or blank")
)

// ParseDuration reads "90m", "36h" or "1d12h", and a blank as none. Its error finishes a sentence that starts with the field's label.
func ParseDuration(text string) (d Duration, _ error) {
	if text = strings.TrimSpace(text); text == "" {
		return 0, nil
	}
	numbers := durationText.FindStringSubmatch(text)
	if numbers == nil {
		return 0, errors.New("must be whole days, hours, minutes or seconds, such as `7d`, `36h` or `1h30m`")
	}
	for i, unit := range durationUnits {
		n, _ := strconv.ParseInt(numbers[i+1], 10, 32) // 0 for a unit that is left out, and the largest for too many digits
		d += Duration(n) * unit.length
	}
	if d == 0 || d > MaxDuration {
		return 0, errDurationRange
	}
	return d, nil
}

// Check reports a duration that ParseDuration would not have returned.
func (d Duration) Check() error {
	if d < 0 || d > MaxDuration {
		return errDurationRange
	}
	return nil
}

// Within returns the stricter of two limits, either of which may be none.
func (d Duration) Within(limit Duration) Duration {
	if d == 0 || limit == 0 {
		return max(d, limit)
	}
	return min(d, limit)
}

// Std returns the same length as the standard library has it.
func (d Duration) Std() time.Duration { return time.Duration(d) * time.Second }

// Input is the duration as it is typed: "1d12h", or "" for none.
func (d Duration) Input() string {
	return d.spell("", func(n int, letter, _ string) string { return strconv.Itoa(n) + letter })
}

// String is the duration for a sentence: "1 day 12 hours", or "" for none.
func (d Duration) String() string {
	return d.spell(" ", func(n int, _, noun string) string { return Count(n, noun, noun+"s") })
}

func (d Duration) spell(between string, part func(n int, letter, noun string) string) string {
	var parts []string
	for _, unit := range durationUnits {
		if n := d / unit.length; n > 0 {
			parts, d = append(parts, part(int(n), unit.letter, unit.noun)), d%unit.length
		}
	}
	return strings.Join(parts, between)
}
