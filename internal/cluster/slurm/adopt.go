package slurm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/allot-project/allot/internal/textfile"
)

// Existing returns the cluster's partitions, associations and QOS.
func (s *Scheduler) Existing(ctx context.Context) ([]textfile.File, error) {
	dump, err := s.dump(ctx)
	if err != nil {
		return nil, err
	}
	partitions, err := s.run(ctx, "scontrol", "--all", "--oneliner", "show", "partitions")
	if err != nil {
		return nil, err
	}
	qos, err := s.run(ctx, "sacctmgr", "--parsable2", "show", "qos", "format="+qosColumns)
	if err != nil {
		return nil, err
	}
	files := []textfile.File{{Name: "sacctmgr dump", Content: dump}, {Name: "sacctmgr show qos", Content: []byte(qos)}}
	if strings.Contains(partitions, "PartitionName=") {
		files = append(files, textfile.File{Name: "scontrol show partitions", Content: []byte(partitions)})
	}
	return files, nil
}

// qosColumns has every setting of a QOS, so that none is lost unlisted. The default columns lack some.
const qosColumns = "Name,Priority,Flags,Preempt,PreemptMode,PreemptExemptTime,GraceTime,UsageFactor,UsageThreshold,LimitFactor,MinPrioThreshold," +
	"GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpJobsAccrue,GrpSubmit,GrpWall,MinTRES,MaxTRES,MaxTRESPerNode,MaxTRESMins,MaxWall," +
	"MaxTRESPU,MaxTRESRunMinsPU,MaxJobsPU,MaxJobsAccruePU,MaxSubmitPU,MaxTRESPA,MaxTRESRunMinsPA,MaxJobsPA,MaxJobsAccruePA,MaxSubmitPA,Description"

func (s *Scheduler) dump(ctx context.Context) (dump []byte, err error) {
	_, cluster, err := readConfig(ctx, s.run)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "allot-dump-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	file := filepath.Join(dir, "dump")
	if _, err := s.run(ctx, "sacctmgr", "dump", "Cluster="+cluster, "File="+file); err != nil {
		return nil, err
	}
	return os.ReadFile(file)
}

// Uninstall closes Allot's accounts, and deletes them and its QOS. It cancels no job, and fails while one is left.
func (s *Scheduler) Uninstall(ctx context.Context) error {
	s.books, s.inPlace = nil, nil
	b, err := s.currentBooks(ctx)
	if err != nil {
		return err
	}
	s.Refresh(ctx)
	left, err := s.retire(ctx, b, nil)
	if err != nil || len(left) == 0 {
		return err
	}
	keys := slices.SortedFunc(maps.Keys(left), key.compare)
	first := keys[max(slices.IndexFunc(keys, func(k key) bool { return k.user != "" }), 0)]
	return fmt.Errorf("no member can submit any more, but not all is deleted yet. %s: %w", first, left[first])
}
