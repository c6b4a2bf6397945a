package explain

import (
	"maps"
	"slices"
	"strconv"

	"github.com/allot-project/allot/domain"
)

// MaxReplicas is the most replicas that a shape can have.
const MaxReplicas = 100_000

// Shape is a job as nodes see it: equal replicas that start together.
type Shape struct {
	Replicas domain.Amount
	// Replica is what each one asks for. It has no zeros.
	Replica domain.Amounts
	// Model is the GPU model that the nodes must have, or empty for any.
	Model string
	// Within is a node label, such as a rack's, whose value the replicas must share.
	Within string

	// The rest is known only of a job that was submitted, which may ask for shares of several cards.
	selector  map[string]string
	gpuName   string
	submitted bool
}

// shapeOf counts only as many replicas as the job's total has room for, since a launcher is smaller than its workers.
func shapeOf(job domain.Job) Shape {
	s := Shape{Replicas: job.Pods, Replica: domain.Amounts{}, Within: job.Within, selector: job.Selector, submitted: true}
	for r, amount := range job.Pod {
		if amount > 0 {
			s.Replica[r], s.Replicas = amount, min(s.Replicas, job.Requests[r]/amount)
		}
	}
	if s.Replicas = max(s.Replicas, 1); s.wantsCards() {
		s.gpuName = job.GPUName
	}
	return s
}

// key is the same for equal shapes, and for no others.
func (s Shape) key() string {
	key := strconv.AppendBool(strconv.AppendInt(make([]byte, 0, 128), int64(s.Replicas), 10), s.submitted)
	for _, text := range []string{s.Model, s.Within, s.gpuName} {
		key = strconv.AppendQuote(key, text)
	}
	for _, r := range slices.Sorted(maps.Keys(s.Replica)) {
		key = strconv.AppendInt(strconv.AppendQuote(key, string(r)), int64(s.Replica[r]), 10)
	}
	for _, label := range domain.SortedNames(s.selector) {
		key = strconv.AppendQuote(strconv.AppendQuote(key, label), s.selector[label])
	}
	return string(key)
}

// Total is what all replicas ask for.
func (s Shape) Total() domain.Amounts { return s.Replica.Times(s.Replicas) }

func (s Shape) wantsCards() bool { return s.Replica[domain.GPU] > 0 || s.Replica[domain.SharedGPU] > 0 }

// job returns the shape as it would be charged on some cards: one that is cut into slices gives only whole ones.
func (s Shape) job(queue, user string, gpus domain.GPUs) domain.Job {
	job := domain.Job{Queue: queue, User: user, Pods: s.Replicas, Pod: s.Replica, Requests: s.Total(), Within: s.Within}
	if asked := s.Replica[domain.SharedGPU]; asked > 0 {
		job.Pod = maps.Clone(s.Replica)
		job.Pod[domain.SharedGPU], job.Requests[domain.SharedGPU] = gpus.Takes(asked, 1), gpus.Takes(asked, s.Replicas)
	}
	return job
}

// selects reports whether the node has the labels and the model that the shape asks for.
func (s Shape) selects(node *domain.Node) bool {
	for label, value := range s.selector {
		if node.Labels[label] != value {
			return false
		}
	}
	return s.Model == "" || node.GPU.Model == s.Model
}

// misnames reports whether the node offers its cards under another name than the shape asks for.
func (s Shape) misnames(node *domain.Node) bool {
	return s.gpuName != "" && node.GPU.RequestAs != "" && node.GPU.RequestAs != s.gpuName
}

// replicasIn counts the replicas that fit on a node in what is left of has, once held is taken.
func (s Shape) replicasIn(node *domain.Node, has, held domain.Amounts) domain.Amount {
	count := min(MaxReplicas, podsBeside(*node, 0))
	for r, amount := range s.Replica {
		room := has[r].Minus(held[r])
		if r == domain.SharedGPU && (!s.submitted || amount <= node.GPU.MemoryPerCard) {
			count = min(count, node.GPU.SharesIn(room, amount))
		} else {
			count = min(count, room/amount)
		}
	}
	return count
}

// replicasFree counts the replicas that fit on a node once some pods, which hold freed, have left it.
func (s Shape) replicasFree(node *domain.Node, pods domain.Amount, freed domain.Amounts) domain.Amount {
	return min(s.replicasIn(node, node.Healthy, node.Used.Without(freed)), podsBeside(*node, node.Pods.Minus(pods)))
}

// CountReplicas reads as "3 replicas".
func CountReplicas(n domain.Amount) string { return domain.Count(int(n), "replica", "replicas") }

// podsBeside is how many more pods the node takes beside some.
func podsBeside(n domain.Node, pods domain.Amount) domain.Amount {
	if n.MaxPods == 0 {
		return domain.MaxAmount
	}
	return n.MaxPods.Minus(pods)
}
