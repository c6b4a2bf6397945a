package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

// The prefixes of a node's labels, which pools select by. Each label has the value "true".
const (
	partitionLabel = "partition.slurm/"
	featureLabel   = "feature.slurm/"
	gpuLabel       = "gpu.slurm/"
)

// machine is a node in Slurm's own terms. Memory is in MiB.
type machine struct {
	line int

	Name  string `json:"name"`
	State words  `json:"state"`
	// Flags are apart from the state only in the JSON of Slurm 22.05.
	Flags      words  `json:"state_flags"`
	Reason     string `json:"reason"`
	Partitions words  `json:"partitions"`
	Features   words  `json:"active_features"`

	CPUs          domain.Amount `json:"cpus"`
	EffectiveCPUs domain.Amount `json:"effective_cpus"`
	UsedCPUs      domain.Amount `json:"alloc_cpus"`
	Memory        domain.Amount `json:"real_memory"`
	SystemMemory  domain.Amount `json:"specialized_memory"`
	UsedMemory    domain.Amount `json:"alloc_memory"`

	GRES     string `json:"gres"`
	GRESUsed string `json:"gres_used"`
	TRES     string `json:"tres"`
	TRESUsed string `json:"tres_used"`
}

func (m machine) node() (domain.Node, error) {
	for _, n := range []domain.Amount{m.CPUs, m.EffectiveCPUs, m.UsedCPUs, m.Memory, m.SystemMemory, m.UsedMemory} {
		if n < 0 || n > domain.MaxAmount/domain.MiB {
			return domain.Node{}, errors.New("has an amount that is negative or too large")
		}
	}
	tracked, trackedErr := parseTRES(m.TRES)
	allocated, allocatedErr := parseTRES(m.TRESUsed)
	if err := cmp.Or(trackedErr, allocatedErr); err != nil {
		return domain.Node{}, fmt.Errorf("has TRES that %w", err)
	}
	installed, unread := parseGRES(m.GRES)
	used, _ := parseGRES(m.GRESUsed)
	for name, n := range tracked { // where both say, GresUsed miscounts shards
		if strings.HasPrefix(name, gresPrefix) {
			installed[name], used[name] = n, allocated[name]
		}
	}
	installed[tresCPU], installed[tresMemory] = cmp.Or(m.EffectiveCPUs, m.CPUs), m.Memory.Minus(m.SystemMemory)
	used[tresCPU], used[tresMemory] = m.UsedCPUs, m.UsedMemory

	node := domain.Node{Name: m.Name, Labels: m.labels()}
	for _, item := range unread {
		node.Notes = append(node.Notes, textfile.Storable(fmt.Sprintf("The GRES `%.60s` could not be read, and is left out.", item)))
	}
	countResources(&node, installed, used, m.Features)
	countSharedCards(&node, installed, used, m.GRESUsed)
	node.Healthy = maps.Clone(node.Installed)
	m.setState(&node)
	return node, nil
}

// labels takes a feature such as "rack=a" as the label that it looks like.
func (m machine) labels() map[string]string {
	labels := map[string]string{}
	for _, feature := range m.Features {
		if key, value, paired := strings.Cut(textfile.Storable(feature), "="); !paired {
			labels[featureLabel+key] = "true"
		} else if !strings.Contains(key, ".slurm/") {
			labels[key] = value
		}
	}
	for _, partition := range m.Partitions {
		labels[partitionLabel+textfile.Storable(partition)] = "true"
	}
	return labels
}
