package yarn

import (
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/allot-project/allot/domain"
)

// YARN derives a queue's limits on applications, on their masters and on each user from its
// capacity. The plan has no such limits, so these values free a queue up to its maximum.
const (
	// anyMultiple is not -1, under which a user's masters are still held to a part of the capacity.
	anyMultiple = "1000000"
	// mastersShare leaves the other half for the containers that the masters ask for.
	mastersShare = 0.5
	// usualApplications is YARN's default for the whole cluster.
	usualApplications = "10000"
)

// hasSiteLimits reports whether the queue came from a file, whose derived limits it keeps.
func (ex *exporter) hasSiteLimits(h domain.Holder) bool {
	_, kept := ex.kept[h.Key()][userLimitKey]
	return kept
}

// applicationsOfAll is the most applications that a queue with all of the capacity would take.
func applicationsOfAll(global map[string]string) string {
	for _, name := range []string{prefix + "global-queue-max-application", prefix + applicationsKey} {
		if number, _ := strconv.Atoi(strings.TrimSpace(global[name])); number > 0 {
			return strconv.Itoa(number)
		}
	}
	return usualApplications
}

// takesNothing reports whether the number of applications that YARN derives is 0.
func (ex *exporter) takesNothing(h domain.Holder) bool {
	var share float64
	for _, sized := range ex.sizes[h] {
		share = max(share, sized.share)
	}
	all, _ := strconv.ParseFloat(applicationsOfAll(ex.kept[""]), 64)
	return share*all < 1
}

func (ex *exporter) describeLimits(h domain.Holder, defaults, planned settings) {
	isWeighted := ex.describeUserWeights(ex.Plan.Queues[h.Name], planned)
	free := isWeighted || !ex.hasSiteLimits(h)
	for _, sized := range ex.sizes[h] {
		free = free || sized.token
	}
	if free || ex.takesNothing(h) {
		defaults[applicationsKey] = applicationsOfAll(ex.kept[""])
	}
	if !free {
		return
	}
	planned[userLimitKey], defaults[mastersKey] = anyMultiple, formatFloat(mastersShare)
	for pool, sized := range ex.sizes[h] {
		if label := labelOf(ex.Plan, pool); label != "" { // there the part is taken of the capacity, not of the maximum
			defaults[inPartition(label, mastersKey)] = formatFloat(mastersShare * math.Round(max(sized.stretch, 1)))
		}
	}
}

func formatFloat(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// describeUserWeights reports whether any user of the queue's first pool has a weight of their own.
func (ex *exporter) describeUserWeights(q domain.Queue, planned settings) bool {
	pools := q.Pools()
	if len(pools) == 0 {
		return false
	}
	allocation, largest := q.Allocations[pools[0]], decimal.Zero
	usual, _ := allocation.PolicyFor(domain.DefaultUser)
	for user, policy := range allocation.Policies {
		if policy.Weight != usual.Weight {
			ratio := decimal.NewFromInt(int64(policy.Weight)).DivRound(decimal.NewFromInt(int64(max(usual.Weight, 1))), 3)
			planned["user-settings."+ex.Cluster.Identity.User(user)+".weight"] = ratio.String()
			largest = decimal.Max(largest, ratio)
		}
	}
	if largest.IsZero() {
		return false
	}
	// Weights count only above this floor, and YARN refuses one that is more than 100 divided by it.
	planned[userFloorKey] = "1"
	if largest.GreaterThan(hundred) {
		planned[userFloorKey] = "0.05"
	}
	return true
}

// userApplications limits how many applications each member runs. YARN has one number for
// all queues, so it is the sum over those that the member is in, or may be in through a group.
func (ex *exporter) userApplications() settings {
	queuesOf, throughGroups := map[string][]string{}, []string(nil)
	for name, q := range ex.Plan.Queues {
		if len(q.Groups) > 0 {
			throughGroups = append(throughGroups, name)
		}
		for _, user := range q.Members {
			queuesOf[user] = append(queuesOf[user], name)
		}
	}
	limits := settings{}
	for user, queues := range queuesOf {
		if total, limited := ex.applicationsOf(user, domain.SortedSet(append(queues, throughGroups...))); limited {
			limits[prefix+"user."+ex.Cluster.Identity.User(user)+"."+parallelKey] = strconv.FormatInt(int64(total), 10)
		}
	}
	return limits
}

func (ex *exporter) applicationsOf(user string, queues []string) (total domain.Amount, limited bool) {
	for _, name := range queues {
		if ex.Plan.Queues[name].HoldsMember(user) {
			continue
		}
		limit, set := ex.Capacity.UserLimits(name, user).MaxApplications.Get()
		if !set {
			return 0, false
		}
		total += limit
	}
	return min(total, math.MaxInt32), true
}
