package timed_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
)

func FuzzTimes(f *testing.F) {
	for _, seed := range []string{"07:30", "24:00", "2030-01-31", "0000-12-31", "2030-01-31T20:00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if clock, err := timed.ParseTimeOfDay(text); err == nil {
			again, err := timed.ParseTimeOfDay(clock.String())
			require.NoError(t, err)
			assert.Equal(t, clock, again)
		}
		if day, err := (domain.Calendar{}).ParseDay(text); err == nil {
			assert.Equal(t, 24*time.Hour, day.Until.Sub(day.From))
			assert.False(t, day.Until.IsZero())
		}
		if minute, err := domain.ParseMinute(text); err == nil {
			again, err := domain.ParseMinute(minute.Format(domain.MinuteLayout))
			require.NoError(t, err)
			assert.Equal(t, minute, again)
		}
	})
}

func FuzzSettingField(f *testing.F) {
	for _, seed := range []string{"set.a100.queue.vision.weight", "set.a100.tenant.lab.min.nvidia.com/mig-1g.5gb", "set....", "set.a.queue.b.max."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, field string) {
		if setting, ok := timed.ParseSettingField(field); ok {
			assert.Equal(t, field, setting.Field())
		}
	})
}
