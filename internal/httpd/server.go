// Package httpd is what lies between the network and the routes: timeouts,
// TLS, trusted proxies, the request log and an orderly stop.
package httpd

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// How long a request may take to arrive: anyone's, and that of a caller who was admitted.
const (
	strangerTimeout = 15 * time.Second
	uploadTimeout   = 5 * time.Minute // for the largest upload on a slow line
)

// AwaitBody gives a request's body the time that an upload needs. Call it once the caller is
// admitted, so that strangers cannot hold connections and memory for that long.
func AwaitBody(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 { // without a body, net/http would take the deadline for a lost client, and cancel the request
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTimeout)) // failing that, the shorter one holds
	}
}

// Server serves one handler.
type Server struct {
	Handler http.Handler
	// Certificate is nil for plain HTTP.
	Certificate *Certificate
	// Grace is how long requests in progress get to finish.
	Grace time.Duration
	Log   *slog.Logger
}

// Serve answers until ctx ends, and returns when the requests in progress have finished or had their grace.
func (s Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           s.Handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       strangerTimeout,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		BaseContext:       func(net.Listener) context.Context { return context.WithValue(context.Background(), servingKey{}, ctx) },
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() {
		if s.Certificate == nil {
			failed <- server.Serve(listener)
			return
		}
		server.TLSConfig = &tls.Config{GetCertificate: s.Certificate.current}
		failed <- server.ServeTLS(listener, "", "")
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.Grace)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		s.Log.Warn("requests were still in progress at the end of the grace, and were cut off", "grace", s.Grace.String())
		return server.Close()
	}
	return nil
}
