package kueue

import (
	"context"
	"fmt"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

func (m *mapping) flavorObjects(site siteTolerations) []*owned.Object {
	var objects []*owned.Object
	for _, name := range m.plan.PoolNames() {
		p := m.pools[name]
		spec := flavorSpec{TopologyName: m.topologyName(p)}
		spec.scheduling, _ = schedulingOf(m.plan, name) // keptWarnings has the error
		var own string
		spec.Tolerations, own = m.tolerationsOf(p, append(spec.Tolerations, site[name]...))
		annotations := map[string]string{poolAnnotation: name, ownTolerationsAnnotation: own}
		if halfLife := m.plan.Pools[name].HalfLife; halfLife > 0 {
			annotations[halfLifeAnnotation] = halfLife.Input()
		}
		for _, f := range p.flavors() {
			spec.NodeLabels = f.nodeLabels
			objects = append(objects, &owned.Object{
				Key:         owned.Key{Kind: flavorKind, Name: f.name},
				Annotations: annotations,
				Body:        owned.WithSpec[flavorSpec]{Spec: spec},
				Essential:   true,
			})
		}
	}
	return objects
}

// flavorUse is what the jobs that run in a flavor need of it.
type flavorUse int

const (
	unused flavorUse = iota
	usedForQuota
	// usedForNodes means that Kueue knows of some job's place on the nodes only through the flavor.
	usedForNodes
)

func flavorsInUse(templates map[*podTemplate]int) map[string]flavorUse {
	uses := map[string]flavorUse{}
	for template := range templates {
		for _, set := range template.podSets {
			for _, name := range set.flavors {
				if uses[name] = max(uses[name], usedForQuota); set.pinned {
					uses[name] = usedForNodes
				}
			}
		}
	}
	return uses
}

// updateFlavor writes a flavor. One that has a topology cannot be changed, so it is replaced
// under the same name. Its jobs run on, still charged to that name, and so can still be reclaimed.
func (r reconciliation) updateFlavor(ctx context.Context, t *owned.Target) error {
	if t.Live != nil && topologyOf(t.Live) != "" && !reflect.DeepEqual(t.Live.Object["spec"], t.Want.Object["spec"]) {
		if err := r.replace(ctx, t); err != nil {
			return err
		}
	}
	if err := r.makeWay(ctx, t); err != nil {
		return err
	}
	topology := owned.Key{Kind: topologyKind, Name: topologyOf(t.Want)}
	if gainsTopology := topology.Name != "" && (t.Live == nil || topologyOf(t.Live) == ""); !gainsTopology || r.inUse[t.Name] != usedForNodes {
		return r.Write(ctx, t)
	}

	// Kueue would take the nodes to be empty. It counts a flavor's running jobs again only when it
	// has seen the flavor without its Topology, and it shows that it has by adding a finalizer.
	if err := r.replace(ctx, t); err != nil {
		return err
	}
	if err := r.discard(ctx, topology); err != nil {
		return err
	}
	r.Lost(topology)
	if err := r.Write(ctx, t); err != nil {
		return err
	}
	patient, cancel := context.WithTimeout(ctx, intakeTimeout)
	defer cancel()
	// A Kueue that does not answer is not running, and counts everything when it starts.
	_ = r.intake.until(patient, t.Key, func(flavor *unstructured.Unstructured) bool { return len(flavor.GetFinalizers()) > 0 })
	return nil
}

// replace deletes a flavor, once the cluster has said that it will take the new one.
func (r reconciliation) replace(ctx context.Context, t *owned.Target) error {
	if t.Live == nil {
		return nil
	}
	trial := t.Want.DeepCopy()
	trial.SetName(t.Name + ".trial")
	if _, err := r.Resource(t.Key).Create(ctx, trial, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}); err != nil {
		return err
	}
	if err := r.discard(ctx, t.Key); err != nil {
		return err
	}
	t.Live = nil
	return nil
}

// discard deletes an object at once, although it is in use.
func (r reconciliation) discard(ctx context.Context, k owned.Key) error {
	err := r.Resource(k).Delete(ctx, k.Name, metav1.DeleteOptions{})
	if err == nil {
		err = r.release(ctx, k)
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("replacing %s: %w", k, err)
	}
	return nil
}

func topologyOf(flavor *unstructured.Unstructured) string {
	name, _, _ := unstructured.NestedString(flavor.Object, "spec", "topologyName")
	return name
}
