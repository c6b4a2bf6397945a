package db

import (
	"slices"
	"sync"
)

// stateCache has the latest state of each cluster, by name.
type stateCache struct {
	mu     sync.RWMutex
	latest map[string]*loadedState
	// coming has the versions of nodes and jobs that this process is storing, and has no state for yet.
	coming []comingVersion
}

type comingVersion struct {
	cluster string
	kind    changeKind
	version int64
}

func (c *stateCache) get(name string) *loadedState {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.latest[name]
}

// keep stores a state that was made from base, unless another has got as far meanwhile. It returns the state to use in next's place.
func (c *stateCache) keep(name string, base, next *loadedState) *loadedState {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch present := c.latest[name]; {
	case present != nil && present.versions == next.versions:
		return present
	case present == nil || present == base || !present.versions.covers(next.versions):
		c.latest[name] = next
	}
	return next
}

func (c *stateCache) forget(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.latest, name)
}

// expect lets readers do without a version until done is called, so that none of them waits while its state is made.
func (c *stateCache) expect(v comingVersion) (done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.coming = append(c.coming, v)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		i := slices.Index(c.coming, v)
		c.coming = slices.Delete(c.coming, i, i+1)
	}
}

// serves reports whether a state of the kept versions lacks nothing of the stored ones but what is expected.
func (c *stateCache) serves(name string, kept, stored versions) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if stored.inventory == kept.inventory+1 && slices.Contains(c.coming, comingVersion{name, changedNodes, stored.inventory}) {
		kept.inventory++
	}
	if stored.jobs == kept.jobs+1 && slices.Contains(c.coming, comingVersion{name, changedJobs, stored.jobs}) {
		kept.jobs++
	}
	return kept == stored
}
