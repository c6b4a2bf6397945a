package api

import (
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// Preview is what a change does, as far as the caller may know.
type Preview struct {
	Differences []Difference `json:"differences"`
	Impact
	Binding  *BindingPreview `json:"binding,omitempty" doc:"Where a namespace is bound or unbound, or gets another default queue."`
	Warnings []string        `json:"warnings" doc:"Those that the change brings about."`
	Proposal string          `json:"proposal,omitempty" doc:"The change, for a replay of past jobs. Only a cluster that records jobs has one."`
	Moves    []Move          `json:"moved_nodes,omitempty" doc:"Where one pool is changed, or the plan is rolled back."`
}

// Move is a node that goes from one pool to another.
type Move struct {
	Node string `json:"node"`
	From string `json:"from"`
	To   string `json:"to"`
}

func showMoves(before, after *domain.State) (moves []Move) {
	for _, node := range after.Inventory.Nodes {
		if from, to := before.Capacity.PoolOf(node.Name), after.Capacity.PoolOf(node.Name); from != to {
			moves = append(moves, Move{node.Name, from, to})
		}
	}
	return moves
}

// Part names a pool, a tenant or queue, or the allocation of one in the other.
type Part struct {
	Pool   string `json:"pool,omitempty"`
	Tenant string `json:"tenant,omitempty"`
	Queue  string `json:"queue,omitempty"`
}

func showPart(h domain.Holder, pool string) Part {
	return Part{Pool: pool, Tenant: when(!h.IsQueue(), h.Name), Queue: when(h.IsQueue(), h.Name)}
}

// Difference is one part of the plan that changes.
type Difference struct {
	Part
	Subject string            `json:"subject" doc:"What differs, in words."`
	Effect  domain.EffectKind `json:"effect,omitempty" enum:"lasting_plan,plan_in_force,time_plan,grant,request,group" doc:"Set where this follows from the change, and is not the change itself."`
	Kind    string            `json:"fate" enum:"added,changed,removed"`
	Fields  []FieldChange     `json:"fields"`
}

// FieldChange is one field, as people read it.
type FieldChange struct {
	Label  string   `json:"label"`
	Before string   `json:"before,omitempty"`
	After  string   `json:"after,omitempty"`
	Left   []string `json:"left,omitempty" doc:"Of a set of names."`
	Joined []string `json:"joined,omitempty" doc:"Of a set of names."`
}

// Impact is what a change does to effective capacity and to admitted jobs.
type Impact struct {
	Shifts   []Shift  `json:"shifts"`
	Excesses []Excess `json:"excesses" doc:"The limits that admitted jobs would be above."`
}

// Shift is the change in one queue's effective capacity in one pool.
type Shift struct {
	Queue    string          `json:"queue"`
	Pool     string          `json:"pool"`
	Resource domain.Resource `json:"resource"`
	Before   Effective       `json:"before"`
	After    Effective       `json:"after"`
	Used     domain.Amount   `json:"used"`
}

// Effective is what can be had of one resource now.
type Effective struct {
	Guaranteed domain.Amount `json:"guaranteed"`
	Reserved   domain.Amount `json:"reserved"`
	Reachable  domain.Amount `json:"reachable"`
}

// Excess is a limit that admitted jobs are above.
type Excess struct {
	Part
	User     string          `json:"user,omitempty"`
	Resource domain.Resource `json:"resource,omitempty" doc:"Absent for a limit on the number of jobs."`
	Used     domain.Amount   `json:"used"`
	Limit    domain.Amount   `json:"limit"`
	Jobs     []string        `json:"jobs"`
	Text     string          `json:"text"`
}

func showPreview(p *explain.Preview) Preview {
	return Preview{
		Differences: each(p.Differences, showDifference), Impact: showImpact(p.Impact), Binding: showBinding(p.Binding), Warnings: listOf(p.Warnings),
		Proposal: p.Proposal.Text(),
	}
}

func showDifference(d domain.Difference) Difference {
	return Difference{
		Part: showPart(d.Part.Holder, d.Part.Pool), Subject: d.Subject(), Effect: d.Effect, Kind: strings.ToLower(string(d.Kind)),
		Fields: each(d.Fields, func(f domain.FieldChange) FieldChange { return FieldChange(f) }),
	}
}

func showImpact(impact explain.Impact) Impact {
	shown := Impact{Shifts: []Shift{}, Excesses: each(impact.Excesses, func(e explain.Excess) Excess {
		return Excess{showPart(e.Holder, e.Pool), e.User, e.Resource, e.Used, e.Limit, listOf(e.Jobs), e.String()}
	})}
	for _, shift := range impact.Shifts {
		for _, r := range shift.Resources {
			shown.Shifts = append(shown.Shifts, Shift{shift.Queue, shift.Pool, r.Resource, Effective(r.Before), Effective(r.After), r.Used})
		}
	}
	return shown
}
