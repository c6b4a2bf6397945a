package kueue

import (
	"fmt"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// Kueue charges the devices that pods claim through DRA only with its feature gate on, and then to the
// resource that its configuration maps their class to. With the gate off it admits as if there were no claim.

func (t *podTemplate) hasClaims() bool {
	return slices.ContainsFunc(t.podSets, func(set podSet) bool { return len(set.spec.ResourceClaims) > 0 })
}

// wantedByClaims returns the devices that a workload's claims ask for: in all, and for its largest pod.
func (w *workload) wantedByClaims(pods *kube.Pods, namespace string) (total, largest domain.Amounts) {
	total, largest = domain.Amounts{}, domain.Amounts{}
	shared := map[string]bool{}
	for _, set := range w.podSets {
		pod := domain.Amounts{}
		for _, claim := range set.spec.ResourceClaims {
			wants := pods.Wants(namespace, claim)
			pod.Add(wants)
			if name := claim.ResourceClaimName; name == nil { // each pod gets a claim of its own
				total.Add(wants.Times(set.count))
			} else if !shared[*name] {
				shared[*name] = true
				total.Add(wants)
			}
		}
		for r, amount := range pod {
			largest[r] = max(largest[r], amount)
		}
	}
	return total, largest
}

const (
	claimsAdvice = "Turn on DRA in its configuration and map the device class to `" + nvidiaGPU + "`, as the manual's page on the inventory shows."
	warnDRA      = "Some GPUs are offered only through DRA, and Kueue has not been seen to charge a claim to a quota. " + claimsAdvice
)

// claimWarnings names the jobs whose claims pass the quotas by. Allot may not read Kueue's configuration,
// so it also warns of cards that only claims can get, until it has seen one charged.
func (s *Scheduler) claimWarnings(state *domain.State, workloads map[owned.Key]*workload) []string {
	var uncharged []string
	for _, w := range workloads {
		if w.started.IsZero() || !w.hasClaims() {
			continue
		}
		job := state.Job(w.id)
		if job == nil {
			continue
		}
		var requested domain.Amount
		for _, set := range w.podSets {
			requested = requested.Plus(devicesIn(kube.PodRequests(&set.spec, domain.GPUs{})).Times(set.count))
		}
		switch held := devicesIn(job.Requests); {
		case held > w.chargedDevices:
			uncharged = append(uncharged, job.Namespace+"/"+job.Name)
		case held > requested:
			s.chargesClaims = true
		}
	}
	slices.Sort(uncharged)
	switch onlyDRA := func(n domain.Node) bool { return n.GPU.DRA && n.GPU.RequestAs == "" }; {
	case len(uncharged) > 0:
		return []string{fmt.Sprintf("Kueue has admitted jobs without charging the GPUs that they claim through DRA, so no quota limits them: %s. %s",
			domain.ListNames(uncharged), claimsAdvice)}
	case !s.chargesClaims && slices.ContainsFunc(state.Inventory.Nodes, onlyDRA):
		return []string{warnDRA}
	default:
		return nil
	}
}

// devicesIn counts cards and their partitions alike, since a class of either may be mapped to the other's name.
func devicesIn(amounts domain.Amounts) (devices domain.Amount) {
	for r, amount := range amounts {
		if r == domain.GPU || strings.HasPrefix(string(r), "nvidia.com/mig-") || strings.HasPrefix(string(r), "amd.com/") {
			devices = devices.Plus(amount)
		}
	}
	return devices
}
