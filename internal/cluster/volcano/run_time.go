package volcano

import (
	"fmt"
	"maps"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// runTimeValidations demand that a new Job's pods have a deadline within their queue's max run time. The kubelet then stops them.
func runTimeValidations(plan domain.Plan) (validations []admissionv1.Validation) {
	limited := map[domain.Duration][]string{}
	for _, name := range domain.SortedNames(plan.Queues) {
		if queue := plan.Queues[name]; queue.MaxRunTime > 0 {
			limited[queue.MaxRunTime] = append(limited[queue.MaxRunTime], queueNames(name, queue)...)
		}
	}
	for _, limit := range slices.Sorted(maps.Keys(limited)) {
		validations = append(validations, admissionv1.Validation{
			Expression: fmt.Sprintf("!variables.isJob || !variables.named.exists(name, name in %s) ||"+
				" variables.it.spec.?tasks.orValue([]).all(task, task.?template.?spec.?activeDeadlineSeconds.orValue(%d + 1) <= %[2]d)", owned.CELList(limited[limit]), int64(limit)),
			Message: fmt.Sprintf("the queue has a max run time: set activeDeadlineSeconds to at most %d in each task's template.spec", int64(limit)),
		})
	}
	return validations
}
