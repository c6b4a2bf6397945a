package slurm

import (
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// Slurm counts a MIG slice as gres/gpu, like a card. A higher limit on that would let more cards through,
// because limits on types do not hold a job that names no type. So where a pool has both,
// the limit stays that of cards, and slices get past it through a QOS that admits nothing else.

// gpuKinds is what a job can get as gres/gpu in a pool.
type gpuKinds struct {
	slices []domain.Resource
	// cards has the TRES of each type of whole card. That of cards without a type is gres/gpu itself.
	cards []string
}

func gpuKindsOf(pool *domain.PoolCapacity) gpuKinds {
	kinds := gpuKinds{slices: domain.Keep(pool.Resources, func(r domain.Resource) bool {
		return strings.HasPrefix(string(r), migPrefix) && pool.Installed[r] > 0
	})}
	for _, node := range pool.Nodes {
		if node.Installed[domain.GPU] == 0 {
			continue
		}
		before := len(kinds.cards)
		for label := range node.Labels {
			if kind, isGPU := strings.CutPrefix(label, gpuLabel); isGPU && !migProfile.MatchString(kind) {
				kinds.cards = append(kinds.cards, tresGPU+":"+kind)
			}
		}
		if len(kinds.cards) == before {
			kinds.cards = append(kinds.cards, tresGPU)
		}
	}
	kinds.cards = domain.SortedSet(kinds.cards)
	return kinds
}

// roomForSlices is what a limit on gres/gpu is raised by, in a pool that has no whole card.
func (l *layout) roomForSlices(pool *domain.PoolCapacity, limits domain.Limits) (room domain.Amount) {
	if kinds := l.gpus[pool.Name]; len(kinds.cards) == 0 {
		for _, r := range kinds.slices {
			room += limits[r].Cap(pool.Installed[r])
		}
	}
	return room
}

// addSliceQOS adds a QOS for each kind of slice that a limit on cards would keep from the queue.
// The first becomes the default if the queue can have nothing else of a card.
func (l *layout) addSliceQOS(a *domain.Allotment) {
	pool, kinds := a.PoolCapacity, l.gpus[a.Pool]
	if len(kinds.cards) == 0 || len(kinds.slices) == 0 {
		return
	}
	limits := l.inheritedCeilings(a)
	noCards := limits[domain.GPU].Forbids()
	onlySlices := noCards && (limits[domain.SharedGPU].Forbids() || pool.Installed[domain.SharedGPU] == 0)
	for _, r := range kinds.slices {
		slice, _ := tresOf(r, pool.Nodes)
		if limits[r].Forbids() || !limits[r].IsSet() && !noCards || !l.tellsApart(a, slice) {
			continue
		}
		within := tres{tresGPU: pool.Installed[r]} // which replaces the limit of every account and user
		for _, card := range kinds.cards {
			within[card] = 0
		}
		name := l.names.sliceQOS(a.Pool, a.Holder.Name, r)
		if l.addExtraQOS(a, name, settings{grpTRES: within.String(), minTRES: tres{slice: 1}.String()}) && onlySlices {
			l.qos[a].standard, onlySlices = name, false
		}
	}
}

// tellsApart reports whether Slurm counts a slice and the pool's cards by their types, and otherwise says what it lacks.
func (l *layout) tellsApart(a *domain.Allotment, slice string) bool {
	types := append([]string{slice}, l.gpus[a.Pool].cards...)
	untracked := domain.Keep(types, func(name string) bool { return !l.target.tracked[name] })
	switch {
	case slices.Contains(types, tresGPU):
		l.warn("In pool `%s`, MIG slices count as whole GPUs until every card has a `Type` in gres.conf.", a.Pool)
	case len(untracked) > 0:
		l.warn("In pool `%s`, MIG slices count as whole GPUs until `AccountingStorageTRES` has `%s`.", a.Pool, strings.Join(untracked, ","))
	default:
		return true
	}
	return false
}

// inheritedCeilings returns the lowest ceilings of an allotment and the tenants above it.
func (l *layout) inheritedCeilings(a *domain.Allotment) domain.Limits {
	limits := domain.Limits{}
	for ; a.Parent != nil; a = a.Parent {
		for r, amount := range l.ceilings(a.PoolCapacity, a).All() {
			limits[r] = domain.LimitOf(limits[r].Cap(amount))
		}
	}
	return limits
}
