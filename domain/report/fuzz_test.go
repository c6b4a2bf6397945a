package report_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// Whatever period is accepted, its chart has a bounded number of points, which cover it without a gap.
func FuzzPeriod(f *testing.F) {
	f.Add("last-month", "", "", "Asia/Kathmandu")
	f.Add("", "2030-03-30", "2030-03-31", "Europe/Berlin")
	f.Add("", "2029-06-01 18:07", "9999-12-31", "")
	f.Add("", "0001-01-01", "0001-01-02", "Pacific/Apia")
	now := time.Date(2030, time.May, 2, 14, 5, 30, 0, time.UTC)
	history := report.History{Began: now.AddDate(-1, 0, 0)}
	f.Fuzz(func(t *testing.T, preset, from, to, zone string) {
		period, err := report.PeriodChoice{Preset: preset, From: from, To: to}.Period(history, domain.CalendarOf(zone), now)
		if err != nil {
			require.ErrorAs(t, err, new(domain.Problems))
			return
		}
		points, at := period.Split(period.PointWidth(history, now)), period.From
		assert.LessOrEqual(t, len(points), 202)
		for _, point := range points {
			require.True(t, point.From.Equal(at) && point.To.After(at), point)
			at = point.To
		}
		assert.True(t, at.Equal(period.To), period)
	})
}
