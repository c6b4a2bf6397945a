package kueue

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

func drawSeats(t *rapid.T) domain.Queue {
	allocation := domain.Allocation{Min: gpus(domain.Amount(rapid.IntRange(0, 1).Draw(t, "minimum")))}
	if rapid.Bool().Draw(t, "policies") {
		allocation.Policies = map[string]domain.UserPolicy{domain.DefaultUser: {Weight: 1, Max: domain.Limits{domain.GPU: domain.LimitOf(2)}}}
	}
	return queue(allocation, func(q *domain.Queue) {
		q.Members = rapid.SliceOfDistinct(rapid.SampledFrom([]string{"ann", "bob", "cy"}), rapid.ID).Draw(t, "members")
		q.State = rapid.SampledFrom([]domain.QueueState{domain.QueueOpen, domain.QueueHeld, domain.QueueDraining}).Draw(t, "state")
		q.MaxRunTime = domain.Duration(60 * rapid.IntRange(0, 1).Draw(t, "minutes"))
	})
}

// A cluster that takes every write must come to the same objects whether or not rounds leave members out.
func TestRestingMembersLackNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan, identity := domain.Plan{Queues: queues{"a": drawSeats(t), "b": drawSeats(t)}}, domain.ClusterIdentity{}
		r, inCluster := newResting(), owned.Copies{}
		pack := func(o *owned.Object) *owned.Packed {
			u, err := o.Render("lab")
			require.NoError(t, err)
			packed, _ := owned.Pack(u)
			return packed
		}
		round := func(t *rapid.T) (awake int, inPlace map[owned.Key]bool) {
			state := newState(plan, nil)
			state.Cluster.Identity, inPlace = identity, map[owned.Key]bool{}
			m := mappingToHandOut("lab", state)
			members, existing := r.awake(m, owned.Grant{}, inCluster, inPlace)
			maps.DeleteFunc(inCluster, func(k owned.Key, _ *owned.Packed) bool { return existing[k] != nil && k.Kind != owned.NamespaceKind })
			for _, o := range memberObjects(members, owned.UsersWithNamespace(existing)) {
				inCluster[o.Key], r.watched[o.Key] = pack(o), true
			}
			r.settle(nil)

			wanted := memberObjects(m.members(), owned.UsersWithNamespace(inCluster))
			require.Len(t, inCluster, len(wanted))
			for _, o := range wanted {
				require.Equal(t, pack(o).Unpack(), inCluster[o.Key].Unpack(), o.Key)
			}
			return len(members), inPlace
		}
		t.Repeat(map[string]func(*rapid.T){
			"": func(t *rapid.T) {
				round(t)
				awake, _ := round(t)
				require.Zero(t, awake, "once nothing changes")
			},
			"edit": func(t *rapid.T) {
				plan = plan.Clone()
				plan.Queues[rapid.SampledFrom([]string{"a", "b"}).Draw(t, "queue")] = drawSeats(t)
			},
			"rename": func(t *rapid.T) { identity.UserPrefix = rapid.SampledFrom([]string{"", "oidc:"}).Draw(t, "prefix") },
			"delete": func(t *rapid.T) {
				keys := slices.SortedFunc(maps.Keys(inCluster), func(a, b owned.Key) int { return strings.Compare(a.String(), b.String()) })
				k := rapid.SampledFrom(keys).Draw(t, "object")
				_, rested := r.members[k.Home()]
				delete(inCluster, k)
				r.stir(k)
				_, inPlace := round(t)
				require.Equal(t, rested, inPlace[k], "the deletion is known as one")
			},
			"add": func(*rapid.T) {
				stray := localQueueObject(owned.Namespace("ann"), "stray", localQueueSpec{}, "a", "ann")
				inCluster[stray.Key] = pack(stray)
				r.stir(stray.Key)
			},
		})
	})
}
