package kueue

import (
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// resting has the members whose objects were all found in effect. They are nine tenths of a large cluster's, so rounds
// leave them out until the plan wants something else for the member, or one of the objects in their namespace changes.
type resting struct {
	members map[string]member // by namespace
	// grant is the one under which they were found so.
	grant owned.Grant
	// woken has those whose objects the next pass is to know as having been in place.
	woken []member
}

func (r *resting) has(namespace string) bool {
	_, rests := r.members[namespace]
	return rests
}

// stir wakes the member to whom an object belongs.
func (r *resting) stir(k owned.Key) {
	if was, rests := r.members[k.Home()]; rests {
		delete(r.members, k.Home())
		r.woken = append(r.woken, was)
	}
}

// awake returns the members and the objects that a pass must look at, and adds to those that were in place.
func (r *resting) awake(wanted map[string]member, grant owned.Grant, all owned.Copies, inPlace map[owned.Key]bool) (map[string]member, owned.Copies) {
	for namespace, was := range r.members {
		if is, stays := wanted[namespace]; !stays || !is.equal(was) || grant != r.grant {
			r.stir(owned.Key{Namespace: namespace})
		}
	}
	for _, was := range r.woken {
		for _, o := range append(was.objects(), r.grant.In(owned.Namespace(was.user))...) {
			inPlace[o.Key] = true
		}
	}
	r.woken, r.grant = nil, grant

	members, existing := map[string]member{}, owned.Copies{}
	for namespace, m := range wanted {
		if !r.has(namespace) {
			members[namespace] = m
		}
	}
	for k, object := range all {
		if !r.has(k.Home()) {
			existing[k] = object
		}
	}
	return members, existing
}

// settle lets those of a pass's members rest whose namespaces are not busy.
func (r *resting) settle(members map[string]member, busy map[string]bool) {
	for namespace, m := range members {
		if !busy[namespace] {
			r.members[namespace] = m
		}
	}
}
