package kueue

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/allot-project/allot/domain"
)

// Kueue has no limit of time for a queue, only a label by which a job gives itself one. So the admission policy
// refuses work without that label, and deploy/submitters.yaml adds it. Both go by a list of the namespace's limits.

// RunTimeLabel has the seconds for which Kueue lets a job hold quota.
const RunTimeLabel = kueuePrefix + "max-exec-time-seconds"

// timeIsUp is in the message with which Kueue deactivates a job that has reached it.
const timeIsUp = "exceeding the maximum execution time"

const runTimeChange = "Jobs that are there already keep the limit that they were submitted with. From now on the API server refuses jobs and " +
	"new pods of older servers that lack the label `" + RunTimeLabel + "` or pass the limit, unless `deploy/submitters.yaml` is there to set it."

// isTimedOut reports whether Kueue has stopped the job for its time, and nobody has started it again.
func (w *workload) isTimedOut() bool {
	return w.eviction != nil && w.eviction.lasts && strings.Contains(w.eviction.message, timeIsUp)
}

// inLastRun returns a workload that timed out unseen, as it was until then. Kueue tells only how long
// that run was, to a second or two, so the start that was stored is taken if it can be the same.
func (w *workload) inLastRun(stored time.Time) *workload {
	last := *w
	if last.started = w.eviction.released.Add(-w.eviction.ran); last.started.Sub(stored).Abs() <= 2*time.Second {
		last.started = stored
	}
	return &last
}

// runTimes lists the limits of a namespace's LocalQueues, each as "name=seconds".
type runTimes []string

func (r runTimes) with(localQueue string, limit domain.Duration) runTimes {
	if limit == 0 {
		return r
	}
	return append(r, localQueue+"="+strconv.FormatInt(int64(limit), 10))
}

func (r runTimes) annotate(annotations map[string]string) {
	if len(r) > 0 {
		annotations[runTimesAnnotation] = strings.Join(r, ",")
	}
}

func (m *mapping) runTimesOf(doors []door) (limits runTimes) {
	for _, d := range doors {
		limits = limits.with(d.name, m.plan.Queues[d.lane.queue].MaxRunTime)
	}
	return limits
}

func runTimeVariables() []admissionv1.Variable {
	// Kueue reads the label from what it admits: a job, a single pod, or a StatefulSet and each of its pods.
	// The other kinds are checked as well, since those who write them would not see their pods refused.
	timed := func(holders string) string {
		return "(variables.isJob || variables.isPod ? [" + holders + "[0]] : variables.kind == 'StatefulSet' ? " + holders + " : [" + holders + "[1]])" +
			".map(h, " + label("h", RunTimeLabel) + ")"
	}
	// Any other mark on a StatefulSet's pods has Kueue charge them together, and so by the StatefulSet's own limit.
	isSingle := func(object string) string {
		return annotation(object, parentAnnotation) + " in ['', 'pod', 'deployment']"
	}
	return []admissionv1.Variable{
		{Name: "isWhole", Expression: "variables.kind == 'StatefulSet' && !variables.templates.all(t, " + isSingle("t") + ")"},
		{Name: "wasWhole", Expression: "!variables.templatesBefore.all(t, " + isSingle("t") + ")"},
		{Name: "maxRunTime", Expression: "(variables.access[?'" + accessRunTimes + "'].orValue([])" +
			".filter(entry, entry.startsWith(variables.queue + '=')).map(entry, int(entry.split('=')[1])) + [0])[0]"},
		{Name: "isTimed", Expression: "variables.isPod ? variables.gated && (variables.owner != 'apps/StatefulSet' || " + isSingle("variables.it") + ")" +
			" : variables.isJob ? !variables.isPart : variables.written && variables.kind != 'MPIJob'"},
		{Name: "runTimes", Expression: timed("variables.holders")},
		{Name: "runTimesBefore", Expression: timed("variables.holdersBefore")},
		// The stamp shows that deploy/submitters.yaml is there to label each job that the template makes.
		{Name: "isTimedLater", Expression: "!variables.isJob && !variables.isPod && size(variables.stamps) > 0 && variables.runTimes.all(text, text == '') && !variables.isWhole"},
	}
}

func runTimeValidations() []admissionv1.Validation {
	const isDeactivated = "variables.old.?status.?conditions.orValue([]).exists(c, c.type == 'Evicted' && c.status == 'True' && c.message.contains('" + timeIsUp + "'))"
	return []admissionv1.Validation{
		{
			Expression: "!variables.isWork || request.operation == 'DELETE' || variables.maxRunTime == 0 || !variables.isTimed || variables.isTimedLater" +
				" || variables.updating && variables.runTimes == variables.runTimesBefore && size(variables.asked) == 0 && (!variables.isWhole || variables.wasWhole)" +
				" || variables.runTimes.all(text, text == variables.runTimes[0] && text.matches('^[1-9][0-9]{0,8}$') && int(text) <= variables.maxRunTime)",
			MessageExpression: fmt.Sprintf("'the queue has a max run time: set the label %s to at most \"' + string(variables.maxRunTime) + '\"'"+
				" + (variables.isJob || variables.isPod ? '' : variables.kind == 'StatefulSet' ? ', the same on the StatefulSet and its template'"+
				" : variables.kind == 'CronJob' ? ' on the job template' : ' on the pod template')", RunTimeLabel),
		},
		{
			// Kueue would start its clock afresh.
			Expression: "variables.kind != 'Workload' || !variables.updating || variables.maxRunTime == 0 || " + same("spec.?maximumExecutionTimeSeconds") +
				" && (" + same("spec.?active") + " || !" + isDeactivated + ") || variables.byKueue",
			Message: "a job cannot be given more time than it was submitted with; submit it again",
		},
	}
}
