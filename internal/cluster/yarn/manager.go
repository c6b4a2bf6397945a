package yarn

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/internal/outbound"
	"github.com/allot-project/allot/internal/textfile"
)

const (
	api            = "/ws/v1/cluster"
	requestTimeout = 30 * time.Second
	// maxReply holds the 10,000 applications that YARN takes by default, at 6 KB each, a few times over.
	maxReply = 256 << 20
	// maxMessage is how much of a refusal is read, and maxShown how much of YARN's words is passed on.
	maxMessage, maxShown = 16 << 10, 1000
)

// manager calls a ResourceManager, or whichever of several is active. It follows no
// redirect, not even a standby's, so that nothing is ever sent to an address that no admin gave.
type manager struct {
	addresses []string
	user      string
	// kerberos is nil for simple authentication.
	kerberos *kerberos
	web      *http.Client
	active   atomic.Pointer[string]
}

func newManager(origin domain.Origin) (*manager, error) {
	trust, kerberos, problems := readLogin(origin)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	m := &manager{user: origin.Settings.User, kerberos: kerberos, web: outbound.NewClient(event.CheckDestination, requestTimeout, trust)}
	for _, address := range origin.Settings.Addresses() {
		// People copy the address from the ResourceManager's page, which is /cluster.
		m.addresses = append(m.addresses, strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(address, "/"), api), "/cluster"))
	}
	if kerberos != nil {
		m.web.Jar, _ = cookiejar.New(nil) // it never fails
	}
	return m, nil
}

// request is one call. Each may be sent twice.
type request struct {
	method, path string
	query        url.Values
	// body is XML, which every release of Hadoop reads alike.
	body []byte
	// reply is where the JSON goes, unless it is nil.
	reply any
}

// refusedError is an answer of the ResourceManager's other than success.
type refusedError struct {
	status  int
	message string
}

func (e *refusedError) Error() string {
	return fmt.Sprintf("the ResourceManager answered %d %s: %s", e.status, http.StatusText(e.status), e.message)
}

// refusal returns the ResourceManager's message, if err is an answer with that status.
func refusal(err error, status int) (message string, is bool) {
	if refused, ok := errors.AsType[*refusedError](err); ok && refused.status == status {
		return refused.message, true
	}
	return "", false
}

func (m *manager) get(ctx context.Context, path string, query url.Values, reply any) error {
	return m.call(ctx, request{method: http.MethodGet, path: path, query: query, reply: reply})
}

// call asks the one that was active last, and looks for another if that is away or stands by.
func (m *manager) call(ctx context.Context, r request) error {
	if len(m.addresses) == 1 {
		return m.send(ctx, m.addresses[0], r)
	}
	if address := m.active.Load(); address != nil {
		err := m.send(ctx, *address, r)
		if refused, ok := errors.AsType[*refusedError](err); err == nil || ctx.Err() != nil || ok && refused.status < http.StatusInternalServerError {
			return err
		}
	}
	address, err := m.findActive(ctx)
	if err != nil {
		m.active.Store(nil)
		return err
	}
	m.active.Store(&address)
	return m.send(ctx, address, r)
}

// infoReply is the one answer that a standby gives itself.
type infoReply struct {
	Info struct {
		State   string `json:"haState"`
		Version string `json:"resourceManagerVersion"`
		Started int64  `json:"startedOn"`
	} `json:"clusterInfo"`
}

// findActive asks all at once, so that one which hangs holds nothing up.
func (m *manager) findActive(ctx context.Context) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	causes, answered := make([]string, len(m.addresses)), make(chan int, len(m.addresses))
	for i, address := range m.addresses {
		go func() {
			var reply infoReply
			if err := m.send(ctx, address, request{method: http.MethodGet, path: api + "/info", reply: &reply}); err != nil {
				causes[i] = err.Error()
			} else if reply.Info.State != "ACTIVE" {
				causes[i] = address + " is in the state " + domain.Quote(shown(reply.Info.State))
			}
			answered <- i
		}()
	}
	for range m.addresses {
		if i := <-answered; causes[i] == "" {
			return m.addresses[i], nil
		}
	}
	return "", errors.New("no ResourceManager is active: " + strings.Join(causes, "; "))
}

func (m *manager) send(ctx context.Context, address string, r request) error {
	response, err := m.roundTrip(ctx, address, r, false)
	if err == nil && response.StatusCode == http.StatusUnauthorized && m.kerberos != nil { // the session's cookie has expired
		response.Body.Close()
		response, err = m.roundTrip(ctx, address, r, true)
	}
	if err != nil {
		return fmt.Errorf("cannot reach the ResourceManager at %s: %w", address, err)
	}
	defer response.Body.Close()

	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized && m.kerberos == nil && response.Header.Get("WWW-Authenticate") == "Negotiate":
		return &refusedError{status, "It asks for Kerberos. Give the cluster a principal, its keytab and a krb5.conf."}
	case status >= http.StatusBadRequest:
		return &refusedError{status, messageIn(response.Body)}
	case status >= http.StatusMultipleChoices:
		elsewhere, _, _ := strings.Cut(response.Header.Get("Location"), r.path)
		return fmt.Errorf("%s stands by or has moved, and leads to %s. Allot follows no redirect, so give it the address of every ResourceManager",
			address, domain.Quote(shown(elsewhere)))
	case r.reply == nil:
		return nil
	}
	if err := json.NewDecoder(http.MaxBytesReader(nil, response.Body, maxReply)).Decode(r.reply); err != nil {
		return fmt.Errorf("%s did not answer %s as a ResourceManager does, in at most %d MiB: %w", address, r.path, maxReply>>20, err)
	}
	return nil
}

func (m *manager) roundTrip(ctx context.Context, address string, r request, signInAgain bool) (*http.Response, error) {
	sent, err := http.NewRequestWithContext(ctx, r.method, address+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	query := domain.Union(url.Values{}, r.query)
	if m.kerberos == nil {
		query.Set("user.name", m.user)
	} else if signInAgain || len(m.web.Jar.Cookies(sent.URL)) == 0 {
		if err := m.kerberos.sign(sent); err != nil {
			return nil, err
		}
	}
	sent.URL.RawQuery = query.Encode()
	sent.Header.Set("Accept", "application/json")
	sent.Header.Set("X-XSRF-Header", "allot") // which yarn.resourcemanager.webapp.rest-csrf.enabled asks for
	if r.body != nil {
		sent.Header.Set("Content-Type", "application/xml")
	}
	response, err := m.web.Do(sent)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // the path and the query would only distract
	}
	return response, err
}

var markup = regexp.MustCompile(`(?s)<head>.*</head>|</?[A-Za-z][^<>]*>`)

// messageIn reads a refusal, which is an exception in JSON, a page of the web server's, or plain text.
func messageIn(body io.Reader) string {
	text, _ := io.ReadAll(io.LimitReader(body, maxMessage)) // a part will do
	var reply struct {
		Exception struct{ Message string } `json:"RemoteException"`
	}
	if json.Unmarshal(text, &reply) == nil && reply.Exception.Message != "" {
		return shown(reply.Exception.Message)
	}
	if bytes.Contains(text, []byte("<html")) {
		text = markup.ReplaceAll(text, []byte(" "))
	}
	return shown(string(text))
}

// shown makes one line, of a length for a page, of what YARN or an application says.
func shown(text string) string {
	return fmt.Sprintf("%.*s", maxShown, strings.Join(strings.Fields(textfile.Storable(text)), " "))
}
