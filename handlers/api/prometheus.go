package api

import (
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/internal/app"
)

func (r registry) prometheus() {
	const path = clusterPath + "/prometheus"
	r = r.under("Idle cards")
	add(r, operation{who: admins, route: "GET " + path, id: "get-prometheus", summary: "Read where a cluster's GPU metrics are"}, getPrometheus)
	add(r, operation{
		who: admins, route: "PATCH " + path, id: "set-prometheus", summary: "Give a cluster its Prometheus, or change that",
		description: "With another `url` or `auth`, send the `secret` again.",
	}, setPrometheus)
	add(r, operation{who: admins, route: "DELETE " + path, id: "remove-prometheus", summary: "Remove a cluster's Prometheus"}, removePrometheus)
}

// PrometheusSettings say where a cluster's GPU metrics are.
type PrometheusSettings struct {
	URL      Optional[string] `json:"url,omitzero" doc:"The address under which /api/v1/query lies. It is empty if the cluster has no Prometheus."`
	Matchers Optional[string] `json:"matchers,omitzero" doc:"PromQL label matchers that pick this cluster's series, separated by commas."`
	Auth     Optional[string] `json:"auth,omitzero" enum:"none,token,password" nullable:"false"`
	User     Optional[string] `json:"user,omitzero" doc:"For a password."`
	Secret   Optional[string] `json:"secret,omitzero" doc:"The token or password. It is never shown."`
	CA       Optional[string] `json:"ca,omitzero" doc:"The certificates to trust in place of the system's, in PEM. They are never shown."`
}

// Prometheus is those settings, with what came of them.
type Prometheus struct {
	Settings PrometheusSettings `json:"settings"`
	HasCA    bool               `json:"has_ca"`
	LastRead *PrometheusRead    `json:"last_read,omitempty" doc:"Absent until the first read with these settings."`
}

// PrometheusRead is the outcome of a read.
type PrometheusRead struct {
	At      time.Time `json:"at"`
	Trouble string    `json:"trouble,omitempty" doc:"Why it tells of no job's cards."`
	Cards   int       `json:"cards" doc:"Cards and slices with current readings."`
	Stale   int       `json:"stale_cards"`
	Foreign int       `json:"foreign_cards" doc:"Those on no node of this cluster."`
	Jobs    int       `json:"jobs" doc:"Those that hold cards."`
	Matched int       `json:"matched_jobs" doc:"Those of them whose cards were all found."`
}

func getPrometheus(c *call, _ *none) (*tagged[Prometheus], error) {
	s, err := c.App.Prometheus(c.ctx(), c.Scope)
	last := s.Last
	return &tagged[Prometheus]{etag(s.Version), Prometheus{
		Settings: PrometheusSettings{URL: sent(s.URL), Matchers: sent(s.Matchers), Auth: sent(string(s.Auth)), User: sent(s.User)}, HasCA: s.HasCA,
		LastRead: when(!last.At.IsZero(), &PrometheusRead{last.At.UTC(), last.Trouble(time.Now()), last.Cards, last.Stale, last.Foreign, last.Jobs, last.Matched}),
	}}, err
}

func setPrometheus(c *call, in *struct {
	Precondition
	Body PrometheusSettings
},
) (*tagged[Prometheus], error) {
	s := in.Body
	change := idle.SourceChange{
		URL: text(s.URL), Matchers: text(s.Matchers), Auth: choice[idle.Auth](s.Auth), User: text(s.User), CA: text(s.CA),
		Secret: domain.Optional[string]{Value: s.Secret.Value, Set: s.Secret.Sent},
	}
	if err := c.App.SetPrometheus(c.ctx(), c.Scope, change, app.Options{Expect: in.expect}); err != nil {
		return nil, located(err, inBody)
	}
	return getPrometheus(c, nil)
}

func removePrometheus(c *call, in *Precondition) (*none, error) {
	return nil, c.App.RemovePrometheus(c.ctx(), c.Scope, app.Options{Expect: in.expect})
}
