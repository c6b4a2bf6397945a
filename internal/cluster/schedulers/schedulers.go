// Package schedulers is the list of the schedulers that Allot has a package for.
package schedulers

import (
	"fmt"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kueue"
	"github.com/allot-project/allot/internal/cluster/slurm"
	"github.com/allot-project/allot/internal/cluster/volcano"
	"github.com/allot-project/allot/internal/cluster/yarn"
	"github.com/allot-project/allot/internal/cluster/yunikorn"
)

// dialects are in display order, and the first is the default. Forms, flags,
// the API's document and the plan file's schema all take their choices from here.
var dialects = []cluster.Dialect{
	kueue.Dialect{},
	volcano.Dialect{},
	yunikorn.Dialect{},
	slurm.Dialect{},
	yarn.Dialect{},
}

// All returns what each scheduler declares about itself.
func All() domain.SchedulerList {
	all := make(domain.SchedulerList, len(dialects))
	for i, dialect := range dialects {
		all[i] = dialect.Info()
	}
	return all
}

// Dialect returns what Allot knows about a scheduler, or nil if it is not in the list.
func Dialect(kind domain.SchedulerKind) cluster.Dialect {
	for _, dialect := range dialects {
		if dialect.Info().Kind == kind {
			return dialect
		}
	}
	return nil
}

// errSimulated keeps a dialect from taking an origin without credentials for the cluster that Allot runs in.
var errSimulated = domain.Refuse(domain.ErrCluster, "A simulated cluster has no scheduler to connect to.")

// Connect prepares the connections to a live cluster. It does not reach the cluster yet.
func Connect(name string, origin domain.Origin) (cluster.Source, cluster.Scheduler, error) {
	if origin.Kind == domain.SourceSimulated {
		return nil, nil, errSimulated
	}
	dialect := Dialect(origin.Scheduler)
	if dialect == nil {
		return nil, nil, fmt.Errorf("this release of Allot has no scheduler named %s", domain.Quote(string(origin.Scheduler)))
	}
	return dialect.Connect(name, origin, All())
}

// Control prepares a connection to the jobs of a live cluster.
func Control(name string, origin domain.Origin) (cluster.JobControl, error) {
	if origin.Kind == domain.SourceSimulated {
		return nil, errSimulated
	}
	manager, manages := Dialect(origin.Scheduler).(cluster.JobManager)
	if !manages {
		return nil, domain.Refuse(domain.ErrCluster, "Allot cannot reach the jobs of this scheduler.")
	}
	return manager.Control(name, origin)
}
