// Package webhook delivers the messages in the store's outbox, as the Standard Webhooks specification says.
package webhook

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/allot-project/allot/domain/event"
)

// timeout is how long a receiver has to answer.
const timeout = 15 * time.Second

// post makes one attempt, and returns the status of the answer. Its body is never read.
func post(ctx context.Context, client *http.Client, address string, secrets []string, d event.Delivery) (int, error) {
	now := time.Now()
	signatures, err := sign(secrets, d, now)
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(d.Body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Allot")
	request.Header.Set(standardwebhooks.HeaderWebhookID, d.MessageID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signatures)

	answer, err := client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // the URL may hold the receiver's own secret
	}
	if err != nil {
		return 0, err
	}
	defer answer.Body.Close()
	return answer.StatusCode, nil
}

func sign(secrets []string, d event.Delivery, now time.Time) (string, error) {
	signatures := make([]string, len(secrets))
	for i, secret := range secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err == nil {
			signatures[i], err = signer.Sign(d.MessageID, now, []byte(d.Body))
		}
		if err != nil {
			return "", fmt.Errorf("sign the message: %w", err)
		}
	}
	return strings.Join(signatures, " "), nil
}
