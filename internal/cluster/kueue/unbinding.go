package kueue

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// Kueue writes a LocalQueue's name into a Deployment or StatefulSet for good, and gates its pods whether
// or not that LocalQueue exists. So when a namespace is unbound, its LocalQueues lead to a
// ClusterQueue that admits everything, and each goes once no work names it.

const (
	// passThroughName is that of the ClusterQueue and of its flavor. It lacks the prefix by which a queue's pods are known.
	passThroughName = "unbound-by-allot"
	// passThroughLabel marks the objects that outlast an uninstall.
	passThroughLabel = owned.KeyPrefix + "pass-through"
	// maxCovered is how many resources Kueue allows a group.
	maxCovered = 64
)

// passThroughObjects returns what the namespaces that are no longer bound still need.
func (m *mapping) passThroughObjects(now activity) []*owned.Object {
	marks := map[string]string{passThroughLabel: "true"}
	flavor, clusterQueue := owned.Key{Kind: flavorKind, Name: passThroughName}, owned.Key{Kind: clusterQueueKind, Name: passThroughName}
	var namespaces []string
	var localQueues []*owned.Object
	for _, namespace := range domain.SortedNames(now.found) {
		if _, bound := m.bindings[namespace]; bound {
			continue
		}
		for _, name := range domain.SortedNames(now.found[namespace]) {
			f := now.found[namespace][name]
			if !f.needed || f.former != nil && now.otherClusterQueues[f.former.clusterQueue()] {
				continue
			}
			namespaces = append(namespaces, namespace)
			o := &owned.Object{
				Key: owned.Key{Kind: localQueueKind, Namespace: namespace, Name: name}, Labels: marks, Needs: []owned.Key{clusterQueue},
				Annotations: map[string]string{leftOverAnnotation: "true"}, Initial: []string{formerAnnotation},
				Body: owned.WithSpec[localQueueSpec]{Spec: localQueueSpec{ClusterQueue: passThroughName, StopPolicy: stopNone}},
			}
			if f.former != nil {
				o.Annotations[formerAnnotation] = f.former.String()
			}
			localQueues = append(localQueues, o)
		}
	}
	if len(localQueues) == 0 && !now.passing {
		return nil
	}
	spec := clusterQueueSpec{
		NamespaceSelector: namespacesNamed(slices.Compact(namespaces)...), QueueingStrategy: "BestEffortFIFO", StopPolicy: stopNone,
		Preemption:        preemption{ReclaimWithinCohort: preemptNever, WithinClusterQueue: preemptNever, BorrowWithinCohort: borrowWithinCohort{Policy: preemptNever}},
		FlavorFungibility: flavorFungibility{WhenCanBorrow: "MayStopSearch", WhenCanPreempt: "TryNextFlavor"},
		ResourceGroups:    m.boundlessGroups(now.passedResources),
	}
	return append([]*owned.Object{
		{Key: flavor, Labels: marks, Body: owned.WithSpec[flavorSpec]{}},
		{Key: clusterQueue, Labels: marks, Needs: []owned.Key{flavor}, Body: owned.WithSpec[clusterQueueSpec]{Spec: spec}},
	}, localQueues...)
}

// boundlessGroups covers what the pools offer and what has been asked for, since Kueue admits nothing else.
// If they are too many, the first ones stay.
func (m *mapping) boundlessGroups(asked []string) []resourceGroup {
	names := append([]string{"cpu", "memory", "ephemeral-storage", nvidiaGPU, kube.TotalGPUMemory}, asked...)
	offered, covered := map[string]bool{}, map[string]bool{}
	for _, p := range m.pools {
		for _, meters := range p.meters {
			for _, meter := range meters {
				offered[meter.name] = true
			}
		}
	}
	for _, name := range append(names, domain.SortedNames(offered)...) {
		if name != pods && len(covered) < maxCovered {
			covered[name] = true
		}
	}
	group := resourceGroup{CoveredResources: domain.SortedNames(covered), Flavors: []flavorQuotas{{Name: passThroughName}}}
	for _, name := range group.CoveredResources {
		quota := resource.MustParse("1E")
		if name == "cpu" { // which Kueue counts in thousandths
			quota = resource.MustParse("1P")
		}
		group.Flavors[0].Resources = append(group.Flavors[0].Resources, resourceQuota{Name: name, NominalQuota: quota})
	}
	return []resourceGroup{group}
}

// namespacesNamed selects no namespace if it is given none.
func namespacesNamed(names ...string) metav1.LabelSelector {
	requirement := metav1.LabelSelectorRequirement{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: names}
	if len(names) == 0 {
		requirement.Operator = metav1.LabelSelectorOpDoesNotExist
	}
	return metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{requirement}}
}

// observeTeams adds what goes on outside the members' namespaces.
func (m *mapping) observeTeams(now *activity, workloads map[owned.Key]*workload, own, others owned.Copies) {
	now.found, now.shared, now.otherClusterQueues = m.findQueues(own, others), map[string]bool{}, map[string]bool{}
	for k := range others {
		if k.Kind == clusterQueueKind {
			now.otherClusterQueues[k.Name] = true
		}
	}
	asked := map[string]bool{}
	for k, w := range workloads {
		now.passing = now.passing || w.clusterQueue == passThroughName
		if _, found := now.found[k.Namespace][w.localQueue]; !found {
			continue
		}
		if _, bound := m.bindings[k.Namespace]; !bound {
			w.addResourcesTo(asked)
		} else if localQueue := own[owned.Key{Kind: localQueueKind, Namespace: k.Namespace, Name: w.localQueue}]; localQueue != nil {
			now.shared[w.id] = localQueue.Annotation(userAnnotation) == ""
		}
	}
	now.passedResources = domain.SortedNames(asked)
}

func (w *workload) addResourcesTo(names map[string]bool) {
	for _, set := range w.podSets {
		for _, c := range slices.Concat(set.spec.InitContainers, set.spec.Containers) {
			for _, list := range []corev1.ResourceList{c.Resources.Requests, c.Resources.Limits} {
				for name := range list {
					names[string(name)] = true
				}
			}
		}
	}
}

// sweepInterval is how often Allot looks whether a left-over LocalQueue is still named.
const sweepInterval = 10 * time.Second

// sweeper finds the left-over LocalQueues that can go.
type sweeper struct {
	client dynamic.Interface
	// looked is when each was last found to be needed, or first seen.
	looked map[owned.Key]time.Time
	// swept are those that went lately. Work that was on its way to one brings it back.
	swept map[owned.Key]time.Time
}

// sweep marks those that no work names.
func (s *sweeper) sweep(ctx context.Context, found foundQueues, workloads map[owned.Key]*workload, own owned.Copies) {
	named := namedByWorkloads(workloads)
	for k, when := range s.swept {
		if _, exists := found[k.Namespace][k.Name]; named[k] && !exists {
			found.add(k, foundQueue{needed: true})
		} else if time.Since(when) > time.Hour {
			delete(s.swept, k)
		}
	}
	looked, dormant := map[owned.Key]time.Time{}, newDormantWork(s.client)
	for k, packed := range own {
		if k.Kind != localQueueKind || owned.IsMemberNamespace(k.Namespace) || named[k] || packed.Annotation(leftOverAnnotation) == "" {
			continue
		}
		switch last, seen := s.looked[k]; {
		case seen && time.Since(last) < sweepInterval:
			looked[k] = last
		case !seen || dormant.names(ctx, k):
			looked[k] = time.Now()
		default:
			f := found[k.Namespace][k.Name]
			f.needed, looked[k] = false, last
			if found.add(k, f); f.former == nil {
				s.swept[k] = time.Now()
			}
		}
	}
	s.looked = looked
}

// namedByWorkloads returns the LocalQueues outside members' namespaces that have unfinished work.
func namedByWorkloads(workloads map[owned.Key]*workload) map[owned.Key]bool {
	named := map[owned.Key]bool{}
	for k, w := range workloads {
		if !owned.IsMemberNamespace(k.Namespace) {
			named[owned.Key{Kind: localQueueKind, Namespace: k.Namespace, Name: w.localQueue}] = true
		}
	}
	return named
}
