package explain_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	. "github.com/allot-project/allot/internal/scenario"
)

func impactOf(reader string, before *domain.State, edit ...Step) explain.Impact {
	after := before.With(Edited(before, edit...), before.Inventory)
	return explain.NewImpact(before, after, AccessOf(reader, before.Plan).User())
}

func gpuShifts(impact explain.Impact) (shifts []string) {
	for _, shift := range impact.Shifts {
		for _, row := range shift.Resources {
			if row.Resource == domain.GPU {
				shifts = append(shifts, fmt.Sprint(shift.Kind, " ", shift.Queue, " ", row.Before, row.After, " exposed ", row.Exposed()))
			}
		}
	}
	return shifts
}

func TestImpactListsEveryQueueWhoseCapacityChanges(t *testing.T) {
	before := Given(Tenant("lab", "admins=ann min.gpu=8"), Queue("a", "tenant=lab min.gpu=6"), Queue("b", "tenant=lab"), Queue("c", ""), Running("a", "gpu=5"))
	for name, c := range map[string]struct {
		reader string
		edit   Step
		want   []string // guaranteed, reserved and reachable, before and after
	}{
		"a lower minimum":    {"admin", Queue("a", "min.gpu=2"), []string{"Changed a {6 0 16} {2 0 16} exposed 3"}},
		"a tenant's maximum": {"admin", Tenant("lab", "max.gpu=10"), []string{"Changed a {6 0 16} {6 0 10} exposed 0", "Changed b {0 0 16} {0 0 10} exposed 0"}},
		"a reserve": {"admin", Queue("a", "reserved.gpu=4"), []string{
			"Changed a {6 0 16} {6 4 16} exposed 0", "Changed b {0 0 16} {0 0 12} exposed 0", "Changed c {0 0 16} {0 0 12} exposed 0",
		}},
		"the same, for a tenant admin": {"ann", Queue("a", "reserved.gpu=4"), []string{"Changed a {6 0 16} {6 4 16} exposed 0", "Changed b {0 0 16} {0 0 12} exposed 0"}},
		"the same, for a sub-user":     {"bob", Queue("a", "reserved.gpu=4"), nil},
		"a new queue":                  {"ann", Queue("d", "tenant=lab"), []string{"Added d {0 0 0} {0 0 16} exposed 0"}},
		"a removed queue":              {"ann", Remove(domain.QueueHolder("b")), []string{"Removed b {0 0 16} {0 0 0} exposed 0"}},
		"remarks":                      {"admin", Remarks("new"), nil},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, gpuShifts(impactOf(c.reader, before, c.edit))) })
	}
}

func TestImpactListsWhatRunsAboveALoweredLimit(t *testing.T) {
	before := Given(Tenant("lab", ""), Queue("a", "tenant=lab users=ann,bob"), Queue("over", "max.gpu=1"),
		Running("a", "user=ann gpu=4"), Running("a", "user=bob gpu=2"), Waiting("a", "user=bob gpu=8"), Running("over", "gpu=2"))
	const both = " [job-1 job-2]"
	for name, c := range map[string]struct {
		edit Step
		want []string
	}{
		"exactly at the limit": {Queue("a", "max.gpu=6"), nil},
		"a maximum":            {Queue("a", "max.gpu=5"), []string{"Queue `a` in pool `default` holds quota for 6 GPUs; the new limit is 5." + both}},
		"a quota of zero":      {Queue("a", "quota.gpu=0"), []string{"Queue `a` in pool `default` holds quota for 6 GPUs; the new limit is 0." + both}},
		"applications":         {Queue("a", "max_applications=1"), []string{"Queue `a` holds quota for 2 jobs; the new limit is 1." + both}},
		"a tenant's maximum": {Tenant("lab", "max.gpu=5"), []string{
			"Tenant `lab` in pool `default` holds quota for 6 GPUs; the new limit is 5. []", "Queue `a` in pool `default` holds quota for 6 GPUs; the new limit is 5." + both,
		}},
		"the default policy": {Policy("a", domain.DefaultUser, "max.gpu=3"), []string{"User `ann` of queue `a` in pool `default` holds quota for 4 GPUs; the new limit is 3. [job-1]"}},
		"a member who goes": {
			EditQueue("a", func(q *domain.Queue) { q.Members = []string{"ann"} }),
			[]string{"User `bob` of queue `a` in pool `default` holds quota for 1 job; the new limit is 0. [job-2]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, excess := range impactOf("admin", before, c.edit).Excesses {
				got = append(got, fmt.Sprint(excess, excess.Jobs))
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestImpactMissesNoChangedFigure(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := DrawLayout(t).State()
		after := before.With(DrawLayout(t).State().Plan, before.Inventory)
		reader := domain.User{Role: domain.RoleAdmin}
		require.Zero(t, explain.NewImpact(before, before, reader))

		shown := map[string]explain.Effective{}
		note := func(into map[string]explain.Effective, queue, pool string, r domain.Resource, e explain.Effective) {
			if delete(into, queue+" "+pool+" "+string(r)); e != (explain.Effective{}) {
				into[queue+" "+pool+" "+string(r)] = e
			}
		}
		figures := func(s *domain.State, into map[string]explain.Effective) map[string]explain.Effective {
			for name := range s.Plan.Queues {
				for _, a := range s.Capacity.AllotmentsOf(domain.QueueHolder(name)) {
					for r, f := range a.Figures.All() {
						note(into, name, a.Pool, r, explain.Effective{Guaranteed: f.Guaranteed, Reserved: f.Reserved, Reachable: f.Reachable})
					}
				}
			}
			return into
		}
		figures(before, shown)
		for _, shift := range explain.NewImpact(before, after, reader).Shifts {
			for _, row := range shift.Resources {
				note(shown, shift.Queue, shift.Pool, row.Resource, row.After)
			}
		}
		require.Equal(t, figures(after, map[string]explain.Effective{}), shown, "the old figures and the shifts give the new figures")
	})
}
