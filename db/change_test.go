package db_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/dbtest"
	"github.com/allot-project/allot/internal/planfile"
	"github.com/allot-project/allot/internal/roster"
	"github.com/allot-project/allot/internal/scenario"
	"github.com/allot-project/allot/internal/secret"
	"github.com/allot-project/allot/internal/textfile"
)

var (
	walkSeeds = flag.Uint64("walk.seeds", 4, "how many random walks over a cluster's changes to take")
	walkSteps = flag.Int("walk.steps", 150, "how many steps each walk has")
)

// TestThePreviewIsTheWholeTruth takes random walks over edits, imports, rosters, rollbacks, grants, time plans and the clock.
// A change must do exactly what its preview lists, its revision must say the same, and a rollback must undo it all.
func TestThePreviewIsTheWholeTruth(t *testing.T) {
	for seed := range *walkSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWalk(t, seed)
			steps := []func(){w.edit, w.edit, w.edit, w.importEarlier, w.importRoster, w.rollBack, w.request, w.request, w.addTimePlan, w.mapGroup, w.tick}
			for range *walkSteps {
				steps[w.random.IntN(len(steps))]()
				file := w.export()
				result, err := w.importFile(file, true)
				require.NoError(t, err)
				require.Empty(t, result, "an export changes nothing when it is imported")
				w.files = append(w.files, file)
			}
			require.Greater(t, w.saved, *walkSteps/10, "too few changes passed the rules to prove anything")
		})
	}
}

type walk struct {
	t      *testing.T
	store  *db.Store
	random *rand.Rand
	now    time.Time
	admin  domain.User
	users  []domain.User
	// files are the earlier exports, and saved counts the changes that made a revision.
	files [][]byte
	saved int
}

func newWalk(t *testing.T, seed uint64) *walk {
	t.Helper()
	store, err := db.Open(t.Context(), db.Config{URL: dbtest.URL(t), Key: secret.Generate(), PasswordCost: bcrypt.MinCost, Schedulers: schedulers.All()})
	require.NoError(t, err)
	t.Cleanup(store.Close)
	w := &walk{t: t, store: store, random: rand.New(rand.NewPCG(seed, 13)), now: scenario.InUTC("2026-01-05 12:00")}
	w.admin = scenario.Must(store.CreateUser(t.Context(), "boss", "correct-horse", domain.RoleAdmin))
	for _, name := range []string{"ann", "bob", "cy"} {
		w.users = append(w.users, scenario.Must(store.CreateUser(t.Context(), name, "correct-horse", domain.RoleUser)))
	}
	start := scenario.Given(scenario.Tenant("t", "min.gpu=8"), scenario.Queue("a", "tenant=t users=ann quota.gpu=4 max.gpu=4"), scenario.Queue("b", "quota.gpu=4"))
	require.NoError(t, store.CreateCluster(t.Context(), "lab", domain.Origin{Kind: domain.SourceFile, Inventory: start.Inventory}))
	w.files = [][]byte{scenario.Must(planfile.Write(start.Plan))}
	_, err = w.importFile(w.files[0], false)
	require.NoError(t, err)
	return w
}

func oneOf[T any](w *walk, values ...T) T { return values[w.random.IntN(len(values))] }

func (w *walk) state() *domain.State { return scenario.Must(w.store.State(w.t.Context(), "lab")) }
func (w *walk) queue() domain.Holder { return domain.QueueHolder(oneOf(w, "a", "a", "b")) }
func (w *walk) user() string         { return oneOf(w, w.users...).Name }
func (w *walk) gpus() domain.Amount  { return domain.Amount(1 + w.random.IntN(6)) }

// passes reports whether the rules allowed a step. Any other error fails the test.
func (w *walk) passes(err error) bool {
	w.t.Helper()
	_, problems := errors.AsType[domain.Problems](err)
	_, violations := errors.AsType[domain.Violations](err)
	if _, refusal := errors.AsType[*domain.Refusal](err); !problems && !violations && !refusal {
		require.NoError(w.t, err)
	}
	return err == nil
}

// stored is all that a change may touch.
type stored struct {
	inForce, lasting domain.Plan
	// attached has each time plan, mapping, pending request and grant.
	attached map[attachment]bool
	// details has their content, and every temporary value.
	details []string
}

// attachment has an ID if it is a time plan, since a rollback can bring one back beside a newer namesake.
type attachment struct {
	subject string
	id      int64
}

func (w *walk) stored() (s stored) {
	s.attached = map[attachment]bool{}
	ctx, state := w.t.Context(), w.state()
	overlay := scenario.Must(w.store.Overlay(ctx, state.Cluster))
	s.inForce, s.lasting = state.Plan, overlay.Lasting(state.Plan)
	note := func(h domain.Holder, id int64, name string, content ...any) {
		s.attached[attachment{name + " in " + h.String(), id}], s.details = true, append(s.details, fmt.Sprint(name, content))
	}
	for _, p := range scenario.Must(w.store.TimePlans(ctx, state.Cluster)) {
		note(domain.TenantHolder(p.Tenant), p.ID, "time plan "+domain.Quote(p.Name), p.ID, p.Version, p.Schedule.String(), p.Paused, p.Overrides)
	}
	for _, m := range scenario.Must(w.store.GroupMappings(ctx)) {
		note(m.Holder(), 0, "the mapping of group "+domain.Quote(m.Group), m.ID)
	}
	requests, _, err := w.store.SearchRequests(ctx, timed.RequestSearch{Reader: w.admin, Limit: 1000})
	require.NoError(w.t, err)
	ends := overlay.GrantEnds()
	for _, r := range requests {
		if end, granted := ends[r.ID]; granted {
			require.Equal(w.t, []any{timed.RequestApproved, end.Unix()}, []any{r.Status, r.Until.Unix()}, "request %d is true to its grant", r.ID)
			note(r.Holder(), 0, fmt.Sprintf("the grant of request %d to `%s`", r.ID, r.User), end.Unix())
		} else if r.Status == timed.RequestPending && !r.Orphaned {
			note(r.Holder(), 0, fmt.Sprintf("the pending request %d of `%s`", r.ID, r.User))
		}
	}
	for _, t := range overlay.Active {
		if _, granted := ends[t.Source.Request]; granted || t.Source.TimePlan != 0 {
			for _, override := range t.Overrides {
				s.details = append(s.details, fmt.Sprint(t.Source, override))
			}
		}
	}
	slices.Sort(s.details)
	return s
}

// facts flattens differences, whichever plan they are in. Of a part that is removed, that alone counts.
func facts(differences []domain.Difference) (lines []string) {
	removed := map[domain.Part]bool{}
	for _, d := range differences {
		switch {
		case d.Attachment != "" && d.Kind != domain.Changed:
			lines = append(lines, string(d.Kind)+" "+d.Subject())
		case d.Attachment == "" && !removed[d.Part]:
			removed[d.Part] = d.Kind == domain.Removed
			lines = append(lines, fmt.Sprint(d.Kind, d.Part))
			for _, field := range d.Fields {
				if d.Kind != domain.Removed {
					lines = append(lines, fmt.Sprint(d.Part, field))
				}
			}
		}
	}
	return domain.SortedSet(lines)
}

func (s stored) factsUntil(after stored) []string {
	lines := facts(slices.Concat(domain.Differences(s.inForce, after.inForce), domain.Differences(s.lasting, after.lasting)))
	for a := range s.attached {
		if !after.attached[a] {
			lines = append(lines, "Removed "+a.subject)
		}
	}
	for a := range after.attached {
		if !s.attached[a] {
			lines = append(lines, "Added "+a.subject)
		}
	}
	return domain.SortedSet(lines)
}

func (w *walk) wantBackTo(want stored, why string) {
	w.t.Helper()
	now := w.stored()
	require.Empty(w.t, want.factsUntil(now), why)
	require.Equal(w.t, want.details, now.details, why)
}

// change previews a change and then makes it. It often goes back and forth too.
func (w *walk) change(do func(preview bool) ([]domain.Difference, error)) {
	w.t.Helper()
	before, revision := w.stored(), w.state().Cluster.Revision
	previewed, err := do(true)
	w.wantBackTo(before, "a preview stores nothing")
	if !w.passes(err) {
		return
	}
	_, err = do(false)
	require.NoError(w.t, err)
	after, state := w.stored(), w.state()
	if state.Cluster.Revision == revision {
		require.Empty(w.t, previewed)
		w.wantBackTo(before, "nothing changes without a revision")
		return
	}
	w.saved++
	entry := scenario.Must(w.store.Revision(w.t.Context(), state.Cluster, domain.NewAccess(w.admin, state.Plan), revision+1))
	w.t.Log(entry.Number, entry.Summary, facts(entry.Differences))
	require.Equal(w.t, before.factsUntil(after), facts(entry.Differences), "the revision has exactly what changed")
	require.Subset(w.t, facts(entry.Differences), facts(previewed))
	if entry.Summary != "Imported members and tenant admins" { // a roster's preview lists only seats
		require.Equal(w.t, previewed, entry.Differences)
	}
	for i, want := range []stored{before, after}[:w.random.IntN(3)] {
		_, err := w.store.RollBack(w.t.Context(), db.Rollback{Cluster: "lab", By: w.admin, Revision: revision + int64(i)}, w.now)
		require.NoError(w.t, err)
		w.wantBackTo(want, "a rollback restores everything")
	}
}

func (w *walk) edit() {
	h, gpus := w.queue(), w.gpus()
	isNew := !w.state().Plan.Has(h)
	quota := domain.Limits{domain.GPU: domain.LimitOf(gpus), domain.CPU: domain.LimitOf(64 * domain.Core), domain.Memory: domain.LimitOf(65536 * domain.MiB)}
	change := oneOf[domain.Change](w,
		domain.QueueChange{Name: h.Name, New: isNew, Quota: quota},
		domain.QueueChange{Name: h.Name, New: isNew, Remarks: domain.Some(fmt.Sprint(gpus))},
		domain.QueueChange{Name: h.Name, New: isNew, Members: domain.Some([]string{w.user()})},
		domain.AllocationChange{Holder: h, Pool: domain.DefaultPool, Shares: map[domain.Column]map[domain.Resource]*domain.Share{
			oneOf(w, domain.ColumnMin, domain.ColumnMax): {domain.GPU: {Amount: gpus}},
		}},
		domain.AllocationChange{Holder: h, Pool: domain.DefaultPool, Policies: []domain.PolicyChange{{User: w.user(), Max: domain.Limits{domain.GPU: domain.LimitOf(gpus)}}}},
		domain.AllocationChange{Holder: h, Pool: domain.DefaultPool, Policies: []domain.PolicyChange{{User: domain.DefaultUser, Max: domain.Limits{domain.GPU: domain.LimitOf(gpus)}}}},
		domain.Removal{Holder: oneOf(w, h, domain.TenantHolder("t"))},
	)
	w.change(func(preview bool) ([]domain.Difference, error) {
		out, err := w.store.Change(w.t.Context(), db.Edit{Cluster: "lab", By: w.admin, Summary: change.Summary(), Preview: preview, Apply: func(plan domain.Plan, s *domain.State) error {
			return change.Apply(plan, s, domain.NewAccess(w.admin, s.Plan)).Err()
		}})
		return out.Differences(w.admin), err
	})
}

func (w *walk) export() []byte {
	return scenario.Must(planfile.Write(scenario.Must(w.store.LastingPlan(w.t.Context(), w.state().Cluster))))
}

func (w *walk) importFile(file []byte, preview bool) ([]domain.Difference, error) {
	plan := scenario.Must(planfile.Read(textfile.File{Content: file})).Plan
	result, err := w.store.Import(w.t.Context(), db.Import{Cluster: "lab", By: w.admin, Plan: plan, Summary: "Imported", Prune: true, Preview: preview})
	return result.Differences, err
}

func (w *walk) importEarlier() {
	file := oneOf(w, w.files...)
	w.change(func(preview bool) ([]domain.Difference, error) { return w.importFile(file, preview) })
}

func (w *walk) importRoster() {
	list, _ := roster.Read(fmt.Appendf(nil, "username,queues\n%s,%s\n", w.user(), w.queue().Name))
	w.change(func(preview bool) (joins []domain.Difference, err error) {
		added, err := w.store.ImportRoster(w.t.Context(), db.RosterImport{By: w.admin, Roster: list, Preview: preview})
		for _, seat := range added.Seats {
			joins = append(joins, domain.Difference{
				Part: domain.Part{Holder: seat.Holder}, Kind: domain.Changed, Fields: []domain.FieldChange{{Label: "Members", Joined: []string{seat.User}}},
			})
		}
		return joins, err
	})
}

func (w *walk) rollBack() {
	revision := w.random.Int64N(w.state().Cluster.Revision + 1)
	w.change(func(preview bool) ([]domain.Difference, error) {
		out, err := w.store.RollBack(w.t.Context(), db.Rollback{Cluster: "lab", By: w.admin, Revision: revision, Preview: preview}, w.now)
		return out.Differences(w.admin), err
	})
}

// request asks for what the user lacks, and mostly has it approved.
func (w *walk) request() {
	user, h, plan := oneOf(w, w.users...), w.queue(), w.state().Plan
	if !plan.Has(h) {
		return
	}
	r := timed.Request{Kind: timed.RequestAccess, Cluster: "lab", Queue: h.Name, Until: w.now.AddDate(0, 0, 1+w.random.IntN(5))}
	if plan.Queues[h.Name].HasMember(user.Name) {
		r.Kind, r.Pool, r.Extra = timed.RequestQuota, domain.DefaultPool, domain.Amounts{domain.GPU: w.gpus()}
	}
	r, err := w.store.Ask(w.t.Context(), user, r, nil, w.now)
	if w.passes(err) && w.random.IntN(8) > 0 {
		w.passes(w.store.Approve(w.t.Context(), timed.Decision{Request: r.ID, By: w.admin}, w.now))
	}
}

func (w *walk) addTimePlan() {
	p := timed.NewTimePlan(nil, domain.Calendar{})
	setting := timed.ColumnSetting(oneOf(w, domain.ColumnMin, domain.ColumnMax), domain.Part{Holder: w.queue(), Pool: domain.DefaultPool}, domain.GPU)
	p.Name = fmt.Sprint("turn-", w.random.IntN(4))
	p.Overrides = []timed.Override{{Setting: setting, Value: timed.SettingValue{Share: domain.Share{Amount: w.gpus()}, Set: true}}}
	_, err := w.store.SaveTimePlan(w.t.Context(), db.TimePlanEdit{Cluster: "lab", By: w.admin, TimePlan: p}, w.now)
	w.passes(err)
}

func (w *walk) mapGroup() {
	_, err := w.store.AddGroupMapping(w.t.Context(), account.GroupMapping{Group: oneOf(w, "ml", "ops"), Role: account.GroupMember, Cluster: "lab", Name: w.queue().Name})
	w.passes(err)
}

func (w *walk) tick() {
	lasting := w.stored().lasting
	w.now = w.now.Add(time.Duration(1+w.random.IntN(16)) * time.Hour)
	require.NoError(w.t, w.store.SwitchDue(w.t.Context(), w.now))
	require.NoError(w.t, w.store.TidyRequests(w.t.Context(), w.now))
	require.Empty(w.t, domain.Diff(lasting, w.stored().lasting), "the clock leaves the lasting plan alone")
}
