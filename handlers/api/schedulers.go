package api

import (
	"github.com/danielgtaylor/huma/v2"

	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/convert"
)

// These descriptions name the schedulers of the list, which a struct tag cannot.

// TransformSchema describes the fields about the scheduler.
func (SourceSettings) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	all := schedulers.All()
	s.Properties["scheduler"].Description = all.Choices() + ". A new cluster gets " + string(all.Default().Kind) + "."
	s.Properties["scheduler_url"].Description = "Of " + all.Relocatable().Names() + "'s own API. For " + all.Addressed().Names() + ", it connects the cluster, and may list a failover pair with a comma."
	s.Properties["scheduler_user"].Description = "Who Allot signs in to " + all.Addressed().Names() + " as."
	s.Properties["scheduler_namespace"].Description = "The one that " + all.Relocatable().Names() + " is installed in."
	return s
}

// TransformSchema describes the format.
func (Configuration) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	s.Properties["format"].Description = convert.Choices() + ". Left out, it is the cluster's scheduler."
	return s
}
