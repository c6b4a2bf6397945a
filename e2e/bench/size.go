package main

import (
	"fmt"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// size is a number of queues, from which all else in the cluster follows.
type size int

const (
	fullSize size = 1000

	nodesPerQueue   = 5
	membersPerQueue = 10
	jobsPerQueue    = 50
	runningPerQueue = 17
	cardsPerNode    = 8
	treeDepth       = 5
	modelLabel      = "nvidia.com/gpu.product"
)

// Each pool has the nodes of one model.
var (
	pools  = []string{domain.DefaultPool, "a100", "h100", "l40s"}
	models = []string{"Tesla-T4", "NVIDIA-A100-SXM4-80GB", "NVIDIA-H100-80GB-HBM3", "NVIDIA-L40S"}
)

func (s size) nodes() int { return int(s) * nodesPerQueue }
func (s size) jobs() int  { return int(s) * jobsPerQueue }

func nodeName(i int) string  { return fmt.Sprintf("node-%04d", i) }
func queueName(i int) string { return fmt.Sprintf("queue-%03d", i) }

// userName numbers users so that the first ones are all in different queues.
func (s size) userName(queue, member int) string {
	return fmt.Sprintf("user-%04d", member*int(s)+queue)
}

func tenantName(level, i int) string { return fmt.Sprintf("tenant-%d-%02d", level, i) }

// tenantsAt doubles from level to level, down to about 16 queues to a tenant.
func (s size) tenantsAt(level int) int { return max(1, int(s)*(2<<level)/1000) }

// plan gives every tenant and queue an allocation in every pool, every queue a budget, and a tenth of them a cap for each user.
func (s size) plan() domain.Plan {
	plan := domain.Plan{Pools: map[string]domain.Pool{}, Tenants: map[string]domain.Tenant{}, Queues: map[string]domain.Queue{}}
	for i, name := range pools[1:] {
		plan.Pools[name] = domain.Pool{Selector: modelLabel + "=" + models[i+1]}
	}
	for level := 1; level <= treeDepth; level++ {
		count, above := s.tenantsAt(level), s.tenantsAt(level-1)
		for i := range count {
			tenant := domain.Tenant{Parent: tenantName(level-1, i%above)}
			if level == 1 {
				tenant.Parent, tenant.Admins, above = domain.RootTenant, []string{s.userName(i, 0)}, 1
			}
			siblings := (count - i%above + above - 1) / above
			share := domain.Share{Percent: domain.Whole / domain.Percent(siblings)}
			tenant.Allocations = inEveryPool(domain.Allocation{Min: domain.Shares{domain.GPU: share}})
			plan.Tenants[tenantName(level, i)] = tenant
		}
	}
	used := s.used()
	for i := range int(s) {
		plan.Queues[queueName(i)] = s.queue(i, used)
	}
	return plan
}

// holding is a queue's or a user's share of a pool.
type holding struct{ holder, pool string }

// used counts the cards that run.
func (s size) used() map[holding]domain.Amount {
	cards := map[holding]domain.Amount{}
	for _, j := range s.allJobs() {
		if j.node != "" {
			cards[holding{j.queue, j.pool}] += domain.Amount(j.cards)
			cards[holding{j.user, j.pool}] += domain.Amount(j.cards)
		}
	}
	return cards
}

// queue has its maximums at what it runs, so that Kueue too would leave its other jobs waiting.
func (s size) queue(i int, used map[holding]domain.Amount) domain.Queue {
	queue := domain.Queue{
		Tenant: tenantName(treeDepth, i%s.tenantsAt(treeDepth)), Ordering: domain.BestEffortFIFO, State: domain.QueueOpen,
		Quota: domain.Limits{
			domain.CPU: domain.LimitOf(2000 * domain.Core), domain.Memory: domain.LimitOf(16000 * domain.GiB),
			domain.GPU: domain.LimitOf(128), domain.SharedGPU: domain.LimitOf(0),
		},
		Allocations: domain.Allocations{},
		Budgets:     domain.Budgets{Own: domain.Budget{Hours: 100_000 * domain.GPUHour, Period: domain.Monthly, WhenSpent: domain.SpentTell}},
	}
	for member := range membersPerQueue {
		queue.Members = append(queue.Members, s.userName(i, member))
	}
	for _, pool := range pools {
		allocation := domain.Allocation{
			Weight: 1 + i%3, Min: domain.Shares{domain.GPU: {Amount: 4}}, Max: domain.Shares{domain.GPU: {Amount: used[holding{queueName(i), pool}]}},
		}
		if i%10 == 9 {
			allocation.Policies = map[string]domain.UserPolicy{}
			for _, user := range queue.Members {
				allocation.Policies[user] = domain.UserPolicy{Weight: 1, Max: domain.Limits{domain.GPU: domain.LimitOf(used[holding{user, pool}])}}
			}
		}
		queue.Allocations[pool] = allocation
	}
	return queue
}

func inEveryPool(allocation domain.Allocation) domain.Allocations {
	all := domain.Allocations{}
	for _, pool := range pools {
		all[pool] = allocation
	}
	return all
}

// job is one pod's worth of work. It waits unless it has a node.
type job struct {
	name, queue, user, pool, node string
	cards, cores, memoryGiB       int

	// namespace is its user's, and age is how long ago it was submitted.
	namespace string
	age       time.Duration
}

func jobName(i int) string { return fmt.Sprintf("train-%05d", i) }

// allJobs come in 120 sizes. Those that run take about 85% of the cards.
func (s size) allJobs() []job {
	jobs, filled := make([]job, s.jobs()), make([]int, len(pools))
	for i := range jobs {
		queue, turn := i%int(s), i/int(s)
		j := job{
			name: jobName(i), queue: queueName(queue), user: s.userName(queue, turn%membersPerQueue),
			cards: []int{2, 2, 4, 1, 1}[turn%5], cores: 2 + i%8, memoryGiB: 8 * (1 + i/8%5),
		}
		j.namespace, j.age = owned.Namespace(j.user), time.Duration(jobsPerQueue-turn)*time.Minute
		if turn < runningPerQueue {
			pool := (queue + turn) % len(pools)
			if free := cardsPerNode - filled[pool]%cardsPerNode; free < j.cards {
				filled[pool] += free
			}
			j.pool, j.node = pools[pool], nodeName(filled[pool]/cardsPerNode*len(pools)+pool)
			filled[pool] += j.cards
		}
		jobs[i] = j
	}
	return jobs
}
