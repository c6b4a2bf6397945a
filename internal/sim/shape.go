package sim

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/allot-project/allot/domain"
)

// spareShapes is how many shapes without jobs are remembered, since their rooms take a look at every node to make.
const spareShapes = 1024

// shape is all that quotas and nodes see of a job. Jobs that are alike share one.
type shape struct {
	asks []ask
	// pod has each replica's asks again, by resource.
	pod []domain.Amount
	// replicas is how many of its largest pod the job's total has room for, since a launcher is smaller than its workers.
	replicas int
	// like is the first such job, for what is not in asks.
	like domain.Job
	// unknown is set if it asks for what no node offers.
	unknown bool
	// rooms is by pool, and filled on demand.
	rooms []*room
	jobs  int
}

// ask is one resource that a job wants: for each replica, and in all.
type ask struct {
	resource   int
	pod, total domain.Amount
	shared     bool
}

// shapeOf finds or makes a job's shape, and counts the job.
func (c *cluster) shapeOf(j *job) *shape {
	key, unknown := binary.AppendVarint(c.key[:0], int64(j.Pods)), false
	for r, amount := range j.Requests {
		unknown = unknown || amount > 0 && !slices.Contains(c.resources, r)
	}
	for _, r := range c.resources {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(j.Pod[r])), int64(j.Requests[r]))
	}
	word := func(text string) { key = append(binary.AppendVarint(key, int64(len(text))), text...) }
	if unknown {
		word("unknown")
	}
	word(j.Within)
	word(j.GPUName)
	if j.Pools != nil {
		word("in")
	}
	for _, pool := range j.Pools {
		word(pool)
	}
	if len(j.Selector) > 0 {
		for _, label := range domain.SortedNames(j.Selector) {
			word(label + "=" + j.Selector[label])
		}
	}
	c.key = key

	s := c.shapes[string(key)]
	if s == nil {
		if len(c.shapes) >= c.sweepAt {
			maps.DeleteFunc(c.shapes, func(_ string, s *shape) bool { return s.jobs == 0 })
			c.sweepAt = 2*len(c.shapes) + spareShapes
		}
		s = c.newShape(j.Job.Job)
		s.unknown, c.shapes[string(key)] = unknown, s
	}
	s.jobs++
	return s
}

func (c *cluster) newShape(job domain.Job) *shape {
	s, replicas := &shape{like: job, rooms: make([]*room, len(c.pools))}, job.Pods
	for r, resource := range c.resources {
		pod, total := job.Pod[resource], job.Requests[resource]
		if s.pod = append(s.pod, pod); total > 0 {
			s.asks = append(s.asks, ask{resource: r, pod: pod, total: total, shared: resource == domain.SharedGPU})
		}
		if pod > 0 {
			replicas = min(replicas, total/pod)
		}
	}
	s.replicas = int(max(replicas, 1))
	return s
}

// suits reports whether the node has the labels and the kind of card that the shape asks for.
func (s *shape) suits(n *node) bool {
	for label, value := range s.like.Selector {
		if n.Labels[label] != value {
			return false
		}
	}
	return s.like.GPUName == "" || n.GPU.RequestAs == "" || n.GPU.RequestAs == s.like.GPUName
}

// routesFrom returns the pools of a ClusterQueue in which it could admit the shape, if it had nothing else.
func (s *shape) routesFrom(home *level) (routes []*route) {
	for _, a := range home.preferred {
		p, job := a.pool, &s.like
		switch {
		case s.unknown, job.Pools != nil && !slices.Contains(job.Pools, p.capacity.Name):
		case job.Within != "" && !slices.Contains(p.Topology, job.Within):
		case slices.ContainsFunc(s.asks, func(ask ask) bool { return ask.total > a.quotas[ask.resource].ceiling }):
		case len(job.Selector) > 0 && !slices.ContainsFunc(p.nodes, s.suits):
		default:
			routes = append(routes, &route{account: a, room: s.roomIn(p)})
		}
	}
	return routes
}
