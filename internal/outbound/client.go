// Package outbound makes the HTTP clients for addresses that an admin has typed.
package outbound

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"
)

// NewClient judges the address of each connection after the name is resolved, so that no name can lead
// where an address may not. For the same reason it uses no proxy and follows no redirect. trust may be nil.
func NewClient(check func(netip.Addr) error, timeout time.Duration, trust *tls.Config) *http.Client {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		destination, err := netip.ParseAddrPort(address)
		if err == nil {
			err = check(destination.Addr())
		}
		return err
	}}
	return &http.Client{
		Timeout:       timeout,
		Transport:     &http.Transport{DialContext: dialer.DialContext, TLSClientConfig: trust, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
