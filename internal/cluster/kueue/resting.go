package kueue

import (
	"reflect"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// resting has the members whose objects were all found in effect. They are nine tenths of a large cluster's, so rounds
// leave them out until the plan wants something else for the member, or one of the objects in their namespace changes.
type resting struct {
	// members rest, and others do not. Together they are those of the plan, by namespace.
	members, others map[string]member
	// watched has the keys of the objects outside the resting members' namespaces, and maybe of some that have gone.
	watched map[owned.Key]bool
	// woken has those whose objects the next pass is to know as having been in place.
	woken []member

	// These are what the members followed from.
	plan  domain.Plan
	terms string
	grant owned.Grant
}

func newResting() *resting {
	return &resting{members: map[string]member{}, others: map[string]member{}, watched: map[owned.Key]bool{}}
}

// stir notes a change of an object, and wakes the member to whom it belongs.
func (r *resting) stir(k owned.Key) {
	r.watched[k] = true
	r.wake(k.Home())
}

func (r *resting) wake(namespace string) {
	if was, rests := r.members[namespace]; rests {
		delete(r.members, namespace)
		r.others[namespace], r.woken = was, append(r.woken, was)
	}
}

// awake returns the members and the objects that a pass must look at, and adds to those that were in place.
func (r *resting) awake(m *mapping, grant owned.Grant, all owned.Copies, inPlace map[owned.Key]bool) (map[string]member, owned.Copies) {
	if terms := m.terms() + m.hamiTerms(); terms != r.terms || grant != r.grant || !reflect.DeepEqual(m.plan, r.plan) {
		r.replan(m.members(), grant != r.grant)
		r.terms = terms
	}
	for _, was := range r.woken {
		for _, o := range append(was.objects(), r.grant.In(owned.Namespace(was.user))...) {
			inPlace[o.Key], r.watched[o.Key] = true, true
		}
	}
	if grant != r.grant { // the former may have left bindings out of the passes
		for k := range all {
			r.watched[k] = true
		}
	}
	r.woken, r.plan, r.grant = nil, m.plan, grant

	existing := make(owned.Copies, len(r.watched))
	for k := range r.watched {
		if object := all[k]; object != nil {
			existing[k] = object
		} else {
			delete(r.watched, k)
		}
	}
	return r.others, existing
}

func (r *resting) replan(wanted map[string]member, wakeAll bool) {
	for namespace, was := range r.members {
		if is, stays := wanted[namespace]; wakeAll || !stays || !is.equal(was) {
			r.wake(namespace)
		}
	}
	r.others = r.withoutResting(wanted)
}

func (r *resting) withoutResting(members map[string]member) map[string]member {
	others := map[string]member{} // a map that was large stays so
	for namespace, mb := range members {
		if _, rests := r.members[namespace]; !rests {
			others[namespace] = mb
		}
	}
	return others
}

// settle lets the members rest whose namespaces a pass has not found busy.
func (r *resting) settle(busy map[string]bool) {
	for namespace, mb := range r.others {
		if !busy[namespace] {
			r.members[namespace] = mb
		}
	}
	watched := map[owned.Key]bool{}
	for k := range r.watched {
		if _, rests := r.members[k.Home()]; !rests {
			watched[k] = true
		}
	}
	r.others, r.watched = r.withoutResting(r.others), watched
}

// hamiTerms names the lanes that reach HAMi's cards, which is all that a member's objects take from a queue's figures.
func (m *mapping) hamiTerms() string {
	var names []string
	for _, lanes := range m.lanes {
		for _, l := range lanes {
			if m.reachesHAMi(l) {
				names = append(names, l.localQueue())
			}
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}
