package domain

import "slices"

// checkRemoval refuses to remove a part that is still in use, and says by what.
func (c *checker) checkRemoval(part Part) error {
	switch h := part.Holder; {
	case h == Holder{}:
		return c.checkPoolRemoval(part.Pool)
	case part.Pool != "" && (!c.after.Has(h) || !c.after.HasPool(part.Pool)):
		return nil // it goes with its holder or pool, which is judged for it
	case part.Pool != "" && !c.after.MayUse(h, part.Pool):
		return nil // the pool was dedicated to another, and that rule names whoever is left in it
	case part.Pool != "":
		return c.checkAllocationRemoval(h, part.Pool)
	case h.IsQueue():
		return c.checkQueueRemoval(h)
	default:
		return c.checkTenantRemoval(h)
	}
}

func (c *checker) checkPoolRemoval(pool string) error {
	if names := c.holdersIn(pool, c.after.Holders()); len(names) > 0 {
		return Refuse(ErrInUse, "Pool %s is in use by %s. Remove their allocations from it first.", Quote(pool), ListNames(names))
	}
	return nil
}

func (c *checker) checkQueueRemoval(h Holder) error {
	for _, namespace := range c.before.Queues[h.Name].Namespaces {
		if why := c.whyStaysBound(namespace); why != "" {
			return Refuse(ErrInUse, "%s", why)
		}
	}
	use := c.state.Uses.Of(h)
	if use.Admitted+use.Waiting == 0 {
		return nil
	}
	return Refuse(ErrInUse, "Queue %s still has %s: %s. Drain it, and delete it once they have ended.",
		Quote(h.Name), use.DescribeJobs(), ListNames(jobNames(c.state.Uses.Jobs(h.Name))))
}

func (c *checker) checkTenantRemoval(h Holder) error {
	if children := c.after.Children()[h.Name]; len(children) > 0 {
		return Refuse(ErrInUse, "Tenant %s still holds %s. Move or delete them first.", Quote(h.Name), ListHolders(children, SeesAll))
	}
	for _, name := range SortedNames(c.after.Pools) {
		if c.after.Pools[name].DedicatedTo == h.Name {
			return Refuse(ErrInUse, "Pool %s is dedicated to %s. Change the pool first.", Quote(name), h)
		}
	}
	return nil
}

func (c *checker) checkAllocationRemoval(h Holder, pool string) error {
	if !h.IsQueue() {
		if names := c.holdersIn(pool, c.after.Children()[h.Name]); len(names) > 0 {
			return Refuse(ErrInUse, "This allocation is in use by %s. Remove theirs first.", ListNames(names))
		}
		return nil
	}
	if len(c.after.AllocationsOf(h)) == 0 {
		return Refuse(ErrInUse, "This is the only allocation of %s. Give it one in another pool first, or delete the queue.", h)
	}
	admitted := slices.DeleteFunc(slices.Clone(c.state.Uses.Jobs(h.Name)), func(job *Job) bool {
		_, here := job.Charged[pool]
		return !here
	})
	if len(admitted) > 0 {
		return Refuse(ErrInUse, "Jobs of %s still hold quota in pool %s: %s.", h, Quote(pool), ListNames(jobNames(admitted)))
	}
	return nil
}

// holdersIn names those of the holders that keep an allocation in the pool.
func (c *checker) holdersIn(pool string, holders []Holder) []string {
	var names []string
	for _, h := range holders {
		if _, holds := c.after.AllocationsOf(h)[pool]; holds {
			names = append(names, h.Name)
		}
	}
	return names
}

func jobNames(jobs []*Job) (names []string) {
	for _, work := range groupWork(jobs) {
		names = append(names, work.Name)
	}
	return names
}
