package forms

import (
	"cmp"
	"net/url"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
)

// Prometheus is the form that says where a cluster's GPU metrics are. It never holds a stored secret.
type Prometheus struct {
	Stored idle.Source
	// Change has what was posted. The rest of the form shows what is Stored.
	Change idle.SourceChange
	// Expected is the version that the post was made to, and Shown the value of ShownField.
	Expected, Shown string
	DropCA          bool
	Problems        domain.Problems
}

// ReadPrometheus takes the secret exactly as it was typed. One that is blank stays as it is stored, and so does the certificate.
func ReadPrometheus(stored idle.Source, posted url.Values, secret string) *Prometheus {
	shown := url.Values{"url": {stored.URL}, "matchers": {stored.Matchers}, "auth": {string(stored.Auth)}, "user": {stored.User}}
	f := &Prometheus{Stored: stored, Expected: cmp.Or(posted.Get("version"), stored.Version), Shown: shown.Encode(), DropCA: posted.Has("drop_ca")}
	posted = Refreshed(posted, shown)
	f.Change = idle.SourceChange{
		URL: typed(posted, "url", posted.Get("url")), Matchers: typed(posted, "matchers", posted.Get("matchers")),
		Auth: picked(posted, "auth", idle.Auth(posted.Get("auth"))), User: typed(posted, "user", posted.Get("user")),
		Secret: domain.Optional[string]{Value: secret, Set: secret != ""},
		CA:     domain.Optional[string]{Value: posted.Get("ca"), Set: posted.Get("ca") != "" || f.DropCA},
	}
	return f
}
