package domain

import (
	"fmt"
	"time"
)

// DiskFull is the fault of a database that has no room left.
const DiskFull = "The disk of Allot's database is full, so nothing can be saved. Running jobs and their limits are not affected. " +
	"Free some space, or enlarge the disk; Allot then goes on by itself."

// MissingKey is the fault of a server that has no key for the secrets in its database.
const MissingKey = "The file `secret.key` is missing from Allot's data directory, so Allot can neither read nor store a kubeconfig or a webhook secret. " +
	"Put the file back and restart Allot. If it is lost for good, put the output of `openssl rand -hex 32` in its place, restart, and replace each secret."

// rewindNamedFor is how long admins are told that the usage's clock was set back.
const rewindNamedFor = 24 * time.Hour

// Leap is a jump of the clock.
type Leap struct{ From, To time.Time }

// clockTolerance allows for the minute that a sample covers, and for replicas whose clocks differ a little.
const clockTolerance = 3 * time.Minute

// Health is what is known of the things that Allot itself depends on.
type Health struct {
	DiskFull, KeyIsMissing bool
	// LockedClusters, LockedWebhooks and the clusters in LockedPrometheus have a secret that Allot's key does not open.
	LockedClusters, LockedWebhooks, LockedPrometheus []string
	// SampledUntil is the end of the latest usage sample of any cluster.
	SampledUntil time.Time
	// Rewind is the latest leap back after which sampling went on.
	Rewind Leap
}

// Faults says what is wrong, and what an admin can do about it.
func (h Health) Faults(now time.Time) (faults []string) {
	const lostKey = "Allot's secret key is not the one that encrypted the %s of %s: `secret.key` was lost, or `--secret-key` has changed. " +
		"Put the old key back and restart Allot, or replace each %[1]s."
	const minute = "2006-01-02 15:04"
	if h.DiskFull {
		faults = append(faults, DiskFull)
	}
	if h.KeyIsMissing {
		faults = append(faults, MissingKey)
	}
	if len(h.LockedClusters) > 0 && !h.KeyIsMissing {
		faults = append(faults, fmt.Sprintf(lostKey, "kubeconfig", ListNames(h.LockedClusters)))
	}
	if len(h.LockedWebhooks) > 0 && !h.KeyIsMissing {
		faults = append(faults, fmt.Sprintf(lostKey, "webhook secret", ListNames(h.LockedWebhooks)))
	}
	if len(h.LockedPrometheus) > 0 && !h.KeyIsMissing {
		faults = append(faults, fmt.Sprintf(lostKey, "Prometheus secret", ListNames(h.LockedPrometheus)))
	}
	if h.SampledUntil.Sub(now) > clockTolerance {
		faults = append(faults, fmt.Sprintf("The server's clock is behind, or once ran ahead: usage is already recorded until %s UTC. "+
			"Allot takes no sample before then, so that no minute counts twice. Check the clock of each of Allot's servers.",
			h.SampledUntil.UTC().Format(minute)))
	}
	if now.Sub(h.Rewind.To).Abs() < rewindNamedFor {
		faults = append(faults, fmt.Sprintf("The server's clock went back from %s to %s UTC. Allot samples usage again, "+
			"but what it sampled while the clock was wrong keeps the wrong date. Check the clock of each of Allot's servers.",
			h.Rewind.From.UTC().Format(minute), h.Rewind.To.UTC().Format(minute)))
	}
	return faults
}
