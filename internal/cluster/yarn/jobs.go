package yarn

import (
	"cmp"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

// Jobs returns the unfinished applications in the plan's queues, as they were last read.
func (s *scheduler) Jobs(state *domain.State) ([]domain.Job, error) {
	now, err := s.Snapshot()
	if err != nil {
		return nil, err
	}
	s.history.recall(state)
	places := newPlaces(state, now.config)
	var jobs []domain.Job
	for _, app := range now.applications {
		if job, isOurs := places.job(app); isOurs {
			jobs = append(jobs, s.history.follow(job, app))
		}
	}
	return jobs, nil
}

// places finds the plan's queues and pools by YARN's names for them.
type places struct {
	*domain.State
	// queues is by path, and also by the last part of that, which is all that Hadoop told before 3.3.
	queues map[string]string
	pools  map[string]string
}

// newPlaces includes the former paths of queues that have moved, by their marks.
func newPlaces(state *domain.State, c config) places {
	p := places{state, map[string]string{}, map[string]string{}}
	for _, path := range c.paths(rootPath) {
		if name, marked := c.queueAt(path); marked && state.Plan.Has(domain.QueueHolder(name)) {
			p.queues[path] = name
		}
	}
	for path, h := range holdersByPath(state) {
		if h.IsQueue() {
			p.queues[path] = h.Name
		}
	}
	for _, path := range domain.SortedNames(p.queues) {
		if leafOf(path) != rootPath {
			p.queues[leafOf(path)] = p.queues[path]
		}
	}
	for _, pool := range state.Plan.PoolNames() {
		p.pools[labelOf(state.Plan, pool)] = pool
	}
	return p
}

// pool is the default one for a label that no pool selects, as it is for that label's nodes.
func (p places) pool(label string) string { return cmp.Or(p.pools[label], domain.DefaultPool) }

// job returns the application as Allot knows it, if it is in one of the plan's queues, or in one that YARN has made below that.
func (p places) job(app application) (domain.Job, bool) {
	path, isOurs := nearest(p.queues, app.Queue)
	if !isOurs || domain.CheckText(app.ID) != nil {
		return domain.Job{}, false
	}
	job := domain.Job{
		ID: app.ID, Name: cmp.Or(shown(app.Name), app.ID), Queue: p.queues[path], User: p.Cluster.Identity.Submitter(textfile.Storable(app.User)),
		Priority: app.Priority, Submitted: timeOf(app.Submitted), MaxRunTime: app.lifetime(), Requests: domain.Amounts{}, Pod: domain.Amounts{},
	}
	p.addHeld(&job, app)
	waiting := p.addAsked(&job, app)
	job.Pods, job.Pools = max(job.RunningPods+waiting, 1), domain.SortedSet(job.Pools)
	switch {
	case !job.Admitted():
		job.Message, job.Obstacle = describeWait(app, waiting)
	case waiting > 0:
		job.PodReason = "It has asked YARN for " + domain.Count(int(waiting), "more container", "more containers") + "."
	}
	return job, true
}

// addHeld counts the containers that the application has, its master's included.
func (p places) addHeld(job *domain.Job, app application) {
	for _, partition := range app.Usage.Partitions {
		if used, pool := partition.Used.amounts(), p.pool(partition.Label); len(used) > 0 {
			if job.Charged == nil {
				job.Charged = map[string]domain.Amounts{}
			}
			job.Requests.Add(used)
			used.Add(job.Charged[pool])
			job.Charged[pool], job.Pools = used, append(job.Pools, pool)
		}
	}
	if len(job.Charged) == 0 {
		return
	}
	job.RunningPods = domain.Amount(max(app.Running, 1))
	job.Placed = p.placed(*job, app)
	job.Started = timeOf(max(app.Launched, app.Submitted))
	if len(app.containers) > 0 {
		job.Started = timeOf(max(app.Submitted, slices.MinFunc(app.containers, func(a, b container) int { return cmp.Compare(a.Started, b.Started) }).Started))
	}
	for _, placed := range job.Placed {
		for r, amount := range placed.Requests {
			job.Pod[r] = max(job.Pod[r], domain.DivideUp(amount, placed.Pods))
		}
	}
}

// placed goes by the containers, and names no nodes while those are not known.
func (p places) placed(job domain.Job, app application) (placed []domain.Placed) {
	pools := domain.SortedNames(job.Charged)
	if len(app.containers) == 0 || len(app.containers[0].Resources.Entry) == 0 {
		for i, pool := range pools {
			pods := domain.DivideUp(job.RunningPods-domain.Amount(i), domain.Amount(len(pools)))
			placed = append(placed, domain.Placed{Pool: pool, Pods: max(pods, 1), Requests: job.Charged[pool]})
		}
		return placed
	}
	onNode := map[string]domain.Placed{}
	for _, c := range app.containers {
		node := p.node(c.Node)
		on := onNode[node.Name]
		if on.Pods++; on.Requests == nil {
			on.Node, on.Pool, on.Requests = node.Name, pools[0], domain.Amounts{}
			if len(pools) > 1 {
				on.Pool = p.pool(node.Labels[PartitionLabel])
			}
		}
		on.Requests.Add(c.Resources.over(1))
		onNode[node.Name] = on
	}
	for _, node := range domain.SortedNames(onNode) {
		placed = append(placed, onNode[node])
	}
	return placed
}

// node finds a NodeManager by its ID, which is its host and a port.
func (p places) node(id string) domain.Node {
	if node, known := p.Inventory.Node(id); known {
		return node
	}
	host, _, _ := net.SplitHostPort(textfile.Storable(id))
	node, _ := p.Inventory.Node(host)
	node.Name = host
	return node
}

// addAsked counts the containers that the application waits for, and returns their number.
func (p places) addAsked(job *domain.Job, app application) (count domain.Amount) {
	for _, request := range app.Requests {
		if request.Place != everyone || request.Count <= 0 { // those for a rack or a host repeat the ones for any place
			continue
		}
		count, job.Pools = count+domain.Amount(request.Count), append(job.Pools, p.pool(request.Label))
		for r, amount := range request.Each.amounts() {
			job.Pod[r] = max(job.Pod[r], amount)
			job.Requests[r] = min(job.Requests[r].Plus(amount.Times(domain.Amount(request.Count))), domain.MaxAmount)
		}
	}
	return count
}

// lifetime is zero if the application has no limit.
func (app application) lifetime() domain.Duration {
	for _, timeout := range app.Timeouts.Timeout {
		if expiry, err := time.Parse("2006-01-02T15:04:05.000Z0700", timeout.ExpiryTime); err == nil {
			return domain.Duration(max(expiry.Sub(timeOf(app.Submitted)).Round(time.Second)/time.Second, 1))
		}
	}
	return 0
}

// obstacles are the causes to wait that the plan does not tell, by YARN's words for them.
var obstacles = [][2]string{
	{"Queue's AM resource limit exceeded", "The masters of the queue's applications hold all that YARN's `maximum-am-resource-percent` gives them."},
	{"User's AM resource limit exceeded", "The masters of its user's applications hold all that YARN's `maximum-am-resource-percent` gives one user."},
	{"cluster resource is empty", "YARN has no nodes."},
}

// passing is the part of the diagnostics that changes with each heartbeat: the time, and the figures at the end.
var passing = regexp.MustCompile(`(?s)^\[[^\]]*\]|(Last Node which was processed|Details :).*`)

func describeWait(app application, containers domain.Amount) (message, obstacle string) {
	message = shown(passing.ReplaceAllString(app.Diagnostics, ""))
	for _, known := range obstacles {
		if strings.Contains(message, known[0]) {
			return message, known[1]
		}
	}
	if containers == 0 && app.State == "RUNNING" {
		obstacle = "Its master runs outside the cluster, and asks for no container."
	}
	return message, obstacle
}
