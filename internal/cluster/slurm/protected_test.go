package slurm

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
)

// guarantees lays out two tenants with a minimum, each of which has a queue with one and a queue without.
func guarantees(t *testing.T, present map[key]settings, jobs ...domain.Job) (*layout, map[string]settings) {
	minimum := func(cards domain.Amount) domain.Allocations {
		return domain.Allocations{domain.DefaultPool: {Min: domain.Shares{domain.GPU: {Amount: cards}}}}
	}
	plan := planOf(func(*domain.Queue) {})
	plan.Tenants = map[string]domain.Tenant{}
	for _, name := range []string{"a", "b"} {
		plan.Tenants[name] = domain.Tenant{Parent: domain.RootTenant, Allocations: minimum(4)}
		plan.Queues[name+"-with"] = domain.Queue{Tenant: name, Allocations: minimum(2)}
		plan.Queues[name+"-without"] = domain.Queue{Tenant: name, Allocations: domain.Allocations{domain.DefaultPool: {}}}
	}
	state := stateOf(plan, twoPartitions(t)).WithJobs(jobs)
	l, qos := newLayout(state, target{tracked: offeredTRES(state), live: true, present: present}), map[string]settings{}
	for _, e := range l.entries {
		qos[e.key.qos] = e.settings
	}
	return l, qos
}

func TestOnlyProtectedWorkPreemptsAndOnlyWhatNoMinimumCovers(t *testing.T) {
	_, qos := guarantees(t, nil)
	lists := map[string]string{}
	for name, s := range qos {
		if list, preempts := s[preempt]; preempts {
			lists[name] = list
			assert.Contains(t, s[maxAccountTRES], "gres/gpu=2")
		}
	}
	assert.Equal(t, map[string]string{"lab.default.a-with.protected": "lab.a-without,lab.q", "lab.default.b-with.protected": "lab.b-without,lab.q"}, lists)
}

func TestProtectedWorkEvictsOnlyForWhatTheQueuesOtherJobsLeave(t *testing.T) {
	waiting := func(id string, cards domain.Amount) domain.Job {
		return domain.Job{ID: id, Queue: "a-with", Pools: []string{domain.DefaultPool}, Requests: domain.Amounts{domain.GPU: cards}, Protected: true}
	}
	running := func(id string, cards domain.Amount, protected bool) domain.Job {
		job := waiting(id, cards)
		job.Protected, job.Started, job.Charged = protected, time.Unix(1, 0), map[string]domain.Amounts{domain.DefaultPool: job.Requests}
		return job
	}
	for name, c := range map[string]struct {
		jobs   []domain.Job
		most   string
		evicts bool
	}{
		"only protected work runs":     {[]domain.Job{running("1", 1, true)}, "gres/gpu=2", true},
		"others fill the minimum":      {[]domain.Job{running("1", 2, false), waiting("2", 1)}, "gres/gpu=2", false},
		"both kinds fill it":           {[]domain.Job{running("1", 1, false), running("2", 1, true), waiting("3", 1)}, "gres/gpu=2", false},
		"the next job could be larger": {[]domain.Job{running("1", 1, false)}, "gres/gpu=2", false},
		"it is larger":                 {[]domain.Job{running("1", 1, false), waiting("2", 2)}, "gres/gpu=2", false},
		"one of two fits":              {[]domain.Job{running("1", 1, false), waiting("2", 2), waiting("3", 1)}, "gres/gpu=1", true},
	} {
		_, qos := guarantees(t, nil, c.jobs...)
		assert.Contains(t, qos["lab.default.a-with.protected"][maxAccountTRES], c.most, name)
		assert.Equal(t, c.evicts, qos["lab.default.a-with.protected"][preempt] != "", name)
	}
}

func TestProtectedWorkIsNoWayAroundALimitOfTheSite(t *testing.T) {
	l, qos := guarantees(t, map[key]settings{{qos: "lab.a-with"}: {"MaxJobsPU": "3"}, {qos: "lab.b-with"}: {maxWall: "02:00:00"}})
	assert.NotContains(t, qos, "lab.default.a-with.protected")
	assert.Contains(t, strings.Join(domain.SortedNames(l.warnings), ""), "QOS lab.a-with has a `MaxJobsPU`")
	assert.Equal(t, "02:00:00", qos["lab.default.b-with.protected"][maxWall])
}

func TestASiteThatCannotPreemptIsToldWhatToSet(t *testing.T) {
	for config, warns := range map[string]bool{
		"preempt/qos REQUEUE": false, "preempt/qos CANCEL": false, "preempt/qos GANG,SUSPEND": true, "preempt/none OFF": true, "preempt/partition_prio REQUEUE": true,
	} {
		l, _ := guarantees(t, nil)
		plugin, mode, _ := strings.Cut(config, " ")
		l.checkSite(&books{config: map[string]string{"PreemptType": plugin, "PreemptMode": mode}})
		assert.Equal(t, warns, strings.Contains(strings.Join(domain.SortedNames(l.warnings), ""), "`PreemptType=preempt/qos`"), config)
	}
}
