package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// garbageRoom is how much garbage a large server lets gather, unless a quarter of its heap is more.
const garbageRoom = 64 << 20

// boundGarbage runs until ctx ends, unless GOGC is set. Nearly all of a large server's heap
// is its copy of the cluster, so Go's usual room for garbage would double its memory.
func boundGarbage(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	wait.UntilWithContext(ctx, func(context.Context) {
		metrics.Read(live)
		debug.SetGCPercent(garbagePercent(live[0].Value.Uint64()))
	}, 2*time.Second)
}

func garbagePercent(live uint64) int {
	return int(max(25, min(100, 100*garbageRoom/max(live, 1)))) //nolint:gosec // at most 100
}
