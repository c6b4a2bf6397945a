package domain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	. "github.com/allot-project/allot/internal/scenario"
)

func TestAnImportKeepsThePricesOfOtherDatesUnlessItPrunes(t *testing.T) {
	from := func(day domain.Date) *domain.Billing {
		return &domain.Billing{Currency: "EUR", Prices: domain.Prices{day: {"gpu": 1}}}
	}
	state := Given(Step(func(s *Scenario) { s.Plan.Billing = from("2026-01-01") }))
	incoming := domain.Plan{Billing: from("2026-02-01")}
	assert.Len(t, domain.NewMerge(state, incoming, false).Plan.Billed().Prices, 2)
	assert.Len(t, domain.NewMerge(state, incoming, true).Plan.Billed().Prices, 1)
}
