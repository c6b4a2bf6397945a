// Package faultproxy stands between a program and an HTTP server, and makes the way between them fail.
package faultproxy

import (
	"context"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/process"
)

// Fault answers a request in the server's place, or passes it on.
type Fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// Config describes the server.
type Config struct {
	// Target is its URL. The proxy serves TLS if the server does.
	Target string
	// IsWrite tells the requests that change what the server holds.
	IsWrite func(*http.Request) bool
	// Transport and ModifyResponse are as in an httputil.ReverseProxy, and optional.
	Transport      http.RoundTripper
	ModifyResponse func(*http.Response) error
}

// Proxy is a conformance.Link.
type Proxy struct {
	isWrite func(*http.Request) bool
	secure  bool
	address string
	target  http.Handler
	front   *httptest.Server
	fault   atomic.Pointer[Fault]
}

// quiet is for the complaints about connections that the tests cut on purpose.
var quiet = log.New(io.Discard, "", 0)

// New starts a proxy that stops when the test ends.
func New(t *testing.T, config Config) *Proxy {
	t.Helper()
	target, err := url.Parse(config.Target)
	require.NoError(t, err)
	ports, err := process.FreePorts(1) // nobody else takes it during a cut
	require.NoError(t, err)
	reverse := httputil.NewSingleHostReverseProxy(target)
	reverse.Transport, reverse.ModifyResponse, reverse.ErrorLog = config.Transport, config.ModifyResponse, quiet
	p := &Proxy{isWrite: config.IsWrite, secure: target.Scheme == "https", address: process.Loopback(ports[0]), target: reverse}
	p.listen(t)
	t.Cleanup(p.close)
	return p
}

// URL is where the program finds the proxy.
func (p *Proxy) URL() string { return p.front.URL }

// Certificate is the one that the program has to trust, if the proxy serves TLS.
func (p *Proxy) Certificate() *x509.Certificate { return p.front.Certificate() }

func (p *Proxy) listen(t *testing.T) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", p.address)
	require.NoError(t, err)
	p.front = &httptest.Server{Listener: listener, EnableHTTP2: true, Config: &http.Server{Handler: http.HandlerFunc(p.serve), ErrorLog: quiet}}
	if p.secure {
		p.front.StartTLS()
	} else {
		p.front.Start()
	}
}

func (p *Proxy) close() {
	_ = p.front.Config.Close() // unlike the test server's own Close, it waits for no watch
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	if fault := p.fault.Load(); fault != nil {
		(*fault)(w, r, p.target)
		return
	}
	p.target.ServeHTTP(w, r)
}

// Inject applies a fault to every new request, until mend is called or the test ends.
func (p *Proxy) Inject(t *testing.T, fault Fault) (mend func()) {
	p.fault.Store(&fault)
	mend = func() { p.fault.CompareAndSwap(&fault, nil) }
	t.Cleanup(mend)
	return mend
}

// Cut ends every connection and refuses new ones.
func (p *Proxy) Cut(t *testing.T) (mend func()) {
	p.close()
	mend = sync.OnceFunc(func() { p.listen(t) })
	t.Cleanup(mend)
	return mend
}

// HoldWrite lets the nth write from now reach the server, and leaves it unanswered.
func (p *Proxy) HoldWrite(t *testing.T, nth int) (held <-chan struct{}, mend func()) {
	return p.hold(t, nth, func(r *http.Request) { p.target.ServeHTTP(httptest.NewRecorder(), r) })
}

// LoseWrite is HoldWrite for a write that never reaches the server.
func (p *Proxy) LoseWrite(t *testing.T, nth int) (held <-chan struct{}, mend func()) {
	return p.hold(t, nth, func(*http.Request) {})
}

func (p *Proxy) hold(t *testing.T, nth int, deliver func(*http.Request)) (held <-chan struct{}, mend func()) {
	holding := make(chan struct{})
	faulty, release := context.WithCancel(t.Context())
	var writes atomic.Int64
	p.Inject(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if faulty.Err() != nil || !p.isWrite(r) || writes.Add(1) != int64(nth) {
			server.ServeHTTP(w, r)
			return
		}
		deliver(r)
		close(holding)
		<-faulty.Done()
		panic(http.ErrAbortHandler) // an empty answer would read as a success
	})
	return holding, release
}
