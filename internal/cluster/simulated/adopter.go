package simulated

import (
	"context"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/textfile"
)

// Adopter answers for any simulated cluster, in any process: all that one has comes from Allot's database.
type Adopter struct{}

var errNothingOfItsOwn = domain.Refuse(domain.ErrInUse, "A simulated cluster has no configuration but its plan.")

// Existing implements cluster.Adopter.
func (Adopter) Existing(context.Context) ([]textfile.File, error) { return nil, errNothingOfItsOwn }

// Stamp implements cluster.Adopter.
func (Adopter) Stamp(context.Context) (domain.Stamp, error) { return "", nil }

// Written implements cluster.Adopter.
func (Adopter) Written(context.Context, *domain.State) (cluster.Written, error) {
	return cluster.Written{}, errNothingOfItsOwn
}

// Uninstall implements cluster.Adopter. Nothing was written anywhere.
func (Adopter) Uninstall(context.Context) error { return nil }
