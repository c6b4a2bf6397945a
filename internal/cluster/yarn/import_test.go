package yarn

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

func TestAnImportKeepsABehaviourOrListsIt(t *testing.T) {
	for name, c := range map[string]struct {
		entries []string
		want    map[string]string
		absent  []string
		loss    string
	}{
		"a label without a capacity stays closed": {
			entries: []string{"root.queues=a,b", "root.a.capacity=30", "root.b.capacity=70", "root.a.accessible-node-labels.Big_GPU.capacity=100"},
			want:    map[string]string{"root.b.capacity": "70", "root.b.accessible-node-labels": " ", "root.b.accessible-node-labels.Big_GPU.capacity": "0"},
			loss:    "root.b: It has no capacity for the label `Big_GPU`",
		},
		"the limits that a queue inherits": {
			entries: []string{"user-limit-factor=4", "root.queues=a", "root.a.capacity=100"},
			want:    map[string]string{"user-limit-factor": "4", "root.a.capacity": "100"},
			absent:  []string{"root.a.user-limit-factor", "root.a.maximum-applications", "root.a.maximum-am-resource-percent"},
			loss:    "Its `user-limit-factor` stays 4",
		},
		"a capacity of 0 takes applications": {
			entries: []string{"maximum-applications=300", "root.queues=a,b", "root.a.capacity=100", "root.b.capacity=0"},
			want:    map[string]string{"root.b.capacity": "0", "root.b.maximum-applications": "300"},
			loss:    "root.b: It has no capacity in pool `default`",
		},
		"a priority without its policy has no effect": {
			entries: []string{"root.queues=a", "root.a.capacity=100", "root.a.priority=5"},
			want:    map[string]string{"root.a.priority": "5"}, absent: []string{"root.ordering-policy"},
		},
		"a maximum in another mode has no effect": {
			entries: []string{"root.queues=a", "root.a.capacity=[memory=1024,vcores=1]", "root.a.maximum-capacity=50"},
			absent:  []string{"root.a.maximum-capacity"}, loss: "YARN ignores a maximum that is a percentage",
		},
		"a weight may come to more than the maximum": {
			entries: []string{"root.queues=a,b", "root.a.capacity=1w", "root.b.capacity=1w", "root.b.maximum-capacity=25"},
			want:    map[string]string{"root.b.maximum-capacity": "[memory=25600,vcores=10,yarn.io/gpu=2]"},
		},
		"equal weights stay weights": {
			entries: []string{"root.queues=a,b,t", "root.a.capacity=1w", "root.b.capacity=1w", "root.t.capacity=1w", "root.t.queues=c", "root.t.c.capacity=100"},
			want:    map[string]string{"root.a.capacity": "1w", "root.t.capacity": "1w"},
		},
		"an empty value is no value, and Allot's marks are none of the plan's": {
			entries: []string{"root.queues=a", "root.a.capacity=100", "root.acl_submit_applications=", "allot.owner=lab"},
			want:    map[string]string{"root.acl_submit_applications": "*"}, absent: []string{"allot.owner"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			inventory := inventoryOf(t, plain, labelled)
			result := imported(t, inventory, configuration(c.entries...))
			_, values := exported(t, result.Plan, inventory)
			assert.Subset(t, values, c.want)
			for _, key := range c.absent {
				assert.NotContains(t, values, key)
			}
			assert.Contains(t, fmt.Sprint(result.Losses), c.loss)
		})
	}
}

func TestTheResourceManagersJSONIsImported(t *testing.T) {
	const reply = `{"property": [{"name": "yarn.scheduler.capacity.root.queues", "value": "a"},
		{"name": "yarn.scheduler.capacity.root.a.capacity", "value": "100"}, {"name": "yarn.scheduler.capacity.root.acl_submit_applications", "value": ""}]}`
	fromXML := imported(t, inventoryOf(t, plain), configuration("root.queues=a", "root.a.capacity=100", "root.acl_submit_applications= "))
	assert.Equal(t, fromXML.Plan, imported(t, inventoryOf(t, plain), textfile.File{Content: []byte("\uFEFF" + reply + "\r\n")}).Plan)

	for content, want := range map[string]string{
		`{"nodes": {}}`:                   "no list named `property`",
		"{\"property\": [\n{}]}":          "Line 2: The property has no `name`",
		`{"property": [{"name": "a.b"}]}`: "`a.b` has no `value`",
	} {
		_, err := Dialect{}.Import([]textfile.File{{Content: []byte(content)}}, domain.Inventory{})
		assert.ErrorContains(t, err, want)
	}
}
