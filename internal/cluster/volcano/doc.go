// Package volcano makes Volcano enforce a plan, and reads its jobs back.
//
// A pool is a node group, and each allocation of a tenant or queue in a pool is
// a Queue in Volcano's tree (tree.go), with its figures under the names that
// pods request (meters.go). Every member has a namespace of their own, where an
// admission policy lets jobs into their queues only (members.go, policy.go). The
// same policy keeps every other namespace out, unless it is bound (bindings.go),
// and demands a deadline (run_time.go). Racks and zones are HyperNodes (topology.go).
//
// [Dialect] prints those objects, and imports Queues that others wrote;
// [Scheduler] keeps them in a cluster.
package volcano
