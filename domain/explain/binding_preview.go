package explain

import (
	"cmp"
	"slices"

	"github.com/allot-project/allot/domain"
)

// BindingPreview is what a change of bindings means for the work that runs in their namespaces.
type BindingPreview struct {
	// Namespaces are in order of name, and Charges in order of queue.
	Namespaces []Rebinding
	Charges    []Charge
	// Warnings say what would stop working, and Notes what saving does and does not do.
	Warnings, Notes []string
}

// Rebinding is one namespace whose queues, or whose default, change.
type Rebinding struct {
	Namespace string
	// Summary says what changes, without a queue that the reader may not see.
	Summary string
	// Work has the largest first.
	Work []Workload
}

// Workload is the pods that were made for one object, or a pod by itself.
type Workload struct {
	Kind, Name string
	Pods       int
	Requests   domain.Amounts
	// Outlook says what becomes of it as its pods are replaced.
	Outlook Outlook
	// Queue is the one that it would come to be charged to, if it is not today.
	Queue string

	// pools are those that it runs in.
	pools []string
	// outside is what one of its pods holds outside the queues, if any is there.
	outside        domain.Amounts
	systemPriority bool
}

// Outlook is the worst that can happen to a workload under the new bindings.
type Outlook string

// The outlooks.
const (
	OutlookUnchanged  Outlook = "unchanged"
	OutlookReleased   Outlook = "no longer charged"
	OutlookGuaranteed Outlook = "within the minimum"
	OutlookEvictable  Outlook = "could be evicted"
	OutlookWaits      Outlook = "could wait"
	OutlookRefused    Outlook = "would be refused"
)

// NodePod is a pod with the node that it runs on.
type NodePod struct {
	domain.Pod
	Node string
}

// Rebound returns the namespaces whose binding differs between two plans, by name.
func Rebound(before, after domain.Plan) []string {
	was, is := before.Bindings(), after.Bindings()
	return slices.DeleteFunc(domain.NamesInEither(was, is), func(namespace string) bool {
		return was[namespace].Default == is[namespace].Default && slices.Equal(was[namespace].Queues, is[namespace].Queues)
	})
}

// NewBindingPreview takes the pods of the Rebound namespaces. The rules let only those change a binding who may know what runs there.
// support is the scheduler's for FeatureNamespaces. Only one that enforces it charges work that names no queue.
func NewBindingPreview(before, after *domain.State, reader domain.User, support domain.Support, pods []NodePod) (p BindingPreview) {
	if !after.Cluster.Scheduler.OnKubernetes() {
		return p
	}
	was, is := before.Plan.Bindings(), after.Plan.Bindings()
	jobs, podsIn := map[string]domain.Job{}, map[string][]NodePod{}
	for _, job := range before.Jobs {
		jobs[job.ID] = *job
	}
	for _, pod := range pods {
		podsIn[pod.Namespace] = append(podsIn[pod.Namespace], pod)
	}
	access, incoming := domain.NewAccess(reader, before.Plan), map[string][]*Workload{}
	sees := func(h domain.Holder) bool { return access.Sees(h) || !before.Plan.Has(h) }
	var binds, unbinds bool
	for _, namespace := range Rebound(before.Plan, after.Plan) {
		from, to := was[namespace], is[namespace]
		binds, unbinds = binds || len(domain.Without(to.Queues, from.Queues)) > 0, unbinds || len(domain.Without(from.Queues, to.Queues)) > 0
		r := Rebinding{namespace, describeRebinding(from, to, support, sees), workloads(podsIn[namespace], jobs, from, to, support, after.Capacity)}
		var refused []string
		for i, work := range r.Work {
			switch {
			case work.Queue == "":
			case work.systemPriority:
				r.Work[i].Queue, r.Work[i].Outlook, refused = "", OutlookRefused, append(refused, work.Name)
			default:
				incoming[work.Queue] = append(incoming[work.Queue], &r.Work[i])
			}
		}
		if len(refused) > 0 {
			p.Warnings = append(p.Warnings, "In namespace "+domain.Quote(namespace)+", new pods of "+domain.ListNames(refused)+
				" would be refused, because their priority class starts with `system-`. Give them another, or move them to a namespace that is not bound.")
		}
		p.Namespaces = append(p.Namespaces, r)
	}
	for _, queue := range domain.SortedNames(incoming) {
		p.Charges = append(p.Charges, newCharge(after, queue, incoming[queue]))
	}
	if binds && support.Prerequisite != "" && !after.Cluster.Report.ReadyToBind {
		p.Warnings = append(p.Warnings, support.Prerequisite)
	}
	if len(p.Namespaces) > 0 {
		p.Notes = bindingNotes(after.Cluster, support, binds, unbinds)
	}
	return p
}

func bindingNotes(cluster domain.Cluster, support domain.Support, binds, unbinds bool) (notes []string) {
	switch {
	case support.Fidelity == domain.NotEnforceable:
		return []string{cluster.Scheduler.Name + " cannot enforce a queue's namespaces, so saving changes nothing for their work. " + support.How}
	case support.Fidelity == domain.Approximated:
		notes = append(notes, cluster.Scheduler.Name+" charges only work that names its queue. "+support.How)
	case binds || !unbinds:
		notes = append(notes, "Binding stops nothing, and leaves the namespace's RBAC and Pod Security as they are. "+
			"New work is charged at once. Work that already runs is charged only as its pods are replaced. "+
			"A new pod that sets `nodeName` is refused, and Allot cannot tell which work does that.")
	}
	if unbinds {
		notes = append(notes, "Unbinding stops nothing. New work in a namespace without a queue is under no quota.")
	}
	switch {
	case !cluster.Live():
		notes = append(notes, "The cluster is for planning only, so Allot cannot tell what runs there, or whether the namespace exists.")
	case !cluster.Enforcing:
		notes = append(notes, "Enforcement is off, so nothing changes in the cluster until it is switched on.")
	}
	return notes
}

func describeRebinding(from, to domain.Binding, support domain.Support, sees domain.Sees) string {
	list := func(queues ...string) string {
		holders := make([]domain.Holder, len(queues))
		for i, queue := range queues {
			holders[i] = domain.QueueHolder(queue)
		}
		return domain.ListHolders(holders, sees)
	}
	var text string
	if left := domain.Without(from.Queues, to.Queues); len(left) > 0 {
		text += "It is unbound from " + list(left...) + ". "
	}
	if joined := domain.Without(to.Queues, from.Queues); len(joined) > 0 {
		text += "It is bound to " + list(joined...) + ". "
	}
	switch {
	case to.Default == "":
		return text + "It has no queue any more."
	case support.Fidelity != domain.Enforced:
		return text + "Work that names no queue is not charged."
	case to.Default == from.Default:
		return text + "Work that names no queue still goes to " + list(to.Default) + "."
	default:
		return text + "Work that names no queue will go to " + list(to.Default) + "."
	}
}

// workloads groups the pods of one namespace.
func workloads(pods []NodePod, jobs map[string]domain.Job, from, to domain.Binding, support domain.Support, capacity *domain.Capacity) (work []Workload) {
	type key struct{ kind, name, queue string }
	index := map[key]int{}
	for _, pod := range pods {
		k := key{cmp.Or(pod.OwnerKind, "Pod"), cmp.Or(pod.OwnerName, pod.Name), ""}
		if job, charged := jobs[pod.Job]; charged {
			k = key{cmp.Or(job.Kind, k.kind), job.Name, job.Queue}
		}
		i, seen := index[k]
		if !seen {
			i, index[k] = len(work), len(work)
			w := Workload{Kind: k.kind, Name: k.name, Requests: domain.Amounts{}, Outlook: OutlookUnchanged}
			switch namesItsQueue := k.queue != from.Default && slices.Contains(to.Queues, k.queue); {
			case support.Fidelity == domain.Approximated && slices.Contains(domain.Without(from.Queues, to.Queues), k.queue):
				w.Outlook = OutlookRefused // it names a queue that leaves
			case support.Fidelity != domain.Enforced, pod.Role == domain.PodStatic, namesItsQueue, k.queue == to.Default:
			case to.Default == "":
				w.Outlook = OutlookReleased
			case k.queue != "" || to.Default != from.Default:
				w.Queue = to.Default
			}
			work = append(work, w)
		}
		if pod.Role != domain.PodQueued {
			work[i].outside = pod.Requests
		}
		work[i].systemPriority = work[i].systemPriority || pod.SystemPriority
		work[i].Pods++
		work[i].Requests.Add(pod.Requests)
		work[i].pools = domain.SortedSet(append(work[i].pools, capacity.PoolOf(pod.Node)))
	}
	slices.SortFunc(work, func(a, b Workload) int {
		for _, r := range domain.StandardResources() {
			if order := cmp.Compare(b.Requests[r], a.Requests[r]); order != 0 {
				return order
			}
		}
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return work
}
