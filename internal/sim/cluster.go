package sim

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

// cluster is one plan on one set of nodes, in the form that the inner loop
// needs: pointers for names, and slices in the order of resources for amounts.
type cluster struct {
	layout    *kueue.Layout
	resources []domain.Resource
	levels    []*level
	pools     []*pool
	// backlog has the ClusterQueues for which jobs wait.
	backlog []*level
	// failed has those at which Allot has yet to look.
	failed []failure

	// tallies is nil unless a pool has a half-life.
	tallies *tallies

	shapes map[string]*shape
	// sweepAt is the number of shapes at which those without jobs are forgotten.
	sweepAt int
	// These are reused, to spare the garbage collector.
	key    []byte
	search search
}

// pool is the quotas and the nodes of one pool.
type pool struct {
	kueue.PoolLayout
	capacity *domain.PoolCapacity
	index    int
	// weighed are the resources that it divides by recent use.
	weighed []int

	// divisions is by resource, and nil where the pool has none. accounts has the root first.
	divisions []*kueue.Division
	accounts  []*account
	// unmeasured has the accounts whose demand may have changed, and undivided the resources of which it has.
	unmeasured []*account
	undivided  []bool
	// overdrawn is set if shares can pass their ceilings, so that not even a job that borrows can be judged without them.
	overdrawn bool
	// epoch rises with whatever may let a job start that could not before.
	epoch uint64
	// revisit is when a search that was put off is due, or zero.
	revisit time.Time

	nodes []*node
	// changed is a ring of the nodes whose pods have changed, and changes counts all that it has had.
	changed []*node
	changes int
	// unplaced has the jobs that hold quota and wait for nodes.
	unplaced []*job
}

// seesNodes reports whether Kueue finds a job its nodes before it admits it.
func (p *pool) seesNodes() bool { return len(p.Topology) > 0 }

// rebuild lays out the plan afresh, and puts each job back where it is.
func (m *Model) rebuild() {
	jobs := slices.SortedFunc(maps.Values(m.jobs), func(a, b *job) int { return cmp.Compare(a.serial, b.serial) })
	m.recent = m.Recent()
	m.followNodes(jobs)

	var admitted []domain.Job
	admittedBy := map[string]string{}
	for _, j := range jobs {
		if j.Admitted() {
			admitted, admittedBy[j.ID] = append(admitted, j.Job.Job), j.admittedBy
		}
	}
	state := domain.NewState(domain.Cluster{}, m.plan, domain.Inventory{Nodes: m.Nodes()}, admitted)
	m.cluster, m.outdated = newCluster(state, kueue.NewLayout(state, admittedBy, m.protecting)), false

	nodes := map[string]*node{}
	for _, p := range m.pools {
		for _, n := range p.nodes {
			nodes[n.Name] = n
		}
	}
	for _, j := range jobs {
		j.line, j.seats, j.shape = nil, nil, m.shapeOf(j)
		if j.Admitted() {
			j.admittedBy = admittedBy[j.ID]
			m.readmit(j, nodes)
		} else {
			m.enqueue(j)
		}
	}
	for _, j := range jobs { // last, so that they take no named node from under another job
		if len(j.Placed) > 0 && len(j.seats) == 0 {
			j.shape.roomIn(j.account.pool).seat(j)
		}
	}
	m.openTallies(jobs)
}

// followNodes evicts the jobs whose nodes have left, and tells the others which pools theirs are in now.
func (m *Model) followNodes(jobs []*job) {
	pools := domain.AssignNodes(m.plan, m.inventory)
	for _, j := range jobs {
		if !j.Admitted() {
			continue
		}
		pool, lost := domain.SortedNames(j.Charged)[0], false
		placed := slices.Clone(j.Placed)
		for i, on := range placed {
			if on.Node != "" {
				placed[i].Pool = pools[on.Node]
			}
			lost = lost || placed[i].Pool == "" || !m.plan.HasPool(placed[i].Pool)
		}
		if !m.plan.HasPool(pool) && len(placed) > 0 {
			pool = placed[0].Pool
		}
		if lost || !m.plan.HasPool(pool) {
			m.report(Event{Kind: Evicted, Job: &j.Job, Cause: domain.EvictedWithNode})
			m.interrupt(j)
			continue
		}
		j.Placed, j.Charged = placed, map[string]domain.Amounts{pool: j.Requests}
	}
}

// readmit charges a job that was admitted before the cluster was built, and seats the pods whose nodes are known.
func (m *Model) readmit(j *job, nodes map[string]*node) {
	p := m.pools[slices.IndexFunc(m.pools, func(p *pool) bool { return j.Charged[p.capacity.Name] != nil })]
	var home *level
	account := p.accounts[0]
	if i, found := m.layout.ClusterQueue(j.admittedBy); found {
		home = m.levels[i]
		account = cmp.Or(home.accounts[p.index], account)
	}
	m.charge(j, home, account)
	j.straggles = home != nil && !slices.Contains(home.Pools, p.capacity.Name)

	if len(j.Placed) == 0 {
		p.unplaced = append(p.unplaced, j)
	}
	left := j.shape.replicas
	for _, placed := range j.Placed {
		if n := nodes[placed.Node]; placed.Node != "" && left > 0 {
			pods := min(int(placed.Pods), left)
			n.seat(j, pods)
			left, j.straggles = left-pods, j.straggles || n.pool != p || !n.open
		}
	}
}

func newCluster(state *domain.State, layout *kueue.Layout) *cluster {
	c := &cluster{layout: layout, resources: state.Capacity.Resources, shapes: map[string]*shape{}}
	for i, spec := range layout.Levels {
		l := &level{Level: spec, index: i, accounts: make([]*account, len(state.Capacity.Pools))}
		if spec.Parent >= 0 {
			l.parent = c.levels[spec.Parent]
			l.parent.children = append(l.parent.children, l)
		}
		c.levels = append(c.levels, l)
	}
	for _, l := range slices.Backward(c.levels[1:]) {
		l.parent.height = max(l.parent.height, l.height+1)
		l.findTwin()
	}
	for i, capacity := range state.Capacity.Pools {
		p := &pool{PoolLayout: layout.Pool(capacity.Name), capacity: capacity, index: i, undivided: make([]bool, len(c.resources))}
		p.overdrawn = !p.Loss.IsZero()
		for r, resource := range c.resources {
			p.divisions = append(p.divisions, p.Divisions[resource])
			p.undivided[r] = p.divisions[r] != nil
		}
		p.openAccounts(c.levels)
		p.addNodes(c.resources)
		c.pools = append(c.pools, p)
	}
	for _, l := range c.levels {
		for _, name := range l.Pools {
			p := c.pools[slices.IndexFunc(c.pools, func(p *pool) bool { return p.capacity.Name == name })]
			l.preferred = append(l.preferred, l.accounts[p.index])
		}
	}
	return c
}
