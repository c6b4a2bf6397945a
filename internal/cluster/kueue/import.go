package kueue

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/manifest"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
	"github.com/allot-project/allot/internal/textfile"
)

// planKinds are the kinds of Kueue's that say what a plan says.
var planKinds = []*owned.Kind{flavorKind, cohortKind, clusterQueueKind, localQueueKind}

// importer is the reverse of the mapping. ResourceFlavors become pools
// (import_pools.go), and Cohorts and ClusterQueues a tree (import_tree.go) whose
// quotas (import_quotas.go) turn into allocations (import_allocations.go).
type importer struct {
	*manifest.Findings
	inventory domain.Inventory
	plan      domain.Plan
	manifests []*manifest.Object

	flavors map[string]*foundFlavor
	// topologies has those that a flavor names.
	topologies map[*manifest.Object]bool
	// offers is what the nodes of each pool have, as far as they are known.
	offers map[string]domain.Amounts
	// holders has the Cohort or ClusterQueue that each tenant and queue was made from.
	holders map[domain.Holder]*foundHolder
}

// Import turns Kueue's objects into a plan. docs/connecting.md says how.
func (Dialect) Import(files []textfile.File, inventory domain.Inventory) (cluster.Imported, error) {
	im := &importer{
		Findings: &manifest.Findings{}, inventory: inventory, plan: domain.Plan{}.Clone(), topologies: map[*manifest.Object]bool{},
		flavors: map[string]*foundFlavor{}, offers: map[string]domain.Amounts{}, holders: map[domain.Holder]*foundHolder{},
	}
	var err error
	if im.manifests, err = manifest.Read(files, im.Findings, checkObject); err != nil {
		return cluster.Imported{}, err
	}
	im.manifests = slices.DeleteFunc(im.manifests, func(m *manifest.Object) bool { return m.IsOwn() && m.Is(cohortKind) && m.Name == probeName })
	if len(im.all(flavorKind))+len(im.all(cohortKind))+len(im.all(clusterQueueKind)) == 0 {
		return cluster.Imported{}, &textfile.Error{Message: "There is no ResourceFlavor, Cohort or ClusterQueue of Kueue's to import."}
	}

	im.addPools()
	roots := im.growTrees()
	if im.Err != nil {
		return cluster.Imported{}, im.Err
	}
	im.addHolders(roots)
	im.bindNamespaces()
	cluster.SetWeights(im.plan, func(h domain.Holder) domain.Amount { return im.holders[h].weight }, im.noteOn)
	im.fitToNodes()
	im.noteTheRest()
	if im.Err != nil {
		return cluster.Imported{}, im.Err
	}

	return cluster.Imported{Plan: im.plan, Losses: im.Sorted(files)}, nil
}

// checkObject refuses one of Kueue's objects that its API server would.
func checkObject(m *manifest.Object) {
	for _, k := range planKinds {
		if m.Kind != k.Name && strings.EqualFold(m.Kind, k.Name) {
			m.FailAt(m.Root.Get("kind").Line, "The kind is written `%s`.", k.Name)
		}
	}
	if !slices.ContainsFunc(planKinds, m.Is) {
		return
	}
	if _, version, _ := strings.Cut(m.APIVersion, "/"); version != "v1beta1" && version != "v1beta2" {
		m.FailAt(m.Root.Get("apiVersion").Line, "Allot reads Kueue's v1beta1 and v1beta2, not `%s`.", version)
	}
	if m.Kind != localQueueKind.Name {
		m.Namespace = "" // ignored, as by the API server
	}
	m.CheckFields()
}

func (im *importer) all(k *owned.Kind) []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(im.manifests), func(m *manifest.Object) bool { return !m.Is(k) })
}

func (im *importer) noteOn(h domain.Holder, format string, args ...any) {
	im.holders[h].Note(format, args...)
}

func (im *importer) knowsNodes() bool { return len(im.inventory.Nodes) > 0 }

// noteTheRest lists the objects and the fields that nothing has read.
func (im *importer) noteTheRest() {
	for _, m := range im.manifests {
		switch {
		case slices.ContainsFunc(planKinds, m.Is), im.topologies[m]:
			noteMetadata(m)
			m.Spec.Members()
			for field := range m.Spec.Unread() {
				field.Note("`%s` has no equivalent, and is left out.%s", field.Path, consequences[field.Key])
			}
		case m.Is(topologyKind) && !m.IsOwn():
			m.Note("No flavor names it, so it is left out.")
		case m.IsOwn(), m.Is(owned.RoleKind) && m.Name == memberRoleName: // Allot writes it again from the plan
		default:
			m.Note("A plan has nothing for this kind of object, so it is left out.%s", consequences[m.Kind])
		}
	}
}

// noteMetadata lists the labels and annotations, which selectors, policies and other tools may go by.
func noteMetadata(m *manifest.Object) {
	for _, part := range []string{"labels", "annotations"} {
		field := m.Root.Get("metadata").Get(part)
		keys := slices.DeleteFunc(domain.SortedNames(field.Texts()), func(key string) bool {
			return key == corev1.LastAppliedConfigAnnotation || m.IsOwn() && (strings.HasPrefix(key, owned.KeyPrefix) || key == "app.kubernetes.io/managed-by")
		})
		if len(keys) > 0 {
			field.Note("Its %s are left out, so Allot's objects do not have them: %s.", part, domain.ListNames(keys))
		}
	}
}

const noAdmissionChecks = " Jobs in Allot's queues start without any admission check."

// consequences says what follows from leaving out a field or a kind, where that is not plain.
var consequences = map[string]string{
	"admissionChecks":         noAdmissionChecks,
	"admissionChecksStrategy": noAdmissionChecks,
	"AdmissionCheck":          noAdmissionChecks,
	"admissionScope":          " Jobs start by priority and age, whatever their owners have used before.",
	"WorkloadPriorityClass":   " It stays in the cluster, where jobs in Allot's queues can still name it.",
}

// namer gives objects of one kind names that a plan can have.
type namer struct {
	taken cluster.Names
	// kept are the names that are valid as they stand, and so wait for those who have them.
	kept map[string]bool
}

func newNamer(builtIn string, wanted []string) namer {
	n := namer{taken: cluster.Names{builtIn: true}, kept: map[string]bool{}}
	for _, name := range wanted {
		if domain.CheckName(name) == nil && name != builtIn {
			n.taken[name], n.kept[name] = true, true
		}
	}
	return n
}

// name keeps the wanted name if it can, and otherwise notes the one that it gives.
func (n namer) name(m *manifest.Object, wanted string) string {
	if n.kept[wanted] {
		delete(n.kept, wanted)
		return wanted
	}
	name := n.taken.Take(wanted, "")
	m.Note("Its name is taken, or is not one that a plan can have, so it becomes `%s`.", name)
	return name
}
