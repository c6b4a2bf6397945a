package yarn

import (
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// share is what one queue has in one partition. An absent value is nil.
type share struct {
	*queue
	minimum, maximum *capacity
}

func (im *importer) addAllocations() error {
	type family struct {
		label  string
		shares []share
	}
	var families []family
	for parent := range im.root.all() {
		for _, label := range domain.SortedNames(im.pools) {
			shares, err := im.takeShares(parent, label)
			if err != nil {
				return err
			}
			families = append(families, family{label, shares})
		}
	}
	nodes := domain.NewCapacity(im.Plan, im.inventory)
	im.countsCores = im.countsAll()
	for _, f := range families {
		if err := im.divide(nodes.Pool(im.pools[f.label]), f.shares); err != nil {
			return err
		}
	}
	im.keepWeightsAlone()
	im.dropSharesOfNothing()
	im.fitMinimums()
	return nil
}

// takeShares reads the capacities of those children that may use the partition.
func (im *importer) takeShares(parent *queue, label string) (shares []share, err error) {
	take := func(q *queue, key string) *capacity {
		p, set := q.take(inPartition(label, key))
		if !set || err != nil {
			return nil
		}
		var c capacity
		c, err = parseCapacity(p)
		if _, named := c.amounts[domain.GPU]; named {
			im.namesGPU = true
			if !strings.Contains(p.value, gpuName) {
				im.kept[spellingKey(string(domain.GPU))] = shortGPUName
			}
		}
		return &c
	}
	for _, q := range parent.children {
		switch {
		case !q.mayUse(label):
		case q.isSizedFor(label):
			shares = append(shares, share{q, take(q, capacityKey), take(q, maximumKey)})
		case len(q.children) == 0:
			im.loseAt(q.listed, q.path, "It has no capacity for the label `%s`, so nothing of it runs there. YARN will refuse such applications at once.", label)
		}
	}
	return shares, err
}

// divide gives siblings their allocations in one pool.
func (im *importer) divide(pool *domain.PoolCapacity, shares []share) error {
	weights, percents, err := im.proportions(shares)
	if err != nil {
		return err
	}
	resources := []domain.Resource{domain.CPU, domain.Memory, domain.GPU}
	if len(im.inventory.Nodes) > 0 {
		resources = domain.SortedResources(pool.Installed)
	}
	percentOfAll := func(percent domain.Percent) domain.Shares {
		all := domain.Shares{}
		for _, r := range resources {
			if percent > 0 {
				all[r] = domain.Share{Percent: percent}
			}
		}
		return all
	}

	// Siblings without any minimum share by weight in Allot. These have nothing, so they say 0.
	hasNothing := !slices.ContainsFunc(shares, share.hasMinimum) && len(shares) > 0 && im.hasMinimum(shares[0].parent, pool.Name)

	for i, s := range shares {
		if _, above := im.Plan.AllocationsOf(s.parent.holder)[pool.Name]; s.closed() || !above && s.parent.parent != nil {
			if s.hasMinimum() && !s.isToken(s.minimum) {
				im.lose(s.minimum.property, "A maximum of 0, here or above, lets nothing run in pool `%s`, so this becomes 0 too.", pool.Name)
			}
			continue
		}
		allocation := domain.Allocation{Weight: weights[i], Min: percentOfAll(percents[i])}
		switch {
		case s.isAbsolute():
			allocation.Min = im.amounts(s.minimum, pool)
		case hasNothing:
			allocation.Min = domain.Shares{domain.CPU: {}, domain.Memory: {}}
		}
		switch {
		case s.maximum == nil || s.maximum.mode == percentage && s.maximum.percent() == domain.Whole:
		case s.isAbsolute() != (s.maximum.mode == absolute) && !im.mixesModes():
			im.lose(s.maximum.property, "YARN ignores a maximum that is %s beside this capacity, and so does the import.", s.maximum.mode)
		case s.maximum.mode == absolute:
			allocation.Max = im.amounts(s.maximum, pool)
		default:
			allocation.Max = percentOfAll(s.maximum.percent())
		}
		if len(resources) == 0 && s.minimum != nil && s.minimum.mode != absolute {
			im.lose(s.minimum.property, "No node is in pool `%s`, so there is nothing to take a share of. Import again once there is.", pool.Name)
		}
		if len(s.children) == 0 && !s.hasMinimum() {
			im.loseAt(s.listed, s.path, "It has no capacity in pool `%s`, for which YARN may refuse all its applications. It will take them.", pool.Name)
		}
		im.Plan.PutAllocation(s.holder, pool.Name, allocation)
	}
	return nil
}

func (im *importer) hasMinimum(q *queue, pool string) bool {
	return q.parent == nil || im.Plan.AllocationsOf(q.holder)[pool].HasMinimum()
}

// mixesModes reports whether the file lets amounts and percentages stand together.
func (im *importer) mixesModes() bool {
	return strings.EqualFold(strings.TrimSpace(im.global[prefix+"legacy-queue-mode.enabled"].value), "false")
}

func (s share) isAbsolute() bool { return s.minimum != nil && s.minimum.mode == absolute }

func (s share) hasMinimum() bool {
	return s.minimum != nil && (!s.minimum.number.IsZero() || s.minimum.amounts[domain.Memory] > 0)
}

// isToken reports whether c has nothing but the 1 MB for each queue by which an export says none.
func (s share) isToken(c *capacity) bool {
	var queues domain.Amount
	for range s.all() {
		queues++
	}
	return c.amounts[domain.CPU] == 0 && c.amounts[domain.Memory] > 0 && c.amounts[domain.Memory] <= queues*domain.MiB
}

// closed reports whether the maximum lets nothing run, which in Allot is to have no allocation.
func (s share) closed() bool {
	switch {
	case s.maximum == nil:
		return false
	case s.maximum.mode == absolute:
		return s.isToken(s.maximum)
	default:
		return s.maximum.number.IsZero()
	}
}

// proportions returns the siblings' weights and percentages, which are all zero where they have amounts.
func (im *importer) proportions(shares []share) (weights []int, percents []domain.Percent, err error) {
	weights, percents = make([]int, len(shares)), make([]domain.Percent, len(shares))
	var (
		first   *capacity
		total   decimal.Decimal
		numbers = make([]decimal.Decimal, len(shares))
	)
	for i, s := range shares {
		switch {
		case s.minimum == nil || s.minimum.mode == percentage && s.minimum.number.IsZero():
			continue
		case first == nil:
			first = s.minimum
		case s.minimum.mode != first.mode:
			return nil, nil, s.minimum.errorf("is %s, but its sibling's at line %d is %s. Allot reads only siblings that share a mode.", s.minimum.mode, first.line, first.mode)
		}
		numbers[i], total = s.minimum.number, total.Add(s.minimum.number)
	}
	if total.IsZero() {
		return weights, percents, nil
	}
	tolerance := decimal.New(5, -2) // YARN's own
	if first.mode == percentage && total.Sub(hundred).Abs().GreaterThan(tolerance) {
		return nil, nil, first.errorf("and its siblings' add up to %s, not 100.", total)
	}

	parts := make([]domain.Amount, len(shares))
	for i, number := range numbers {
		parts[i] = domain.Amount(number.Shift(6).IntPart())
	}
	readAs := first.mode
	if total.Equal(hundred) && slices.ContainsFunc(numbers, func(n decimal.Decimal) bool { return !n.IsInteger() }) {
		readAs = percentage // which says such weights exactly
	}
	if readAs == weighted {
		for i, weight := range wholeWeights(numbers) {
			weights[i], parts[i] = weight, domain.Amount(weight)
		}
	}
	for i, part := range domain.Apportion(domain.Amount(domain.Whole), parts) {
		percents[i] = domain.Percent(part)
		if got := map[mode]decimal.Decimal{percentage: decimal.New(int64(part), -2), weighted: decimal.NewFromInt(int64(weights[i]))}[readAs]; !got.Equal(numbers[i]) {
			im.lose(shares[i].minimum.property, "It becomes %s: Allot has whole weights up to %d, and percentages in hundredths.", got, domain.MaxWeight)
		}
	}
	return weights, percents, nil
}

// wholeWeights scales weights into Allot's range, exactly if a power of ten does it.
func wholeWeights(numbers []decimal.Decimal) []int {
	most, largest := decimal.NewFromInt(domain.MaxWeight), decimal.Max(numbers[0], numbers...)
	factor := decimal.NewFromInt(1)
	fractional := func(n decimal.Decimal) bool { return !n.Mul(factor).IsInteger() }
	for slices.ContainsFunc(numbers, fractional) {
		factor = factor.Shift(1)
	}
	if largest.Mul(factor).GreaterThan(most) {
		factor = most.Div(largest)
	}
	weights := make([]int, len(numbers))
	for i, number := range numbers {
		weights[i] = max(int(number.Mul(factor).Round(0).IntPart()), number.Sign())
	}
	return weights
}

// amounts reads an absolute capacity as YARN does: it is ignored without memory, and what it leaves out is zero.
func (im *importer) amounts(c *capacity, pool *domain.PoolCapacity) domain.Shares {
	isMaximum := strings.HasSuffix(c.name, maximumKey)
	shares := domain.Shares{}
	if c.amounts[domain.Memory] == 0 {
		if isMaximum || slices.ContainsFunc(domain.SortedResources(c.amounts), func(r domain.Resource) bool { return c.amounts[r] > 0 }) {
			im.lose(c.property, "YARN ignores amounts that have no memory, and so does the import.")
		}
		return shares
	}
	omitted := domain.Amounts{domain.CPU: 0}
	omitted.Add(pool.Installed)
	if im.namesGPU {
		omitted[domain.GPU] = 0
	}
	for r, amount := range c.amounts {
		shares[r] = domain.Share{Amount: amount}
		delete(omitted, r)
	}
	if isMaximum && !im.countsCores {
		delete(omitted, domain.CPU)
	}
	for r := range omitted {
		shares[r] = domain.Share{}
		if isMaximum {
			im.lose(c.property, "It leaves out `%s`, which YARN takes as a maximum of 0. So does the import.", resourceName(im.Plan, r))
		}
	}
	return shares
}

// keepWeightsAlone takes the minimums from siblings with weights if one comes to more than its maximum, which the rules refuse.
func (im *importer) keepWeightsAlone() {
	if len(im.inventory.Nodes) == 0 {
		return
	}
	exceeds := func(a *domain.Allotment) bool {
		return slices.ContainsFunc(a.PoolCapacity.Resources, func(r domain.Resource) bool { return !a.Figures.Of(r).Max.Allows(a.Figures.Of(r).Min) })
	}
	lacksWeight := func(a *domain.Allotment) bool { return a.Allocation.Weight == 0 }
	for _, pool := range domain.NewCapacity(im.Plan, im.inventory).Pools {
		for parent := range pool.Root.All() {
			if slices.ContainsFunc(parent.Children, exceeds) && !slices.ContainsFunc(parent.Children, lacksWeight) {
				for _, child := range parent.Children {
					clear(im.Plan.AllocationsOf(child.Holder)[pool.Name].Min)
				}
			}
		}
	}
}

// dropSharesOfNothing removes percentages of a parent's minimum that has rounded to no card, which the rules refuse.
func (im *importer) dropSharesOfNothing() {
	if len(im.inventory.Nodes) == 0 {
		return
	}
	for _, pool := range domain.NewCapacity(im.Plan, im.inventory).Pools {
		for allotment := range pool.Root.All() {
			for r, share := range allotment.Allocation.Min {
				if share.IsPercent() && allotment.Parent.Figures.Of(r).Min == 0 {
					delete(im.Plan.AllocationsOf(allotment.Holder)[pool.Name].Min, r)
				}
			}
		}
	}
}

// fitMinimums scales down amounts that add up to more than a pool has, as YARN does when it runs.
func (im *importer) fitMinimums() {
	if len(im.inventory.Nodes) == 0 {
		return
	}
	queues := map[domain.Holder]*queue{}
	for q := range im.root.all() {
		queues[q.holder] = q
	}
	for _, pool := range domain.NewCapacity(im.Plan, im.inventory).Pools {
		if inAmounts(pool) {
			cluster.FitMinimums(im.Plan, pool.Name, pool.Installed, func(h domain.Holder, format string, args ...any) {
				im.loseAt(queues[h].listed, queues[h].path, format, args...)
			})
		}
	}
}

func inAmounts(pool *domain.PoolCapacity) bool {
	for allotment := range pool.Root.All() {
		if slices.ContainsFunc(slices.Collect(maps.Values(allotment.Allocation.Min)), domain.Share.IsPercent) {
			return false
		}
	}
	return true
}
