package yarn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/textfile"
)

const keptAsItIs = "Allot has no field for it, and writes it back for YARN as it is."

// importer turns one configuration into a plan.
type importer struct {
	cluster.Imported
	inventory domain.Inventory
	root      *queue
	kept      domain.Unmodelled
	// pools has the pool of each node label, and of none.
	pools map[string]string
	// namesGPU is set if any capacity has an amount of GPUs.
	namesGPU bool
	// countsCores is set if YARN is known to count more than memory.
	countsCores bool
	// global has the properties of no queue.
	global map[string]property
}

// Import reads capacity-scheduler.xml, or the reply of /ws/v1/cluster/scheduler-conf. Of several
// files, later ones override earlier ones, as in Hadoop.
func (Dialect) Import(files []textfile.File, inventory domain.Inventory) (cluster.Imported, error) {
	im := importer{inventory: inventory, kept: domain.Unmodelled{}, pools: map[string]string{"": domain.DefaultPool}}
	im.Plan, im.ClusterNames = domain.Plan{}.Clone(), true
	im.Plan.Unmodelled[Kind] = im.kept

	var err error
	if im.global, err = im.read(files); err == nil {
		im.root, err = growTree(im.global)
	}
	if err != nil {
		return cluster.Imported{}, err
	}
	if len(im.root.children) == 0 {
		return cluster.Imported{}, textfile.File{}.Errorf(0, "The configuration has no queues: it lacks `%sroot.queues`.", prefix)
	}
	if err := cmp.Or(im.addPools(), im.addHolders()); err != nil {
		return cluster.Imported{}, err
	}
	if err := im.addAllocations(); err != nil {
		return cluster.Imported{}, err
	}
	im.takeDefaultLabels()
	im.keepTheRest()
	slices.SortFunc(im.Losses, func(a, b cluster.Loss) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Reason, b.Reason))
	})
	return im.Imported, nil
}

// lose lists a property. It takes the place of another, and a subject, for what the file leaves unsaid.
func (im *importer) lose(p property, format string, args ...any) {
	im.loseAt(p, strings.TrimPrefix(p.name, prefix), format, args...)
}

func (im *importer) loseAt(p property, subject, format string, args ...any) {
	im.Losses = append(im.Losses, cluster.Loss{File: p.file.Name, Line: p.line, Subject: subject, Reason: fmt.Sprintf(format, args...)})
}

func (im *importer) read(files []textfile.File) (map[string]property, error) {
	byName := map[string]property{}
	for _, file := range files {
		properties, err := readProperties(file)
		if err != nil {
			return nil, err
		}
		for _, p := range properties {
			if p.value == "" || strings.HasPrefix(p.name, allotPrefix) { // Hadoop skips an empty value
				continue
			}
			if earlier, twice := byName[p.name]; twice {
				im.lose(earlier, "It is set again at line %d, and the later value counts.", p.line)
			}
			byName[p.name] = p
		}
		if i := slices.IndexFunc(properties, func(p property) bool { return p.described }); i >= 0 {
			im.loseAt(properties[i], "Descriptions", "Only names and values are kept: no comments, `<description>` or `<final>`.")
		}
	}
	return byName, nil
}

// addPools makes a pool of each node label that a queue names, or a node has.
func (im *importer) addPools() error {
	names := cluster.Names{domain.DefaultPool: true}
	add := func(label string) {
		im.pools[label] = names.Take(label, "label")
		im.Plan.PutPool(im.pools[label], domain.Pool{Selector: PartitionLabel + "=" + label})
	}
	for q := range im.root.all() {
		named := map[string]property{}
		if list, set := q.properties[labelsKey]; set && q.parent != nil {
			q.labels = splitList(list.value)
			for _, label := range q.labels {
				named[label] = list
			}
			q.take(labelsKey)
		} else if q.parent != nil {
			q.labels = q.parent.labels
		}
		for key, p := range q.properties {
			if label, ok := labelIn(key); ok {
				named[label] = p
			}
		}
		for _, label := range domain.SortedNames(named) {
			switch {
			case label == everyone || im.pools[label] != "":
			case !plainName.MatchString(label):
				return named[label].errorf("names the label `%.70s`, but a label can hold only letters, digits, `_` and `-`.", label)
			default:
				add(label)
			}
		}
	}
	for _, node := range im.inventory.Nodes {
		if label := node.Labels[PartitionLabel]; im.pools[label] == "" && plainName.MatchString(label) {
			add(label)
		}
	}
	return nil
}

// addHolders makes a tenant of each parent, and a queue of each leaf.
func (im *importer) addHolders() error {
	tenants, queues := cluster.Names{domain.RootTenant: true}, cluster.Names{}
	im.root.holder = domain.TenantHolder(domain.RootTenant)
	for q := range im.root.all() {
		if q.parent == nil {
			continue
		}
		var err error
		if len(q.children) > 0 {
			q.holder = domain.TenantHolder(tenants.Take(q.name, q.parent.name))
			err = im.addTenant(q)
		} else {
			q.holder = domain.QueueHolder(queues.Take(q.name, q.parent.name))
			err = im.addQueue(q)
		}
		if err != nil {
			return err
		}
		if slices.Contains(q.labels, everyone) { // which also covers labels to come
			im.kept[keptKey(q.holder, labelsKey)] = everyone
		}
		if q.holder.Name != q.name {
			im.kept[spellingKey(q.holder.Key())] = q.name
			im.loseAt(q.listed, q.path, "It is %s in Allot, and keeps its name in YARN.", q.holder)
		}
	}
	return nil
}

func (im *importer) addTenant(q *queue) error {
	applications, err := takeNumber(q, parallelKey, 1, domain.MaxApplications)
	im.Plan.PutTenant(q.holder.Name, domain.Tenant{Parent: q.parent.holder.Name, MaxApplications: applications})
	return err
}

func (im *importer) addQueue(q *queue) error {
	leaf := domain.NewQueue()
	leaf.Tenant = q.parent.holder.Name
	leaf.Members, leaf.Groups = im.takeSubmitters(q)
	if len(im.inventory.Nodes) == 0 || im.inventory.Has(domain.GPUManager) {
		delete(leaf.Quota, domain.GPU)
	}
	if p, set := q.take(stateKey); set {
		switch strings.ToUpper(strings.TrimSpace(p.value)) {
		case "RUNNING":
		case "STOPPED":
			leaf.State = domain.QueueDraining
		default:
			return p.errorf("must be `RUNNING` or `STOPPED`.")
		}
	}
	for above := q.parent; above != nil; above = above.parent {
		if isStopped(above.properties[stateKey].value) {
			leaf.State = domain.QueueDraining
		}
	}
	if leaf.State == domain.QueueOpen && strings.TrimSpace(q.properties[parallelKey].value) == "0" {
		leaf.State = domain.QueueHeld
		q.take(parallelKey)
	}
	applications, err := takeNumber(q, parallelKey, 1, domain.MaxApplications)
	priority, priorityErr := takePriority(q)
	lifetime, lifetimeErr := takeNumber(q, lifetimeKey, 1, int(domain.MaxDuration))
	rank, _ := priority.Get()
	seconds, _ := lifetime.Get()
	leaf.MaxApplications, leaf.Priority, leaf.MaxRunTime = applications, int(rank), domain.Duration(seconds)
	im.Plan.PutQueue(q.holder.Name, leaf)
	return cmp.Or(err, priorityErr, lifetimeErr)
}

func isStopped(state string) bool { return strings.EqualFold(strings.TrimSpace(state), "STOPPED") }

// takeNumber leaves a number that is outside Allot's range among the unmodelled properties.
func takeNumber(q *queue, key string, least, most int) (domain.Limit, error) {
	p, set := q.properties[key]
	number, err := strconv.Atoi(strings.TrimSpace(p.value))
	switch {
	case set && errors.Is(err, strconv.ErrSyntax):
		return domain.Limit{}, p.errorf("must be a whole number.")
	case err != nil || number < least || number > most:
		return domain.Limit{}, nil //nolint:nilerr // absent or too large, and YARN's to judge
	}
	q.take(key)
	return domain.LimitOf(domain.Amount(number)), nil
}

// takePriority leaves one among the unmodelled properties that has no effect, which an export would give it.
func takePriority(q *queue) (domain.Limit, error) {
	if strings.TrimSpace(q.parent.nearest(orderingKey).value) != byPriority {
		return domain.Limit{}, nil
	}
	return takeNumber(q, priorityKey, 0, domain.MaxPriority)
}

// takeDefaultLabels puts first the pool where each queue's applications go that name no label.
func (im *importer) takeDefaultLabels() {
	defaults := map[*queue]property{}
	for q := range im.root.all() {
		p, set := q.properties[defaultLabelKey]
		if !set && q.parent != nil && len(domain.Without(q.parent.labels, q.labels)) == 0 { // only then is it inherited
			p = defaults[q.parent]
		}
		if defaults[q] = p; !q.holder.IsQueue() {
			continue
		}
		q.take(defaultLabelKey)
		leaf, pool := im.Plan.Queues[q.holder.Name], im.pools[strings.TrimSpace(p.value)]
		switch pools := leaf.Pools(); {
		case len(pools) == 0 || pools[0] == pool && (len(pools) == 1 || q.nearest(defaultLabelKey).value == ""):
		case slices.Contains(pools, pool):
			leaf.PoolOrder = []string{pool}
			im.Plan.PutQueue(q.holder.Name, leaf)
		default:
			im.loseAt(q.listed, q.path, "Applications that name no label cannot run where they go. They will go to pool `%s`.", pools[0])
		}
	}
}

// keepTheRest keeps the properties that are left. Where the file relies on a
// default of YARN's that an export would change, it keeps that default too.
func (im *importer) keepTheRest() {
	for name, p := range im.global {
		im.kept[name] = p.value
		im.lose(p, keptAsItIs)
	}
	pin := func(q *queue, key, value, reason string) {
		if _, set := im.kept[key]; !set {
			im.kept[key] = value
			im.loseAt(q.listed, q.path, "%s", reason)
		}
	}
	if !im.countsCores {
		pin(im.root, calculatorKey, "", "Without `resource-calculator`, here or in `yarn-site.xml`, YARN counts memory alone and enforces no amount of vCores.")
	}
	for q := range im.root.all() {
		isFree := im.takeOwnDefaults(q)
		for key, p := range q.properties {
			im.keep(q, key, p)
		}
		switch {
		case q.parent == nil:
			for _, key := range []string{submittersKey, adminsKey} {
				pin(q, keptKey(q.holder, key), everyone, "Without `"+key+"` here, YARN lets everyone submit to every queue.")
			}
		case q.holder.IsQueue() && !isFree:
			factor := cmp.Or(strings.TrimSpace(im.global[prefix+userLimitKey].value), "1")
			pin(q, keptKey(q.holder, userLimitKey), "", "Its `user-limit-factor` stays "+factor+": YARN limits each user, and the number of applications, by the queue's minimum.")
		}
	}
}

func (im *importer) keep(q *queue, key string, p property) {
	label, ofLabel := labelIn(key)
	if _, uses := im.Plan.AllocationsOf(q.holder)[im.pools[label]]; uses || !ofLabel || q.parent == nil {
		im.kept[keptKey(q.holder, key)] = p.value
		im.lose(p, keptAsItIs)
	} else if key != inPartition(label, capacityKey) || q.mayUse(label) {
		im.lose(p, "Nothing of this queue runs under the label, so it is left out.")
	}
}

// countsAll reports whether YARN is known to count more than memory. With a third resource it must.
func (im *importer) countsAll() bool {
	named := strings.TrimSpace(im.global[calculatorKey].value)
	return im.namesGPU || named != "" && named != memoryCalculator || hasThirdResource(domain.Total(im.inventory.Nodes).Installed)
}

// takeOwnDefaults drops what an export works out anew, and reports whether q is a queue that one has freed of YARN's derived limits.
func (im *importer) takeOwnDefaults(q *queue) bool {
	isFree := q.holder.IsQueue() && q.properties[userLimitKey].value == anyMultiple
	for key, p := range q.properties {
		label, _ := labelIn(key)
		var own bool
		switch key {
		case inPartition(label, capacityKey):
			own = q.parent == nil // which has all of every pool
		case inPartition(label, maximumKey):
			if own = q.parent == nil && strings.Contains(p.value, "["); own && !strings.HasPrefix(p.value, fmt.Sprintf("[memory=%d,", unbounded)) {
				im.lose(p, "In Allot `root` has all of a pool. Give its tenants and queues the maximum.")
			}
		case userLimitKey:
			own = isFree
		case applicationsKey:
			own = isFree && p.value == applicationsOfAll(im.kept)
		case inPartition(label, mastersKey):
			own = isFree && (label != "" || p.value == formatFloat(mastersShare))
		}
		if own {
			q.take(key)
		}
	}
	return isFree
}
