package domain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

func TestDurations(t *testing.T) {
	for typed, want := range map[string][2]string{
		"": {"", ""}, "45s": {"45s", "45 seconds"}, "90m": {"1h30m", "1 hour 30 minutes"}, "1d 12 h": {"1d12h", "1 day 12 hours"},
		"24h0m0s": {"1d", "1 day"}, "365d": {"365d", "365 days"},
	} {
		d, err := domain.ParseDuration(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, want, [2]string{d.Input(), d.String()})
	}
	for typed, want := range map[string]string{
		"12": "such as", "1.5h": "such as", "-1h": "such as", "500ms": "such as", "1m1h": "such as",
		"0s": "from 1 second", "365d1s": "from 1 second", "99999999999999999999999d": "from 1 second",
	} {
		_, err := domain.ParseDuration(typed)
		assert.ErrorContains(t, err, want, typed)
	}
}
