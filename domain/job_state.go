package domain

import (
	"fmt"
	"slices"
	"strings"
)

// JobState is how far a job has come, by its pods.
type JobState string

// The states of a job.
const (
	JobWaiting        JobState = "waiting"          // for quota
	JobWaitingForNode JobState = "waiting-for-node" // it holds quota, and no pod has a node
	JobStarting       JobState = "starting"         // pods have nodes, and not all run
	JobRunning        JobState = "running"
	JobStuck          JobState = "stuck" // a pod has a fault that waiting will not mend
)

// jobStates is in the order in which counts of jobs are shown.
var jobStates = [...]JobState{JobRunning, JobStarting, JobStuck, JobWaitingForNode, JobWaiting}

// JobStates lists the states in display order.
func JobStates() []JobState { return slices.Clone(jobStates[:]) }

// Label is the state as people read it.
func (s JobState) Label() string {
	if s == JobWaitingForNode {
		return "waiting for a node"
	}
	return string(s)
}

// jobCounts has the number of jobs in each of jobStates.
type jobCounts [len(jobStates)]int

func (s JobState) index() int { return slices.Index(jobStates[:], s) }

// Count is the number of jobs in a state, with each piece of Work as one.
func (u Use) Count(state JobState) int { return u.counts[state.index()] }

// Holding is the number of jobs, as people count them, that hold quota.
func (u Use) Holding() (jobs int) {
	for _, count := range u.counts {
		jobs += count
	}
	return jobs - u.Count(JobWaiting)
}

// States lists the states that are worth a count: running, waiting, and any other that a job is in.
func (u Use) States() []JobState {
	return slices.DeleteFunc(JobStates(), func(state JobState) bool {
		return u.Count(state) == 0 && state != JobRunning && state != JobWaiting
	})
}

// DescribeJobs reads as "1 running, 1 stuck and 2 waiting". Beside jobs that wait for a node, it says what the others wait for.
func (u Use) DescribeJobs() string {
	var parts []string
	for _, state := range u.States() {
		switch count := u.Count(state); {
		case state != JobWaiting || u.Count(JobWaitingForNode) == 0:
			parts = append(parts, fmt.Sprintf("%d %s", count, state.Label()))
		case count > 0:
			parts = append(parts, fmt.Sprintf("%d waiting for quota", count))
		}
	}
	last := len(parts) - 1
	return strings.Join(parts[:last], ", ") + " and " + parts[last]
}

// State sums up the job.
func (j Job) State() JobState {
	switch {
	case !j.Admitted():
		return JobWaiting
	case j.Stuck:
		return JobStuck
	case j.RunningPods > 0 && j.RunningPods+j.DonePods >= j.Pods:
		return JobRunning
	case len(j.Placed) > 0:
		return JobStarting
	default:
		return JobWaitingForNode
	}
}
