package slurm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/internal/textfile"
)

const commandTimeout = time.Minute

// runner runs one of Slurm's programs, and returns what it printed.
type runner func(ctx context.Context, program string, args ...string) (string, error)

// commandsWith runs the programs on PATH, never through a shell, against the cluster of a slurm.conf.
func commandsWith(conf string) runner {
	return func(ctx context.Context, program string, args ...string) (string, error) {
		if _, err := os.Stat(conf); err != nil { // Slurm would wait a minute for it
			return "", fmt.Errorf("reading slurm.conf: %w", err)
		}
		ctx, cancel := context.WithTimeout(ctx, commandTimeout)
		defer cancel()
		var stdout, stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Env = append(slices.DeleteFunc(os.Environ(), isUnwanted), "SLURM_CONF="+conf, "SLURM_TIME_FORMAT=%s")
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		if err := cmd.Run(); err != nil {
			said := strings.Join(strings.Fields(cmp.Or(stderr.String(), stdout.String())), " ")
			return "", fmt.Errorf("%s: %.500s", program, textfile.Storable(cmp.Or(said, cmp.Or(ctx.Err(), err).Error())))
		}
		return stdout.String(), nil
	}
}

// isUnwanted finds Allot's own secrets, and the variables that would filter a command's answer or send it to another cluster.
func isUnwanted(variable string) bool {
	return slices.ContainsFunc([]string{"ALLOT_", "SQUEUE_", "SCONTROL_", "SACCTMGR_", "SACCT_", "SCANCEL_", "SLURM_CLUSTERS="}, func(prefix string) bool {
		return strings.HasPrefix(variable, prefix)
	})
}
