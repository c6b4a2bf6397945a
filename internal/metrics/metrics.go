// Package metrics is what Allot tells Prometheus.
//
// The figures of clusters are read from the database at each scrape, so every
// process gives the same ones. Requests and applies are each process's own.
package metrics

import (
	"crypto/subtle"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/httpd"
)

// Path is where Prometheus looks by default.
const Path = "/metrics"

// Metrics counts what this process does, and reads the rest when asked.
type Metrics struct {
	registry *prometheus.Registry

	requests          *prometheus.CounterVec
	durations         *prometheus.HistogramVec
	syncing           *prometheus.GaugeVec
	applies, failures *prometheus.CounterVec
}

// New returns metrics that have counted nothing.
func New(store Store, version string, log *slog.Logger) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(stateCollector{store, log}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	add.NewGauge(prometheus.GaugeOpts{
		Name: "allot_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	return &Metrics{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "allot_http_requests_total", Help: "Requests that this process has answered.",
		}, []string{"method", "route", "code"}),
		durations: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "allot_http_request_duration_seconds", Help: "How long this process took to answer.",
		}, []string{"method", "route"}),
		syncing: add.NewGaugeVec(prometheus.GaugeOpts{
			Name: "allot_cluster_syncing", Help: "1 in the process that syncs the cluster.",
		}, []string{"cluster"}),
		applies: add.NewCounterVec(prometheus.CounterOpts{
			Name: "allot_applies_total", Help: "Times that this process has brought the scheduler in line with the plan, or tried to.",
		}, []string{"cluster"}),
		failures: add.NewCounterVec(prometheus.CounterOpts{
			Name: "allot_apply_failures_total", Help: "Applies of which the scheduler refused some or all.",
		}, []string{"cluster"}),
	}
}

// Handler answers a scrape. Unless the token is empty, the scrape must bear it.
func (m *Metrics) Handler(token string) http.Handler {
	return requireToken(token, promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
}

func requireToken(token string, next http.Handler) http.Handler {
	if token == "" {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "send the metrics token in the header Authorization: Bearer TOKEN", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

var methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// Answered counts a request. No label takes a value that its sender made up.
func (m *Metrics) Answered(r httpd.Request) {
	if !slices.Contains(methods, r.Method) {
		r.Method = "other"
	}
	m.requests.WithLabelValues(r.Method, r.Route, strconv.Itoa(r.Status)).Inc()
	m.durations.WithLabelValues(r.Method, r.Route).Observe(r.Duration.Seconds())
}

// Syncing notes that this process syncs the cluster, until stopped is called.
func (m *Metrics) Syncing(cluster string) (stopped func()) {
	m.syncing.WithLabelValues(cluster).Set(1)
	// The counters start at zero, or Prometheus would not see the first failure as a rise.
	m.applies.WithLabelValues(cluster)
	m.failures.WithLabelValues(cluster)
	return func() { m.syncing.DeleteLabelValues(cluster) }
}

// Applied counts an apply.
func (m *Metrics) Applied(cluster string, report domain.ApplyReport) {
	m.applies.WithLabelValues(cluster).Inc()
	if report.Failure != "" || len(report.Failed) > 0 {
		m.failures.WithLabelValues(cluster).Inc()
	}
}
