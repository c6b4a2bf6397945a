package idle

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
)

// Limits on a source's settings, in bytes.
const (
	MaxMatchersLength = 1000
	MaxSecretLength   = 16 << 10
	MaxCALength       = 256 << 10
)

// Auth is how Allot proves itself to a Prometheus.
type Auth string

// The ways to do that.
const (
	AuthNone     Auth = "none"
	AuthToken    Auth = "token"
	AuthPassword Auth = "password"
)

// Source is a cluster's Prometheus, as far as an admin is shown it. It is zero if the cluster has none.
type Source struct {
	URL string `json:"url"`
	// Matchers picks the cluster's series among others', as in `cluster="east"`.
	Matchers string `json:"matchers,omitempty"`
	Auth     Auth   `json:"auth"`
	User     string `json:"user,omitempty"`
	HasCA    bool   `json:"hasCA,omitempty"`

	// Version changes with any setting, the Secrets included.
	Version string `json:"-"`
	// Last is the latest read with these settings.
	Last Read `json:"-"`
}

// IsSet reports whether the cluster has a source.
func (s Source) IsSet() bool { return s.URL != "" }

// Host is the part of the URL that can be shown anywhere.
func (s Source) Host() string { return event.Webhook{URL: s.URL}.Host() }

// Secrets are stored sealed, and never shown.
type Secrets struct {
	// Secret is the token or the password.
	Secret string `json:"secret,omitempty"`
	// CA has the certificates to trust in place of the system's, in PEM.
	CA string `json:"ca,omitempty"`
}

// Read is the outcome of a read of the metrics. It is zero if there has been none.
type Read struct {
	At time.Time `json:"at,omitzero"`
	// Expires is when the next is overdue.
	Expires time.Time `json:"expires,omitzero"`
	Failure string    `json:"failure,omitempty"`
	Coverage
}

// Trouble says why the read tells of no job's cards, and is empty if it does or none has been made.
func (r Read) Trouble(now time.Time) string {
	switch {
	case r.At.IsZero():
		return ""
	case r.Failure != "":
		return r.Failure
	case now.After(r.Expires):
		return "Allot has not read it lately. It does so only while it can read the cluster too."
	case r.Cards == 0 && r.Stale > 0:
		return "It has no current readings. It must scrape the exporters at least once a minute, and its clock must agree with Allot's."
	case r.Cards == 0 && r.Foreign > 0:
		return "It has cards, but their label `hostname`, `Hostname` or `node` names no node of this cluster."
	case r.Cards == 0:
		return "It has no metrics of NVIDIA's DCGM exporter or of AMD's device metrics exporter, or the label matchers leave them all out."
	case r.Jobs > 0 && r.Matched == 0:
		return "It has cards, but not all of any job's. The exporters must label each card with its pod or job."
	default:
		return ""
	}
}

// SourceChange edits a source. What is not set keeps its value.
type SourceChange struct {
	URL, Matchers, User, Secret, CA domain.Optional[string]
	Auth                            domain.Optional[Auth]
}

// Apply returns the new settings. A stored secret is never kept for another address, to which it would then be sent.
func (c SourceChange) Apply(old Source, kept Secrets) (s Source, secrets Secrets, problems domain.Problems) {
	s = Source{URL: c.URL.Or(old.URL), Auth: cmp.Or(c.Auth.Or(old.Auth), AuthNone), User: c.User.Or(old.User)}
	moved := s.URL != old.URL && s.Auth == old.Auth
	if s.URL != old.URL || s.Auth != old.Auth {
		kept.Secret = ""
	}
	secrets = Secrets{c.Secret.Or(kept.Secret), c.CA.Or(kept.CA)}
	s.HasCA = secrets.CA != ""

	problems.Check("url", "Address", checkURL(s.URL))
	var err error
	s.Matchers, err = tidyMatchers(c.Matchers.Or(old.Matchers))
	problems.Check("matchers", "Label matchers", err)
	problems.Check("ca", "CA certificate", checkCA(secrets.CA))
	switch {
	case s.Auth != AuthNone && s.Auth != AuthToken && s.Auth != AuthPassword:
		problems.Add("auth", "Authentication must be `none`, `token` or `password`.")
	case s.Auth == AuthNone && secrets.Secret != "":
		problems.Add("auth", "Say whether the secret is a token or a password, or leave it blank.")
	case s.Auth == AuthNone:
	case secrets.Secret == "" && moved:
		problems.Add("secret", "Give the %s again: Allot does not send a stored one to another address.", s.Auth)
	case secrets.Secret == "":
		problems.Add("secret", "The %s is required.", s.Auth)
	case len(secrets.Secret) > MaxSecretLength || strings.ContainsFunc(secrets.Secret, unicode.IsControl):
		problems.Add("secret", "The %s must be one line of at most %d KiB.", s.Auth, MaxSecretLength>>10)
	}
	if s.Auth != AuthPassword {
		s.User = ""
	} else if s.User == "" || len(s.User) > 255 || domain.CheckText(s.User) != nil || strings.ContainsAny(s.User, ":\n") {
		problems.Add("user", "A password needs a user name of at most 255 characters, without a colon.")
	}
	return s, secrets, problems
}

func checkURL(text string) error {
	if err := event.CheckURL(text, "https://prometheus.example.com", "give those in their own fields"); err != nil {
		return err
	}
	if address, _ := url.Parse(text); address.RawQuery != "" || address.Fragment != "" { // it was parsed above
		return errors.New("must end before any `?` or `#`")
	}
	return nil
}

func checkCA(pem string) error {
	switch {
	case len(pem) > MaxCALength:
		return fmt.Errorf("can have at most %d KiB", MaxCALength>>10)
	case pem != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(pem)):
		return errors.New("must be in PEM, which starts with `-----BEGIN CERTIFICATE-----`")
	}
	return nil
}

var matcher = regexp.MustCompile(`^\s*([a-zA-Z][a-zA-Z0-9_]*)\s*(=~|!~|!=|=)\s*("(?:[^"\\]|\\.)*")\s*(?:,|$)`)

// tidyMatchers writes each matcher anew, so that nothing else can get into a query.
func tidyMatchers(text string) (string, error) {
	if len(text) > MaxMatchersLength {
		return "", fmt.Errorf("can have at most %d characters", MaxMatchersLength)
	}
	var tidy []string
	for rest := strings.TrimSuffix(strings.TrimPrefix(text, "{"), "}"); strings.TrimSpace(rest) != ""; {
		parts := matcher.FindStringSubmatch(rest)
		if parts == nil {
			return "", errors.New("must look like `cluster=\"east\", env=~\"prod|test\"`")
		}
		value, err := strconv.Unquote(parts[3])
		if err == nil && strings.HasSuffix(parts[2], "~") {
			_, err = regexp.Compile(value)
		}
		if err != nil {
			return "", fmt.Errorf("have a value for %s that cannot be read: %w", domain.Quote(parts[1]), err)
		}
		tidy, rest = append(tidy, parts[1]+parts[2]+strconv.Quote(value)), rest[len(parts[0]):]
	}
	return strings.Join(tidy, ", "), nil
}
