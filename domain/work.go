package domain

import (
	"cmp"
	"slices"
)

// Work is what someone submitted, which people are shown as one job. That is one
// Job, or several that the scheduler admits and evicts apart, such as a Deployment's pods.
type Work struct {
	// Job is the sum of the Parts, which are in their queue's order.
	*Job
	Parts []*Job
}

// groupWork keeps the order of a queue's jobs, by the first part of each piece of work.
func groupWork(jobs []*Job) []Work {
	type object struct{ namespace, kind, name, uid string }
	all, places := make([]Work, 0, len(jobs)), map[object]int{}
	for i, job := range jobs {
		if job.Part {
			key := object{job.Namespace, job.Kind, job.Name, job.Object}
			if at, seen := places[key]; seen {
				all[at].Parts = append(all[at].Parts, job)
				continue
			}
			places[key] = len(all)
		}
		all = append(all, Work{Job: job, Parts: jobs[i : i+1 : i+1]})
	}
	for _, at := range places {
		if parts := all[at].Parts; len(parts) > 1 {
			all[at].Job = sumOfParts(parts)
		}
	}
	return all
}

// sumOfParts has the ID and the age of the oldest part, and the user of the newest that has one.
func sumOfParts(parts []*Job) *Job {
	byAge := slices.SortedFunc(slices.Values(parts), func(a, b *Job) int { return cmp.Or(a.Submitted.Compare(b.Submitted), cmp.Compare(a.ID, b.ID)) })
	sum := *parts[0]
	sum.ID, sum.UID, sum.Submitted = byAge[0].ID, byAge[0].UID, byAge[0].Submitted
	sum.Requests, sum.Charged, sum.Placed, sum.Pods, sum.RunningPods, sum.DonePods = Amounts{}, map[string]Amounts{}, nil, 0, 0, 0
	var placed []Placed
	for _, part := range byAge {
		sum.User, sum.Message = cmp.Or(part.User, sum.User), cmp.Or(sum.Message, part.Message)
		sum.Pods, sum.RunningPods, sum.DonePods = sum.Pods.Plus(part.Pods), sum.RunningPods.Plus(part.RunningPods), sum.DonePods.Plus(part.DonePods)
		sum.Requests.Add(part.Requests)
		if part.Admitted() && part.Started.Before(sum.Started) {
			sum.Started, sum.PlacedAt = part.Started, part.PlacedAt
		}
		for pool, charged := range part.Charged {
			if sum.Charged[pool] == nil {
				sum.Charged[pool] = Amounts{}
			}
			sum.Charged[pool].Add(charged)
		}
		placed = append(placed, part.Placed...)
	}
	slices.SortFunc(placed, func(a, b Placed) int { return cmp.Compare(a.Node, b.Node) })
	for i, p := range placed {
		if i == 0 || p.Node != placed[i-1].Node {
			sum.Placed = append(sum.Placed, Placed{Node: p.Node, Pool: p.Pool, Requests: Amounts{}})
		}
		onNode := &sum.Placed[len(sum.Placed)-1]
		onNode.Pods = onNode.Pods.Plus(p.Pods)
		onNode.Requests.Add(p.Requests)
	}
	return &sum
}

// State is stuck if any part is, and otherwise that of the part which has come furthest.
func (w Work) State() JobState {
	state := JobWaiting
	for i := range w.Parts {
		switch own := w.Parts[i].State(); {
		case own == JobStuck:
			return own
		case own.index() < state.index():
			state = own
		}
	}
	return state
}

// AnyAdmitted is a filter for work that stands for every state in which it holds quota.
const AnyAdmitted = "admitted"

// InState reports whether the work passes a filter, which is a state, AnyAdmitted, or empty for any.
func (w Work) InState(filter string) bool {
	return filter == "" || filter == string(w.State()) || filter == AnyAdmitted && w.Admitted()
}

// CountInState counts the work that passes a filter of InState.
func (u Use) CountInState(filter string) (count int) {
	for i, state := range jobStates {
		if filter == "" || filter == string(state) || filter == AnyAdmitted && state != JobWaiting {
			count += u.counts[i]
		}
	}
	return count
}

// waiting returns the parts that have no quota.
func (w Work) waiting() []*Job {
	if i := slices.IndexFunc(w.Parts, func(part *Job) bool { return !part.Admitted() }); i >= 0 {
		return w.Parts[i:]
	}
	return nil
}

// WaitingPods counts the pods that wait for quota.
func (w Work) WaitingPods() (pods Amount) {
	for _, part := range w.waiting() {
		pods = pods.Plus(part.Pods)
	}
	return pods
}
