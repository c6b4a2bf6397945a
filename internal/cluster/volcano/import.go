package volcano

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/manifest"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
	"github.com/allot-project/allot/internal/textfile"
)

// importer turns Queues into a tree (import_tree.go), their node groups into
// pools (import_pools.go), and their figures into allocations (import_figures.go).
type importer struct {
	*manifest.Findings
	inventory domain.Inventory
	plan      domain.Plan

	// poolOf has the pool of each node group, and pools their nodes as far as those are known.
	poolOf map[string]string
	pools  *domain.Capacity

	tenantNames, queueNames cluster.Names
	// own has the tenant or queue for each name in Allot's own Queues, of which it writes one for each pool.
	own map[domain.Holder]domain.Holder
	// holders has the Queue that each tenant and queue was made from.
	holders map[domain.Holder]*foundQueue
}

// Import turns Volcano's Queues into a plan. docs/volcano.md says how.
func (Dialect) Import(files []textfile.File, inventory domain.Inventory) (cluster.Imported, error) {
	im := &importer{
		Findings: &manifest.Findings{}, inventory: inventory, plan: domain.Plan{}.Clone(),
		tenantNames: cluster.Names{domain.RootTenant: true}, queueNames: cluster.Names{},
		own: map[domain.Holder]domain.Holder{}, holders: map[domain.Holder]*foundQueue{},
	}
	objects, err := manifest.Read(files, im.Findings, checkObject)
	if err != nil {
		return cluster.Imported{}, err
	}
	queues := slices.DeleteFunc(slices.Clone(objects), func(m *manifest.Object) bool { return !m.Is(queueKind) })
	if err := cluster.CheckHolders(textfile.File{}, len(queues)); err != nil {
		return cluster.Imported{}, err
	}
	root := growTree(objects)
	switch {
	case im.Err != nil:
		return cluster.Imported{}, im.Err
	case len(root.children) == 0:
		return cluster.Imported{}, &textfile.Error{Message: "There is no Queue of Volcano's to import."}
	}

	im.addPools(root)
	for _, q := range root.children {
		im.add(q, domain.RootTenant)
	}
	im.addMembers(objects)
	im.fit()
	im.restoreWeights(root)
	noteTheRest(objects)
	if im.Err != nil {
		return cluster.Imported{}, im.Err
	}
	return cluster.Imported{Plan: im.plan.Tidy(), Losses: im.Sorted(files)}, nil
}

// checkObject refuses a Queue that the API server would.
func checkObject(m *manifest.Object) {
	if !m.Is(queueKind) {
		if m.APIVersion == schedulingAPI.String() && !m.Is(podGroupKind) {
			m.Root.Get("kind").Fail("must be `%s`", queueKind.Name)
		}
		return
	}
	if m.APIVersion != schedulingAPI.String() {
		m.FailAt(m.Root.Get("apiVersion").Line, "Allot reads `%s`, not `%s`.", schedulingAPI, m.APIVersion)
	}
	m.Namespace = "" // ignored, as by the API server
	m.CheckFields()
}

// add makes a tenant of a Queue that has children, and a queue of any other. It returns the allocations.
func (im *importer) add(q *foundQueue, tenant string) domain.Allocations {
	h := im.name(q, tenant)
	var allocations domain.Allocations
	if h.IsQueue() {
		allocations = im.addQueue(q, h.Name, tenant)
	} else {
		allocations = im.addTenant(q, h.Name, tenant)
	}
	if im.holders[h] == nil {
		im.holders[h] = q
	}
	if weight := q.Spec.Get("weight"); wholeNumber(weight, 1) > 1 {
		weight.Note("Its weight is kept, but Allot's Queues in Volcano take nothing back for a weight, as the plugin `proportion` does. Give it a minimum for that.")
	}
	reclaimable, field := true, q.Spec.Get("reclaimable")
	if field.Decode(&reclaimable); !reclaimable {
		field.Note("`reclaimable: false` is left out: in Allot's queues, what is borrowed can always be taken back.")
	}
	return allocations
}

func (im *importer) name(q *foundQueue, tenant string) domain.Holder {
	wanted, names := domain.QueueHolder(q.Name), im.queueNames
	if len(q.children) > 0 || q.IsOwn() && q.Annotations[tenantAnnotation] != "" {
		wanted, names = domain.TenantHolder(q.Name), im.tenantNames
	}
	if name := q.Annotations[owned.KeyPrefix+string(wanted.Kind)]; q.IsOwn() && name != "" {
		wanted.Name = name
	}
	h, seen := im.own[wanted]
	if seen && q.IsOwn() && im.holders[h] != nil && im.plan.Parent(h) == tenant {
		return h
	}
	h = domain.Holder{Kind: wanted.Kind, Name: names.Take(wanted.Name, tenant)}
	if h != wanted {
		q.Note("Its name is taken, or is not one that a plan can have, so it becomes `%s`.", h.Name)
	}
	if q.IsOwn() {
		im.own[wanted] = h
	}
	return h
}

func (im *importer) addQueue(q *foundQueue, name, tenant string) domain.Allocations {
	queue, exists := im.plan.Queues[name]
	if !exists {
		queue = domain.NewQueue()
		queue.Tenant, queue.Quota, queue.Allocations = tenant, domain.Limits{}, domain.Allocations{}
	}
	pools := im.poolsOf(q)
	if len(pools) == 0 {
		if pools, queue.State = []string{im.homeOf(q)}, domain.QueueHeld; !q.IsOwn() {
			q.Note("Its affinity allows no node group, so it becomes a held queue.")
		}
	}
	if state := q.Status.Get("state"); strings.HasPrefix(state.Text(), "Clos") {
		queue.State = domain.QueueHeld
		state.Note("It is %s, and becomes a held queue, which starts no job but still takes new ones.", state.Text())
	}
	if strategy := q.Spec.Get("dequeueStrategy"); strategy.OneOf("traverse", "fifo") == "fifo" {
		queue.Ordering = domain.StrictFIFO
		strategy.Note("`dequeueStrategy: fifo` becomes strict ordering. Volcano 1.15 takes the field, and still passes over a job that does not fit.")
	}
	priority := q.Spec.Get("priority")
	if queue.Priority = int(wholeNumber(priority, 0)); queue.Priority > domain.MaxPriority {
		queue.Priority = domain.MaxPriority
		priority.Note("Its priority becomes %d, the highest in a plan.", domain.MaxPriority)
	}

	allocations := blankIn(pools)
	figures := im.readFigures(q, pools)
	im.allocate(allocations, figures)
	if q.IsOwn() {
		im.divideCapability(allocations, figures.capability)
	} else {
		queue.Quota = figures.capability
	}
	for pool, allocation := range allocations {
		queue.Allocations[pool] = allocation
	}
	im.plan.Queues[name] = queue
	return allocations
}

func (im *importer) addTenant(q *foundQueue, name, parent string) domain.Allocations {
	if _, exists := im.plan.Tenants[name]; !exists {
		im.plan.Tenants[name] = domain.Tenant{Parent: parent, Allocations: domain.Allocations{}}
	}
	allocations := domain.Allocations{}
	for _, child := range q.children {
		addUp(allocations, im.add(child, name))
	}
	if len(allocations) == 0 {
		allocations = blankIn([]string{im.homeOf(q)})
	}
	figures := im.readFigures(q, domain.SortedNames(allocations))
	if raised := im.allocate(allocations, figures); len(raised) > 0 {
		q.Note("Its children are promised more than it is, so its own figures are raised: %s.", cluster.FirstFew(raised))
	}
	im.divideCapability(allocations, figures.capability)
	if len(allocations) > 1 && len(figures.capability) > 0 {
		q.Note("A tenant has no limit over all pools, so its capability is divided among them by what they offer.")
	}
	if priority := q.Spec.Get("priority"); wholeNumber(priority, 0) > 0 {
		priority.Note("Its priority is left out: only queues have one.")
	}
	q.Spec.Get("dequeueStrategy") // it has no jobs of its own
	for pool, allocation := range allocations {
		im.plan.Tenants[name].Allocations[pool] = allocation
	}
	return allocations
}

// restoreWeights reads them from Allot's own Queues, which have those of each pool.
func (im *importer) restoreWeights(root *foundQueue) {
	for q := range root.below() {
		h, isOwn := im.own[domain.QueueHolder(q.Annotations[queueAnnotation])]
		if !isOwn || !q.IsOwn() {
			continue
		}
		pool := im.homeOf(q)
		for _, text := range slices.Backward(strings.Split(q.Annotations[weightsAnnotation], "/")[1:]) {
			weight, _ := strconv.Atoi(text) // which is 0 for anything else
			allocation, has := im.plan.AllocationsOf(h)[pool]
			if !has || weight < 1 || weight > domain.MaxWeight {
				break
			}
			allocation.Weight = weight
			im.plan.AllocationsOf(h)[pool] = allocation
			h = domain.TenantHolder(im.plan.Parent(h))
		}
	}
}

// addMembers finds them in the namespaces that Allot wrote. Volcano itself knows no people.
func (im *importer) addMembers(objects []*manifest.Object) {
	queueOf := map[string]domain.Holder{}
	for _, m := range objects {
		switch {
		case !m.Is(queueKind) || m.Name == rootQueue:
		case m.IsOwn():
			queueOf[m.Name] = im.own[domain.QueueHolder(m.Annotations[queueAnnotation])]
		case !m.Status.IsEmpty():
			m.Note("It stays in the cluster beside Allot's Queues, and so do its jobs. Delete it once they have ended.")
		}
	}
	for _, m := range objects {
		user := m.Annotations[owned.UserAnnotation]
		if !m.Is(owned.NamespaceKind) || !m.IsOwn() || domain.CheckUsername(user) != nil {
			continue
		}
		for name := range strings.SplitSeq(m.Annotations[OpenQueuesAnnotation], ",") {
			if queue, exists := im.plan.Queues[queueOf[name].Name]; exists {
				queue.Members = append(queue.Members, user)
				im.plan.Queues[queueOf[name].Name] = queue
			}
		}
	}

	note := func(reason string) { im.Losses = append(im.Losses, cluster.Loss{Subject: "Queues", Reason: reason}) }
	if len(im.own) > 0 {
		note("Those that Allot wrote hold the outcome of a plan: each limit comes back as a maximum in its pool, " +
			"and a draining queue as an open one without members. Max run times and the pools' topologies do not come back.")
	}
	if len(im.own) < len(im.holders) {
		note("Volcano does not say who may submit to a Queue. Add the members to each queue.")
	}
}

// noteTheRest lists the objects, fields and annotations that nothing has read.
func noteTheRest(objects []*manifest.Object) {
	for _, m := range objects {
		switch {
		case m.Is(queueKind):
			m.Spec.Members()
			for field := range m.Spec.Unread() {
				field.Note("`%s` has no equivalent, and is left out.", field.Path)
			}
			noteMetadata(m, "annotation", m.Annotations)
			noteMetadata(m, "label", m.Root.Get("metadata").Get("labels").Texts())
		case m.IsOwn(), m.Is(owned.RoleKind) && m.Name == membersName: // Allot writes it again from the plan
		default:
			m.Note("A plan has nothing for this kind of object, so it is left out.")
		}
	}
}

// noteMetadata lists a Queue's labels or annotations, but for those that are read or that programs keep for themselves.
func noteMetadata(m *manifest.Object, kind string, entries map[string]string) {
	known := []string{hierarchyAnnotation, weightsAnnotation, "volcano.sh/closed-by-parent", corev1.LastAppliedConfigAnnotation, "app.kubernetes.io/managed-by"}
	for _, name := range domain.SortedNames(entries) {
		if !strings.HasPrefix(name, owned.KeyPrefix) && !slices.Contains(known, name) {
			m.Note("The %s `%s` has no equivalent, and is left out.", kind, name)
		}
	}
}
