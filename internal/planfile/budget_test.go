package planfile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

func TestBudgetsAreReadAndWritten(t *testing.T) {
	const file = `version: 1
tenants:
  lab:
    budget: {gpuHours: 1000, period: month}
queues:
  a:
    tenant: lab
    budget: {gpuHours: 12.5, period: quarter, whenSpent: borrow}
    perMember:
      defaultUser:
        budget: {gpuHours: 2, period: month, whenSpent: hold}
`
	document, err := read(file)
	require.NoError(t, err)
	assert.Equal(t, domain.Budget{Hours: 1000 * domain.GPUHour, Period: domain.Monthly, WhenSpent: domain.SpentTell}, document.Plan.Tenants["lab"].Budgets.Own)
	assert.Equal(t, file, mustWrite(t, document.Plan))
	require.NoError(t, validator(t)(t, file))

	for _, budget := range []string{"{gpuHours: 0}", "{gpuHours: 1, period: week}", "{gpuHours: 1, whenSpent: stop}", "{hours: 1}", "5"} {
		text := "{version: 1, queues: {a: {budget: " + budget + "}}}"
		_, err := read(text)
		assert.Error(t, err, text)
		assert.Error(t, validator(t)(t, text), text)
	}
}
