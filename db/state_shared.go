package db

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/lru"

	"github.com/allot-project/allot/domain"
)

// sharedValues lets the nodes and jobs that are read share their equal maps and strings, which are most of their memory.
type sharedValues struct{ texts, maps *lru.Cache }

func newSharedValues() *sharedValues { return &sharedValues{lru.New(16384), lru.New(4096)} }

func (s *sharedValues) text(texts ...*string) {
	for _, text := range texts {
		if *text != "" {
			*text = recent(s.texts, *text, *text)
		}
	}
}

func shareMaps[M ~map[K]V, K comparable, V any](s *sharedValues, all ...*M) {
	for _, m := range all {
		if *m != nil {
			*m = recent(s.maps, fmt.Sprintf("%#v", *m), *m)
		}
	}
}

// recent returns the value that the cache has under the key, or else adds this one.
func recent[T any](cache *lru.Cache, key string, value T) T {
	cached, _ := cache.Get(key)
	if known, ok := cached.(T); ok {
		return known
	}
	cache.Add(key, value)
	return value
}

// written is what the process has just stored, and goes on holding unmodified. It may be empty.
type written struct {
	jobs      []*domain.Job
	inventory domain.Inventory
}

// sharer replaces what is read by an equal value that is in memory already.
type sharer struct {
	*sharedValues
	own written
}

func (s sharer) node(n *domain.Node) {
	shareMaps(s.sharedValues, &n.Installed, &n.Healthy, &n.Used, &n.Outside, &n.Daemons)
	s.text(&n.GPU.Vendor, &n.GPU.Model, &n.GPU.RequestAs)
	if own, _ := s.own.inventory.Node(n.Name); len(n.Labels) > 0 && maps.Equal(own.Labels, n.Labels) {
		n.Labels = own.Labels
		return
	}
	for label, value := range n.Labels {
		s.text(&label, &value)
		n.Labels[label] = value // which replaces the key too
	}
}

// jobs returns none that points into the list, which one job would otherwise keep whole.
func (s sharer) jobs(read []domain.Job) []*domain.Job {
	jobs := make([]*domain.Job, len(read))
	for i := range read {
		at, found := slices.BinarySearchFunc(s.own.jobs, read[i].ID, func(job *domain.Job, id string) int { return strings.Compare(job.ID, id) })
		if found && s.own.jobs[at].Same(&read[i]) {
			jobs[i] = s.own.jobs[at]
		} else {
			jobs[i] = s.job(read[i])
		}
	}
	return jobs
}

func (s *sharedValues) job(job domain.Job) *domain.Job {
	shareMaps(s, &job.Requests, &job.Pod)
	shareMaps(s, &job.Charged)
	shareMaps(s, &job.Selector)
	s.text(&job.Namespace, &job.Kind, &job.Queue, &job.User, &job.GPUName, &job.Message)
	for i := range job.Placed {
		shareMaps(s, &job.Placed[i].Requests)
		s.text(&job.Placed[i].Pool)
	}
	return &job
}
