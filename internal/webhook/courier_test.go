package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/dbtest"
	"github.com/allot-project/allot/internal/outbound"
	"github.com/allot-project/allot/internal/secret"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

type call struct {
	header http.Header
	body   string
}

// signedBy verifies by the specification's words, and not with the library that signs.
func (c call) signedBy(t *testing.T, secret string) bool {
	t.Helper()
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	require.NoError(t, err)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(c.header.Get("Webhook-Id") + "." + c.header.Get("Webhook-Timestamp") + "." + c.body))
	return strings.Contains(c.header.Get("Webhook-Signature"), "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}

// rig is a database with one webhook, whose receiver is the test's.
type rig struct {
	t       *testing.T
	url     string
	store   *db.Store
	webhook event.Webhook
	secret  string
	calls   chan call
}

func answering(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}
}

func newRig(t *testing.T, answer http.HandlerFunc) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{t: t, url: dbtest.URL(t), calls: make(chan call, 100)}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		assert.NoError(t, err)
		r.calls <- call{request.Header, string(body)}
		answer(w, request)
	}))
	t.Cleanup(receiver.Close)
	r.store = r.open()
	var err error
	r.webhook, r.secret, err = r.store.CreateWebhook(t.Context(), event.Webhook{Name: "chat", URL: receiver.URL + "/private-path", Topics: event.Topics()})
	require.NoError(t, err)
	require.NoError(t, r.store.CreateCluster(t.Context(), "lab", domain.Origin{Kind: domain.SourceFile}))
	return r
}

// open opens the database with a key of its own.
func (r *rig) open() *db.Store {
	store, err := db.Open(r.t.Context(), db.Config{URL: r.url, Key: secret.Generate(), Schedulers: schedulers.All()})
	require.NoError(r.t, err)
	r.t.Cleanup(store.Close)
	return store
}

func (r *rig) courier() Courier {
	return NewCourier(r.store, slog.New(slog.NewTextHandler(r.t.Output(), nil)))
}

// ask makes a request of a new user, and so a message.
func (r *rig) ask(name string) {
	r.t.Helper()
	user, err := r.store.CreateUser(r.t.Context(), name, "long enough", domain.RoleUser)
	require.NoError(r.t, err)
	_, err = r.store.Ask(r.t.Context(), user, timed.Request{Kind: timed.RequestAccess, Cluster: "lab", Queue: "vision"}, nil, time.Now())
	require.NoError(r.t, err)
}

// round delivers what is due at a time, and returns the latest delivery.
func (r *rig) round(now time.Time) event.Delivery {
	r.t.Helper()
	require.NoError(r.t, r.courier().DeliverDue(r.t.Context(), now))
	deliveries, _, err := r.store.Deliveries(r.t.Context(), r.webhook, 0, 1)
	require.NoError(r.t, err)
	require.NotEmpty(r.t, deliveries)
	return deliveries[0]
}

func (r *rig) onlyCall() call {
	r.t.Helper()
	require.Len(r.t, r.calls, 1)
	return <-r.calls
}

func TestAMessageIsSignedAndSentOnce(t *testing.T) {
	r := newRig(t, answering(http.StatusNoContent))
	r.ask("ann")
	d := r.round(time.Now())
	assert.Equal(t, event.DeliveryDelivered, d.Status)
	r.round(time.Now().Add(time.Hour))

	got := r.onlyCall()
	assert.True(t, got.signedBy(t, r.secret))
	assert.Equal(t, d.Body, got.body)
	assert.Equal(t, "application/json", got.header.Get("Content-Type"))
}

func TestRacingCouriersSendEachMessageOnce(t *testing.T) {
	r := newRig(t, answering(http.StatusOK))
	users := strings.Fields("a1 a2 a3 a4 a5 a6 a7 a8")
	for _, name := range users {
		r.ask(name)
	}
	var couriers errgroup.Group
	for range 4 {
		couriers.Go(func() error { return r.courier().DeliverDue(t.Context(), time.Now()) })
	}
	require.NoError(t, couriers.Wait())
	r.round(time.Now())
	assert.Len(t, r.calls, len(users))
}

func TestAFailureIsRetriedForThreeDaysUnderOneID(t *testing.T) {
	r := newRig(t, answering(http.StatusServiceUnavailable))
	r.ask("ann")
	d := r.round(time.Now())
	for attempts := 1; d.Status == event.DeliveryPending; attempts++ {
		assert.Equal(t, d.MessageID, r.onlyCall().header.Get("Webhook-Id"))
		require.Equal(t, attempts, r.round(d.Due.Add(-time.Second)).Attempts, "not before it is due")
		d = r.round(d.Due)
	}
	assert.Equal(t, []any{event.DeliveryFailed, 11, "503 Service Unavailable"}, []any{d.Status, d.Attempts, d.Outcome})
	assert.InDelta(t, 80, d.Attempted.Sub(d.Created).Hours(), 5)

	require.NoError(t, r.store.RetryDelivery(t.Context(), r.webhook, d.ID, time.Now()))
	assert.Equal(t, 12, r.round(time.Now()).Attempts)
}

func TestAnAttemptThatAStopCutsShortIsMadeAgain(t *testing.T) {
	stopping, stop := context.WithCancel(t.Context())
	defer stop()
	r := newRig(t, func(_ http.ResponseWriter, request *http.Request) {
		if stopping.Err() == nil {
			stop()
			<-request.Context().Done()
		}
	})
	r.ask("ann")
	require.ErrorIs(t, r.courier().DeliverDue(stopping, time.Now()), context.Canceled)
	d := r.round(time.Now())
	assert.Zero(t, d.Attempts, "it is still claimed")
	assert.Equal(t, d.Created, d.Due, "a page keeps watching what is due")
	assert.Equal(t, event.DeliveryDelivered, r.round(time.Now().Add(claim)).Status)
}

func TestARedirectIsNotFollowed(t *testing.T) {
	r := newRig(t, answering(http.StatusTemporaryRedirect))
	r.ask("ann")
	assert.Equal(t, "307 Temporary Redirect; redirects are not followed", r.round(time.Now()).Outcome)
	r.onlyCall()
}

func TestGonePausesTheWebhookForAllButTests(t *testing.T) {
	r := newRig(t, answering(http.StatusGone))
	r.ask("ann")
	r.ask("bob")
	r.round(time.Now())
	r.ask("cy")
	assert.Contains(t, r.round(time.Now()).Body, "bob", "the message that waits is held back, and no new one is made")
	r.onlyCall()

	_, err := r.store.TestWebhook(t.Context(), r.webhook)
	require.NoError(t, err)
	r.round(time.Now())
	assert.Contains(t, r.onlyCall().body, "webhook.test")
}

func TestARefusedDestinationIsNotConnectedTo(t *testing.T) {
	r := newRig(t, answering(http.StatusOK))
	r.ask("ann")
	courier := r.courier()
	courier.client = outbound.NewClient(func(ip netip.Addr) error { return errors.New("cannot lead to " + ip.String()) }, timeout, nil)
	require.NoError(t, courier.DeliverDue(t.Context(), time.Now()))

	outcome := r.round(time.Now().Add(-time.Hour)).Outcome
	assert.Contains(t, outcome, "cannot lead to 127.0.0.1")
	assert.NotContains(t, outcome, "private-path")
	assert.Empty(t, r.calls)
}

func TestAReplacedSecretSignsForADayMore(t *testing.T) {
	r := newRig(t, answering(http.StatusOK))
	replacement, err := r.store.ReplaceWebhookSecret(t.Context(), r.webhook, time.Now())
	require.NoError(t, err)
	for name, later := range map[string]time.Duration{"ann": 23 * time.Hour, "bob": 25 * time.Hour} {
		r.ask(name)
		r.round(time.Now().Add(later))
		got := r.onlyCall()
		assert.True(t, got.signedBy(t, replacement))
		assert.Equal(t, later < event.SecretOverlap, got.signedBy(t, r.secret))
	}
}

func TestASecretIsOfNoUseWithoutTheKey(t *testing.T) {
	r := newRig(t, answering(http.StatusOK))
	conn, err := pgx.Connect(t.Context(), r.url)
	require.NoError(t, err)
	var stored []byte
	require.NoError(t, errors.Join(conn.QueryRow(t.Context(), "SELECT secret FROM webhooks").Scan(&stored), conn.Close(t.Context())))
	assert.NotContains(t, string(stored), strings.TrimPrefix(r.secret, "whsec_"))

	r.store = r.open()
	r.ask("ann")
	d := r.round(time.Now())
	assert.Contains(t, d.Outcome, "restore that key, or replace the secret")
	assert.Zero(t, d.Attempts, "however long the key is away, the message is not given up")

	replacement, err := r.store.ReplaceWebhookSecret(t.Context(), r.webhook, time.Now())
	require.NoError(t, err)
	r.round(d.Due)
	assert.True(t, r.onlyCall().signedBy(t, replacement))
}

func TestOldDeliveriesAreForgotten(t *testing.T) {
	r := newRig(t, answering(http.StatusOK))
	r.ask("ann")
	leftAfter := func(days int) int {
		require.NoError(t, r.store.PruneDeliveries(t.Context(), time.Now().AddDate(0, 0, days)))
		_, total, err := r.store.Deliveries(t.Context(), r.webhook, 0, 1)
		require.NoError(t, err)
		return total
	}
	assert.Equal(t, 1, leftAfter(29))
	assert.Zero(t, leftAfter(31))
}
