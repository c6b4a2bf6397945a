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
	_ = s.workloads.Update(s.census.all, s.noteWorkload) // reconcile reports the error
	if left := s.pause.lasts(state.Cluster, s.census.notable, time.Now()); left > 0 {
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

	notable := s.census.notable
	grant, lackedRights := s.jobRights.Grant(ctx)
	members, existing := s.resting.awake(m, grant, s.objects, s.inPlace)
	s.recent.CatchUp(existing)
	now := m.observe(state, s.census, existing)
	m.observeTeams(&now, notable, existing, packedOthers)
	s.sweeper.sweep(ctx, now.found, notable, existing)
	s.lingerer.extend(now.jobs, protectedJobs(state), time.Now())
	now.lulls, now.grove = s.lulls, &s.grove
	s.grove.prune(m, now, s.census.turnover)
	clear(s.census.turnover)

	root, evictors, unsettled := m.plantTree(now, existing)
	wanted := append(m.objectsOf(root, members, now), grant.Bindings(s.jobNamespaces(state, members, existing), unsettled)...)
	r := owned.NewReconciliation(s.client, m.owner, wanted, unsettled, waitsFor)
	r.Compare(ctx, s.inPlace)
	if r.CanProceed() {
		s.held = heldBelow(root, existing)
		s.intake.resume(existing)
		began := time.Now()
		move := reconciliation{
			Reconciliation: r, intake: s.intake,
			inUse: flavorsInUse(s.census.templates), recounter: s.recounter, misread: misread(notable), guarded: listedByPolicy(existing, guardedAnnotation),
		}.write(ctx, root, evictors)
		if move.disarmed {
			s.pause.noteDisarmed(began, time.Now(), move.underWay)
		}
		s.nodes.Label(ctx, state.Inventory, m.nodeLabels(), &report)
		err := s.retrier.retry(ctx, state)
		if !move.underWay { // or a job could not use the room that is made for it
			err = cmp.Or(err, s.reclaimer.reclaim(ctx, state, m, root, s.census))
		}
		if err != nil {
			report.Failure = cmp.Or(report.Failure, err.Error())
		}
	}
	s.inPlace = r.InPlace()
	s.recent.Remember(r)
	settle(root, r.FoundRight, s.inPlace)
	s.resting.settle(r.Busy(s.recent))
	r.Report(&report)
	report.Warnings = slices.Concat(report.Warnings, lackedRights, warnings(notable, existing), s.claimWarnings(state, notable), m.blindnessWarnings(), overflowOf(state).warnings,
		cutWarnings(existing), s.integrations.warnings(state.Plan), keptWarnings(state.Plan), otherWarnings(packedOthers.Unpack(clusterQueueKind)))
	s.setup.report(ctx, m, s.integrations.ignoresServers(), &report)
	return report
}

// plantTree returns the divided tree, the ClusterQueues that could evict while quota moves, and the objects of all but its resting branches.
func (m *mapping) plantTree(now activity, existing owned.Copies) (root *branch, evictors map[owned.Key]bool, unsettled owned.Copies) {
	root = m.growTree(now)
	m.divide(root, now)
	m.keepOrder(root, existing)
	evictors = m.evictors(root)
	unsettled = markResting(root, existing, evictors)
	m.record(root)
	return root, evictors, unsettled
}

// jobNamespaces is owned.JobNamespaces without those of resting members.
func (s *Scheduler) jobNamespaces(state *domain.State, members map[string]member, existing owned.Copies) []string {
	namespaces := append(owned.BoundNamespaces(state), domain.SortedNames(members)...)
	for namespace := range owned.UsersByNamespace(existing) {
		if from, to := spanOf(state.Jobs, namespace); from < to {
			namespaces = append(namespaces, namespace)
		}
	}
	return namespaces
}

// observe gathers what the mapping needs to know of the cluster.
func (m *mapping) observe(state *domain.State, workloads *census, existing owned.Copies) activity {
	now := activity{jobs: jobsByQueue(state), admittedBy: workloads.admittedBy, occupied: map[string]string{}}
	for name := range workloads.admitted {
		if clusterQueue := existing[owned.Key{Kind: clusterQueueKind, Name: name}]; clusterQueue != nil && name != passThroughName {
			now.occupied[name] = clusterQueue.Annotation(queueAnnotation)
		}
	}
	m.observeFormerFlavors(&now, state, workloads)
	now.users, now.siteTolerations = owned.UsersWithNamespace(existing), readSiteTolerations(existing).of(m.plan)
	return now
}
