package slurm

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestUrgentPassesNoOtherQueue(t *testing.T) {
	waiting := func(id, account, partition, reason string, priority int) job {
		return job{id: id, account: account, partition: partition, reason: reason, priority: priority}
	}
	for name, test := range map[string]struct {
		other job
		lead  int
	}{
		"behind it":            {waiting("3", "b", "main", "Priority", 9), 91},
		"far ahead":            {waiting("3", "b", "main", "Resources", 102), 91},
		"in between":           {waiting("3", "b", "east,main", "Priority", 50), 0},
		"level, and older":     {waiting("3", "b", "main", "Priority", 10), 0},
		"level, and newer":     {waiting("10", "b", "main", "Priority", 10), 91},
		"in another partition": {waiting("3", "b", "east", "Priority", 50), 91},
		"at its own limit":     {waiting("3", "b", "main", "AssocGrpGRES", 50), 91},
	} {
		lead, err := leadFor("5", "a", []job{waiting("1", "a", "main", "Priority", 100), waiting("5", "a", "main", "Priority", 10), test.other})
		assert.Equal(t, test.lead, lead, name)
		assert.Equal(t, test.lead == 0, err != nil, name)
	}
}
