package kueue

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/cluster/kube/control"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

const (
	// reclaimDelay is how long the same evictions must be called for. It gives Kueue its turn, and outlasts a copy that lags.
	reclaimDelay = 3 * time.Second
	// reclaimTimeout bounds the wait for evicted pods to leave and for the job that needs their room to start.
	reclaimTimeout = 2 * time.Minute
	looksPerRound  = 8
)

// reclaimer evicts the borrowers that Kueue cannot, so that a share does not wait until they end: those that its
// own order passes over (preempt_nodes.go), those admitted without a topology, whose pods it takes for strangers',
// and those that keep a share out of its quotas by running under a former flavor (former.go).
//
// An eviction is a deactivation, which is undone once the room has been taken. The job then waits like any evicted one.
type reclaimer struct {
	client dynamic.Interface
	// alarm is the scheduler's.
	alarm *alarm
	// latest was first called for at since, and has been carried out if done is set.
	latest reclaim
	since  time.Time
	done   bool
	// inVain has the jobs that did not start in the room that was made, and for which none is made again.
	inVain map[string]bool
	// turn is where the next search begins.
	turn int
}

// reclaim is the evictions for one waiting job.
type reclaim struct {
	job     string
	victims []owned.Key
}

func (r *reclaimer) reclaim(ctx context.Context, state *domain.State, m *mapping, root *branch, census *census) error {
	workloads := census.all
	if err := r.gather(ctx, m, root, workloads, time.Now()); err != nil {
		return err
	}
	stillWaits := func(job *domain.Job) bool { return job.ID == r.latest.job && !job.Admitted() }
	if r.done && slices.ContainsFunc(state.Jobs, stillWaits) {
		if time.Since(r.since) < reclaimTimeout {
			return nil
		}
		r.inVain[r.latest.job] = true
	}
	maps.DeleteFunc(r.inVain, func(id string, _ bool) bool { return workloads[keyOf(domain.Job{ID: id})] == nil })
	leaving := false
	for k, w := range census.notable {
		if leaving = leaving || w.setAside; w.setAside && w.started.IsZero() {
			// A job that cannot be tied is still let go.
			if err := cmp.Or(r.tie(ctx, k, w, m.pools[w.gatheredIn]), r.letGo(ctx, k)); err != nil {
				return err
			}
		}
	}
	if leaving {
		return nil
	}

	switch next := r.next(state, m, root, workloads); {
	case len(next.victims) == 0:
		r.latest, r.done = next, false
	case r.done || next.job != r.latest.job || !slices.Equal(next.victims, r.latest.victims):
		r.latest, r.since, r.done = next, time.Now(), false
		r.alarm.in(reclaimDelay)
	case time.Since(r.since) < reclaimDelay:
		r.alarm.in(reclaimDelay - time.Since(r.since))
	default:
		for _, k := range next.victims {
			if err := r.setAside(ctx, k, "for another queue's share", workloads[keyOf(domain.Job{ID: next.job})], nil); err != nil {
				return fmt.Errorf("taking a share back from %s: %w", k, err)
			}
		}
		r.done = true
	}
	return nil
}

// owed is a waiting job, and a pool in which its share has room for it.
type owed struct {
	job  *domain.Job
	pool string
	// unwritten is set if Kueue's quotas lack that room, so that only the forecast can tell whether it is owed.
	unwritten bool
}

// next finds a waiting job that is owed room, and those of its victims that Kueue will not evict.
// Each look plays through the whole pool, so a round takes only a few, and the next goes on from there.
func (r *reclaimer) next(state *domain.State, m *mapping, root *branch, workloads map[owned.Key]*workload) reclaim {
	var all []owed
	for b := range root.all() {
		next := m.lineOf(b).hopeful
		if root.offMeter != nil { // the ceilings lack what runs under former flavors
			next = m.firstInLine(b)
		}
		for _, job := range next {
			w := workloads[keyOf(*job)]
			if w == nil || job.Message == "" || r.inVain[job.ID] {
				continue
			}
			for _, p := range b.lane.pools {
				// Room that is made by size alone may be on nodes that other pods cannot use.
				if !b.isIn(p, job) || p.seesNodes && w.isChoosy() {
					continue
				}
				if isOwed := b.isOwed(p, job); isOwed && p.seesNodes || !isOwed && root.offMeter[p.Name] != nil {
					all = append(all, owed{job: job, pool: p.Name, unwritten: !isOwed})
				}
			}
		}
	}
	for range min(len(all), looksPerRound) {
		if next := all[r.turn%len(all)].reclaim(state, workloads); len(next.victims) > 0 {
			return next
		}
		r.turn++
	}
	if len(all) > looksPerRound {
		r.alarm.in(reclaimDelay)
	}
	return reclaim{}
}

func (o owed) reclaim(state *domain.State, workloads map[owned.Key]*workload) reclaim {
	f, next := forecastOf(state), reclaim{job: o.job.ID}
	victims, byKueue := f.victims(*o.job, explain.NewVacancy(state, *o.job, o.pool))
	for _, victim := range victims {
		if w := workloads[keyOf(victim)]; w != nil && (o.unwritten || !byKueue || !w.isPinned()) {
			next.victims = append(next.victims, keyOf(victim))
		}
	}
	if len(next.victims) == 0 || explain.WhyWaits(state, *o.job, f, func(domain.Holder) bool { return true })[0].Kind != explain.WaitReclaiming {
		return reclaim{}
	}
	return next
}

// isChoosy reports whether the pods differ, or choose their nodes by more than a selector.
func (w *workload) isChoosy() bool {
	return len(w.podSets) != 1 || w.podSets[0].spec.Affinity != nil
}

// watch activates the victims that no round has, as when enforcement was switched off in the meantime, until ctx ends.
func (r *reclaimer) watch(ctx context.Context, mirror *owned.Mirror[*workload]) {
	var earlier map[owned.Key]*workload
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		workloads, _ := mirror.Snapshot()
		maps.DeleteFunc(workloads, func(_ owned.Key, w *workload) bool { return !w.setAside })
		for k, w := range workloads {
			if earlier[k] == w {
				_ = r.letGo(ctx, k) // it is tried again
			}
		}
		earlier = workloads
	}, 2*reclaimTimeout)
}

func (w *workload) isPinned() bool {
	return slices.ContainsFunc(w.podSets, func(set podSet) bool { return set.pinned })
}

// setAside evicts a job for a cause, with some further annotations. The Workload that needs its room may be nil.
// It passes over one that has meanwhile been held, or has lost its quota.
func (r *reclaimer) setAside(ctx context.Context, k owned.Key, cause string, needy *workload, annotations control.Fields) error {
	return changeWorkload(ctx, r.client, k, func(w *workload) (*workloadChange, error) {
		if w.paused || w.started.IsZero() {
			return nil, nil
		}
		run := w.started.Format(time.RFC3339)
		if needy != nil {
			run += " " + needy.uid
		}
		marks := control.Fields{evictedAnnotation: cause, evictedRunAnnotation: run}
		maps.Copy(marks, annotations)
		return &workloadChange{marks, control.Fields{"active": false}}, nil
	})
}

// letGo has a job wait again, unless someone has held it since it was set aside.
func (r *reclaimer) letGo(ctx context.Context, k owned.Key) error {
	err := changeWorkload(ctx, r.client, k, func(w *workload) (*workloadChange, error) {
		if !w.setAside {
			return nil, nil
		}
		return &workloadChange{control.Fields{evictedAnnotation: nil}, control.Fields{"active": true}}, nil
	})
	if err != nil {
		return fmt.Errorf("having %s wait again: %w", k, err)
	}
	return nil
}
