// Package prometheus reads what the cards do from a site's Prometheus.
package prometheus

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/internal/outbound"
)

const (
	timeout = 30 * time.Second
	// maxAnswer is in bytes, once unpacked.
	maxAnswer = 128 << 20
)

// Read returns the series of the time just past, by Prometheus's clock. It asks for the readings
// themselves, since a maximum would hide a scrape that is missing. Its error is a sentence for admins.
func Read(ctx context.Context, source idle.Source, secrets idle.Secrets, past time.Duration) ([]idle.Series, error) {
	return reader{event.CheckDestination, maxAnswer}.read(ctx, source, secrets, past)
}

type reader struct {
	check     func(netip.Addr) error
	maxAnswer int64
}

func (r reader) read(ctx context.Context, source idle.Source, secrets idle.Secrets, past time.Duration) ([]idle.Series, error) {
	trust := &tls.Config{MinVersion: tls.VersionTLS12}
	if secrets.CA != "" {
		trust.RootCAs = x509.NewCertPool()
		trust.RootCAs.AppendCertsFromPEM([]byte(secrets.CA))
	}
	web := outbound.NewClient(r.check, timeout, trust)
	web.Transport = transport{web.Transport, source, secrets.Secret, r.maxAnswer}
	client, err := api.NewClient(api.Config{Address: source.URL, Client: web})
	if err != nil {
		return nil, explain(err)
	}
	query := fmt.Sprintf("{__name__=~%q,%s}[%ds]", metricNames(), source.Matchers, past/time.Second)
	answer, warnings, err := v1.NewAPI(client).Query(ctx, query, time.Time{})
	matrix, isMatrix := answer.(model.Matrix)
	switch {
	case err != nil:
		return nil, explain(err)
	case len(warnings) > 0:
		return nil, failure("Its answer may be incomplete: " + strings.Join(warnings, "; "))
	case !isMatrix:
		return nil, errNotPrometheus
	}
	var all []idle.Series
	for _, stream := range matrix {
		if series, tells := seriesOf(stream); tells {
			all = append(all, series)
		}
	}
	return all, nil
}

// transport adds the credentials, and bounds the answer.
type transport struct {
	next      http.RoundTripper
	source    idle.Source
	secret    string
	maxAnswer int64
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "Allot")
	switch t.source.Auth {
	case idle.AuthToken:
		request.Header.Set("Authorization", "Bearer "+t.secret)
	case idle.AuthPassword:
		request.SetBasicAuth(t.source.User, t.secret)
	case idle.AuthNone:
	}
	answer, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if advice, known := statusAdvice[answer.StatusCode]; known {
		_ = answer.Body.Close() // it is never read
		return nil, failure(fmt.Sprintf("It answered %d. %s", answer.StatusCode, advice))
	}
	answer.Body = http.MaxBytesReader(nil, answer.Body, t.maxAnswer)
	return answer, nil
}

const (
	checkSecret = "Check the token or password."
	noRedirect  = "Allot follows no redirect, so give the address that it leads to."
)

var statusAdvice = map[int]string{
	http.StatusUnauthorized: checkSecret, http.StatusForbidden: checkSecret,
	http.StatusNotFound:         "The address must be the one under which `/api/v1/query` lies.",
	http.StatusMovedPermanently: noRedirect, http.StatusFound: noRedirect, http.StatusSeeOther: noRedirect,
	http.StatusTemporaryRedirect: noRedirect, http.StatusPermanentRedirect: noRedirect,
}

// failure is an error in whole sentences.
type failure string

func (f failure) Error() string { return string(f) }

const errNotPrometheus failure = "Its answer is not one of Prometheus's."

// explain quotes nothing of an answer that is not Prometheus's own: the address may be any service's.
func explain(err error) error {
	if worded, is := errors.AsType[failure](err); is {
		return worded
	}
	if limit, is := errors.AsType[*http.MaxBytesError](err); is {
		return failure(fmt.Sprintf("Its answer is larger than %d MiB. Leave other clusters' cards out with label matchers.", limit.Limit>>20))
	}
	if unreached, is := errors.AsType[*url.Error](err); is {
		return failure(fmt.Sprintf("It could not be reached: %v.", unreached.Err))
	}
	if refusal, is := errors.AsType[*v1.Error](err); is && refusal.Type != v1.ErrBadResponse {
		return failure("It refused the query: " + refusal.Msg + ".")
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return failure(fmt.Sprintf("It did not answer within %s.", timeout))
	}
	return errNotPrometheus
}
