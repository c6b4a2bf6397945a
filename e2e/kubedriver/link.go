package kubedriver

import (
	"encoding/pem"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/faultproxy"
)

// Link puts a proxy between Allot's account and the API server.
func (c *Cluster) Link(t *testing.T) (link conformance.Link, unreachable string) {
	t.Helper()
	proxy := NewProxy(t, c.Config, nil)
	c.Account = Through(proxy, c.Account)
	return proxy, "the API server at " + strings.TrimPrefix(proxy.URL(), "https://") + " cannot be reached"
}

// NewProxy starts a proxy for an API server. modify may be nil.
func NewProxy(t *testing.T, apiServer *rest.Config, modify func(*http.Response) error) *faultproxy.Proxy {
	t.Helper()
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(apiServer))
	require.NoError(t, err)
	return faultproxy.New(t, faultproxy.Config{Target: apiServer.Host, IsWrite: isWrite, Transport: transport, ModifyResponse: modify})
}

// isWrite passes over the questions that are posted: dry runs, access reviews, and requests to a service.
func isWrite(r *http.Request) bool {
	asks := r.URL.Query().Has("dryRun") || strings.HasSuffix(r.URL.Path, "reviews") || strings.Contains(r.URL.Path, "/proxy/")
	return r.Method != http.MethodGet && !asks
}

// Through returns the configuration of an account that has a token, with the proxy in the API server's place.
func Through(proxy *faultproxy.Proxy, account *rest.Config) *rest.Config {
	config := rest.CopyConfig(account)
	config.Host = proxy.URL()
	config.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})
	return config
}
