package yarn

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/allot-project/allot/domain"
)

// settings are properties of one queue, by the part of their names that follows its path.
type settings map[string]string

// exporter writes one plan. A property is Allot's default, unless the import
// kept a value for it, unless the plan has a field for it.
type exporter struct {
	*domain.State
	children   map[string][]domain.Holder
	capacities capacities
	// kept has the unmodelled properties by Holder.Key, and under "" those of no queue.
	kept       map[string]settings
	properties map[string]string
}

// Manifests returns capacity-scheduler.xml.
func (Dialect) Manifests(_ context.Context, state *domain.State) ([]byte, error) {
	properties, err := planProperties(state)
	if err != nil {
		return nil, err
	}
	return writeProperties(properties)
}

// planProperties returns the whole configuration of the Capacity Scheduler for a plan, by the properties' full names.
func planProperties(state *domain.State) (map[string]string, error) {
	ex := exporter{State: state, children: state.Plan.Children(), kept: sortKept(state.Plan.Unmodelled[Kind]), properties: map[string]string{}}
	for tenant := range state.Plan.Tenants {
		ex.children[tenant] = slices.DeleteFunc(ex.children[tenant], ex.hasNoQueues)
	}
	ex.children[domain.RootTenant] = slices.DeleteFunc(ex.children[domain.RootTenant], ex.hasNoQueues)

	err := checkListed(state.Plan, state.Cluster.Identity)
	if err != nil {
		return nil, err
	}
	if ex.capacities, err = newCapacities(state, ex.children); err != nil {
		return nil, err
	}
	ex.add("", settings{calculatorKey: dominantCalculator}, ex.kept[""], ex.calculator())
	ex.addTree(domain.TenantHolder(domain.RootTenant))
	return ex.properties, nil
}

// hasNoQueues finds the tenants that are left out, because YARN would take them for queues.
func (ex *exporter) hasNoQueues(h domain.Holder) bool {
	return !h.IsQueue() && !slices.ContainsFunc(ex.children[h.Name], func(child domain.Holder) bool { return !ex.hasNoQueues(child) })
}

// runs reports whether the queue, or any under the tenant, takes new applications.
func (ex *exporter) runs(h domain.Holder) bool {
	if h.IsQueue() {
		return ex.Plan.Queues[h.Name].State != domain.QueueDraining
	}
	return slices.ContainsFunc(ex.children[h.Name], ex.runs)
}

// calculator replaces an imported one that counts memory alone, once the file has amounts of GPUs.
func (ex *exporter) calculator() settings {
	for _, figures := range ex.capacities {
		for _, value := range figures {
			if strings.Contains(value, resourceName(ex.Plan, domain.GPU)+"=") && strings.TrimSpace(ex.kept[""][calculatorKey]) == memoryCalculator {
				return settings{calculatorKey: dominantCalculator}
			}
		}
	}
	return nil
}

func sortKept(unmodelled domain.Unmodelled) map[string]settings {
	kept := map[string]settings{}
	for key, value := range unmodelled {
		owner := ""
		if parts := strings.SplitN(key, "/", 3); strings.HasPrefix(key, spellingKey("")) {
			continue
		} else if len(parts) == 3 && (parts[0] == string(domain.KindQueue) || parts[0] == string(domain.KindTenant)) {
			owner, key = parts[0]+"/"+parts[1], parts[2]
		}
		if kept[owner] == nil {
			kept[owner] = settings{}
		}
		kept[owner][key] = value
	}
	return kept
}

// add writes properties. Later layers override earlier ones.
func (ex *exporter) add(namePrefix string, layers ...settings) {
	for _, layer := range layers {
		for key, value := range layer {
			ex.properties[namePrefix+key] = value
		}
	}
}

func (ex *exporter) addTree(h domain.Holder) {
	defaults, planned := settings{}, settings{}
	if limit, set := ex.Plan.MaxApplicationsOf(h).Get(); set {
		planned[parallelKey] = strconv.FormatInt(int64(limit), 10)
	}
	var children []domain.Holder
	if h.IsQueue() {
		ex.describeQueue(h, defaults, planned)
	} else {
		children = ex.children[h.Name]
		ex.describeParent(children, defaults, planned)
		if isStopped(ex.kept[h.Key()][stateKey]) && ex.runs(h) {
			planned[stateKey] = "RUNNING" // YARN refuses a running queue under a stopped one
		}
	}
	if ex.Plan.Parent(h) == "" {
		defaults[submittersKey], defaults[adminsKey] = nobody, nobody // either would admit to every queue
		for _, pool := range ex.Plan.PoolNames()[1:] {                // all but the default one
			defaults[inPartition(labelOf(ex.Plan, pool), capacityKey)] = "100"
		}
	} else {
		planned[labelsKey] = ex.labels(h)
	}
	ex.add(prefix+pathOf(ex.Plan, h)+".", defaults, ex.kept[h.Key()], planned, ex.capacities[h])
	for _, child := range children {
		ex.addTree(child)
	}
}

func (ex *exporter) describeParent(children []domain.Holder, defaults, planned settings) {
	names := make([]string, len(children))
	for i, child := range children {
		names[i] = nameOf(ex.Plan, child)
		if child.IsQueue() && ex.Plan.Queues[child.Name].Priority > 0 {
			defaults["ordering-policy"] = "priority-utilization"
		}
	}
	slices.Sort(names)
	planned[queuesKey] = strings.Join(names, ",")
}

func (ex *exporter) describeQueue(h domain.Holder, defaults, planned settings) {
	q := ex.Plan.Queues[h.Name]
	defaults[userLimitKey] = "-1" // or each user is held to the minimum
	planned[submittersKey], planned[stateKey] = accessList(q, ex.Cluster.Identity, ex.kept[h.Key()][submittersKey]), "RUNNING"
	switch q.State {
	case domain.QueueDraining:
		planned[stateKey] = "STOPPED"
	case domain.QueueHeld:
		planned[parallelKey] = "0"
	case domain.QueueOpen:
	}
	if limit := int(q.MaxRunTime); limit > 0 {
		planned[lifetimeKey] = strconv.Itoa(limit)
		if usual, _ := strconv.Atoi(strings.TrimSpace(ex.kept[h.Key()][usualLifetimeKey])); usual > limit { // YARN would refuse the file
			planned[usualLifetimeKey] = planned[lifetimeKey]
		}
	}
	if q.Priority > 0 {
		planned[priorityKey] = strconv.Itoa(q.Priority)
	}

	pools := q.Pools()
	if len(pools) == 0 {
		return
	}
	if label := labelOf(ex.Plan, pools[0]); len(q.PoolOrder) > 0 {
		planned[defaultLabelKey] = cmp.Or(label, nobody)
	} else if label != "" {
		defaults[defaultLabelKey] = label
	}
	allocation := q.Allocations[pools[0]]
	usual, _ := allocation.PolicyFor(domain.DefaultUser)
	for user, policy := range allocation.Policies {
		if policy.Weight != usual.Weight {
			ratio := decimal.NewFromInt(int64(policy.Weight)).DivRound(decimal.NewFromInt(int64(max(usual.Weight, 1))), 3)
			planned["user-settings."+ex.Cluster.Identity.User(user)+".weight"] = ratio.String()
		}
	}
}

func (ex *exporter) labels(h domain.Holder) string {
	var labels []string
	for _, pool := range domain.SortedNames(ex.Plan.AllocationsOf(h)) {
		if label := labelOf(ex.Plan, pool); label != "" {
			labels = append(labels, label)
		}
	}
	if kept := ex.kept[h.Key()][labelsKey]; kept != "" && len(labels) == len(ex.Plan.PoolNames())-1 {
		return kept
	}
	return cmp.Or(strings.Join(labels, ","), nobody)
}
