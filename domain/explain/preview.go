package explain

import (
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/whatif"
)

// Preview is what saving a change would do, as far as its reader may know.
type Preview struct {
	Differences []domain.Difference
	Impact      Impact
	// Binding needs the cluster's pods, so NewPreview leaves it to the store.
	Binding BindingPreview
	// Warnings are those that the change would bring about.
	Warnings []string
	// Proposal is the change in a form in which past jobs can be replayed under it.
	Proposal whatif.Proposal
}

// NewPreview compares the state with the one that a change would lead to.
func NewPreview(before, after *domain.State, reader domain.User) *Preview {
	access := domain.NewAccess(reader, before.Plan)
	p := &Preview{Differences: domain.Differences(access.Narrow(before.Plan), access.Narrow(after.Plan)), Impact: NewImpact(before, after, reader)}
	p.Proposal = whatif.NewProposal(after, p.Differences)
	var holders []domain.Holder
	for _, d := range p.Differences {
		holders = append(holders, d.Part.Holder)
	}
	if reader.IsAdmin() {
		p.Warnings = after.PoolWarningsSince(before)
	}
	for _, h := range slices.Compact(holders) {
		p.Warnings = append(p.Warnings, domain.Without(after.Warnings(h), before.Warnings(h))...)
		p.Warnings = append(p.Warnings, runTimeWarnings(before, after, h)...)
	}
	return p
}

// ImportResult is what an import did, or would do.
type ImportResult struct {
	// Before and After number the revisions. They are the same if nothing was saved.
	Before, After int64
	// Preview compares the lasting plans, but has the impact on what is in force. A refused import has only its differences.
	Preview
	// Kept lists what only pruning would delete.
	Kept []domain.Part
	// NewUsers did not exist before.
	NewUsers []string
}
