package convert

import (
	"bytes"
	"context"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/planfile"
)

// Target is what a plan is to be written for.
type Target struct {
	Format Format
	// Cluster is the name by which a scheduler's objects are marked as Allot's.
	Cluster string
	// Inventory is empty if the nodes are not known.
	Inventory domain.Inventory
}

// Result is a converted file.
type Result struct {
	Content []byte
	// Losses lists what the file does not say, or its scheduler would not do, as the plan has it.
	Losses []cluster.Loss
	// Caveats say what the file rests on, and what to look at before it is used.
	Caveats []cluster.Loss
}

// Write returns the source's plan as the target's file. A plan that breaks a rule
// is still written as a plan file, where it can be mended. For a scheduler, only
// figures that do not fit each other or the nodes are let through; the error
// for anything else is planfile.Faults.
func (t Target) Write(source Source) (result Result, err error) {
	broken, unfit := t.judge(source.Plan)
	if t.Format == PlanFile {
		result.Caveats = ruleCaveats(source, slices.Concat(broken, unfit))
		result.Content, err = planfile.Write(source.Plan)
		return result, err
	}
	if len(broken) > 0 {
		return result, source.Locate(broken)
	}

	write := t.writeForNodes
	if !t.knowsNodes() {
		write = t.writeForStandIns
	}
	if result, err = write(source.Plan); err != nil {
		return Result{}, err
	}
	result.Losses = slices.Concat(
		unsupported(source.Plan, t.Format, domain.NotEnforceable, domain.Approximated), result.Losses, leftBehind(source.Plan, t.Format))
	result.Caveats = slices.Concat(result.Caveats, ruleCaveats(source, unfit), closedQueues(source.Plan, t.Format))
	return result, nil
}

func (t Target) knowsNodes() bool { return len(t.Inventory.Nodes) > 0 }

func (t Target) state(plan domain.Plan, inventory domain.Inventory) *domain.State {
	return planning(t.Cluster, t.Format.Scheduler(), plan, inventory)
}

// judge runs the rules, as if the cluster had every user and every kind of GPU.
// Figures are compared only in a plan that is otherwise sound.
func (t Target) judge(plan domain.Plan) (broken, unfit domain.Violations) {
	check := func(plan domain.Plan, nodes []domain.Node) domain.Violations {
		inventory := domain.Inventory{Nodes: nodes, Components: []domain.Component{{Kind: domain.GPUManager}, {Kind: domain.GPUSharing}}}
		return domain.CheckWhole(t.state(domain.Plan{}, inventory), plan, plan.RolesIfAllExist())
	}
	nodes := t.Inventory.Nodes
	if !t.knowsNodes() {
		nodes = bareNodes(plan)
	}
	violations := check(plan, nodes)
	if broken = slices.DeleteFunc(slices.Clone(violations), func(v domain.Violation) bool { return v.Bound }); len(broken) > 0 {
		return broken, nil
	}
	if t.knowsNodes() {
		return nil, violations
	}
	return nil, check(onStandIns(plan), standIns(plan, 1))
}

func (t Target) writeForNodes(plan domain.Plan) (Result, error) {
	state := t.state(plan, t.Inventory)
	content, err := t.Format.dialect().Manifests(context.Background(), state)
	return Result{Content: content, Losses: rounded(state, t.Format), Caveats: emptyPools(state)}, err
}

// writeForStandIns owns up to the stand-ins if the file shows them, which it does if larger ones would change it.
func (t Target) writeForStandIns(plan domain.Plan) (Result, error) {
	dialect := t.Format.dialect()
	if sharesGPUs(plan) && dialect.Support(domain.FeatureSharedGPU).Fidelity != domain.NotEnforceable {
		return Result{}, planfile.Faults{{Message: "The plan has shared GPUs, and only the nodes say how jobs ask for those. Give the list of nodes."}}
	}
	scaled := func(times domain.Amount) *domain.State {
		state := t.state(onStandIns(plan), domain.Inventory{Nodes: standIns(plan, times)})
		state.Plan = plan // with the pools as they were written
		return state
	}
	state := scaled(1)
	content, err := dialect.Manifests(context.Background(), state)
	if err != nil {
		return Result{}, err
	}
	result := Result{Content: content, Losses: rounded(state, t.Format), Caveats: unwrittenBans(plan, t.Format)}
	if larger, err := dialect.Manifests(context.Background(), scaled(2)); err != nil || !bytes.Equal(content, larger) {
		result.Caveats = append(result.Caveats, assumedSizes(state)...)
	}
	return result, nil
}
