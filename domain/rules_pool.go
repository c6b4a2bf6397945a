package domain

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

func (c *checker) checkPool(name string) {
	pool := c.after.Pools[name]
	c.problems.Check("name", "Pool name", CheckName(name))
	c.problems.Check("remarks", "Remarks", CheckRemarks(pool.Remarks))
	if name == DefaultPool {
		c.checkDefaultPool(pool)
	} else {
		c.checkOwnPool(name, pool)
	}
	c.checkTolerations(pool.Tolerations)
	c.checkTopology(name)
	c.problems.Check("half_life", "Half-life", pool.HalfLife.Check())
}

func (c *checker) checkDefaultPool(pool Pool) {
	refuse := func(field string, set bool, what string) {
		if set {
			c.problems.Add(field, "The pool `default` is built in: it holds the nodes that no other pool takes, and cannot %s.", what)
		}
	}
	refuse("selector", pool.Selector != "", "have a selector")
	refuse("nodes", len(pool.Nodes) > 0, "name nodes")
	refuse("dedicated_to", pool.DedicatedTo != "", "be dedicated")
	refuse(FieldMaxNodes, pool.Autoscale != nil, "declare a size")
}

func (c *checker) checkOwnPool(name string, pool Pool) {
	if pool.DedicatedTo != "" {
		c.checkTenantExists("dedicated_to", pool.DedicatedTo)
	}

	switch {
	case strings.TrimSpace(pool.Selector) == "" && len(pool.Nodes) == 0:
		c.problems.Add("selector", "Choose the pool's nodes: enter a label selector, or node names.")
	case pool.Selector != "" && len(pool.Nodes) > 0:
		c.problems.Add("nodes", "Enter a label selector or node names, not both.")
	case pool.Selector == "":
		c.checkNodeNames(name)
		c.checkOverlap("nodes", name)
	case c.problems.Check("selector", "Label selector", CheckText(pool.Selector)):
		if _, err := labels.Parse(pool.Selector); err != nil {
			c.problems.Add("selector", "Label selector must read like `key=value` or `key in (a, b)`: %s.", strings.TrimSuffix(err.Error(), "."))
		}
		c.checkOverlap("selector", name)
	}
	if pool.Autoscale != nil {
		c.checkAutoscale(pool)
	}
}

func (c *checker) checkNodeNames(pool string) {
	unknown := slices.DeleteFunc(slices.Clone(c.after.Pools[pool].Nodes), func(node string) bool {
		_, exists := c.state.Inventory.Node(node)
		return exists || slices.Contains(c.before.Pools[pool].Nodes, node)
	})
	if len(unknown) > 0 {
		c.problems.Add("nodes", "The cluster has no node named %s.", ListNames(unknown))
	}
}

func (c *checker) checkOverlap(field, pool string) {
	before, after := newPoolClaims(c.before), newPoolClaims(c.after)
	var nodes, rivals []string
	for _, node := range c.state.Inventory.Nodes {
		claimants := after.on(node)
		if len(claimants) > 1 && slices.Contains(claimants, pool) && !slices.Equal(claimants, before.on(node)) {
			nodes, rivals = append(nodes, node.Name), append(rivals, claimants...)
		}
	}
	if len(nodes) > 0 {
		rivals = slices.DeleteFunc(SortedSet(rivals), func(name string) bool { return name == pool })
		c.problems.Add(field, "A node can be in only one pool, and %s already has %s.", ListNames(rivals), ListNames(nodes))
	}
}

func (c *checker) checkDedications() {
	holders := c.after.Holders()
	for _, pool := range SortedNames(c.after.Pools) {
		var outsiders []string
		var last Holder
		for _, h := range holders {
			if _, holds := c.after.AllocationsOf(h)[pool]; holds && !c.after.MayUse(h, pool) {
				outsiders, last = append(outsiders, h.Name), h
			}
		}
		owner := Quote(c.after.Pools[pool].DedicatedTo)
		switch {
		case len(outsiders) == 0:
		case c.changed[Part{Pool: pool}]:
			c.problems.Add("dedicated_to", "The pool cannot be dedicated to %s while others have an allocation in it: %s.", owner, ListNames(outsiders))
			c.blame(Part{Pool: pool})
		default:
			c.problems.Add(cmp.Or(c.moveField(), "pool"), "Pool %s is dedicated to tenant %s, so only its queues can have an allocation there.", Quote(pool), owner)
			c.blame(Part{Holder: last, Pool: pool})
		}
	}
}
