package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/allot-project/allot/internal/httpd"
	"github.com/allot-project/allot/internal/metrics"
	"github.com/allot-project/allot/internal/worker"
	"github.com/allot-project/allot/web"
)

// metricsFlags say where Prometheus may read. Metrics name every queue, so without either flag there are none.
type metricsFlags struct {
	MetricsListen   string `placeholder:"ADDRESS" help:"Serve Prometheus metrics at /metrics on an address of their own."`
	MetricsToken    string `placeholder:"TOKEN" help:"Bearer token that /metrics requires. Without --metrics-listen, it is then served beside the console."`
	MetricsProfiles bool   `help:"With --metrics-listen, also serve Go's profiles heap, allocs and profile (CPU) under /debug/pprof/."`
}

// endpoint takes the metrics' own port, if they have one.
func (f metricsFlags) endpoint(ctx context.Context, log *slog.Logger) (e endpoint, err error) {
	if f.MetricsListen == "" {
		if f.MetricsProfiles {
			return e, errors.New("--metrics-profiles needs --metrics-listen, because profiles are never served beside the console")
		}
		return e, nil
	}
	e.Server = httpd.Server{Grace: time.Second, Log: log}
	if e.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", f.MetricsListen); err != nil {
		return e, fmt.Errorf("%w; choose another address with --metrics-listen or ALLOT_METRICS_LISTEN", err)
	}
	return e, nil
}

// measure has the console and the worker counted, and serves the result where the flags say.
func (f metricsFlags) measure(site *web.Config, work *worker.Worker, own *endpoint) {
	token := strings.TrimSpace(f.MetricsToken) // one that comes from a file ends in a line break
	if token == "" && !own.taken() {
		return
	}
	m := metrics.New(site.Store, version(), site.Log)
	site.Observers, work.Observer = append(site.Observers, m.Answered), m
	if !own.taken() {
		site.Metrics = m.Handler(token)
		return
	}
	mux := http.NewServeMux()
	mux.Handle("GET "+metrics.Path, m.Handler(token))
	if f.MetricsProfiles {
		mux.Handle(metrics.ProfilesPath, metrics.Profiles(token))
	}
	own.Handler = mux
	site.Log.Info("serving metrics", "url", own.url()+metrics.Path)
}
