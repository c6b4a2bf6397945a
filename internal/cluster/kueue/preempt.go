package kueue

import (
	"cmp"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// level is a Cohort or ClusterQueue while Kueue's classic preemption is played through for one job.
type level struct {
	parent *level
	// claims has one for each resource that the job asks for.
	claims []*claim
	// load is what counts against each share: all that runs below, and what stands reserved there.
	load []domain.Amount
	// own is set on the way from the job's ClusterQueue to the root, and
	// entitled if a level further down that way has room for the job in its share.
	own, entitled bool
}

// held is what the level's parent has to count for it.
func (l *level) held(i int) domain.Amount { return max(l.load[i], l.claims[i].reserved) }

// charge changes the load of a resource, and that of the levels above.
func (l *level) charge(i int, change domain.Amount) {
	before := l.held(i)
	if l.load[i] += change; l.parent != nil {
		l.parent.charge(i, l.held(i)-before)
	}
}

// borrows reports whether the level is above its share of any of some resources.
func (l *level) borrows(resources []int) bool {
	return slices.ContainsFunc(resources, func(i int) bool { return l.load[i] > l.claims[i].share })
}

// overflows reports whether the level, or one above it, is beyond what it may borrow of a resource.
func (l *level) overflows(i int) bool {
	return l != nil && (l.load[i] > max(l.claims[i].ceiling, l.claims[i].share) || l.parent.overflows(i))
}

// contest is one pool with one more job charged to it.
type contest struct {
	pool *pool
	// resources are those that the job asks for, and all has their indices.
	resources []domain.Resource
	all       []int
	// levels has those that were asked for, and the root's.
	levels map[*branch]*level
	home   *level
}

// contestFor returns nil for a job that asks for what the pool does not have, or for protection that it does not get.
func (f *forecast) contestFor(job domain.Job, pool string) *contest {
	s := &contest{pool: f.pools[pool], levels: map[*branch]*level{}}
	for _, r := range domain.SortedResources(job.Requests) {
		if job.Requests[r] > 0 {
			s.resources, s.all = append(s.resources, r), append(s.all, len(s.all))
		}
	}
	home := f.home(job, pool)
	if job.Protected && !slices.ContainsFunc(home.promised, func(other *domain.Job) bool { return other.ID == job.ID && other.Charged[pool] != nil }) {
		return nil
	}
	roots := f.sharesWith(job, home, s.pool, s.resources)
	if len(roots) == 0 {
		return nil
	}
	s.add(roots, nil)
	s.home = s.levelOf(home)
	for i, r := range s.resources {
		s.home.charge(i, job.Requests[r])
	}
	entitled := false
	for l := s.home; l != nil; l = l.parent {
		l.own, l.entitled = true, entitled
		entitled = entitled || !l.borrows(s.all)
	}
	return s
}

// add makes the level that some claims of one branch stand for.
func (s *contest) add(claims []*claim, parent *level) *level {
	l := &level{parent: parent, claims: claims, load: make([]domain.Amount, len(claims))}
	for i, c := range claims {
		l.load[i] = c.running.Plus(c.reservedBelow)
	}
	s.levels[claims[0].branch] = l
	return l
}

// levelOf needs a branch that has a part in the pool.
func (s *contest) levelOf(b *branch) *level {
	if l := s.levels[b]; l != nil {
		return l
	}
	parent := s.levelOf(b.parent)
	k := slices.IndexFunc(parent.claims[0].children, func(c *claim) bool { return c.branch == b })
	claims := make([]*claim, len(parent.claims))
	for i, above := range parent.claims {
		claims[i] = above.children[k]
	}
	return s.add(claims, parent)
}

// isEntitled reports whether the job's ClusterQueue, or a Cohort above that, stays
// within its share in every resource, and no ceiling further down is in the way.
func (s *contest) isEntitled() bool {
	for l := s.home; l.parent != nil; l = l.parent {
		if !l.borrows(s.all) {
			return true
		}
		if slices.ContainsFunc(s.all, func(i int) bool { return l.load[i] > l.claims[i].ceiling }) {
			break
		}
	}
	return false
}

// mayEvictFrom reports whether a ClusterQueue, and each Cohort up to where its way meets the job's, borrows what is contested.
func (s *contest) mayEvictFrom(b *branch, contested []int) bool {
	if l := s.levels[b]; l != nil && l.own {
		return l.entitled
	}
	return s.mayEvictFrom(b.parent, contested) && s.levelOf(b).borrows(contested)
}

// evict returns the jobs that Kueue would evict, and takes them off the nodes.
//
// Kueue takes candidates in their order until the job fits, and then puts back each that it can do without.
// Where it looks at nodes, the job has to fit those too, and borrowing any of its resources makes a candidate.
// Those of the job's own ClusterQueue count only if it displaces.
func (s *contest) evict(candidates []candidate, nodes *explain.Vacancy, displaces bool) []domain.Job {
	contested := s.all
	if !s.pool.seesNodes {
		contested = slices.DeleteFunc(slices.Clone(s.all), func(i int) bool { return !s.home.overflows(i) })
	}
	fits := func() bool {
		return (nodes.Holds() || !s.pool.seesNodes) && !slices.ContainsFunc(s.all, s.home.overflows)
	}
	remove := func(c candidate) { s.charge(c, -1); nodes.Evict(c.job) }
	restore := func(c candidate) { s.charge(c, +1); nodes.Restore(c.job) }

	var removed []candidate
	for _, c := range candidates {
		if fits() {
			break
		}
		uses := func(i int) bool { return c.job.Charged[s.pool.Name][s.resources[i]] > 0 }
		if (displaces && s.levels[c.branch] == s.home || s.mayEvictFrom(c.branch, contested)) && (s.pool.seesNodes || slices.ContainsFunc(contested, uses)) {
			remove(c)
			removed = append(removed, c)
		}
	}
	var victims []domain.Job
	succeeded := fits()
	for _, c := range slices.Backward(removed) {
		if restore(c); succeeded && !fits() {
			remove(c)
			victims = append(victims, *c.job)
		}
	}
	return victims
}

func (s *contest) charge(c candidate, sign domain.Amount) {
	for i, r := range s.resources {
		s.levelOf(c.branch).charge(i, sign*c.job.Charged[s.pool.Name][r])
	}
}

// candidate is a job that holds quota, and its ClusterQueue.
type candidate struct {
	job    *domain.Job
	branch *branch
}

// candidatesIn returns a pool's jobs in the order in which Kueue evicts: the lowest priority first, then the latest to start.
func (f *forecast) candidatesIn(p *pool) []candidate {
	var candidates []candidate
	for b := range f.root.all() {
		for _, job := range b.jobs {
			if job.Charged[p.Name] != nil && !job.Protected && f.allotmentIn(p, b) != nil {
				candidates = append(candidates, candidate{job, b})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.job.Priority, b.job.Priority), b.job.Started.Compare(a.job.Started), cmp.Compare(a.job.Tiebreak, b.job.Tiebreak))
	})
	return candidates
}

// victims returns the jobs that would be evicted from a pool for a job that waits or is yet to be submitted, and whether
// Kueue finds them by itself. There are none if it fits as things are, or if no evictions that it is entitled to would let it.
// Every job's pods count as leaving with it, also those of a job that was admitted without a topology.
func (f *forecast) victims(job domain.Job, nodes *explain.Vacancy) (victims []domain.Job, byKueue bool) {
	s := f.contestFor(job, nodes.Pool())
	if s == nil {
		return nil, false
	}
	candidates := f.candidates[nodes.Pool()]()
	if victims = s.evict(candidates, nodes, false); len(victims) > 0 || !s.pool.seesNodes || s.home.borrows(s.all) {
		return victims, true
	}
	return s.evict(s.byNode(candidates, nodes), nodes, false), false
}

// Reclaims reports whether the job fits the share of its ClusterQueue, or of a Cohort above that.
func (f *forecast) Reclaims(job domain.Job, pool string) bool {
	s := f.contestFor(job, pool)
	return s != nil && s.isEntitled()
}

// Vacate follows Kueue's classic preemption, and Allot's where that finds no node.
func (f *forecast) Vacate(job domain.Job, nodes *explain.Vacancy) bool {
	victims, _ := f.victims(job, nodes)
	return len(victims) > 0
}
