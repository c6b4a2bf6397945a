// Package sim is a model of Kueue 0.17 as Allot configures it, and of the placement of pods on nodes.
//
// A [Model] has no clock and does no I/O. Time passes only in [Model.Advance], every other method acts at the
// present instant, and the same calls always give the same events. To replay jobs, advance to each submission,
// submit the job, and advance through [Model.Next] until nothing is left to end.
//
// The tree of quotas and its division by weight are Allot's own code, through kueue.Layout. This package adds
// what the cluster does with them: the order of admission (schedule.go), classic preemption and Allot's own
// reclaiming (preempt.go), and the choice of nodes (room.go).
//
// It differs from a real cluster in these ways:
//
//   - Nothing takes time but the jobs: shares follow demand, unused turns pass, victims leave and pods start at once.
//   - A maximum of applications counts jobs, where Kueue counts pods.
//   - A pool has one quota of a resource, also where Kueue has one for each vendor or GPU mode.
//   - Where Kueue does not look at nodes, an admitted job gets them for all of its pods at once, or waits.
//   - In a large pool, a search for victims that was in vain rests for seconds or minutes.
//   - A node takes at most 255 pods of one job, and a pool that can grow is always at its full size.
package sim
