package yunikorn

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPlacementRulesAreFollowedAsYuniKornDoes(t *testing.T) {
	const queues = `[{name: root, adminacl: " ops", queues: [{name: a, submitacl: ann}, {name: default, submitacl: cy},
  {name: Lab, submitacl: "ann,b.o", queues: [{name: vision}, {name: b_dot_o}]}]}]`
	const bound, byNamespace = `{name: provided}, {name: tag, value: namespace.parentqueue}`, `{name: tag, value: namespace, parent: {name: fixed, value: lab}}`
	ann := submitter{User: "ann", Groups: []string{"staff"}}
	for name, test := range map[string]struct {
		rules string
		asks  submission
		want  string
	}{
		"no rules":                  {"", submission{submitter: ann, queue: "a"}, "root.a"},
		"a bound namespace":         {bound, submission{submitter: ann, parentQueue: "root.Lab.vision"}, "root.lab.vision"},
		"the first rule wins":       {bound, submission{submitter: ann, queue: "root.a", parentQueue: "root.lab.vision"}, "root.a"},
		"a missing queue":           {bound, submission{submitter: ann, queue: "root.x", parentQueue: "root.a"}, "root.a"},
		"a parent":                  {bound, submission{submitter: ann, queue: "root.lab", parentQueue: "root.a"}, "root.a"},
		"a closed queue":            {bound, submission{submitter: submitter{User: "b.o"}, queue: "root.a", parentQueue: "root.lab.vision"}, "root.lab.vision"},
		"a group of admins":         {bound, submission{submitter: submitter{User: "eve", Groups: []string{"ops"}}, queue: "root.a"}, "root.a"},
		"the default queue":         {bound, submission{submitter: submitter{User: "cy"}}, "root.default"},
		"nowhere":                   {bound, submission{submitter: ann}, ""},
		"a named queue is not used": {byNamespace, submission{submitter: ann, queue: "root.a", namespace: "vision"}, "root.lab.vision"},
		"a queue is created":        {`{name: user, create: true, parent: {name: fixed, value: root.lab}}`, submission{submitter: ann}, "root.lab.ann"},
		"a dot in a name":           {`{name: user, parent: {name: fixed, value: root.lab}}`, submission{submitter: submitter{User: "b.o"}}, "root.lab.b_dot_o"},
		"a filter allows":           {`{name: fixed, value: a, filter: {users: ["^an"]}}`, submission{submitter: ann}, "root.a"},
		"a filter lists others":     {`{name: fixed, value: a, filter: {users: [an]}}`, submission{submitter: ann}, ""},
		"a filter denies":           {`{name: fixed, value: a, filter: {type: deny, groups: [staff]}}`, submission{submitter: ann}, ""},
	} {
		rules := newPlacement(parsed(t, "partitions: [{name: default, placementrules: ["+test.rules+"], queues: "+queues+"}]"))
		assert.Equal(t, test.want, rules.place(test.asks), name)
	}
}
