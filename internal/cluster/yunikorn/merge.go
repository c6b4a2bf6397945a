package yunikorn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// merger puts a plan's tree into a file.
type merger struct {
	clusterName string
	imported    kept
	// before has the path of each holder when the file last had the plan, so that a deletion is seen as one.
	before map[domain.Holder]string

	// own has the file's queues that are Allot's, parents first, and entries has them by holder.
	own     []placed
	entries map[domain.Holder]placed
	// stays says for each of them whether the plan still has it.
	stays map[queue]bool
	// byPath has every queue, where it was found.
	byPath map[string]placed

	outcome
}

// outcome is what a merge came across.
type outcome struct {
	paths map[domain.Holder]string
	// failed says for each of the plan's queues that is not in the file why it is not.
	failed map[string]string
	drifts []domain.Drift
}

// merge makes the file say what the state's plan does.
func merge(c *config, state *domain.State, before map[domain.Holder]string) (outcome, error) {
	m := newMerger(c, state.Cluster.Name)
	m.imported, m.before = keptIn(state.Plan), before
	m.claim(state.Plan)
	if err := m.placeChildren(layOut(state)[rootHolder], c.root, c.bounds()); err != nil {
		return outcome{}, err
	}
	m.prune()
	return m.outcome, nil
}

// uninstall takes Allot's queues out of the file, and only its marks off those that it adopted.
func uninstall(c *config, clusterName string) {
	m := newMerger(c, clusterName)
	for _, p := range m.own {
		if p.property(adoptedProperty) != "" {
			p.unmark()
			m.stays[p.queue] = true
		}
	}
	m.prune()
}

func newMerger(c *config, clusterName string) *merger {
	m := &merger{
		clusterName: clusterName, entries: map[domain.Holder]placed{}, stays: map[queue]bool{}, byPath: map[string]placed{},
		outcome: outcome{paths: map[domain.Holder]string{}, failed: map[string]string{}},
	}
	for p := range c.all() {
		m.byPath[p.path] = p
		if owner := p.owner(); owner != (mark{}) && owner.cluster == clusterName {
			m.own, m.entries[owner.holder], m.stays[p.queue] = append(m.own, p), p, false
		}
	}
	return m
}

// claim finds the queues that are Allot's though they have no mark: those that
// the plan was imported from, and those whose marks someone has taken off.
func (m *merger) claim(plan domain.Plan) {
	for _, h := range plan.Holders() {
		path := cmp.Or(m.before[h], m.imported.path(h))
		p, exists := m.byPath[path]
		if _, marked := m.entries[h]; marked || !exists || path == rootName {
			continue
		}
		if p.owner() == (mark{}) {
			if m.imported.path(h) == path {
				p.setProperty(adoptedProperty, "true")
			}
			m.entries[h], m.stays[p.queue] = p, true
			delete(m.byPath, path) // no second holder gets it
		}
	}
}

func (m *merger) placeChildren(parent *branch, at queue, above bounds) error {
	foreign := map[string]bool{}
	for _, sibling := range at.children() {
		_, isOwn := m.stays[sibling]
		foreign[strings.ToLower(sibling.name())] = !isOwn
	}
	for _, b := range parent.children {
		switch existing, exists := m.entries[b.holder]; {
		case foreign[strings.ToLower(b.name)] && m.otherOwner(b.path) != "":
			m.fail(b, fmt.Sprintf("Allot manages %s for a cluster named %s. Uninstall that cluster's plan, or take the queue's `allot.` properties out of %s.", domain.Quote(b.path), domain.Quote(m.otherOwner(b.path)), ConfigKey))
		case foreign[strings.ToLower(b.name)]:
			m.fail(b, fmt.Sprintf("YuniKorn has a queue %s that is not Allot's. Import its configuration to take that over, or choose another name.", domain.Quote(b.path)))
		case exists && b.holder.IsQueue() && existing.isParent():
			m.fail(b, fmt.Sprintf("Someone has made %s a parent queue, which takes no jobs. Remove its `queues` and `parent` from %s.", domain.Quote(existing.path), ConfigKey))
		default:
			if err := m.place(b, at, above); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *merger) otherOwner(path string) string { return m.byPath[path].owner().cluster }

// fail leaves a branch and all below it as they are.
func (m *merger) fail(b *branch, why string) {
	if b.holder.IsQueue() {
		m.failed[b.holder.Name] = why
	}
	m.stays[m.entries[b.holder].queue] = true
	for _, child := range b.children {
		m.fail(child, why)
	}
}

func (m *merger) place(b *branch, parent queue, above bounds) error {
	original, err := m.imported.entry(b.holder, b.name)
	if err != nil {
		return err
	}
	p, exists := m.entries[b.holder]
	if !exists {
		p = placed{queue: original}
	}
	want := above.fit(b.want)
	if b.holder.IsQueue() {
		if p.owner() == (mark{}) {
			p.claimGroups(strings.FieldsFunc(m.imported[groupsKey(b.holder)], isComma))
		}
		// What a plan cannot say lasts from the import, and only from there.
		want.everyone = original.settings().everyone && p.settings().everyone
		want.priority = cmp.Or(want.priority, original.settings().priority)
	}
	m.noteDrift(b, p, want)

	if p.parent != parent {
		if exists {
			p.parent.remove(p.queue)
			p.parent.stayParent()
		}
		parent.adopt(p.queue)
	}
	p.path = b.path
	set(p.Node, newString(b.name), "name")
	p.write(b.holder.Kind, want)
	p.mark(m.clusterName, b)
	m.stays[p.queue], m.paths[b.holder] = true, b.path
	if b.holder.IsQueue() {
		if m.imported.path(b.holder) == "" { // an imported queue keeps its own policies
			p.setLeafProperties()
		}
		return nil
	}
	err = m.placeChildren(b, p.queue, above.below(p.settings()))
	p.stayParent()
	return err
}

// noteDrift compares the entry with its fingerprint, which a change of plan leaves true.
func (m *merger) noteDrift(b *branch, p placed, want settings) {
	drift := domain.Drift{Object: "Queue " + b.path}
	if b.holder.IsQueue() {
		drift.Queue = b.holder.Name
	}
	_, wasThere := m.before[b.holder]
	isMarked := p.owner() != (mark{})
	found := p.settingsAs(b.holder.Kind)
	switch changed := found.differences(want); {
	case wasThere && p.path == "":
		drift.Change = "deleted"
	case wasThere && !isMarked:
		drift.Change = "Allot's marks were removed"
	case isMarked && len(changed) > 0 && found.fingerprint() != p.property(fingerprintProperty):
		drift.Change = strings.Join(changed, ", ") + " changed"
	default:
		return
	}
	m.drifts = append(m.drifts, drift)
}

// prune removes Allot's queues that are not to stay.
// One that has another's queue below it only ceases to be Allot's.
func (m *merger) prune() {
	for _, p := range slices.Backward(m.own) {
		switch {
		case m.stays[p.queue]:
		case len(p.children()) > 0:
			p.unmark()
		default:
			p.parent.remove(p.queue)
			p.parent.stayParent()
		}
	}
}
