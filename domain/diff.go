package domain

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
)

// Part names one part of a plan that was added, changed or removed: a pool
// (Pool alone), a tenant or queue (Holder alone), an allocation (both), a
// scheduler's unmodelled settings (Scheduler alone), or the time zone or the prices (Billing alone).
type Part struct {
	Holder    Holder
	Pool      string
	Scheduler SchedulerKind
	Billing   BillingPart `json:",omitempty"`
}

// Diff lists the parts in which two plans differ.
func Diff(before, after Plan) []Part {
	var changed []Part
	compare := func(part Part) {
		if before.Version(part) != after.Version(part) {
			changed = append(changed, part)
		}
	}
	compare(Part{Billing: BillingZone})
	compare(Part{Billing: BillingPrices})
	for _, pool := range NamesInEither(before.Pools, after.Pools) {
		compare(Part{Pool: pool})
	}
	compareHolder := func(h Holder) {
		if before.SameEntry(after, h) { // which is far quicker than its fingerprints
			return
		}
		compare(Part{Holder: h})
		for _, pool := range NamesInEither(before.AllocationsOf(h), after.AllocationsOf(h)) {
			compare(Part{Holder: h, Pool: pool})
		}
	}
	for _, name := range NamesInEither(before.Tenants, after.Tenants) {
		compareHolder(TenantHolder(name))
	}
	for _, name := range NamesInEither(before.Queues, after.Queues) {
		compareHolder(QueueHolder(name))
	}
	for _, kind := range slices.Sorted(maps.Keys(Union(before.Unmodelled, after.Unmodelled))) {
		compare(Part{Scheduler: kind})
	}
	return changed
}

// NamesInEither returns the keys of both maps, each once and in order.
func NamesInEither[M ~map[string]V, V any](a, b M) []string {
	return SortedSet(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))
}

// SortedSet returns a copy with each name once and in order.
func SortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// Absent is the version of a part that a plan does not have.
const Absent = "absent"

// Version is a fingerprint of one part of the plan. A form carries it, so that
// it goes stale when its own subject changes, but not on every other edit.
func (p Plan) Version(part Part) string {
	value, exists := p.part(part)
	if !exists {
		return Absent
	}
	return Fingerprint(value)
}

// Fingerprint is a short digest of a value that JSON can encode.
func Fingerprint(value any) string {
	digest := sha256.New()
	_ = json.NewEncoder(digest).Encode(value) // neither these types nor a hash can fail
	return hex.EncodeToString(digest.Sum(nil)[:8])
}

func (p Plan) part(part Part) (value any, exists bool) {
	switch {
	case part.Billing != "":
		value, exists = p.Billed().only(part.Billing)
	case part.Scheduler != "":
		value, exists = p.Unmodelled[part.Scheduler], len(p.Unmodelled[part.Scheduler]) > 0
	case part.Holder == Holder{}:
		value, exists = p.Pools[part.Pool], p.HasPool(part.Pool)
	case part.Pool != "":
		value, exists = p.AllocationsOf(part.Holder)[part.Pool]
	case part.Holder.IsQueue():
		queue, ok := p.Queues[part.Holder.Name]
		queue.Allocations = nil
		value, exists = queue, ok
	default:
		tenant, ok := p.Tenants[part.Holder.Name]
		tenant.Allocations = nil
		value, exists = tenant, ok
	}
	return value, exists
}
