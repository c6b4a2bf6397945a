package domain

import (
	"math"
	"time"

	"github.com/shopspring/decimal"
)

// RecentUse is how much spare capacity each tenant and queue has had of late, in the pools that have a half-life.
// Spare is what its pods on nodes request above its guarantee, so using a minimum costs nothing.
// It is never modified, and its JSON form is stored.
type RecentUse struct {
	At time.Time `json:"at,omitzero"`
	// Spare is by pool and Holder.Key, in amounts times seconds.
	Spare map[string]map[string]map[Resource]float64 `json:"spare,omitempty"`
}

// Of returns what a holder has had of a resource in a pool.
func (u RecentUse) Of(pool string, h Holder, r Resource) float64 { return u.Spare[pool][h.Key()][r] }

// Put is for building a RecentUse. It leaves out what has faded to nothing.
func (u *RecentUse) Put(pool string, h Holder, r Resource, use float64) {
	if use < 0.001 {
		return
	}
	if u.Spare == nil {
		u.Spare = map[string]map[string]map[Resource]float64{}
	}
	if u.Spare[pool] == nil {
		u.Spare[pool] = map[string]map[Resource]float64{}
	}
	if u.Spare[pool][h.Key()] == nil {
		u.Spare[pool][h.Key()] = map[Resource]float64{}
	}
	u.Spare[pool][h.Key()][r] = use
}

// Fade returns recent use after a time in which an amount was held throughout.
func Fade(use float64, held Amount, elapsed time.Duration, halfLife Duration) float64 {
	lifetime := float64(halfLife) / math.Ln2
	lost := -math.Expm1(-max(elapsed, 0).Seconds() / lifetime)
	return use + (float64(held)*lifetime-use)*lost
}

// Until returns the use at a later time, until which the state's pods stayed on their nodes.
// It forgets the holders and pools that the plan no longer has, or no longer weighs.
func (u RecentUse) Until(now time.Time, s *State) (later RecentUse) {
	var elapsed time.Duration
	if !u.At.IsZero() {
		elapsed = now.Sub(u.At)
	}
	var count func(a *Allotment, r Resource) Amount
	count = func(a *Allotment, r Resource) (onNodes Amount) {
		for _, child := range a.Children {
			onNodes = onNodes.Plus(count(child, r))
		}
		if a.Holder.IsQueue() {
			onNodes = onNodesIn(s.Uses.Jobs(a.Holder.Name), a.Pool, r)
		}
		later.Put(a.Pool, a.Holder, r, Fade(u.Of(a.Pool, a.Holder, r), onNodes.Minus(a.Figures.Of(r).Guaranteed), elapsed, s.Plan.Pools[a.Pool].HalfLife))
		return onNodes
	}
	for _, pool := range s.Capacity.Pools {
		for _, r := range s.Plan.Weighed(pool) {
			later.At = now
			count(pool.Root, r)
		}
	}
	return later
}

func onNodesIn(jobs []*Job, pool string, r Resource) (sum Amount) {
	for i := range jobs {
		for _, placed := range jobs[i].Placed {
			if placed.Pool == pool {
				sum = sum.Plus(placed.Requests[r])
			}
		}
	}
	return sum
}

// Weighed returns the resources that a pool divides by recent use, each by its own: its
// accelerators or, if it has none, its CPU. There are none in a pool without a half-life.
func (p Plan) Weighed(pool *PoolCapacity) []Resource {
	if p.Pools[pool.Name].HalfLife == 0 {
		return nil
	}
	if accelerators := Keep(pool.Resources, func(r Resource) bool { return r.IsAccelerator() && pool.Installed[r] > 0 }); len(accelerators) > 0 {
		return accelerators
	}
	return []Resource{CPU}
}

// RecentUseStep is how often the division follows recent use, which bounds the writes that the
// passing of time brings about. It is zero if no pool has a half-life.
func (p Plan) RecentUseStep() (step time.Duration) {
	for _, pool := range p.Pools {
		if own := min(max(pool.HalfLife.Std()/64, time.Second), 5*time.Minute); pool.HalfLife > 0 && (step == 0 || own < step) {
			step = own
		}
	}
	return step
}

// RecentShare is one holder's recent use of one resource, as people read it.
type RecentShare struct {
	Resource Resource
	// Hours is in the resource's Unit.
	Hours float64
	// Part is of what it and its siblings have had, and so is only for those who manage it.
	Part Percent
}

// String reads as "12.5 GPU-hours".
func (s RecentShare) String() string {
	rounded := decimal.NewFromFloat(s.Hours).Round(2)
	figure := GroupDigits(rounded)
	if s.Hours > 0 && rounded.IsZero() {
		figure = "<0.01"
	}
	switch {
	case s.Resource == GPU:
		return figure + " GPU-hours"
	case s.Resource == CPU:
		return figure + " core-hours"
	case s.Resource.UnitLabel() != "":
		return figure + " " + s.Resource.UnitLabel() + "-hours of " + s.Resource.Noun()
	default:
		return figure + " hours of " + s.Resource.Noun()
	}
}

// RecentShares returns an allotment's recent use. There is none unless the cluster's scheduler goes by it in that pool.
func (s *State) RecentShares(a *Allotment) (shares []RecentShare) {
	if !s.Cluster.Scheduler.TakesTurns || !s.Cluster.Live() || a.Parent == nil {
		return nil
	}
	for _, r := range s.Plan.Weighed(a.PoolCapacity) {
		own, all := s.Recent.Of(a.Pool, a.Holder, r), 0.0
		for _, sibling := range a.Parent.Children {
			all += s.Recent.Of(a.Pool, sibling.Holder, r)
		}
		share := RecentShare{Resource: r, Hours: own / float64(r.Unit()) / float64(Hour)}
		if all > 0 {
			share.Part = Percent(math.Round(own/all*100)) * Whole / 100
		}
		shares = append(shares, share)
	}
	return shares
}
