package yarn

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// transition leads from one tree of queues to another, and ends no application on the way.
// A queue that has to go is first stopped, then left to drain, and only then removed.
type transition struct {
	rm              *manager
	present, target config
	// open is the configuration before the leaving queues were stopped.
	open config
	// foreign has the queues that someone else has added to Allot's tree, and leaving those of Allot's
	// that the target lacks, or has as the other of leaf and parent. Parents come before their children.
	foreign, leaving []string
	// applications has the IDs of the unfinished ones in or below each leaving queue.
	applications map[string][]string
}

func newTransition(rm *manager, present, target config) *transition {
	t := &transition{rm: rm, present: present, open: present, target: target}
	wanted := target.byQueue()
	for _, path := range present.paths(rootPath)[1:] {
		switch _, stays := wanted[path]; {
		case stays && (len(present.children(path)) == 0) == (len(target.children(path)) == 0):
		case stays || present.owns(path):
			t.leaving = append(t.leaving, path)
		default:
			t.foreign = append(t.foreign, path)
		}
	}
	return t
}

// shelters reports whether a queue that is not Allot's lies below the path.
func (t *transition) shelters(path string) bool {
	return slices.ContainsFunc(t.foreign, func(other string) bool { return isWithin(other, path) })
}

// count finds the applications in the leaving queues.
func (t *transition) count(ctx context.Context) error {
	t.applications = map[string][]string{}
	if len(t.leaving) == 0 {
		return nil
	}
	applications, err := t.rm.unfinished(ctx)
	for _, app := range applications {
		for _, path := range t.leaving {
			if isWithin(app.Queue, path) || app.Queue == leafOf(path) {
				t.applications[path] = append(t.applications[path], app.ID)
			}
		}
	}
	return err
}

// stop closes the leaving queues, and counts their applications once no more can come.
func (t *transition) stop(ctx context.Context) error {
	closing, err := t.closing(ctx)
	if err != nil {
		return err
	}
	stopped := maps.Clone(t.present)
	for _, path := range closing {
		if !t.shelters(path) {
			stopped.set(path, stateKey, "STOPPED")
		}
	}
	if err := t.rm.put(ctx, t.present, stopped); err != nil {
		return err
	}
	t.present = stopped
	return t.count(ctx)
}

// closing lists the leaving queues, or only those that hold up the target, since until then the rest have no successors.
func (t *transition) closing(ctx context.Context) ([]string, error) {
	wanted := t.target.byQueue()
	isWanted := func(path string) bool { return wanted[path] != nil }
	if !slices.ContainsFunc(t.leaving, isWanted) {
		return t.leaving, nil
	}
	err := t.count(ctx)
	if blocking := domain.Keep(t.draining(), isWanted); len(blocking) > 0 {
		return domain.Keep(t.leaving, func(path string) bool {
			return slices.ContainsFunc(blocking, func(top string) bool { return isWithin(path, top) })
		}), err
	}
	return t.leaving, err
}

// draining lists the leaving queues that cannot go yet.
func (t *transition) draining() []string {
	return domain.Keep(t.leaving, func(path string) bool { return len(t.applications[path]) > 0 || t.shelters(path) })
}

// finish writes the target, with the foreign queues and some that are leaving still in it.
func (t *transition) finish(ctx context.Context, kept []string) error {
	next, err := t.next(kept)
	if err != nil {
		return err
	}
	return t.write(ctx, next, t.rm.change)
}

// reopen undoes stop, so that a cluster is not left with neither its old queues nor its new ones.
func (t *transition) reopen(ctx context.Context) error { return t.write(ctx, t.open, t.rm.put) }

func (t *transition) write(ctx context.Context, next config, change func(ctx context.Context, from, to config) error) error {
	woken := maps.Clone(next)
	for _, path := range next.paths(rootPath) { // without a state, a queue keeps the one that it has
		if t.present.isStoppedAt(path) && !next.isStoppedAt(path) {
			woken.set(path, stateKey, "RUNNING")
		}
	}
	if err := change(ctx, t.present, woken); err != nil {
		return err
	}
	t.present = woken
	return t.rm.put(ctx, woken, next)
}

func (t *transition) next(kept []string) (config, error) {
	next, wanted, found := maps.Clone(t.target), t.target.byQueue(), t.present.widened().byQueue()
	for _, path := range domain.SortedSet(slices.Concat(kept, t.foreign)) {
		if _, taken := wanted[path]; taken {
			return nil, domain.Refuse(domain.ErrInUse, "YARN cannot turn %s from a leaf into a parent, or back, until it is empty. Allot goes on then.", domain.Quote(path))
		}
		properties := found[path]
		if slices.Contains(kept, path) {
			properties = retired(properties, next, parentOf(path))
			next[queueMark+path] = cmp.Or(t.present[queueMark+path], inherited)
		}
		for key, value := range properties {
			next.set(path, key, value)
		}
		next.set(parentOf(path), queuesKey, strings.Join(domain.SortedSet(append(next.children(parentOf(path)), leafOf(path))), ","))
	}
	maps.DeleteFunc(next, func(_, value string) bool { return value == "" })
	return next, nil
}

// retired returns the properties of a queue that drains under a parent of c's. Its guarantee has gone
// to the plan's queues, so it is exempt from preemption, and none of its limits depends on that guarantee.
func retired(properties map[string]string, c config, parent string) map[string]string {
	sibling := parent
	if others := c.children(parent); len(others) > 0 {
		sibling += "." + others[0]
	}
	nothing, inAmounts := "0", isAmounts(c.of(sibling, capacityKey))
	if inAmounts {
		nothing = "[memory=0,vcores=0]"
	}
	kept := map[string]string{capacityKey: nothing, userLimitKey: "-1", exemptKey: "true"}
	for key, value := range properties {
		switch _, set := kept[key]; {
		case set, key == queuesKey, key == labelsKey:
		case leafOf(key) == capacityKey:
			kept[key] = nothing
		case leafOf(key) == maximumKey && (isAmounts(value) != inAmounts || inAmounts && c.limitsAbove(parent, key)): // it may no longer fit
		case key == defaultLabelKey && !c.mayUse(parent, strings.TrimSpace(value)):
		default:
			kept[key] = value
		}
	}
	return kept
}

func isAmounts(capacity string) bool { return strings.HasPrefix(strings.TrimSpace(capacity), "[") }

// limitsAbove reports whether the queue, or one above it, has the property.
func (c config) limitsAbove(path, key string) bool {
	return path != rootPath && (c.of(path, key) != "" || c.limitsAbove(parentOf(path), key))
}

// mayUse reports whether a queue has access to a node label.
func (c config) mayUse(path, label string) bool {
	if label == "" || path == rootPath {
		return true
	}
	if list := c.of(path, labelsKey); list != "" {
		return slices.Contains(splitList(list), label) || slices.Contains(splitList(list), everyone)
	}
	return c.mayUse(parentOf(path), label)
}
