package slurm

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
)

// wholeMinutes rounds up, as Slurm does with any limit of time.
func wholeMinutes(d domain.Duration) domain.Duration {
	return (d + domain.Minute - 1) / domain.Minute * domain.Minute
}

// formatWall writes a length as sacctmgr prints it, and none as nothing.
func formatWall(d domain.Duration) string {
	if d = wholeMinutes(d); d == 0 {
		return ""
	}
	clock := fmt.Sprintf("%02d:%02d:00", d%domain.Day/domain.Hour, d%domain.Hour/domain.Minute)
	if d < domain.Day {
		return clock
	}
	return fmt.Sprintf("%d-%s", d/domain.Day, clock)
}

var wallText = regexp.MustCompile(`^(?:(\d{1,6})-)?(\d{1,9}(?::\d{1,9}){0,2})$`)

// parseWall reads any of Slurm's ways to write a length. It returns none for "UNLIMITED" and its like.
func parseWall(text string) (d domain.Duration) {
	match := wallText.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	numbers, units := strings.Split(match[2], ":"), []domain.Duration{domain.Hour, domain.Minute, domain.Second}
	if match[1] != "" {
		numbers, units = append([]string{match[1]}, numbers...), append([]domain.Duration{domain.Day}, units...)
	} else if len(numbers) < 3 {
		units = units[1:]
	}
	for i, number := range numbers {
		n, _ := strconv.Atoi(number) // the pattern has checked it
		d += domain.Duration(n) * units[i]
	}
	return d
}

// takeWall returns a statement's MaxWall. One that a plan cannot hold is left as a loss.
func takeWall(s *statement) domain.Duration {
	d := parseWall(s.options[strings.ToLower(maxWall)].value)
	if d == 0 || d > domain.MaxDuration {
		return 0
	}
	s.take(maxWall)
	return d
}
