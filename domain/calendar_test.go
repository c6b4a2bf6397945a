package domain_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	. "github.com/allot-project/allot/internal/scenario"
)

func TestDaysMonthsAndQuartersFollowTheZone(t *testing.T) {
	berlin, kathmandu, santiago := domain.CalendarOf("Europe/Berlin"), domain.CalendarOf("Asia/Kathmandu"), domain.CalendarOf("America/Santiago")
	for name, tt := range map[string]struct {
		got         domain.Interval
		from, until string
	}{
		"no zone":               {domain.Calendar{}.Month(InUTC("2026-01-31 23:59")), "2026-01-01 00:00", "2026-02-01 00:00"},
		"a day of 23 hours":     {berlin.Day(InUTC("2026-03-29 12:00")), "2026-03-28 23:00", "2026-03-29 22:00"},
		"a day of 25 hours":     {berlin.Day(InUTC("2026-10-25 22:30")), "2026-10-24 22:00", "2026-10-25 23:00"},
		"a day without 00:00":   {santiago.Day(InUTC("2026-09-06 12:00")), "2026-09-06 04:00", "2026-09-07 03:00"},
		"a month at 5:45 ahead": {kathmandu.Month(InUTC("2026-01-31 18:15")), "2026-01-31 18:15", "2026-02-28 18:15"},
		"a quarter":             {berlin.Quarter(InUTC("2026-12-31 22:59")), "2026-09-30 22:00", "2026-12-31 23:00"},
	} {
		assert.Equal(t, []time.Time{InUTC(tt.from), InUTC(tt.until)}, []time.Time{tt.got.From.UTC(), tt.got.Until.UTC()}, name)
	}
}

func TestAPriceHoldsUntilItsItemGetsAnother(t *testing.T) {
	plan := domain.Plan{Billing: &domain.Billing{Zone: "Asia/Tokyo", Prices: domain.Prices{
		"2026-01-01": {"gpu/H100": Must(domain.ParsePrice("0.1")), "cpu": 0},
		"2026-02-01": {"gpu": Must(domain.ParsePrice("0.2"))},
	}}}
	held := domain.NewHeld(map[string]domain.Amount{"H100": domain.HeldUnit, "T4": domain.HeldUnit}, domain.Amounts{domain.CPU: domain.Core, FPGA: 1, "hugepages-2Mi": 1})

	cost, unpriced := plan.PricesAt(InUTC("2026-01-31 14:59")).Cost(held, time.Hour)
	assert.Equal(t, "0.1", cost.String())
	assert.ElementsMatch(t, []domain.Billable{"gpu/T4", "example.com/fpga"}, unpriced)
	cost, unpriced = plan.PricesAt(InUTC("2026-01-31 15:00")).Cost(held, time.Hour)
	assert.Equal(t, "0.3", cost.String())
	assert.Equal(t, []domain.Billable{"example.com/fpga"}, unpriced)
}

func TestAPriceIsExactOrRefused(t *testing.T) {
	for _, text := range []string{"", "0.0000001", "-1", "1,5", "1e3", "2 EUR", "1000000000.01"} {
		_, err := domain.ParsePrice(text)
		assert.Error(t, err, text)
	}
	assert.Equal(t, "1,235 JPY", domain.Currency("JPY").Format(Must(domain.ParsePrice("1234.5")).Decimal()))
	assert.Equal(t, "1,234.50 EUR", domain.Currency("EUR").Format(Must(domain.ParsePrice("1234.5")).Decimal()))
}
