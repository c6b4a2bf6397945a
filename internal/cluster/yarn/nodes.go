package yarn

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

const howToList = "Save the list with: curl -H 'Accept: application/json' RESOURCEMANAGER:8088/ws/v1/cluster/nodes > nodes.json"

var nodeStates = []string{"NEW", "RUNNING", "UNHEALTHY", "DECOMMISSIONING", "DECOMMISSIONED", "LOST", "REBOOTED", "SHUTDOWN"}

type nodesReply[T any] struct {
	Nodes struct {
		List []T `json:"node"`
	} `json:"nodes"`
}

// nodeReply is a NodeManager as the ResourceManager reports it.
type nodeReply struct {
	ID           string   `json:"id"`
	Host         string   `json:"nodeHostName"`
	Heard        int64    `json:"lastHealthUpdate"`
	Rack         string   `json:"rack"`
	State        string   `json:"state"`
	HealthReport string   `json:"healthReport"`
	Labels       []string `json:"nodeLabels"`

	Total     resourceReply `json:"totalResource"`
	Used      resourceReply `json:"usedResource"`
	Available resourceReply `json:"availableResource"`
	// Hadoop 2 has only these.
	UsedMemory      int64 `json:"usedMemoryMB"`
	AvailableMemory int64 `json:"availMemoryMB"`
	UsedCores       int64 `json:"usedVirtualCores"`
	AvailableCores  int64 `json:"availableVirtualCores"`
}

type resourceReply struct {
	Memory int64 `json:"memory"`
	Cores  int64 `json:"vCores"`
	Others struct {
		List []struct {
			Name  string `json:"name"`
			Value int64  `json:"value"`
		} `json:"resourceInformation"`
	} `json:"resourceInformations"`
}

func (reply resourceReply) amounts() domain.Amounts {
	amounts := domain.Amounts{}
	set := func(r domain.Resource, value int64) {
		if value > 0 { // what is available is negative on a node that has shrunk
			amounts[r] = min(domain.Amount(value).Times(unitOf(r)), domain.MaxAmount)
		}
	}
	for _, other := range reply.Others.List {
		set(resourceNamed(textfile.Storable(other.Name)), other.Value)
	}
	set(domain.Memory, reply.Memory)
	set(domain.CPU, reply.Cores)
	return amounts
}

// ReadNodes reads the ResourceManager's reply to /ws/v1/cluster/nodes.
func (Dialect) ReadNodes(file textfile.File) (domain.Inventory, error) {
	text, err := file.SparseText(",")
	if err != nil {
		return domain.Inventory{}, err
	}
	listed, err := decodeNodes[struct{}](file, text) // which take no memory
	if err := cmp.Or(err, file.CheckCount(len(listed), domain.MaxNodes, "nodes")); err != nil {
		return domain.Inventory{}, err
	}
	entries, err := decodeNodes[nodeReply](file, text)
	if err != nil {
		return domain.Inventory{}, err
	}
	if len(entries) == 0 {
		return domain.Inventory{}, file.Errorf(0, "The file lists no nodes of YARN's. %s", howToList)
	}

	return inventoryFrom(file, entries)
}

// withoutFormerSelves drops the entries that NodeManagers have left behind on other ports. By default, each start takes a new one.
func withoutFormerSelves(entries []nodeReply) []nodeReply {
	latest := map[string]nodeReply{}
	for _, entry := range entries {
		if other, has := latest[entry.Host]; !has || other.hasLeft() && (!entry.hasLeft() || entry.Heard > other.Heard) {
			latest[entry.Host] = entry
		}
	}
	return slices.DeleteFunc(entries, func(entry nodeReply) bool {
		return entry.Host != "" && entry.hasLeft() && latest[entry.Host].ID != entry.ID
	})
}

func (reply nodeReply) hasLeft() bool {
	return slices.Contains([]string{"DECOMMISSIONED", "LOST", "REBOOTED", "SHUTDOWN"}, reply.State)
}

func inventoryFrom(file textfile.File, entries []nodeReply) (domain.Inventory, error) {
	inventory := domain.Inventory{Components: []domain.Component{Dialect{}.Info().Component()}}
	entries, onHost := withoutFormerSelves(entries), map[string]int{}
	for _, entry := range entries {
		onHost[entry.Host]++
	}
	for i, entry := range entries {
		if entry.ID == "" || domain.CheckText(entry.ID) != nil {
			return domain.Inventory{}, file.Errorf(0, "Node %d of the list has no `id`, or one that is not text.", i+1)
		}
		if !slices.Contains(nodeStates, entry.State) {
			return domain.Inventory{}, file.Errorf(0, "The node `%s` has no `state`, or none of YARN's: %s.", entry.ID, strings.Join(nodeStates, ", "))
		}
		node := entry.node()
		if entry.Host != "" && onHost[entry.Host] == 1 { // unlike the ID, it outlasts a restart
			node.Name = textfile.Storable(entry.Host)
		}
		if entry.State == "RUNNING" && (node.Installed[domain.Memory] == 0) != (node.Installed[domain.CPU] == 0) {
			return domain.Inventory{}, file.Errorf(0, "The node `%s` has only one of `memory` and `vCores`, but YARN reports both. %s", entry.ID, howToList)
		}
		inventory.Nodes = append(inventory.Nodes, node)
	}
	slices.SortStableFunc(inventory.Nodes, func(a, b domain.Node) int { return cmp.Compare(a.Name, b.Name) })
	for i, node := range inventory.Nodes {
		if i > 0 && inventory.Nodes[i-1].Name == node.Name {
			return domain.Inventory{}, file.Errorf(0, "The file lists the node `%s` twice.", node.Name)
		}
	}
	if slices.ContainsFunc(inventory.Nodes, func(n domain.Node) bool { return n.GPU.Cards > 0 }) {
		inventory.Components = append(inventory.Components, domain.Component{Kind: domain.GPUManager, Name: "YARN GPU plugin"})
	}
	return inventory, nil
}

func decodeNodes[T any](file textfile.File, text []byte) ([]T, error) {
	var reply nodesReply[T]
	err := json.Unmarshal(text, &reply)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, file.Errorf(textfile.LineAt(text, syntax.Offset), "The file is not valid JSON: %v. %s", syntax, howToList)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, file.Errorf(textfile.LineAt(text, mismatch.Offset), "The value of `%s` has the wrong type. %s", cmp.Or(mismatch.Field, "nodes"), howToList)
	}
	return reply.Nodes.List, err
}

func (reply nodeReply) node() domain.Node {
	reply.Used.Memory, reply.Used.Cores = cmp.Or(reply.Used.Memory, reply.UsedMemory), cmp.Or(reply.Used.Cores, reply.UsedCores)
	reply.Available.Memory = cmp.Or(reply.Available.Memory, reply.AvailableMemory)
	reply.Available.Cores = cmp.Or(reply.Available.Cores, reply.AvailableCores)
	node := domain.Node{Name: reply.ID, Labels: map[string]string{}, Used: reply.Used.amounts(), Installed: reply.Total.amounts()}
	if len(node.Installed) == 0 {
		node.Installed = reply.Available.amounts()
		node.Installed.Add(node.Used)
	}
	node.Healthy = maps.Clone(node.Installed)
	if cards := node.Installed[domain.GPU]; cards > 0 {
		node.GPU = domain.GPUs{Cards: cards}
	}
	if len(reply.Labels) > 0 {
		node.Labels[PartitionLabel] = textfile.Storable(reply.Labels[0]) // a node has one at most
	}
	if rack := strings.Trim(reply.Rack, "/"); rack != "" {
		node.Labels["yarn.io/rack"] = textfile.Storable(rack)
	}

	switch reply.State {
	case "RUNNING":
		node.Ready = true
	case "DECOMMISSIONING":
		node.Ready, node.Cordoned = true, true
	case "DECOMMISSIONED", "SHUTDOWN": // gone on purpose, so nothing is missing
		node.Cordoned, node.Installed, node.Healthy, node.GPU = true, domain.Amounts{}, domain.Amounts{}, domain.GPUs{}
		fallthrough
	default:
		node.Cause = textfile.Storable(strings.TrimSuffix(reply.State+": "+reply.HealthReport, ": "))
	}
	return node
}
