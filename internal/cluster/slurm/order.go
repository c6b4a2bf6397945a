package slurm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
)

// parentShare as an account's Fairshare makes those under it compete with its own siblings.
const parentShare = "parent"

// siteOrder is how a site ranks its own QOS and accounts. Its figures can be higher than a plan's,
// so an import lowers them. They are raised again as they are written, or Allot's jobs would wait behind the site's.
type siteOrder struct {
	// priorities has each priority once, the lowest first.
	priorities []int
	// topShare is the largest Fairshare among siblings, which for a whole site are the accounts right under the root.
	topShare int
}

func (b *books) siteOrder() siteOrder {
	var o siteOrder
	for k, s := range b.entries {
		switch {
		case k.user != "" || strings.HasPrefix(b.owners[k], names("").owner()):
		case k.qos != "":
			n, _ := strconv.Atoi(s[priority])
			o.addPriority(n)
		case s[parent] == rootAccount:
			n, _ := strconv.Atoi(s[fairshare]) // "parent" is no share
			o.topShare = max(o.topShare, n)
		}
	}
	return o
}

func (o *siteOrder) addPriority(n int) {
	if at, has := slices.BinarySearch(o.priorities, n); !has {
		o.priorities = slices.Insert(o.priorities, at, n)
	}
}

// planPriority lowers a priority just so far that those above it fit into a plan too.
func (o siteOrder) planPriority(n int) int {
	notAbove, _ := slices.BinarySearch(o.priorities, n+1)
	return max(min(n, domain.MaxPriority-(len(o.priorities)-notAbove)), 0)
}

// slurmPriority is the reverse of planPriority.
func (o siteOrder) slurmPriority(n int) int {
	for _, sites := range o.priorities {
		if o.planPriority(sites) == n {
			return sites
		}
	}
	return n
}

// share returns the Fairshare for a weight right under the root tenant. It undoes cluster.SetWeights.
func (o siteOrder) share(weight int) int {
	return (weight*max(o.topShare, domain.MaxWeight) + domain.MaxWeight - 1) / domain.MaxWeight
}

// weight is the reverse of share, within what a plan allows.
func (o siteOrder) weight(share int) int {
	return min(max(share*domain.MaxWeight/max(o.topShare, domain.MaxWeight), 1), domain.MaxWeight)
}
