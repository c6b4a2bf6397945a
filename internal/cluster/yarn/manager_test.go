package yarn

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func managerAt(t *testing.T, addresses ...string) *manager {
	m, err := newManager(domain.Origin{Settings: domain.SchedulerSettings{URL: strings.Join(addresses, ", "), User: "allot"}})
	require.NoError(t, err)
	return m
}

func TestOnlyTheGivenAddressesAreCalled(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	var active atomic.Int32
	member := func(number int32) string {
		return serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch isActive := active.Load() == number; {
			case r.URL.Path == api+"/info":
				fmt.Fprintf(w, `{"clusterInfo": {"haState": %q}}`, map[bool]string{true: "ACTIVE", false: "STANDBY"}[isActive])
			case isActive:
				fmt.Fprint(w, number)
			default:
				http.Redirect(w, r, elsewhere+r.URL.RequestURI(), http.StatusTemporaryRedirect)
			}
		})
	}
	first, second := member(1), member(2)
	pair := managerAt(t, first, second)
	var answered int32
	for _, number := range []int32{2, 2, 1} {
		active.Store(number)
		require.NoError(t, pair.get(t.Context(), api+"/nodes", nil, &answered))
		assert.Equal(t, number, answered)
	}
	assert.ErrorContains(t, managerAt(t, second).get(t.Context(), api+"/nodes", nil, &answered), "leads to `"+elsewhere+"`")
	active.Store(0)
	assert.ErrorContains(t, pair.get(t.Context(), api+"/nodes", nil, &answered), "no ResourceManager is active: "+first+" is in the state `STANDBY`")
}

func TestARefusalIsPassedOnInItsOwnWords(t *testing.T) {
	for body, want := range map[string]string{
		`{"RemoteException": {"exception": "ForbiddenException", "message": "Only admins"}}`: "Only admins",
		"<html><head><title>x</title></head><body><h2>Error</h2>\nNo user</body></html>":     "Error No user",
		"min <memory:2> is above\n\tmax\x00":                                                 "min <memory:2> is above max",
	} {
		m := managerAt(t, serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, http.StatusForbidden) }))
		assert.ErrorContains(t, m.get(t.Context(), api, nil, nil), "403 Forbidden: "+want)
	}
}

func TestTheFilesOfALoginAreChecked(t *testing.T) {
	keys := keytab.New()
	require.NoError(t, keys.AddEntry("allot", "LAB", "secret", time.Now(), 1, etypeID.AES256_CTS_HMAC_SHA1_96))
	file, err := keys.Marshal()
	require.NoError(t, err)
	conf := []byte("\ufeffincludedir /etc/krb5.conf.d/\r\n[libdefaults]\r\n default_realm = LAB\r\n[realms]\r\n LAB = {\r\n kdc = localhost\r\n }\r\n")
	check := func(user string, login domain.Login) string {
		return fmt.Sprint([]domain.Problem(Dialect{}.CheckLogin(domain.Origin{Settings: domain.SchedulerSettings{User: user}, Login: login})))
	}
	assert.Equal(t, "[]", check("allot", domain.Login{Keytab: file, KerberosConfig: conf}))
	assert.Contains(t, check("bob@LAB", domain.Login{Keytab: file, KerberosConfig: conf}), "no key of `bob@LAB`, only of `allot@LAB`")
	assert.Contains(t, check("allot@ELSE", domain.Login{Keytab: file, KerberosConfig: conf}), "no `kdc` for the realm `ELSE`")
	assert.Contains(t, check("allot", domain.Login{Keytab: file}), "needs the krb5.conf")
	assert.Contains(t, check("allot", domain.Login{KerberosConfig: conf}), "needs the principal's keytab")
	assert.Contains(t, check("allot", domain.Login{Keytab: file, KerberosConfig: []byte("[realms]\nLAB = { }\n}")}), "cannot be read")
	assert.Contains(t, check("allot", domain.Login{CA: file}), "must be in PEM")
	for size := 1; size < len(file); size++ {
		assert.Contains(t, check("allot", domain.Login{Keytab: file[:size], KerberosConfig: conf}), "is no keytab", size)
	}
}

func TestANodeManagerThatRestartedCountsOnce(t *testing.T) {
	inventory, err := inventoryFrom(textfile.File{}, []nodeReply{
		{ID: "a:1", Host: "a", State: "LOST"}, {ID: "a:2", Host: "a", State: "RUNNING"},
		{ID: "b:1", Host: "b", State: "SHUTDOWN", Heard: 1}, {ID: "b:2", Host: "b", State: "LOST", Heard: 2},
		{ID: "c:1", Host: "c", State: "RUNNING"}, {ID: "c:2", Host: "c", State: "RUNNING"},
	})
	require.NoError(t, err)
	causes := map[string]string{}
	for _, node := range inventory.Nodes {
		causes[node.Name] = node.Cause
	}
	assert.Equal(t, map[string]string{"a": "", "b": "LOST", "c:1": "", "c:2": ""}, causes)
}
