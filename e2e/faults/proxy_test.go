package faults

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"sync"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/allot-project/allot/e2e/faultproxy"
	"github.com/allot-project/allot/e2e/kubedriver"
)

// proxy stands between one program and the API server, and knows its watches.
type proxy struct {
	*faultproxy.Proxy
	// watches has the body of each open watch.
	watches sync.Map
	// lags, while one is locked, holds back what the watches of its resource say.
	lags map[string]*sync.RWMutex
}

func newProxy(t *testing.T, apiServer *rest.Config) *proxy {
	t.Helper()
	p := &proxy{lags: map[string]*sync.RWMutex{cohorts: {}, clusterQueues: {}}}
	p.Proxy = kubedriver.NewProxy(t, apiServer, p.trackWatch)
	return p
}

func (p *proxy) before(account *rest.Config) *rest.Config {
	return kubedriver.Through(p.Proxy, account)
}

// stall holds every new request, and passes it through then once mend is called.
func (p *proxy) stall(t *testing.T, then faultproxy.Fault) (mend func()) {
	stalled, mend := context.WithCancel(t.Context())
	p.Inject(t, func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		select {
		case <-stalled.Done():
			then(w, r, apiServer)
		case <-r.Context().Done():
		}
	})
	return mend
}

func passOn(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
	apiServer.ServeHTTP(w, r)
}

// answer refuses a request as the API server would.
func answer(w http.ResponseWriter, code int32, reason metav1.StatusReason, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(code))
	_ = json.NewEncoder(w).Encode(metav1.Status{ // the client may have left
		TypeMeta: metav1.TypeMeta{Kind: "Status", APIVersion: "v1"}, Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message,
	})
}

func isWatch(r *http.Request) bool { return r.URL.Query().Get("watch") == "true" }

// watchBody ends as a watch does whose time is up.
type watchBody struct {
	io.ReadCloser
	proxy *proxy
	lag   *sync.RWMutex
	ended atomic.Bool
}

func (p *proxy) trackWatch(response *http.Response) error {
	if isWatch(response.Request) {
		body := &watchBody{ReadCloser: response.Body, proxy: p, lag: p.lags[path.Base(response.Request.URL.Path)]}
		p.watches.Store(body, nil)
		response.Body = body
	}
	return nil
}

func (b *watchBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	if b.lag != nil {
		b.lag.RLock()
		defer b.lag.RUnlock()
	}
	if b.ended.Load() {
		return 0, io.EOF
	}
	return n, err
}

func (b *watchBody) Close() error {
	b.proxy.watches.Delete(b)
	return b.ReadCloser.Close()
}

func (p *proxy) endWatches() {
	for key := range p.watches.Range {
		if body, ok := key.(*watchBody); ok {
			body.ended.Store(true)
			_ = body.Close() // only read from
		}
	}
}

// delayWatch lets the program's copy of the Cohorts or the ClusterQueues fall behind.
func (p *proxy) delayWatch(t *testing.T, resource string) (mend func()) {
	p.lags[resource].Lock()
	mend = sync.OnceFunc(p.lags[resource].Unlock)
	t.Cleanup(mend)
	return mend
}
