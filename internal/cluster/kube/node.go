package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

// ReadNodes returns the inventory of the nodes, with the components that the
// nodes themselves reveal. It knows no pods, so nothing is Used.
func ReadNodes(nodes []corev1.Node, resourceSlices []resourcev1.ResourceSlice) domain.Inventory {
	slicesOf := map[string][]*resourcev1.ResourceSlice{}
	for i := range resourceSlices {
		name := sliceNode(&resourceSlices[i])
		slicesOf[name] = append(slicesOf[name], &resourceSlices[i])
	}
	read := make([]domain.Node, len(nodes))
	for i := range nodes {
		read[i] = readNode(&nodes[i], slicesOf[nodes[i].Name])
	}
	return newInventory(read, nil)
}

// readNode never fails: what it cannot read goes into the node's Notes.
func readNode(node *corev1.Node, resourceSlices []*resourcev1.ResourceSlice) domain.Node {
	r := nodeReader{
		node: domain.Node{
			Name:      node.Name,
			Labels:    readLabels(node.Labels),
			Taints:    readTaints(node.Spec.Taints),
			Cordoned:  node.Spec.Unschedulable,
			OwnCordon: hasOwnCordon(node),
			Installed: domain.Amounts{},
			Healthy:   domain.Amounts{},
		},
		annotations: node.Annotations,
		capacity:    node.Status.Capacity,
		offers:      map[domain.Resource]offer{},
	}
	r.node.Ready, r.node.Cause = readReadiness(node.Status.Conditions)
	if sign := virtualSign(r.node); sign != "" {
		r.node.Virtual = true
		r.note("The node is virtual, as %s shows. It stands for a service and not for a machine, so it adds no capacity.", sign)
		return r.node
	}
	r.node.MaxPods = domain.Amount(max(node.Status.Allocatable.Pods().Value(), 0))
	r.readOffers(node.Status)
	if len(resourceSlices) == 0 {
		r.expectCards()
	}
	r.readNVIDIA()
	r.readAMD()
	r.readDRA(resourceSlices)
	r.noteIdleCards()
	for name, rest := range r.offers {
		if !isIgnored(name) {
			r.install(name, rest)
		}
	}
	return r.node
}

// nodeReader moves a node's offers, one kind of card at a time, into its inventory.
type nodeReader struct {
	node        domain.Node
	annotations map[string]string
	capacity    corev1.ResourceList
	offers      map[domain.Resource]offer // those that are not accounted for yet
}

// offer is how much of one resource a node has, and how much of that works.
type offer struct{ installed, healthy domain.Amount }

func (o offer) exists() bool          { return o.installed > 0 }
func (o offer) failed() domain.Amount { return o.installed.Minus(o.healthy) }

func (o offer) scale(numerator, denominator domain.Amount) offer {
	return offer{o.installed.Scale(numerator, denominator), o.healthy.Scale(numerator, denominator)}
}

func (o offer) plus(other offer) offer {
	return offer{o.installed.Plus(other.installed), o.healthy.Plus(other.healthy)}
}

// cards counts the cards behind an offer of parts. One failed part fails its card.
func (o offer) cards(partsPerCard domain.Amount) offer {
	installed := domain.DivideUp(o.installed, partsPerCard)
	return offer{installed, installed.Minus(domain.DivideUp(o.failed(), partsPerCard))}
}

// oneDevice is the offer of a single card or partition.
func oneDevice(healthy bool) offer {
	if healthy {
		return offer{installed: 1, healthy: 1}
	}
	return offer{installed: 1}
}

func (r *nodeReader) readOffers(status corev1.NodeStatus) {
	allocatable := status.Allocatable
	if len(allocatable) == 0 {
		allocatable = status.Capacity // as the API server defaults it
	}
	for name, amount := range r.readAmounts("allocatable", allocatable) {
		r.offers[name] = offer{installed: amount, healthy: amount}
	}
	// The rest of the CPU and memory is the system's; the rest of the devices has failed.
	for name, amount := range r.readAmounts("capacity", status.Capacity) {
		if o := r.offers[name]; isDevice(name) && amount > o.installed {
			r.offers[name] = offer{installed: amount, healthy: o.healthy}
		}
	}
}

func (r *nodeReader) readAmounts(field string, list corev1.ResourceList) domain.Amounts {
	amounts := make(domain.Amounts, len(list))
	for _, key := range slices.Sorted(maps.Keys(list)) {
		name := domain.Resource(key)
		amount, err := toAmount(name, list[key])
		switch {
		case name == domain.GPU || name == domain.SharedGPU || len(validation.IsQualifiedName(string(name))) > 0:
			r.note("The %s of %.80q is left out: a resource cannot have that name.", field, name)
		case err != nil:
			r.note("The %s of %s is left out: it is %v.", field, name, err)
		default:
			add(amounts, name, amount)
		}
	}
	return amounts
}

func (r *nodeReader) offered(name domain.Resource) bool { return r.offers[name].exists() }

// offeredNames lists, in order, the remaining offers whose names match.
func (r *nodeReader) offeredNames(match func(string) bool) []domain.Resource {
	var names []domain.Resource
	for name := range r.offers {
		if match(string(name)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// listed reports whether the node names a resource, be it with none of it.
func (r *nodeReader) listed(name domain.Resource) bool {
	_, has := r.capacity[corev1.ResourceName(name)]
	return has
}

// listedNames lists, in order, those that match.
func (r *nodeReader) listedNames(match func(string) bool) []domain.Resource {
	var names []domain.Resource
	for _, name := range slices.Sorted(maps.Keys(r.capacity)) {
		if match(string(name)) && len(validation.IsQualifiedName(string(name))) == 0 {
			names = append(names, domain.Resource(name))
		}
	}
	return names
}

// take removes an offer, so that it is not counted again under its own name.
func (r *nodeReader) take(name domain.Resource) offer {
	taken := r.offers[name]
	delete(r.offers, name)
	return taken
}

func (r *nodeReader) install(name domain.Resource, o offer) {
	add(r.node.Installed, name, o.installed)
	add(r.node.Healthy, name, o.healthy)
}

// installShared counts cards as their memory.
func (r *nodeReader) installShared(gpus domain.GPUs, cards, memory offer) {
	r.install(domain.SharedGPU, memory)
	r.addCards(gpus, cards)
}

// assumedMemory stands in for a shared card's MiB where nothing tells them.
const assumedMemory = 16 * domain.SharedGiB

// sharedMemory returns the MiB of one shared card. It is never 0, since quotas count such cards by their memory.
func (r *nodeReader) sharedMemory(gpus domain.GPUs) domain.Amount {
	if gpus.MemoryPerCard > 0 {
		return gpus.MemoryPerCard
	}
	memory, basis := assumedMemory, "each is taken to have"
	if own := r.offers[domain.Memory].installed / domain.MiB; own > 0 && unifiedMemory.MatchString(gpus.Model) {
		memory, basis = own, "this model counts as the node's own memory of"
	}
	r.note("The node does not say how much memory its shared cards have, so %s %d MiB. Set the label %s to the MiB of one card.",
		basis, memory, memoryLabel)
	return memory
}

// addCards records physical cards. The first kind that is added describes the node.
func (r *nodeReader) addCards(gpus domain.GPUs, cards offer) {
	if !cards.exists() {
		return
	}
	known := &r.node.GPU
	if known.Cards == 0 {
		*known = gpus
	} else if known.Vendor != gpus.Vendor {
		r.note("The node also has %s cards. They are counted, but the model shown is that of its %s cards.", gpus.Vendor, known.Vendor)
	}
	known.Cards = min(known.Cards.Plus(cards.installed), domain.MaxAmount)
	known.Unhealthy = min(known.Unhealthy.Plus(cards.failed()), known.Cards)
}

func (r *nodeReader) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.node.Notes, note) {
		r.node.Notes = append(r.node.Notes, note)
	}
}

func readReadiness(conditions []corev1.NodeCondition) (ready bool, cause string) {
	for _, condition := range conditions {
		if condition.Type != corev1.NodeReady {
			continue
		}
		if condition.Status == corev1.ConditionTrue {
			return true, ""
		}
		return false, textfile.Storable(cmp.Or(condition.Message, condition.Reason, "The node is not ready."))
	}
	return false, "The node has not reported whether it is ready."
}

// readLabels returns the same map if it is fit to store. Neither is modified afterwards.
func readLabels(labels map[string]string) map[string]string {
	if len(labels) == 0 {
		return nil
	}
	read := make(map[string]string, len(labels))
	for key, value := range labels {
		read[textfile.Storable(key)] = textfile.Storable(value)
	}
	if maps.Equal(read, labels) {
		return labels
	}
	return read
}

func readTaints(taints []corev1.Taint) []domain.Taint {
	var read []domain.Taint
	for _, taint := range taints {
		read = append(read, domain.Taint{Key: textfile.Storable(taint.Key), Value: textfile.Storable(taint.Value), Effect: textfile.Storable(string(taint.Effect))})
	}
	return read
}
