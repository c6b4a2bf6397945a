package domain_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
)

func TestJobsThatDifferInAnyFieldAreNotEqual(t *testing.T) {
	some, now := domain.Amounts{domain.GPU: 1}, time.Now()
	full := domain.Job{
		ID: "a", UID: "a", Object: "a", Namespace: "a", Name: "a", Queue: "a", User: "a", Tiebreak: "a", Priority: 1, Rank: 1, Requests: some, Pod: some, Pods: 1, Pools: []string{},
		Submitted: now, Started: now, PlacedAt: now, Charged: map[string]domain.Amounts{"a": some}, Paused: true, Message: "a", Obstacle: "a",
		Selector: map[string]string{"a": "a"}, Kind: "a", Part: true, Protected: true, Within: "a", GPUName: "a", Placed: []domain.Placed{{Node: "a"}}, RunningPods: 1, DonePods: 1, PodReason: "a", Stuck: true,
		MaxRunTime: 1, CardPods: []string{"a"},
	}
	same := full
	assert.True(t, full.Same(&same))
	for field := range reflect.TypeFor[domain.Job]().Fields() {
		other := full
		reflect.ValueOf(&other).Elem().FieldByName(field.Name).SetZero()
		assert.False(t, full.Same(&other), field.Name)
	}
}
