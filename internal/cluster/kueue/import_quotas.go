package kueue

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/manifest"
)

// quotaKey is one of Allot's resources in one flavor.
type quotaKey struct {
	flavor   *foundFlavor
	resource domain.Resource
}

// applications is the key of the quotas of pods, in whatever flavor.
var applications = quotaKey{resource: domain.Resource(pods)}

// foundQuota is a resourceQuota in Allot's units.
type foundQuota struct {
	nominal            domain.Amount
	borrowing, lending domain.Limit
}

func (q foundQuota) plus(other foundQuota) foundQuota {
	sum := func(a, b domain.Limit) domain.Limit {
		x, hasX := a.Get()
		if y, hasY := b.Get(); hasX && hasY {
			return domain.LimitOf(x.Plus(y))
		}
		return domain.Limit{}
	}
	return foundQuota{q.nominal.Plus(other.nominal), sum(q.borrowing, other.borrowing), sum(q.lending, other.lending)}
}

func (h *foundHolder) readQuotas(f *foundFlavor, entries []*manifest.Value) {
	// HAMi's cards have quotas under several names, of which Allot takes the most exact.
	sharedMemory := ""
	for _, name := range []string{hamiMemory, kube.TotalGPUMemory} {
		if slices.ContainsFunc(entries, func(entry *manifest.Value) bool { return entry.Get("name").Text() == name }) {
			sharedMemory = name
		}
	}
	for _, entry := range entries {
		name := entry.Get("name").RequiredText()
		r, unit := f.meaningOf(name, sharedMemory != "")
		quota := readQuota(entry, domain.Resource(name), unit)
		key := quotaKey{f, r}
		isDoubled := r == domain.SharedGPU && sharedMemory != "" && name != sharedMemory
		switch {
		case name == pods:
			key = applications
			if !h.IsOwn() {
				entry.Note("Its quota of pods becomes a maximum of applications, which counts a job of several pods once.")
			}
		case h.IsOwn() && (quota.nominal >= plenty || isDoubled || r == "" && quota == foundQuota{}):
			continue // Allot covers it without a limit, repeats it, or fills a resource group with it
		case isDoubled:
			entry.Note("The quota of `%s` is left out: Allot limits shared GPUs by their memory, `%s`.", name, sharedMemory)
			continue
		case r == "":
			entry.Note("The quota of `%s` is left out, %s", name, f.withoutQuota(name))
			continue
		default:
			h.flavors = append(h.flavors, f)
		}
		if earlier, has := h.quotas[key]; has {
			quota = quota.plus(earlier)
		}
		h.quotas[key] = quota
	}
	h.flavors = firstOfEach(h.flavors)
}

// withoutQuota says what becomes of a resource that a plan cannot limit.
func (f *foundFlavor) withoutQuota(name string) string {
	comesWithShares := func(node domain.Node) bool {
		req, known := requestFor(node.GPU)
		return known && slices.Contains(req.companions, name)
	}
	switch {
	case name == storage:
		return "so jobs may request any amount of it."
	case slices.ContainsFunc(f.nodes, comesWithShares):
		return "so jobs may request any amount of it along with a shared GPU."
	default:
		return "so the queue gets none of it. If it belongs to GPUs, import with nodes that offer them."
	}
}

func readQuota(entry *manifest.Value, name domain.Resource, unit domain.Amount) foundQuota {
	limit := func(field string) domain.Limit {
		if v := entry.Get(field); !v.IsEmpty() {
			return domain.LimitOf(v.Amount(name).Times(unit))
		}
		return domain.Limit{}
	}
	nominal := entry.Get("nominalQuota")
	nominal.RequiredText()
	return foundQuota{nominal: nominal.Amount(name).Times(unit), borrowing: limit("borrowingLimit"), lending: limit("lendingLimit")}
}

// meaningOf returns which of Allot's resources the flavor's nodes give for a
// request of that name, or "", and how much of it for each unit.
func (f *foundFlavor) meaningOf(name string, besideSharedMemory bool) (domain.Resource, domain.Amount) {
	cards, known := f.cardsRequestedAs(name)
	switch r := domain.Resource(name); {
	case r == domain.CPU:
		return r, 1
	case r == domain.GPU, r == domain.SharedGPU, domain.CheckResourceName(r) != nil:
		return "", 1 // no node can offer it under that name
	case known, name != nvidiaGPU, f.mode == modeExclusive:
	case besideSharedMemory:
		return domain.SharedGPU, 1
	case f.mode != "":
		return "", 1
	}
	for r, unit := range kube.Requests(corev1.ResourceList{corev1.ResourceName(name): *resource.NewQuantity(1, resource.DecimalSI)}, cards) {
		return r, unit
	}
	return "", 1
}

// cardsRequestedAs finds the flavor's GPUs that go by a name, preferring exclusive ones.
func (f *foundFlavor) cardsRequestedAs(name string) (cards domain.GPUs, found bool) {
	for _, node := range f.nodes {
		mode := modeOf(node.GPU)
		if node.GPU.RequestAs == name && (f.mode == "" || f.mode == mode) && (!found || compareModes(mode, modeOf(cards)) < 0) {
			cards, found = node.GPU, true
		}
	}
	return cards, found
}

// bound is what Kueue gives a holder, with all below it, of one resource in one flavor.
type bound struct {
	min, reserved domain.Amount
	// reservedBelow is the part of reserved that the children keep for themselves.
	reservedBelow domain.Amount
	max           domain.Limit
}

// maxCohortDepth is far beyond what a plan can keep.
const maxCohortDepth = 100

// addUp works out the bounds of a holder and of all below it. A Cohort's
// limits count from its own nominal quota together with its children's.
func (im *importer) addUp(h *foundHolder, depth int) {
	h.bounds = map[quotaKey]bound{}
	if depth > maxCohortDepth {
		h.parentField().Fail("puts it more than %d Cohorts deep", maxCohortDepth)
		return
	}
	for key, quota := range h.quotas {
		h.bounds[key] = bound{min: quota.nominal}
	}
	for _, child := range h.children {
		im.addUp(child, depth+1)
		h.pools = append(h.pools, child.pools...)
		for key, below := range child.bounds {
			b := h.bounds[key]
			h.bounds[key] = bound{min: b.min.Plus(below.min), reservedBelow: b.reservedBelow.Plus(below.reserved)}
		}
	}
	h.pools = firstOfEach(append(h.pools, im.poolsOf(h.flavors)...))

	for key, b := range h.bounds {
		quota := h.quotas[key]
		b.reserved = b.reservedBelow
		if lending, limited := quota.lending.Get(); limited && h.parent != nil {
			b.reserved = max(b.reserved, b.min.Minus(lending))
		}
		if h.parent == nil {
			b.max = domain.LimitOf(b.min) // there is nobody to borrow from
		} else if borrowing, limited := quota.borrowing.Get(); limited {
			b.max = domain.LimitOf(b.min.Plus(borrowing))
		}
		h.bounds[key] = b
	}
}

// ceiling is the most that a holder can get.
type ceiling struct {
	amount domain.Amount
	// stated is set if that is the holder's own limit, and does not just follow from those above.
	stated bool
}

// ceilings returns the holder's ceilings under its parent's, which are nil at the top.
func (h *foundHolder) ceilings(above map[quotaKey]ceiling) map[quotaKey]ceiling {
	ceilings := make(map[quotaKey]ceiling, len(h.bounds))
	var lowered []string
	for key, b := range h.bounds {
		room := plenty
		if h.parent != nil {
			room = above[key].amount
		}
		c := ceiling{amount: b.max.Cap(room), stated: b.max.IsSet()}
		if limit, _ := b.max.Get(); limit > room && limit < plenty && !h.IsOwn() {
			lowered = append(lowered, cluster.DescribeFall(key.resource, limit, room))
		}
		// Allot writes a limit also where the plan has none: all that the siblings' reserves leave.
		switch {
		case h.isRootTenant() && key == applications:
			c.amount = plenty
		case h.isRootTenant(), !h.IsOwn(), h.parent == nil:
		case key == applications:
			c.stated = c.amount < room
		default:
			room = room.Minus(h.parent.bounds[key].reservedBelow.Minus(b.reserved))
			c = ceiling{amount: max(min(c.amount, room), b.min), stated: c.amount < room}
		}
		ceilings[key] = c
	}
	if slices.Sort(lowered); len(lowered) > 0 {
		h.Note("It may borrow more than its Cohort can get. A plan's maximum is at most the tenant's, so it is lowered: %s.", cluster.FirstFew(lowered))
	}
	return ceilings
}
