package yarn

import (
	"context"
	"io"
	"net/http"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// control acts with an admin's rights in YARN, which reach every application. So it looks each up first.
type control struct{ *scheduler }

var _ cluster.JobManager = Dialect{}

// Control prepares to call the ResourceManager at the origin's address.
func (Dialect) Control(name string, origin domain.Origin) (cluster.JobControl, error) {
	rm, err := newManager(origin)
	if err != nil {
		return nil, err
	}
	return control{newScheduler(rm, name)}, nil
}

// Terms allows a stop, and nothing else.
func (Dialect) Terms(verb domain.JobVerb, _ domain.Work) cluster.Terms {
	switch verb {
	case domain.StopJob:
		return cluster.Terms{Consequence: "YARN kills the application for good, with all its containers."}
	case domain.RankJob:
		return cluster.Terms{Obstacle: "In YARN, priorities are the site's own numbers. Change one with `yarn application -updatePriority`."}
	default:
		return cluster.Terms{Obstacle: "YARN cannot hold an application. It can only be stopped, and submitted again."}
	}
}

// Act kills an application.
func (c control) Act(ctx context.Context, state *domain.State, work domain.Work, action domain.JobAction) error {
	if obstacle := (Dialect{}).Terms(action.Verb, work).Obstacle; obstacle != "" {
		return domain.Refuse(domain.ErrInUse, "%s", obstacle)
	}
	marks, err := c.storedConfig(ctx)
	if err != nil {
		return err
	}
	for _, job := range work.Parts {
		if err := c.kill(ctx, newPlaces(state, marks), *job); err != nil {
			return err
		}
	}
	return nil
}

func (c control) kill(ctx context.Context, p places, job domain.Job) error {
	var reply struct{ App application }
	err := c.rm.get(ctx, applicationPath(job.ID), nil, &reply)
	_, gone := refusal(err, http.StatusNotFound)
	if err != nil && !gone {
		return err
	}
	if found, _ := p.job(reply.App); gone || found.Key() != job.Key() {
		return domain.Refuse(domain.ErrNotFound, "YARN no longer has this application in its queue.")
	}
	if reply.App.hasEnded() {
		return nil
	}
	return c.rm.call(ctx, request{method: http.MethodPut, path: applicationPath(job.ID) + "/state", body: []byte("<appstate><state>KILLED</state></appstate>")})
}

// Logs says where they are. The NodeManagers have them, at addresses that no admin gave to Allot.
func (control) Logs(_ context.Context, _ *domain.State, parts []domain.Job) ([]string, error) {
	if len(parts) == 0 {
		return nil, nil
	}
	return nil, domain.Refuse(domain.ErrNotFound, "YARN keeps logs on its nodes. Read them with `yarn logs -applicationId %s`.", parts[0].ID)
}

// ReadLog refuses every name.
func (control) ReadLog(_ context.Context, _ *domain.State, _ []domain.Job, request cluster.LogRequest) (io.ReadCloser, error) {
	return nil, domain.NotFound("log", request.Name)
}
