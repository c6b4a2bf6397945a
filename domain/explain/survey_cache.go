package explain

import (
	"maps"
	"reflect"

	"k8s.io/utils/lru"

	"github.com/allot-project/allot/domain"
)

// While jobs start and end, only a survey's free replicas change, and only on those jobs' nodes.

// nodeUse is what the pods on a node hold.
type nodeUse struct {
	used domain.Amounts
	pods domain.Amount
}

// isOne is far quicker than a comparison, and states share the map of a node that has not changed.
func (u nodeUse) isOne(other nodeUse) bool {
	return u.pods == other.pods && reflect.ValueOf(u.used).UnsafePointer() == reflect.ValueOf(other.used).UnsafePointer()
}

var nodeUsesOf = domain.PoolMemo(func(pool *domain.PoolCapacity) []nodeUse {
	uses := make([]nodeUse, len(pool.Nodes))
	for i := range pool.Nodes {
		uses[i] = nodeUse{pool.Nodes[i].Used, pool.Nodes[i].Pods}
	}
	return uses
})

// earlierSurvey has no pool, so that it keeps no state's nodes in memory.
type earlierSurvey struct {
	survey
	uses []nodeUse
}

var earlierSurveysOf = domain.HardwareMemo(func(*domain.PoolCapacity) *lru.Cache { return lru.New(keptSurveys) })

// surveyOfNodes is newSurvey, from an earlier one if there is any. The result shares its maps with that.
func surveyOfNodes(pool *domain.PoolCapacity, shape Shape, key string) *survey {
	kept, uses := earlierSurveysOf(pool), nodeUsesOf(pool)
	cached, _ := kept.Get(key)
	var found *survey
	if earlier, known := cached.(*earlierSurvey); known {
		found = earlier.on(pool, uses)
	} else {
		found = newSurvey(pool, shape)
	}
	latest := &earlierSurvey{*found, uses}
	latest.pool = nil
	kept.Add(key, latest)
	return found
}

func (e *earlierSurvey) on(pool *domain.PoolCapacity, uses []nodeUse) *survey {
	s := e.survey
	s.pool, s.free = pool, maps.Clone(s.free)
	for i, use := range uses {
		if node := &pool.Nodes[i]; !use.isOne(e.uses[i]) && s.mayUse(node) {
			was := *node
			was.Used, was.Pods = e.uses[i].used, e.uses[i].pods
			s.free[s.groupOf(node)] += s.shape.replicasFree(node, 0, nil) - s.shape.replicasFree(&was, 0, nil)
		}
	}
	return &s
}
