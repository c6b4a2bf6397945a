package kueue

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/manifest"
)

// foundHolder is a Cohort or a ClusterQueue that an import found.
type foundHolder struct {
	*manifest.Object
	parent   *foundHolder
	children []*foundHolder

	flavors []*foundFlavor
	quotas  map[quotaKey]foundQuota
	// weight is in thousandths.
	weight   domain.Amount
	ordering domain.Ordering
	state    domain.QueueState
	members  []string
	// localQueues are those that bind a namespace.
	localQueues []*manifest.Object

	// pools and bounds cover all that is below the holder too.
	pools  []string
	bounds map[quotaKey]bound
}

// growTrees reads the Cohorts and ClusterQueues, and returns those without a parent.
func (im *importer) growTrees() (roots []*foundHolder) {
	var holders []*foundHolder
	cohorts, clusterQueues := map[string]*foundHolder{}, map[string]*foundHolder{}
	for _, m := range im.all(cohortKind) {
		cohorts[m.Name] = im.readHolder(m)
		holders = append(holders, cohorts[m.Name])
	}
	for _, m := range im.all(clusterQueueKind) {
		clusterQueues[m.Name] = im.readHolder(m)
		clusterQueues[m.Name].readPolicies()
		holders = append(holders, clusterQueues[m.Name])
	}
	for _, h := range holders {
		reference := h.parentField()
		name := reference.Text()
		if name == "" {
			roots = append(roots, h)
			continue
		}
		if cohorts[name] == nil { // naming a Cohort is enough to make one
			implied := &manifest.Object{Findings: im.Findings, File: h.File, Line: reference.Line, Kind: cohortKind.Name, Name: name}
			cohorts[name] = &foundHolder{Object: implied, weight: cluster.WholeWeight}
			roots = append(roots, cohorts[name])
		}
		h.parent, cohorts[name].children = cohorts[name], append(cohorts[name].children, h)
	}

	for _, root := range roots {
		im.addUp(root, 0)
	}
	if i := slices.IndexFunc(holders, func(h *foundHolder) bool { return h.bounds == nil }); i >= 0 {
		holders[i].parentField().Fail("leads to a circle of Cohorts")
	}
	im.readLocalQueues(clusterQueues)
	return roots
}

func (h *foundHolder) parentField() *manifest.Value {
	switch {
	case h.Kind == cohortKind.Name:
		return h.Spec.Get("parentName")
	case strings.HasSuffix(h.APIVersion, "/v1beta1"):
		return h.Spec.Get("cohort")
	default:
		return h.Spec.Get("cohortName")
	}
}

func (im *importer) readHolder(m *manifest.Object) *foundHolder {
	h := &foundHolder{Object: m, quotas: map[quotaKey]foundQuota{}, weight: cluster.WholeWeight}
	if weight := m.Spec.Get("fairSharing").Get("weight"); !weight.IsEmpty() {
		h.weight = weight.Amount(domain.CPU) // the one unit that is in thousandths
	}
	for _, group := range m.Spec.Get("resourceGroups").List() {
		group.Get("coveredResources") // each flavor repeats them
		for _, quotas := range group.Get("flavors").List() {
			f := im.flavorNamed(quotas.Get("name"))
			h.readQuotas(f, quotas.Get("resources").List())
		}
	}
	return h
}

// readPolicies reads what a ClusterQueue has and a Cohort has not.
func (h *foundHolder) readPolicies() {
	h.ordering, h.state = domain.BestEffortFIFO, domain.QueueOpen
	if h.Spec.Get("queueingStrategy").OneOf("BestEffortFIFO", "StrictFIFO") == "StrictFIFO" {
		h.ordering = domain.StrictFIFO
	}
	stop := h.Spec.Get("stopPolicy")
	if stop.OneOf(stopNone, stopHold, stopDrain) != stopNone {
		h.state = domain.QueueHeld
	}
	if stop.Text() == stopDrain {
		stop.Note("It becomes a held queue, which starts no job but evicts none either.")
	}

	preemption, fungibility := h.Spec.Get("preemption"), h.Spec.Get("flavorFungibility")
	if reclaim := preemption.Get("reclaimWithinCohort"); reclaim.Text() != "Any" && !h.parentField().IsEmpty() {
		reclaim.Note("`%s` is %s, but Allot's queues always take their minimum back, by evicting those who borrowed it.", reclaim.Path, cmp.Or(reclaim.Text(), "Never"))
	}
	const (
		noPreemption  = "In Allot's queues, a job's priority evicts lower jobs of the same queue, and no others."
		firstWithRoom = "Allot starts a job in the first pool that has room, borrowed or not, and evicts only if none has."
	)
	if within := preemption.Get("withinClusterQueue"); within.Text() != preemptLower && !h.IsOwn() {
		within.Note("`%s: %s` is left out. %s", within.Path, cmp.Or(within.Text(), preemptNever), noPreemption)
	}
	if borrow := preemption.Get("borrowWithinCohort"); h.IsOwn() {
		borrow.Get("policy")
		borrow.Get("maxPriorityThreshold")
	} else {
		noteUnless(borrow.Get("policy"), noPreemption, preemptNever)
	}
	noteUnless(fungibility.Get("whenCanBorrow"), firstWithRoom, "MayStopSearch", "Borrow")
	noteUnless(fungibility.Get("whenCanPreempt"), firstWithRoom, "TryNextFlavor")

	if selector := h.Spec.Get("namespaceSelector"); !selector.IsEmpty() && !h.IsOwn() {
		selector.Note("The selector is left out. The queue is bound to each namespace that has a LocalQueue for it.")
	}
	h.noteJobs()
}

// noteUnless notes a setting that is other than what Allot writes.
func noteUnless(v *manifest.Value, instead string, same ...string) {
	if text := v.Text(); text != "" && !slices.Contains(same, text) {
		v.Note("`%s: %s` is left out. %s", v.Path, text, instead)
	}
}

// noteJobs says what becomes of a ClusterQueue that was read from a cluster.
func (h *foundHolder) noteJobs() {
	// No other name is a real object's, or safe in a shell.
	if h.Status.IsEmpty() || h.IsOwn() || len(validation.IsDNS1123Subdomain(h.Name)) > 0 {
		return
	}
	h.Note("It stays in the cluster beside Allot's queue, with its jobs (%s admitted, %s waiting). "+
		"Allot does not hand out what they hold. To stop it from starting more, hold it: `%s`",
		cmp.Or(h.Status.Get("reservingWorkloads").Text(), "0"), cmp.Or(h.Status.Get("pendingWorkloads").Text(), "0"), holdCommand(h.Name))
}

// queue returns the name of the queue that the holder is to become, or "" for a tenant.
func (h *foundHolder) queue() string {
	switch {
	case h.Kind == clusterQueueKind.Name && h.IsOwn():
		return cmp.Or(h.Annotations[queueAnnotation], h.Name)
	case h.Kind == clusterQueueKind.Name:
		return h.Name
	case h.IsOwn() && len(h.children) > 0 && h.Name == queueName(h.children[0].Annotations[queueAnnotation]):
		return h.children[0].Annotations[queueAnnotation] // Allot's Cohort of a queue's members or lanes
	default:
		return ""
	}
}

// tenant returns the name of the tenant that the holder is to become.
func (h *foundHolder) tenant() string {
	if h.IsOwn() {
		return strings.TrimPrefix(h.Name, tenantPrefix)
	}
	return h.Name
}

func (h *foundHolder) isRootTenant() bool {
	return h.IsOwn() && h.parent == nil && h.queue() == "" && h.tenant() == domain.RootTenant
}

// parts returns the ClusterQueues that make up a queue.
func (h *foundHolder) parts() []*foundHolder {
	if h.Kind == clusterQueueKind.Name {
		return []*foundHolder{h}
	}
	// Protected work has no settings of its own.
	return slices.DeleteFunc(slices.Clone(h.children), func(part *foundHolder) bool { return isProtected(part.Name) })
}
