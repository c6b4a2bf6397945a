package kueue

import (
	"cmp"
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// writtenKinds are the kinds of object that the mapping produces, but for topologies and priority classes, which Allot can do without.
var writtenKinds = []*owned.Kind{
	flavorKind, cohortKind, clusterQueueKind, localQueueKind,
	owned.NamespaceKind, owned.RoleKind, owned.RoleBindingKind, owned.PolicyKind, owned.PolicyBindingKind,
}

// Apply makes the cluster's objects and node labels match the state's plan.
func (s *Scheduler) Apply(ctx context.Context, state *domain.State) domain.ApplyReport {
	_ = s.workloads.Update(s.unfinished, nil) // reconcile reports the error
	if left := s.pause.lasts(state.Cluster, s.unfinished, time.Now()); left > 0 {
		s.alarm.in(left)
		return *s.pause.report
	}
	report := s.reconcile(ctx, state)
	s.pause.note(report)
	return report
}

func (s *Scheduler) reconcile(ctx context.Context, state *domain.State) domain.ApplyReport {
	report := domain.ApplyReport{Revision: state.Cluster.Revision, Identity: state.Cluster.Identity.Mark()}
	m := mappingToHandOut(s.clusterName, state)
	failures, err := s.catchUp(writtenKinds...)
	packedOthers, othersErr := s.others.Snapshot(otherKinds...)
	topologiesErr, classesErr := failures[topologyKind], failures[priorityClassKind]
	if apierrors.IsForbidden(topologiesErr) || apierrors.IsNotFound(topologiesErr) {
		m.blindAll(blindWithoutRights)
		topologiesErr = nil
	}
	if m.lacksPriorities = apierrors.IsForbidden(classesErr); m.lacksPriorities {
		report.Warnings, classesErr = []string{warnNoPriorities}, nil
	}
	if err := cmp.Or(err, othersErr, topologiesErr, classesErr); err != nil {
		report.Failure = err.Error()
		return report
	}

	workloads := s.unfinished
	grant, lackedRights := s.jobRights.Grant(ctx)
	members, existing := s.resting.awake(m.members(), grant, s.objects, s.inPlace)
	s.recent.CatchUp(existing)
	now := m.observe(state, workloads, existing)
	m.observeTeams(&now, workloads, existing, packedOthers)
	s.sweeper.sweep(ctx, now.found, workloads, existing)
	s.lingerer.extend(now.jobs, time.Now())
	now.lulls = s.lulls
	root := m.dividedTree(now)
	keepOrder(root, existing)
	wanted := append(m.objectsOf(root, members, now), grant.Bindings(state, existing, s.resting.has)...)
	r := owned.NewReconciliation(s.client, m.owner, wanted, existing, waitsFor)
	r.Compare(ctx, s.inPlace)
	if r.CanProceed() {
		s.held = heldBelow(root, existing)
		s.intake.resume(existing)
		began := time.Now()
		move := reconciliation{
			Reconciliation: r, intake: s.intake,
			inUse: flavorsInUse(workloads), recounter: s.recounter, misread: misread(workloads), guarded: listedByPolicy(existing, guardedAnnotation),
		}.write(ctx, root, m.evictors(root))
		if move.disarmed {
			s.pause.noteDisarmed(began, time.Now(), move.underWay)
		}
		s.nodes.Label(ctx, state.Inventory, m.nodeLabels(), &report)
		err := s.retrier.retry(ctx, state)
		if !move.underWay { // or a job could not use the room that is made for it
			err = cmp.Or(err, s.reclaimer.reclaim(ctx, state, root, workloads))
		}
		if err != nil {
			report.Failure = cmp.Or(report.Failure, err.Error())
		}
	}
	s.inPlace = r.InPlace()
	s.recent.Remember(r)
	s.resting.settle(members, r.Busy(s.recent))
	r.Report(&report)
	report.Warnings = slices.Concat(report.Warnings, lackedRights, warnings(workloads, existing), s.claimWarnings(state, workloads), m.blindnessWarnings(), overflowOf(state).warnings,
		cutWarnings(existing), s.integrations.warnings(state.Plan), keptWarnings(state.Plan), otherWarnings(packedOthers.Unpack(clusterQueueKind)))
	s.setup.report(ctx, m, s.integrations.ignoresServers(), &report)
	return report
}

// observe gathers what the mapping needs to know of the cluster.
func (m *mapping) observe(state *domain.State, workloads map[owned.Key]*workload, existing owned.Copies) activity {
	now := activity{jobs: map[string][]*domain.Job{}, admittedBy: map[string]string{}, occupied: map[string]string{}, uncounted: map[string]bool{}}
	hosts := map[string]bool{}
	for _, p := range m.pools {
		hosts[p.host.name] = true
	}
	for queue := range state.Plan.Queues {
		now.jobs[queue] = state.Uses.Jobs(queue)
	}
	for _, w := range workloads {
		clusterQueue := existing[owned.Key{Kind: clusterQueueKind, Name: w.clusterQueue}]
		if clusterQueue == nil || w.clusterQueue == passThroughName {
			continue
		}
		now.admittedBy[w.id] = w.clusterQueue
		if slices.ContainsFunc(w.podSets, func(set podSet) bool { return !hosts[set.flavors[pods]] }) {
			now.uncounted[w.id] = true
		}
		if _, seen := now.occupied[w.clusterQueue]; !seen {
			now.occupied[w.clusterQueue] = clusterQueue.Annotation(queueAnnotation)
		}
	}
	now.offMeter = map[string]map[string]domain.Amounts{}
	for _, job := range state.Jobs {
		if now.uncounted[job.ID] {
			now.offMeter[job.ID] = m.offMeter(*job, workloads[keyOf(*job)])
		}
	}
	now.users, now.siteTolerations = owned.UsersWithNamespace(existing), readSiteTolerations(existing).of(m.plan)
	return now
}
