//go:build linux

package slurm

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/conformance"
)

// Link puts a script before sacctmgr, which holds the write whose number is in the file `hold`.
func (d *driver) Link(t *testing.T) (conformance.Link, string) {
	sacctmgr, err := exec.LookPath("sacctmgr")
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(d.path("bin"), 0o755))
	d.write("bin/sacctmgr", 0o755, "#!/bin/sh",
		fmt.Sprintf(`cd '%s'; [ "$1" = --immediate ] && [ -e hold ] || exec '%s' "$@"`, d.dir, sacctmgr),
		fmt.Sprintf(`'%s' "$@"; status=$?`, sacctmgr),
		`echo >>writes`,
		`if [ "$(wc -l <writes)" = "$(cat hold)" ]; then touch held; while [ -e held ]; do sleep 0.1; done; fi`,
		`exit $status`)
	t.Setenv("PATH", d.path("bin")+":"+os.Getenv("PATH"))
	return d, "Unable to contact slurm controller"
}

func (d *driver) HoldWrite(t *testing.T, nth int) (<-chan struct{}, func()) {
	d.write("hold", 0o644, fmt.Sprint(nth))
	held, mended := make(chan struct{}), make(chan struct{})
	go func() {
		for _, err := os.Stat(d.path("held")); err != nil; _, err = os.Stat(d.path("held")) {
			select {
			case <-mended:
				return
			case <-time.After(conformance.Tick):
			}
		}
		close(held)
	}()
	mend := sync.OnceFunc(func() {
		close(mended)
		for _, name := range []string{"hold", "writes", "held"} {
			assert.NoError(t, os.RemoveAll(d.path(name)))
		}
	})
	t.Cleanup(mend)
	return held, mend
}

// Cut stops slurmctld. The jobs run on without it.
func (d *driver) Cut(t *testing.T) func() {
	d.controller.Stop()
	mend := sync.OnceFunc(func() { d.controller = d.start("slurmctld", "-D") })
	t.Cleanup(mend)
	return mend
}
