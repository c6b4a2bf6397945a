package slurm

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
)

// layout is all that Allot wants in Slurm's database.
type layout struct {
	// entries has each one after those that it needs.
	entries []entry
	// failed says for a queue why it cannot be written as it is planned.
	failed   map[string]string
	warnings map[string]bool

	state      *domain.State
	names      names
	partitions map[string]partition
	gpus       map[string]gpuKinds
	target     target

	qos map[*domain.Allotment]*memberQOS
	// topPriority is the highest of any queue's QOS.
	topPriority int
}

// entry is one QOS or association, as Allot wants it.
type entry struct {
	key      key
	settings settings
	// holder is the tenant or queue that it is written for.
	holder domain.Holder
}

// target is what a layout depends on besides the plan.
type target struct {
	// tracked has the TRES that Slurm accounts for. It takes a limit on no other.
	tracked map[string]bool
	// live is set if a partition that is missing stays so. In a file, the admin adds it first.
	live bool
	// groups has the Unix groups that the plan names, if the cluster is live.
	groups map[string]unixGroup
	// present is what Slurm has, and jobs is what its accounts had after that was read.
	present map[key]settings
	jobs    map[string]jobCount
	order   siteOrder
}

func newLayout(state *domain.State, target target) *layout {
	l := &layout{
		failed: map[string]string{}, warnings: map[string]bool{},
		state: state, names: names(state.Cluster.Name), partitions: partitionsOf(state), target: target,
		gpus: map[string]gpuKinds{}, qos: map[*domain.Allotment]*memberQOS{},
	}
	for _, pool := range state.Capacity.Pools {
		l.gpus[pool.Name] = gpuKindsOf(pool)
	}
	l.addAllQOS()
	for _, pool := range state.Capacity.Pools {
		if len(pool.Root.Children) > 0 {
			l.addPool(pool)
		}
	}
	return l
}

func (l *layout) addPool(pool *domain.PoolCapacity) {
	// A new one lets its tenants and queues compete with the site's accounts. From then on, where it stands and what it gets is left to Slurm's admin.
	top := entry{key{account: l.names.account(pool.Name, pool.Root.Holder)}, settings{}, pool.Root.Holder}
	if l.target.present[top.key] == nil {
		top.settings[fairshare] = parentShare
	}
	l.entries = append(l.entries, top)
	p := l.partitions[pool.Name]
	if p.nodes > 0 && p.nodes < len(pool.Nodes) {
		l.warn("Jobs in pool `%s` reach only the %d of its %d nodes that partition `%s` has.", pool.Name, p.nodes, len(pool.Nodes), p.name)
	}
	for a := range pool.Root.All() {
		if a.Parent == nil {
			continue
		}
		l.addAccount(pool, a)
		switch {
		case !a.Holder.IsQueue():
		case p.nodes > 0 || !l.target.live:
			l.addMembers(pool, a)
		case len(pool.Nodes) > 0:
			l.fail(a.Holder, "No partition lies wholly in pool `%s`. Add one to slurm.conf: `%s`.", pool.Name, p.confLine(pool))
		}
	}
}

func (l *layout) addAccount(pool *domain.PoolCapacity, a *domain.Allotment) {
	s := l.limit(pool, a.Holder, l.ceilings(pool, a), l.jobLimit(a))
	s[parent], s[fairshare] = l.names.account(a.Pool, a.Parent.Holder), strconv.Itoa(a.Weight)
	if a.Parent == pool.Root {
		s[fairshare] = strconv.Itoa(l.target.order.share(a.Weight))
	}
	if a.Holder.IsQueue() {
		if l.state.Plan.IsHeld(a.Holder.Name) {
			s[grpJobs] = "0"
		}
		if l.state.Plan.Queues[a.Holder.Name].State == domain.QueueDraining {
			s[grpSubmitJobs] = "0"
		}
	}
	l.entries = append(l.entries, entry{key{account: l.names.account(a.Pool, a.Holder)}, s, a.Holder})
}

func (l *layout) addMembers(pool *domain.PoolCapacity, a *domain.Allotment) {
	policies := l.submitters(a)
	for _, user := range domain.SortedNames(policies) {
		if why := whyNoMember(user); why != "" {
			l.warn("The member `%s` cannot submit jobs: %s.", user, why)
			continue
		}
		policy := policies[user]
		s := l.limit(pool, a.Holder, policy.Max, policy.MaxApplications)
		// With only Allot's QOS, a member cannot pick one whose limits replace the account's.
		s[fairshare], s[qosList], s[defaultQOS] = strconv.Itoa(policy.Weight), strings.Join(l.qos[a].names, ","), l.qos[a].standard
		k := key{account: l.names.account(a.Pool, a.Holder), user: user, partition: strings.ToLower(l.partitions[a.Pool].name)}
		l.entries = append(l.entries, entry{k, s, a.Holder})
	}
}

// submitters returns the policy of each user who may submit to a queue, by their Unix name.
func (l *layout) submitters(a *domain.Allotment) map[string]domain.UserPolicy {
	queue, id := l.state.Plan.Queues[a.Holder.Name], l.state.Cluster.Identity
	policies := map[string]domain.UserPolicy{}
	for _, name := range queue.Groups {
		group := l.target.groups[id.Group(name)]
		switch {
		case !l.target.live:
			l.warn("The users of group `%s` are not in this file. Allot can list them only while it is connected.", id.Group(name))
		case group.unlisted:
			l.warn("Allot's server cannot list the Unix group `%s`. Those who were last seen in it can still submit, and no one else of it.", id.Group(name))
		}
		for _, user := range group.users {
			policies[user], _ = a.Allocation.PolicyFor(domain.DefaultUser)
		}
	}
	for _, member := range queue.Members {
		policy, _ := a.Allocation.PolicyFor(member)
		if queue.HoldsMember(member) {
			policy.MaxApplications = domain.LimitOf(0)
		}
		policies[id.User(member)] = policy
	}
	return policies
}

// ceilings returns an allotment's limits as they are configured, so that they do not
// change with every node that comes and goes. They are lower only where Slurm has
// no other way: for a sibling's reserve, and for a quota that pools must share.
func (l *layout) ceilings(pool *domain.PoolCapacity, a *domain.Allotment) domain.Limits {
	limits := domain.Limits{}
	lower := func(r domain.Resource, amount domain.Amount) { limits[r] = domain.LimitOf(limits[r].Cap(amount)) }
	for _, r := range pool.Resources {
		f := a.Figures.Of(r)
		limits.Set(r, f.Max)
		if f.Reachable < f.Max.Cap(a.Parent.Figures.Of(r).Reachable) {
			lower(r, f.Reachable)
		}
	}
	if !a.Holder.IsQueue() {
		return limits
	}
	allotments := l.state.Capacity.AllotmentsOf(a.Holder)
	for r, quota := range l.state.Plan.Queues[a.Holder.Name].Quotas(pool.Resources).All() {
		lower(r, quota)
		var elsewhere domain.Amount
		for _, other := range allotments {
			if other != a {
				elsewhere = elsewhere.Plus(l.state.Capacity.Pool(other.Pool).Installed[r])
			}
		}
		if elsewhere > 0 && elsewhere.Plus(pool.Installed[r]) > quota {
			lower(r, a.Figures.Of(r).Reachable)
		}
	}
	return limits
}

// limit words limits for Slurm, rounding down. If it would ignore one of them, no job may start.
func (l *layout) limit(pool *domain.PoolCapacity, h domain.Holder, limits domain.Limits, jobs domain.Limit) settings {
	s := settings{grpJobs: "", grpSubmitJobs: ""}
	if n, limited := jobs.Get(); limited {
		s[grpJobs] = strconv.FormatInt(int64(n), 10)
	}
	t, untracked := l.tresLimits(pool, limits)
	for _, name := range untracked {
		s[grpJobs] = "0"
		l.fail(h, "Slurm cannot limit `%s` until it is in `AccountingStorageTRES`, so Allot lets no job start meanwhile.", name)
	}
	s[grpTRES] = t.String()
	return s
}

// tresLimits also returns the TRES that jobs in the pool could get, and on which Slurm takes no limit.
func (l *layout) tresLimits(pool *domain.PoolCapacity, limits domain.Limits) (t tres, untracked []string) {
	t = tres{}
	for _, r := range domain.SortedResources(limits) {
		amount, limited := limits[r].Get()
		switch name, unit := tresOf(r, pool.Nodes); {
		case !limited:
		case l.target.tracked[name]:
			if earlier, has := t[name]; !has || amount/unit < earlier {
				t[name] = amount / unit
			}
		case offers(pool, r):
			untracked = append(untracked, name)
		}
	}
	if cards, limited := t[tresGPU]; limited {
		t[tresGPU] = cards.Plus(l.roomForSlices(pool, limits))
	}
	return t, untracked
}

// offers reports whether a job in the pool could get the resource. Slices and shared cards can be had as gres/gpu too.
func offers(pool *domain.PoolCapacity, r domain.Resource) bool {
	for _, node := range pool.Nodes {
		if node.Installed[r] > 0 || r == domain.GPU && node.GPU.Cards > 0 {
			return true
		}
	}
	return false
}

// fail gives a cause to a queue, or to all that are under a tenant. The first cause stays.
func (l *layout) fail(h domain.Holder, format string, args ...any) {
	for name := range l.state.Plan.Queues {
		if queue := domain.QueueHolder(name); l.failed[name] == "" && (queue == h || !h.IsQueue() && l.state.Plan.Within(queue, h.Name)) {
			l.failed[name] = fmt.Sprintf(format, args...)
		}
	}
}

func (l *layout) warn(format string, args ...any) { l.warnings[fmt.Sprintf(format, args...)] = true }
