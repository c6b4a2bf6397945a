package domain_test

import (
	"math/big"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"8", " 0.005 ", "500m", "64Gi", "1.5 TiB", "24G", "12.5%", "1e999", "1,000", "-0", "1152921504606846976"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, r := range []domain.Resource{domain.CPU, domain.Memory, domain.GPU, domain.SharedGPU} {
			share, err := r.ParseShare(text)
			if err != nil {
				continue
			}
			assert.True(t, 0 <= share.Amount && share.Amount <= domain.MaxAmount && share.Percent <= domain.Whole, "%s: %v", r, share)
			again, err := r.ParseShare(r.Input(share))
			require.NoError(t, err, r)
			assert.Equal(t, share, again, r)
		}
		if quota, err := domain.ParseQuota(text, domain.GiB); err == nil {
			assert.True(t, 0 < quota && quota <= domain.MaxAmount, quota)
		}
		if n, err := domain.ParseBetween(text, 1, 1000); err == nil {
			assert.True(t, 1 <= n && n <= 1000, n)
		}
	})
}

// A price or a budget is the very number that was typed, never one near it.
func FuzzPricesAndBudgets(f *testing.F) {
	for _, seed := range []string{"2.90", "0", " 0.000001", "0.0000001", "1000000000", "100000000.01", "1e3", "1,5", "-1", "٣"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		isExact := func(read int64, per int64) {
			if typed, isPlain := new(big.Rat).SetString(strings.TrimSpace(text)); isPlain {
				assert.Zero(t, typed.Cmp(big.NewRat(read, per)), read)
			}
		}
		if price, err := domain.ParsePrice(text); err == nil {
			assert.GreaterOrEqual(t, price, domain.Price(0))
			isExact(int64(price), 1e6)
			again, err := domain.ParsePrice(price.String())
			require.NoError(t, err)
			assert.Equal(t, price, again)
		}
		if hours, err := domain.ParseGPUHours(text); err == nil {
			isExact(int64(hours), int64(domain.GPUHour))
			assert.Equal(t, hours, hours.Time().GPUHours(), "the ledger can count it")
		}
	})
}

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"90m", "1d 12h", "365d1s", "0s", "99999999999999999999s", "1h1d", " "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := domain.ParseDuration(text)
		if err != nil {
			return
		}
		require.NoError(t, d.Check())
		assert.Equal(t, strings.TrimSpace(text) == "", d == 0, "only a blank is no limit")
		if standard, err := time.ParseDuration(text); err == nil {
			assert.Equal(t, standard, d.Std())
		}
		again, err := domain.ParseDuration(d.Input())
		require.NoError(t, err)
		assert.Equal(t, d, again)
	})
}

// In any zone, each moment lies in one day, and the days leave no gap.
func FuzzCalendar(f *testing.F) {
	f.Add("Europe/Berlin", "2026-03-29", uint32(1774746000))
	f.Add("America/Havana", "2026-11-01", uint32(1793509200))
	f.Add("Pacific/Apia", "2011-12-30", uint32(1325239200))
	f.Add("America/St_Johns", "2006-10-29", uint32(1162089060))
	f.Add("Europe//Berlin", "9999-12-31", uint32(0))
	f.Fuzz(func(t *testing.T, zone, date string, seconds uint32) {
		if _, err := domain.ParseZone(zone); err != nil {
			return
		}
		assert.Equal(t, path.Clean(zone), zone, "only a machine with the zones as files would know it")
		calendar, moment := domain.CalendarOf(zone), time.Unix(int64(seconds), 0)
		for _, span := range []func(time.Time) domain.Interval{calendar.Day, calendar.Month, calendar.Quarter} {
			around := span(moment)
			assert.True(t, around.Covers(moment), around)
			assert.True(t, span(around.Until).From.Equal(around.Until), around)
		}
		if day, err := calendar.ParseDay(date); err == nil {
			assert.False(t, day.Until.Before(day.From), day)
		}
	})
}

func FuzzEnd(f *testing.F) {
	for _, seed := range []string{"4h", "1h 30m", "2030-03-31 02:30", "2030-10-27T02:30", "2030-01-01T00:00:00+14:00"} {
		f.Add(seed, "Europe/Berlin")
	}
	f.Fuzz(func(t *testing.T, text, zone string) {
		end, problems := domain.ParseEnd(text, zone, time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC))
		if wall, err := domain.ParseMinute(text); err == nil && len(problems) == 0 {
			assert.Equal(t, wall.Format(time.DateTime), end.In(domain.CalendarOf(zone).Zone()).Format(time.DateTime), "the zone's clocks read what was typed")
		}
	})
}
