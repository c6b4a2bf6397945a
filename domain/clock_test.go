package domain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	. "github.com/allot-project/allot/internal/scenario"
)

func TestAZoneMustMeanTheSameOnEveryMachine(t *testing.T) {
	for _, name := range []string{"", "Local", "localtime", "posixrules", "right/UTC", "posix/Europe/Berlin", "./right/UTC", "Mars/Olympus"} {
		_, err := domain.ParseZone(name)
		assert.ErrorContains(t, err, "IANA", name)
	}
	assert.Equal(t, "Europe/Berlin", Must(domain.ParseZone("Europe/Berlin")).String())
}

func TestADateStandsForItsWholeDay(t *testing.T) {
	assert.Equal(t, domain.Interval{From: InUTC("2026-03-31 00:00"), Until: InUTC("2026-04-01 00:00")}, Must(domain.Calendar{}.ParseDay("2026-03-31")))
	for _, text := range []string{"", "2026-02-30", "0000-12-31", "2026-03-31 10:00"} {
		_, err := domain.Calendar{}.ParseDay(text)
		assert.ErrorContains(t, err, "must be a date", text)
	}
}
