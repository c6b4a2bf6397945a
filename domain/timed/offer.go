package timed

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
)

// Offer is what approving a request would do now.
type Offer struct {
	Request   Request
	Overrides []Override
	// Until is when the grant would end. That is sooner than was asked for if the user's access ends first.
	Until time.Time
	// Gains has an entry for each resource that was asked for.
	Gains []OfferGain
}

// OfferGain is the most of one resource that the requester can reach in the pool, without the grant and with it.
type OfferGain struct {
	Resource      domain.Resource
	Before, After domain.Amount
	// Short is why After is less than was asked for, if it is.
	Short []domain.Reason
}

// NewOffer works out a request's grant. For more quota it raises whichever of
// the user's policy, the allocation's maximum and the queue's quota is in the
// way. It never touches a tenant. The error is Problems, worded for the approver.
func NewOffer(r Request, state *domain.State, overlay Overlay, sees domain.Sees) (Offer, error) {
	offer := Offer{Request: r, Until: r.Until}
	refuse := func(format string, args ...any) (Offer, error) {
		return offer, domain.Problems{{Message: fmt.Sprintf(format, args...)}}
	}
	switch {
	case !state.Plan.Has(r.Holder()):
		return refuse("Cluster %s has no %s named %s.", domain.Quote(r.Cluster), r.Holder().Kind, domain.Quote(r.Holder().Name))
	case r.Kind == RequestBudget && (!r.isAbout(state.Plan) || !r.mayRaise(state.Plan)):
		return refuse("The budget is gone, or %s no longer draws on it.", domain.Quote(r.User))
	case r.Kind == RequestBudget:
		offer.Overrides = []Override{{Setting: r.membership(), Extra: domain.Amount(r.Hours)}}
		return offer, nil
	case r.Kind == RequestAccess && r.hasLastingAccess(state.Plan, overlay):
		return offer, nil
	case r.Kind == RequestAccess:
		offer.Overrides = []Override{{Setting: r.membership(), Value: SettingValue{Set: true}}}
		return offer, nil
	case !state.Plan.Queues[r.Queue].HasMember(r.User):
		return refuse("%s is no longer a member of %s.", domain.Quote(r.User), r.Holder())
	case state.Capacity.Allotment(r.Pool, r.Holder()) == nil:
		return refuse("%s no longer has an allocation in pool %s.", domain.Capitalise(r.Holder().String()), domain.Quote(r.Pool))
	}

	offer.Until = overlay.EndOf(Temporary{Interval: domain.Interval{Until: r.Until}, Membership: r.membership()})

	// The grant must hold both now and when whatever else is in force has ended.
	lasting := overlay.LastingState(state)
	own := lasting.Capacity.Allotment(r.Pool, r.Holder())
	offer.raise(state, own)
	if lasting != state {
		offer.raise(lasting, own)
	}
	offer.measure(state, overlay)
	if len(offer.Overrides) == 0 {
		var why []string
		for _, gain := range offer.Gains {
			for _, reason := range gain.Short {
				why = append(why, reason.Explain(sees))
			}
		}
		return refuse("No limit of the queue is what holds %s back, so approving would give them nothing. %s", domain.Quote(r.User), strings.Join(why, " "))
	}
	return offer, nil
}

// limits returns the three settings that can hold the requester back in a resource.
func (r Request) limits(resource domain.Resource) (own, maximum, quota Setting) {
	return Setting{Kind: SettingCap, Holder: r.Holder(), Pool: r.Pool, Resource: resource, User: r.User},
		ColumnSetting(domain.ColumnMax, domain.Part{Holder: r.Holder(), Pool: r.Pool}, resource),
		Setting{Kind: SettingQuota, Holder: r.Holder(), Resource: resource}
}

func (r Request) reach(capacity *domain.Capacity, resource domain.Resource) domain.Amount {
	return capacity.Allotment(r.Pool, r.Holder()).ReachOf(r.User, resource)
}

// capacityWithout returns the capacity as it would be if the settings were blank.
func capacityWithout(plan domain.Plan, inventory domain.Inventory, settings ...Setting) *domain.Capacity {
	plan = plan.Clone()
	for _, s := range settings {
		putValue(plan, s, SettingValue{})
	}
	return domain.NewCapacity(plan, inventory)
}

// raise adds what it takes to give the requester the extra in this state, as far as the tenant has it.
// lasting is the queue's allotment with nothing temporary in force.
func (o *Offer) raise(state *domain.State, lasting *domain.Allotment) {
	r, plan, inventory := o.Request, state.Plan.Clone(), state.Inventory
	// GPUs come first, because the guarantees of CPU and memory follow them.
	for _, resource := range domain.SortedResources(r.Extra) {
		own, maximum, quota := r.limits(resource)
		now := r.reach(state.Capacity, resource)
		target := min(now.Plus(r.Extra[resource]), r.reach(capacityWithout(plan, inventory, own, maximum, quota), resource))
		if target <= now {
			continue
		}
		o.lift(plan, own, target, 0)
		o.lift(plan, maximum, target, lasting.Base(domain.ColumnMax, resource))
		if r.reach(domain.NewCapacity(plan, inventory), resource) < target {
			o.lift(plan, quota, quotaFor(capacityWithout(plan, inventory, quota).AllotmentsOf(r.Holder()), r.Pool, resource, target), 0)
		}
	}
}

// lift raises a limit in the plan to the target if it is below, and notes by how much.
func (o *Offer) lift(plan domain.Plan, s Setting, target, base domain.Amount) {
	value, _ := ValueOf(plan, s)
	override := Override{Setting: s, Extra: target.Minus(value.Of(base)), Base: base}
	if override.Extra == 0 || override.over(value) == value {
		return
	}
	putValue(plan, s, override.over(value))
	if i := slices.IndexFunc(o.Overrides, func(other Override) bool { return other.Setting == s }); i < 0 {
		o.Overrides = append(o.Overrides, override)
	} else {
		o.Overrides[i].Extra = max(o.Overrides[i].Extra, override.Extra)
	}
}

// quotaFor inverts splitQuota: it returns a quota of which the pool's part is
// at least target. allotments are the queue's, as they are without a quota.
func quotaFor(allotments []*domain.Allotment, pool string, r domain.Resource, target domain.Amount) domain.Amount {
	allotments = domain.WithResource(allotments, r)
	if len(allotments) == 1 {
		return target
	}
	here := allotments[slices.IndexFunc(allotments, func(a *domain.Allotment) bool { return a.Pool == pool })].Figures.Of(r)
	rooms := domain.Sum(domain.Collect(allotments, r, func(f domain.Figures) domain.Amount { return f.Reachable - f.Guaranteed }))
	spare, remainder := target.Minus(here.Guaranteed).ScaleWithRemainder(rooms, here.Reachable-here.Guaranteed)
	quota := domain.Sum(domain.Collect(allotments, r, domain.Guaranteed)).Plus(spare).Plus(min(remainder, 1))
	return quota.Plus(r.Unit()-1) / r.Unit() * r.Unit() // in whole cores or GiB, as people set it
}

// measure finds what the overrides come to for the requester.
func (o *Offer) measure(state *domain.State, overlay Overlay) {
	r, plan := o.Request, state.Plan.Clone()
	overlay = overlay.Clone()
	o.Apply(plan, &overlay, time.Time{})
	after := domain.NewCapacity(plan, state.Inventory)
	for _, resource := range domain.SortedResources(r.Extra) {
		gain := OfferGain{Resource: resource, Before: r.reach(state.Capacity, resource), After: r.reach(after, resource)}
		if gain.After < gain.Before.Plus(r.Extra[resource]) {
			own, maximum, quota := r.limits(resource)
			a := capacityWithout(plan, state.Inventory, own, maximum, quota).Allotment(r.Pool, r.Holder())
			if gain.Short = a.ReachableWhy(resource); len(gain.Short) == 0 {
				gain.Short = []domain.Reason{{Kind: domain.ReasonPoolSize, Resource: resource, Allotment: a, Amount: a.PoolCapacity.Installed[resource]}}
			}
		}
		o.Gains = append(o.Gains, gain)
	}
}

// Apply makes the grant. Access without an end is an ordinary edit, which outlasts any earlier grant.
func (o Offer) Apply(plan domain.Plan, overlay *Overlay, now time.Time) {
	if r := o.Request; r.Until.IsZero() {
		overlay.giveUp(r.membership())
		putValue(plan, r.membership(), SettingValue{Set: true})
	} else {
		overlay.Begin(plan, Temporary{Source: r.Source(), Interval: domain.Interval{From: now, Until: r.Until}, Overrides: o.Overrides, Membership: r.membership()})
	}
}

// Version is a fingerprint of the offer, so that what is approved is what was shown.
func (o Offer) Version() string {
	digest := sha256.New()
	for _, override := range o.Overrides {
		fmt.Fprintln(digest, override.Setting, override.Extra)
	}
	for _, gain := range o.Gains {
		fmt.Fprintln(digest, gain.Before, gain.After)
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:8])
}
