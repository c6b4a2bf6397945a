package prometheus

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
)

// Any answer comes to a sentence, or to readings that can be stored.
func FuzzAnswer(f *testing.F) {
	for _, series := range []string{
		`{"metric": {"__name__": "DCGM_FI_DEV_GPU_UTIL", "gpu": "0", "Hostname": "n1", "pod": "a", "namespace": "b"}, "values": [[1.5, "7"], [2, "NaN"], [3, "101"]]}`,
		`{"metric": {"__name__": "amd_gpu_gfx_activity", "gpu_id": "1\u0000", "job_id": "7"}, "values": [[1e18, "0"]]}`,
		`null`,
	} {
		f.Add(strings.Replace(noSeries, "[]", "["+series+"]", 1))
	}
	var answer atomic.Pointer[string]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, *answer.Load()) }))
	f.Cleanup(server.Close)
	f.Fuzz(func(t *testing.T, text string) {
		answer.Store(&text)
		all, err := Read(t.Context(), idle.Source{URL: server.URL}, idle.Secrets{}, time.Minute)
		if err != nil {
			require.ErrorAs(t, err, new(failure))
		}
		for _, series := range all {
			assert.NotEmpty(t, series.Card.Index)
			assert.NoError(t, domain.CheckText(series.Card.Index))
			for _, sample := range series.Samples {
				assert.True(t, 0 <= sample.Percent && sample.Percent <= 100, sample)
			}
		}
	})
}
