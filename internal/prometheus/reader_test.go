package prometheus

import (
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/idle"
)

// These tests are of answers that a sound Prometheus does not give. The real one is tested end to end.

const noSeries = `{"status": "success", "data": {"resultType": "matrix", "result": []}}`

func TestABadAnswerIsExplainedAndNeverQuoted(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{http.StatusOK, "<html>private</html>", "Its answer is not one of Prometheus's."},
		{http.StatusOK, `{"status": "success", "data": {"resultType": "private"}}`, "Its answer is not one of Prometheus's."},
		{http.StatusUnauthorized, "private", "It answered 401. Check the token or password."},
		{http.StatusTemporaryRedirect, "private", "Allot follows no redirect"},
		{http.StatusBadGateway, "private", "502"},
		{http.StatusUnprocessableEntity, `{"status": "error", "errorType": "execution", "error": "too many samples"}`, "It refused the query: too many samples."},
		{http.StatusOK, strings.Replace(noSeries, "{", `{"warnings": ["a store is down"],`, 1), "Its answer may be incomplete: a store is down"},
		{http.StatusOK, noSeries + strings.Repeat(" ", 1<<20), "Its answer is larger than 1 MiB."},
	} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		_, err := reader{event.CheckDestination, 1 << 20}.read(t.Context(), idle.Source{URL: server.URL}, idle.Secrets{}, time.Minute)
		server.Close()
		require.ErrorContains(t, err, c.want)
		assert.NotContains(t, err.Error(), "private")
		assert.EqualValues(t, 1, requests.Load())
	}
}

func TestTheTokenGoesOnlyToATrustedServerAtAnAllowedAddress(t *testing.T) {
	sent := make(chan string, 3)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent <- r.URL.Path + " " + r.Header.Get("Authorization")
		_, _ = io.WriteString(w, noSeries)
	}))
	defer server.Close()
	source := idle.Source{URL: server.URL + "/prometheus/", Auth: idle.AuthToken}
	trusting := idle.Secrets{Secret: "t0ken", CA: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))}

	_, err := Read(t.Context(), source, idle.Secrets{Secret: "t0ken"}, time.Minute)
	require.ErrorContains(t, err, "certificate")
	refuse := func(ip netip.Addr) error { return errors.New("cannot lead to " + ip.String()) }
	_, err = reader{refuse, maxAnswer}.read(t.Context(), source, trusting, time.Minute)
	require.ErrorContains(t, err, "cannot lead to 127.0.0.1")
	require.Empty(t, sent)

	_, err = Read(t.Context(), source, trusting, time.Minute)
	require.NoError(t, err)
	assert.Equal(t, "/prometheus/api/v1/query Bearer t0ken", <-sent)
}
