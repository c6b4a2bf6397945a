package volcano

import (
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

var sampleTemplate = template.Must(template.New("job").Parse(`apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata:
  name: {{.Name}}
  namespace: {{.Namespace}}
spec:
  schedulerName: volcano
  queue: {{.Queue}}
  ttlSecondsAfterFinished: 600
  tasks:
    - name: main
      replicas: 1
      template:
        spec:
          restartPolicy: Never
          {{- with .Seconds}}
          activeDeadlineSeconds: {{.}}
          {{- end}}
          {{- with .Selector}}
          nodeSelector:
            {{- range $key, $value := .}}
            {{printf "%q: %q" $key $value}}
            {{- end}}
          {{- end}}
          tolerations:
            {{- range .Tolerations}}
            - {{.}}
            {{- end}}
          containers:
            - name: main
              image: busybox:1.37
              command: [sleep, "60"]
              resources:
                limits:
                  {{- range $name, $quantity := .Limits}}
                  {{$name}}: {{printf "%q" $quantity}}
                  {{- end}}
`))

type sample struct {
	Name, Namespace, Queue string
	Selector, Limits       map[string]string
	Tolerations            []string
	Seconds                int64
}

// SampleJob returns a small Volcano Job within the queue's limits, with a GPU if it can have one.
func (Dialect) SampleJob(state *domain.State, queue, user string) (string, error) {
	if !state.Plan.Queues[queue].HasMember(user) {
		return "", fmt.Errorf("%s is not a member of queue %s", user, queue)
	}
	const roomForPodNames = 40 // Volcano adds the task and an index, and allows 63 characters in all
	name := "sample-" + queue
	job := sample{
		Name: strings.TrimRight(name[:min(len(name), roomForPodNames)], "-"), Namespace: owned.Namespace(user),
		Limits: map[string]string{string(domain.CPU): "1"}, Seconds: int64(state.Plan.Queues[queue].MaxRunTime),
	}
	pool := domain.DefaultPool
	for i, allotment := range state.PreferredAllotments(queue) {
		// The pool that offers the most kinds of thing is one with a GPU, if any is.
		limits := sampleRequest(allotment, metersOf(state.Capacity.Pool(allotment.Pool).NodesAtFullSize()))
		if len(limits) > len(job.Limits) {
			pool, job.Limits = allotment.Pool, limits
		} else if i == 0 {
			pool = allotment.Pool
		}
	}
	planned := state.Plan.Pools[pool]
	job.Queue, job.Tolerations = QueueName(queue, pool), owned.TolerationLines(planned)
	if planned.Autoscale != nil { // an autoscaler does not read the Queue
		job.Selector, _ = planned.SelectedLabels() // the rules have checked it
	}
	var manifest strings.Builder
	err := sampleTemplate.Execute(&manifest, job)
	return manifest.String(), err
}

// sampleRequest returns a little of what a queue can get in a pool.
func sampleRequest(allotment *domain.Allotment, pool meters) map[string]string {
	limits := map[string]string{}
	ask := func(name string, amount domain.Amount) {
		if q := quantity(name, amount); amount > 0 {
			limits[name] = q.String()
		}
	}
	allowed := func(r domain.Resource) domain.Amount { return allotment.Figures.Of(r).Reachable }
	ask(string(domain.CPU), min(domain.Core, allowed(domain.CPU)))
	ask(string(domain.Memory), min(domain.GiB, allowed(domain.Memory)))

	for _, m := range slices.Concat(pool.of(domain.GPU), pool.of(domain.SharedGPU)) {
		switch {
		case m.unit.UnitsIn(allowed(m.resource)) == 0:
			continue
		case m.name == vgpuMemory:
			ask(vgpuCards, 1)
			ask(vgpuMemory, max(m.unit.UnitsIn(min(domain.SharedGiB, allowed(m.resource))), 1))
		default:
			ask(m.name, 1)
		}
		break
	}
	return limits
}
