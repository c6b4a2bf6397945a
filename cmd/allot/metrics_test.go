package main

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/internal/metrics"
	"github.com/allot-project/allot/internal/worker"
	"github.com/allot-project/allot/web"
)

// askForProfile asks the metrics' own address, as the flags set it up.
func askForProfile(t *testing.T, flags metricsFlags, name, token string) *httptest.ResponseRecorder {
	t.Helper()
	flags.MetricsListen = "127.0.0.1:0"
	site := web.Config{Log: slog.New(slog.DiscardHandler)}
	own, err := flags.endpoint(t.Context(), site.Log)
	require.NoError(t, err)
	defer own.close()
	flags.measure(&site, &worker.Worker{}, &own)

	request, answer := httptest.NewRequest(http.MethodGet, metrics.ProfilesPath+name, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+token)
	own.Handler.ServeHTTP(answer, request)
	return answer
}

func TestProfilesAreServedOnlyWhenAskedFor(t *testing.T) {
	on := metricsFlags{MetricsProfiles: true, MetricsToken: "secret"}
	for _, name := range []string{"heap", "allocs", "profile?seconds=1"} {
		answer := askForProfile(t, on, name, "secret")
		assert.Equal(t, http.StatusOK, answer.Code, name)
		assert.Equal(t, "application/x-gzip", http.DetectContentType(answer.Body.Bytes()), name)
		assert.Equal(t, http.StatusUnauthorized, askForProfile(t, on, name, "wrong").Code, name)
		assert.Equal(t, http.StatusNotFound, askForProfile(t, metricsFlags{}, name, "").Code, name)
	}
	for _, name := range []string{"", "cmdline", "goroutine", "trace"} {
		assert.Equal(t, http.StatusNotFound, askForProfile(t, on, name, "secret").Code, name)
	}
	_, err := on.endpoint(t.Context(), nil)
	assert.ErrorContains(t, err, "--metrics-profiles needs --metrics-listen")
}
