package webhook

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/internal/outbound"
	"github.com/allot-project/allot/internal/secret"
)

const (
	// turn is how long one webhook may go on with its backlog, while the others wait for the next round.
	turn = 5 * time.Second
	// claim is how long a delivery is left to the courier that attempts it. It outlasts any attempt.
	claim = time.Minute
)

// Courier empties the outbox. Several may at once, as when a lease changes hands: each attempt is one's alone.
// A message arrives at least once, since a crash between an attempt and its record repeats it.
type Courier struct {
	store  *db.Store
	log    *slog.Logger
	client *http.Client
}

// NewCourier returns a courier that reaches only what domain.CheckDestination allows.
func NewCourier(store *db.Store, log *slog.Logger) Courier {
	return Courier{store: store, log: log, client: outbound.NewClient(event.CheckDestination, timeout, nil)}
}

// DeliverDue makes one round: all webhooks at once, and each one's messages in turn.
func (c Courier) DeliverDue(ctx context.Context, now time.Time) error {
	backlogs, err := c.store.Backlogs(ctx, now)
	if err != nil {
		return err
	}
	var round errgroup.Group
	for _, backlog := range backlogs {
		round.Go(func() error { return c.deliver(ctx, backlog, now) })
	}
	return round.Wait()
}

func (c Courier) deliver(ctx context.Context, b db.Backlog, now time.Time) error {
	began := time.Now()
	clock := func() time.Time { return now.Add(time.Since(began)) }
	for _, d := range b.Deliveries {
		switch status, err := c.attempt(ctx, b, d, clock); {
		case err != nil:
			return fmt.Errorf("deliver to webhook %s: %w", b.Webhook.Name, err)
		case status == http.StatusGone:
			return c.store.PauseGoneWebhook(ctx, b.Webhook)
		case time.Since(began) > turn:
			return nil
		}
	}
	return nil
}

// attempt returns the status of the receiver's answer, or 0 if there was none. A receiver's failure is no error.
func (c Courier) attempt(ctx context.Context, b db.Backlog, d event.Delivery, clock func() time.Time) (int, error) {
	if claimed, err := c.store.ClaimDelivery(ctx, d, clock(), claim); !claimed {
		return 0, err
	}
	status, failure := 0, b.SecretErr
	if failure == nil {
		status, failure = post(ctx, c.client, b.Webhook.URL, b.Secrets, d)
	}
	if failure != nil && ctx.Err() != nil { // Allot is stopping, which is not the receiver's fault
		return 0, ctx.Err()
	}
	d = attempted(d, status, failure, clock())
	if d.Status != event.DeliveryDelivered {
		c.log.Warn("a webhook failed", "webhook", b.Webhook.Name, "event", d.Topic, "attempts", d.Attempts, "status", d.Status, "outcome", d.Outcome)
	}
	saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), turn) // so that a stop repeats nothing that has arrived
	defer cancel()
	return status, c.store.SaveAttempt(saving, d)
}

// keyPause is how long a message waits if its webhook's secret cannot be read.
const keyPause = 5 * time.Minute

// attempted returns the delivery as an answer, or the lack of one, leaves it.
func attempted(d event.Delivery, status int, err error, now time.Time) event.Delivery {
	d.Attempted, d.Outcome = now, describe(status, err)
	if errors.Is(err, secret.ErrWrongKey) { // nothing was sent, so the message keeps its attempts until the key is back
		d.Due = now.Add(keyPause)
		return d
	}
	d.Attempts++
	switch pause, again := d.RetryPause(); {
	case status/100 == 2:
		d.Status = event.DeliveryDelivered
	case again && status != http.StatusGone:
		d.Due = now.Add(wait.Jitter(pause, 0.1))
	default:
		d.Status = event.DeliveryFailed
	}
	return d
}

func describe(status int, err error) string {
	if err != nil { // it may quote any server's answer
		return fmt.Sprintf("%.300s", strings.ToValidUTF8(strings.ReplaceAll(err.Error(), "\x00", ""), ""))
	}
	outcome := strings.TrimSpace(fmt.Sprintf("%d %s", status, http.StatusText(status)))
	if status/100 == 3 {
		outcome += "; redirects are not followed"
	}
	return outcome
}
