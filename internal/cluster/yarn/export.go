package yarn

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
)

// settings are properties of one queue, by the part of their names that follows its path.
type settings map[string]string

// exporter writes one plan. A property is Allot's default, unless the import
// kept a value for it, unless the plan has a field for it.
type exporter struct {
	*domain.State
	children  map[string][]domain.Holder
	sizes     sizes
	inAmounts bool
	// written names the pools that the file has capacities for.
	written []string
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
	if root := prefix + domain.RootTenant + "."; len(state.Plan.Queues) == 0 { // YARN refuses a file without a queue
		properties[root+queuesKey], properties[root+"default."+capacityKey], properties[root+"default."+stateKey] = "default", "100", "STOPPED"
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

	if err := checkListed(state.Plan, state.Cluster.Identity); err != nil {
		return nil, err
	}
	if err := ex.size(); err != nil {
		return nil, err
	}
	ex.add("", settings{calculatorKey: dominantCalculator}, ex.pace(), ex.kept[""], ex.calculator(), ex.userApplications())
	ex.addTree(domain.TenantHolder(domain.RootTenant), false)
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

// pace has a round of preemption take back all that is owed. By default it takes a part, which of one card is none.
// A plan that was imported keeps its site's pace.
func (ex *exporter) pace() settings {
	if len(ex.kept) > 0 || !hasThirdResource(ex.Capacity.Installed()) {
		return nil
	}
	return settings{pacePrefix + "natural_termination_factor": "1", pacePrefix + "total_preemption_per_round": "1"}
}

// calculator replaces one that counts memory alone, with which YARN does not start once it has a third resource.
func (ex *exporter) calculator() settings {
	kept := strings.TrimSpace(ex.kept[""][calculatorKey])
	counted := ex.inAmounts || ex.Inventory.Has(domain.JobScheduler) // other nodes may only stand in for YARN's
	if (kept == "" || kept == memoryCalculator) && counted && hasThirdResource(ex.Capacity.Installed()) {
		return settings{calculatorKey: dominantCalculator}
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

// add writes properties. Later layers override earlier ones, and an empty value leaves the property to YARN.
func (ex *exporter) add(namePrefix string, layers ...settings) {
	for _, layer := range layers {
		for key, value := range layer {
			if ex.properties[namePrefix+key] = value; value == "" {
				delete(ex.properties, namePrefix+key)
			}
		}
	}
}

// addTree writes h and all below it. Only under a parent that may use any label may a queue do so too.
func (ex *exporter) addTree(h domain.Holder, underAnyLabel bool) {
	defaults, planned := settings{}, settings{}
	if limit, set := ex.Plan.MaxApplicationsOf(h).Get(); set {
		planned[parallelKey] = strconv.FormatInt(int64(limit), 10)
	}
	var children []domain.Holder
	if h.IsQueue() {
		ex.describeQueue(h, defaults, planned)
	} else {
		children = ex.children[h.Name]
		ex.describeParent(h, planned)
	}
	isRoot := ex.Plan.Parent(h) == ""
	if isRoot {
		ex.describeRoot(defaults, planned)
	} else {
		maps.Copy(planned, ex.capacities(h))
		planned[labelsKey] = ex.labels(h, underAnyLabel)
	}
	ex.add(prefix+pathOf(ex.Plan, h)+".", defaults, ex.keptInItsPools(h), planned)
	for _, child := range children {
		ex.addTree(child, isRoot || planned[labelsKey] == everyone)
	}
}

// capacities has one also for a label that h may not use. A refresh forgets no amount that is merely left out, and would count it on.
func (ex *exporter) capacities(h domain.Holder) settings {
	capacities := settings{}
	for _, pool := range ex.written {
		sized, label := ex.sizes[h][pool], labelOf(ex.Plan, pool)
		capacities[inPartition(label, capacityKey)], capacities[inPartition(label, maximumKey)] = cmp.Or(sized.capacity, "0"), sized.maximum
	}
	return capacities
}

// keptInItsPools leaves out what was kept for another label, since any property of a label opens that label to h.
func (ex *exporter) keptInItsPools(h domain.Holder) settings {
	kept := maps.Clone(ex.kept[h.Key()])
	maps.DeleteFunc(kept, func(key, _ string) bool {
		label, ok := labelIn(key)
		return ok && !ex.usesLabel(h, label)
	})
	return kept
}

func (ex *exporter) usesLabel(h domain.Holder, label string) bool {
	if ex.Plan.Parent(h) == "" {
		return slices.ContainsFunc(ex.children[h.Name], func(child domain.Holder) bool { return ex.usesLabel(child, label) })
	}
	for pool := range ex.Plan.AllocationsOf(h) {
		if labelOf(ex.Plan, pool) == label {
			return true
		}
	}
	return false
}

func (ex *exporter) describeRoot(defaults, planned settings) {
	defaults[submittersKey], defaults[adminsKey] = nobody, nobody // either would admit to every queue
	for _, pool := range ex.Capacity.Pools {
		label := labelOf(ex.Plan, pool.Name)
		if label != "" && slices.Contains(ex.written, pool.Name) {
			defaults[inPartition(label, capacityKey)] = "100"
		}
		for _, h := range ex.members(domain.RootTenant, pool.Name) {
			if key := inPartition(label, maximumKey); ex.inAmounts && planned[key] == "" && ex.sizes[h][pool.Name].maximum != "" {
				planned[key] = rootMaximum(ex.Plan, pool)
			}
		}
	}
}

func (ex *exporter) describeParent(h domain.Holder, planned settings) {
	var names []string
	for _, child := range ex.children[h.Name] {
		names = append(names, nameOf(ex.Plan, child))
		if child.IsQueue() && ex.Plan.Queues[child.Name].Priority > 0 {
			planned[orderingKey] = byPriority
		}
	}
	slices.Sort(names)
	planned[queuesKey] = strings.Join(names, ",")
	if isStopped(ex.kept[h.Key()][stateKey]) && ex.runs(h) {
		planned[stateKey] = "RUNNING" // YARN refuses a running queue under a stopped one
	}
}

func (ex *exporter) describeQueue(h domain.Holder, defaults, planned settings) {
	q := ex.Plan.Queues[h.Name]
	planned[submittersKey], planned[stateKey] = accessList(q, ex.Cluster.Identity, ex.kept[h.Key()][submittersKey]), "RUNNING"
	if q.State == domain.QueueDraining {
		planned[stateKey] = "STOPPED"
	}
	if ex.Plan.IsHeld(h.Name) {
		planned[parallelKey] = "0"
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
	planned[defaultLabelKey] = ex.defaultLabel(h)
	ex.describeLimits(h, defaults, planned)
}

// defaultLabel is that of the queue's first pool. Without an order of pools, the nearest kept one counts, if the queue may use it.
func (ex *exporter) defaultLabel(h domain.Holder) string {
	q, kept := ex.Plan.Queues[h.Name], ex.kept[h.Key()][defaultLabelKey]
	for tenant := range ex.Plan.Ancestors(h) {
		kept = cmp.Or(kept, ex.kept[domain.TenantHolder(tenant).Key()][defaultLabelKey])
	}
	if kept != "" && len(q.PoolOrder) == 0 && ex.usesLabel(h, strings.TrimSpace(kept)) {
		return kept
	}
	if pools := q.Pools(); len(pools) > 0 && pools[0] != domain.DefaultPool {
		return labelOf(ex.Plan, pools[0])
	}
	if kept != "" {
		return nobody // or it would be inherited
	}
	return ""
}

func (ex *exporter) labels(h domain.Holder, underAnyLabel bool) string {
	var labels []string
	for _, pool := range domain.SortedNames(ex.Plan.AllocationsOf(h)) {
		if label := labelOf(ex.Plan, pool); label != "" {
			labels = append(labels, label)
		}
	}
	if underAnyLabel && ex.kept[h.Key()][labelsKey] != "" && len(labels) == len(ex.Plan.PoolNames())-1 {
		return everyone
	}
	return cmp.Or(strings.Join(labels, ","), nobody)
}
