package main

import (
	"slices"

	"github.com/alecthomas/kong"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/schedulers"
)

// schedulerVars puts the list of schedulers into the flags' help and defaults.
func schedulerVars() kong.Vars {
	all := schedulers.All()
	return kong.Vars{
		"schedulers":        all.Choices(),
		"live_schedulers":   all.Choices(),
		"default_scheduler": string(all.Default().Kind),
		"relocatable_names": all.Relocatable().Names(),
		"relocatable_kinds": all.Relocatable().Choices(),
		"other_node_lists":  slices.DeleteFunc(slices.Clone(all), domain.SchedulerInfo.OnKubernetes).Names(),
	}
}

// schedulerFlag is a scheduler's name, in any case.
type schedulerFlag struct{ kind domain.SchedulerKind }

func (f *schedulerFlag) UnmarshalText(text []byte) (err error) {
	f.kind, err = schedulers.All().Parse(string(text))
	return err
}
