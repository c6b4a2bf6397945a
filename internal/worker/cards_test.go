package worker_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/internal/cluster"
)

type stopper struct {
	cluster.JobControl // the worker only acts
	script             *script
}

func (s *script) control(string, domain.Origin) (cluster.JobControl, error) {
	return stopper{script: s}, nil
}

func (s stopper) Act(_ context.Context, _ *domain.State, work domain.Work, _ domain.JobAction) error {
	return s.script.do(func(f *facts) { f.stops = append(f.stops, work.Name) }).stopError
}

// idleCard answers as a Prometheus would whose one card has always been idle. The real one is tested end to end.
func idleCard(w http.ResponseWriter, _ *http.Request) {
	var values []string
	for i := range 100 {
		values = append(values, fmt.Sprintf(`[%.3f, "0"]`, float64(time.Now().UnixMilli())/1000-float64(99-i)))
	}
	_, _ = fmt.Fprintf(w, `{"status": "success", "data": {"resultType": "matrix", "result": [{"values": [%s],
		"metric": {"__name__": "DCGM_FI_DEV_GPU_UTIL", "gpu": "0", "hostname": "a", "namespace": "ns", "pod": "shell-0"}}]}}`, strings.Join(values, ","))
}

// newIdleRig has a job that is idle in a queue with the given grace.
func newIdleRig(t *testing.T, grace domain.Duration) (r rig, job domain.Job, stop func()) {
	t.Helper()
	r, stop = newQueueRig(t)
	server := httptest.NewServer(http.HandlerFunc(idleCard))
	t.Cleanup(server.Close)
	r.edit(func(p domain.Plan) {
		queue := p.Queues["q"]
		queue.StopIdle = domain.IdleRule{After: domain.Second, Grace: grace}
		p.PutQueue("q", queue)
	})
	require.NoError(t, r.store.SetEnforcing(t.Context(), "lab", true, ""))
	card, now := domain.Amounts{domain.GPU: 1}, time.Now().UTC()
	job = domain.Job{
		ID: "ns/shell", UID: "1", Name: "shell", Namespace: "ns", Kind: "Job", Queue: "q", Requests: card, Pods: 1, RunningPods: 1, Submitted: now, Started: now,
		Placed: []domain.Placed{{Node: "a", Pool: domain.DefaultPool, Pods: 1, Requests: card}}, CardPods: []string{"ns/shell-0"},
	}
	r.cluster.change(func(f *facts) { f.jobs = []domain.Job{job} })
	require.NoError(t, r.store.EditPrometheus(t.Context(), domain.Cluster{Name: "lab"}, &idle.SourceChange{URL: domain.Some(server.URL)}, nil))
	return r, job, stop
}

func said(texts ...string) func(journal.Part) bool {
	return func(p journal.Part) bool {
		return slices.EqualFunc(p.Acts, texts, func(act journal.Act, text string) bool { return strings.Contains(act.Reason, text) })
	}
}

func TestARestartOrTheLossOfItsMetricsCancelsANotice(t *testing.T) {
	r, job, stop := newIdleRig(t, domain.Hour)
	const notice = "will stop it in 1 hour"
	r.untilRecorded("the notice", job, said(notice))
	stop()
	r.startWorker()
	r.untilRecorded("a new notice", job, said(notice, "counts anew", notice))
	require.NoError(t, r.store.EditPrometheus(t.Context(), domain.Cluster{Name: "lab"}, nil, nil))
	r.untilRecorded("no more", job, said(notice, "counts anew", notice, "no current metrics"))
	assert.Empty(t, r.cluster.now().stops)
}

func TestAStopThatFailsIsTriedAgainAndAuditedOnce(t *testing.T) {
	r, job, _ := newIdleRig(t, domain.Second)
	r.cluster.do(func(f *facts) { f.stopError = errors.New("forbidden") })
	r.until("three tries", func(*domain.State) bool { return len(r.cluster.now().stops) >= 3 })
	r.cluster.do(func(f *facts) { f.stopError = nil })
	r.untilRecorded("the stop", job, said("will stop it", "Allot stopped it"))

	tries, stopped := len(r.cluster.now().stops), time.Now()
	r.until("some more rounds, while its pods end", func(s *domain.State) bool {
		read, err := r.store.CardRead(t.Context(), s.Cluster)
		return err == nil && read.At.Sub(stopped) > 200*time.Millisecond
	})
	assert.Len(t, r.cluster.now().stops, tries)
	entries, _, err := r.store.SearchAuditLog(t.Context(), event.AuditSearch{Kind: event.KindJob, Limit: 10})
	require.NoError(t, err)
	require.Len(t, entries, 2)
	assert.Equal(t, "Allot: Stopped idle job `shell` of `ns` in queue `q`", entries[0].Actor+": "+entries[0].Summary)
	assert.Equal(t, "forbidden", entries[1].Reason)
}
