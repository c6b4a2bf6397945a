package planfile_test

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/yarn"
	"github.com/allot-project/allot/internal/planfile"
	"github.com/allot-project/allot/internal/textfile"
)

// TestMain makes every run draw the same cases; -rapid.seed=0 searches further.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

func read(text string) (planfile.Document, error) {
	return planfile.Read(textfile.File{Name: "plan.yaml", Content: []byte(text)})
}

func mustRead(t require.TestingT, text string) domain.Plan {
	document, err := read(text)
	require.NoError(t, err, text)
	return document.Plan
}

func mustWrite(t require.TestingT, plan domain.Plan) string {
	text, err := planfile.Write(plan)
	require.NoError(t, err)
	return string(text)
}

func wantSame(t require.TestingT, want, got domain.Plan) {
	require.Empty(t, cmp.Diff(want, got, cmpopts.EquateEmpty()))
}

func fixture(t require.TestingT) string {
	text, err := os.ReadFile("testdata/plan-v1.yaml")
	require.NoError(t, err)
	return string(text)
}

// fixturePlan has every field of a plan.
func fixturePlan() domain.Plan {
	limit := domain.LimitOf
	return domain.Plan{
		Pools: map[string]domain.Pool{"named": {Nodes: []string{"n2"}}, "v100": {Remarks: "Older cards", Selector: "model=V100", DedicatedTo: "lab"}},
		Tenants: map[string]domain.Tenant{
			"students": {Parent: "lab"},
			"lab": {
				Parent: "root", Remarks: "Research", Admins: []string{"ann"}, MaxApplications: limit(20),
				Allocations: domain.Allocations{"named": {}, "v100": {Min: domain.Shares{domain.GPU: {Percent: domain.Whole}}}},
			},
		},
		Queues: map[string]domain.Queue{
			"scratch": {Tenant: "root", MemoryUnit: "Gi", Ordering: "best-effort", State: "open", Allocations: domain.Allocations{"default": {}}},
			"vision": {
				Tenant: "lab", Remarks: "Two\nlines", Members: []string{"007", "a.b@example.com", "bob"}, PoolOrder: []string{"v100", "named"},
				Categories: map[domain.Category]string{"job_type": "training", "resource_need": "memory-heavy", "user_group": "researchers"},
				Quota:      domain.Limits{domain.SharedGPU: limit(0), domain.CPU: limit(64500), domain.Memory: limit(256 << 30)},
				MemoryUnit: "Mi", MaxApplications: limit(10), Priority: 5, Ordering: "strict", State: "draining",
				Allocations: domain.Allocations{"named": {Max: domain.Shares{domain.GPU: {}}}, "v100": {
					Weight: 3, Min: domain.Shares{domain.GPU: {Amount: 4}}, Reserved: domain.Shares{domain.GPU: {Amount: 2}},
					Max: domain.Shares{domain.CPU: {Percent: 5050}, "example.com/fpga": {Amount: 2}},
					Policies: map[string]domain.UserPolicy{
						"a.b@example.com": {Weight: 2, Max: domain.Limits{domain.GPU: limit(0), domain.CPU: limit(8000)}, MaxApplications: limit(3)},
						"defaultUser":     {Weight: 1, Max: domain.Limits{domain.Memory: limit(1 << 30)}},
					},
				}},
			},
		},
		Unmodelled: map[domain.SchedulerKind]domain.Unmodelled{yarn.Kind: {"yarn.scheduler.capacity.node-locality-delay": "40"}},
	}
}

// People have files of this version in git. The fixture is never edited.
func TestAFileOfVersion1StillOpensAndIsWrittenAlike(t *testing.T) {
	wantSame(t, fixturePlan(), mustRead(t, fixture(t)))
	assert.Equal(t, fixture(t), mustWrite(t, fixturePlan()))
}

// The second release added keys to version 1. This fixture has them all, and is never edited either.
func TestAFileOfTheSecondReleaseStillOpensAndIsWrittenAlike(t *testing.T) {
	text, err := os.ReadFile("testdata/plan-v1-release2.yaml")
	require.NoError(t, err)
	plan := mustRead(t, string(text))
	assert.Equal(t, string(text), mustWrite(t, plan))

	prices := domain.PriceList{"gpu/A100": 2_500_000, "gpu": 1_000_000, "cpu": 10_000, "memory": 4000}
	assert.Equal(t, domain.Billing{Zone: "Europe/Berlin", Currency: "EUR", Prices: domain.Prices{"2026-01-01": prices}}, plan.Billed())
	node := domain.Amounts{domain.GPU: 8, domain.CPU: 96 * domain.Core, domain.Memory: 1 << 40}
	assert.Equal(t, map[string]domain.Pool{
		"default": {HalfLife: 7 * domain.Day}, "racks": {Selector: "pool=racks", Topology: []string{"zone", "rack"}},
		"cloud": {
			Selector: "pool=cloud", Tolerations: []domain.Toleration{{Key: "spot", Value: "true", Effect: "NoSchedule"}},
			Autoscale: &domain.Autoscale{MaxNodes: 4, Node: node, GPUResource: "amd.com/gpu"},
		},
	}, plan.Pools)
	team, ours := plan.Tenants["team"], plan.Queues["ours"]
	assert.Equal(t, domain.Budget{Hours: 500_050, Period: domain.Quarterly, WhenSpent: domain.SpentTell}, team.Budgets.Own)
	assert.Equal(t, domain.Budget{Hours: 200 * domain.GPUHour, Period: domain.Monthly, WhenSpent: domain.SpentHold}, ours.Budgets.For("ann"))
	assert.Equal(t, []string{"team-nlp", "team-nlp", "team-nlp", "team-nlp/pipelines", "nlp"},
		slices.Concat(team.Namespaces, ours.Namespaces, ours.DefaultIn, ours.ServiceAccounts, ours.Groups))
	assert.Equal(t, []domain.Duration{36 * domain.Hour, 2 * domain.Hour, 30 * domain.Minute}, []domain.Duration{ours.MaxRunTime, ours.StopIdle.After, ours.StopIdle.Grace})
	assert.Equal(t, domain.AcceleratorsNone, ours.OtherAccelerators)
}

func TestAnEmptyPlanIsOneLine(t *testing.T) {
	assert.Equal(t, "version: 1\n", mustWrite(t, domain.Plan{}))
}

func TestAFileReadsAlikeHoweverItWasSaved(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(fixture(t))
	require.NoError(t, err)
	for _, text := range []string{"\ufeff" + fixture(t), utf16, strings.ReplaceAll(fixture(t), "\n", "\r\n"), "# Ours\n---\n" + fixture(t) + "---\n"} {
		wantSame(t, fixturePlan(), mustRead(t, text))
	}
}

func TestFiguresAreReadExactly(t *testing.T) {
	for text, want := range map[string]domain.Limits{
		"memory: 1Ti": {domain.Memory: domain.LimitOf(1 << 40)}, "memory: 1G": {domain.Memory: domain.LimitOf(1e9)},
		"memory: 1.5 GiB": {domain.Memory: domain.LimitOf(3 << 29)}, "shared_gpu: 2048Mi": {domain.SharedGPU: domain.LimitOf(2048)},
		"cpu: 1900m": {domain.CPU: domain.LimitOf(1900)}, "cpu: 1.9": {domain.CPU: domain.LimitOf(1900)},
		"gpu: 010": {domain.GPU: domain.LimitOf(10)}, `gpu: "0"`: {domain.GPU: domain.LimitOf(0)}, "gpu: ": {}, "gpu: null": {},
	} {
		assert.Equal(t, want, mustRead(t, "version: 1\nqueues: {a: {quota: {"+text+"}}}").Queues["a"].Quota, text)
	}
}

func TestAnchorsAndMergesAreFollowed(t *testing.T) {
	plan := mustRead(t, `version: 1
queues:
  a: &usual
    members: &team [bob, ann]
    quota: {gpu: 4}
  b:
    quota: {gpu: 8}
    <<: *usual
  c: {members: *team}
`)
	assert.Equal(t, domain.LimitOf(8), plan.Queues["b"].Quota[domain.GPU])
	assert.Equal(t, []string{"ann", "bob"}, plan.Queues["b"].Members)
	assert.Equal(t, []string{"ann", "bob"}, plan.Queues["c"].Members)
}

func TestEachFaultHasItsLineAndItsKey(t *testing.T) {
	const queue = "version: 1\nqueues:\n  a:\n    remarks: fine\n    "
	for text, want := range map[string]string{
		queue + "qouta: {gpu: 1}":                     "line 5: `queues.a.qouta` is an unknown key. Use `tenant`, `remarks`,",
		queue + "remarks: again":                      "line 5: `queues.a.remarks` is given twice; the first is on line 4.",
		queue + "quota: {gpu: 1, gpu: 2}":             "line 5: `queues.a.quota.gpu` is given twice",
		queue + "quota:\n      memory: 64":            "line 6: `queues.a.quota.memory` needs a unit",
		queue + "quota: {shared_gpu: 1000000000}":     "line 5: `queues.a.quota.shared_gpu` needs a unit",
		queue + "quota: {memory: 12XB}":               "line 5: `queues.a.quota.memory` cannot have the unit `XB`",
		queue + "quota: {gpu: -1}":                    "line 5: `queues.a.quota.gpu` cannot be negative.",
		queue + "quota: {gpu: 0.5}":                   "line 5: `queues.a.quota.gpu` must be a whole number.",
		queue + "quota: {gpu: 50%}":                   "line 5: `queues.a.quota.gpu` must be an amount",
		queue + `quota: {gpu: ""}`:                    "line 5: `queues.a.quota.gpu` needs a number.",
		queue + "quota: {cpu: 1,5}":                   "line 5: `queues.a.quota.5` is an unknown key",
		queue + "quota: {gpu:4}":                      "line 5: `queues.a.quota.gpu:4` is an unknown key",
		queue + "quota: {nvidia.com/gpu: 1}":          "line 5: `queues.a.quota.nvidia.com/gpu` is an unknown key. Use `gpu`.",
		queue + "quota: {GPU: 1}":                     "line 5: `queues.a.quota.GPU` is an unknown key. Use `gpu`.",
		queue + "quota: 8":                            "line 5: `queues.a.quota` must be a mapping",
		queue + "members: ann":                        "line 5: `queues.a.members` must be a list",
		queue + "members:\n    - ann\n    -":          "line 7: `queues.a.members` has an empty item.",
		queue + "members: !include team.yaml":         "line 5: `queues.a.members` has the tag `!include`",
		queue + "state: closed":                       "line 5: `queues.a.state` must be `open`, `held` or `draining`.",
		queue + "categories: {colour: red}":           "line 5: `queues.a.categories.colour` is an unknown key.",
		queue + "allocations: {default: {weight: 0}}": "line 5: `queues.a.allocations.default.weight` must be from 1 to 1000.",
		queue + "<<: 3":                               "line 3: `queues.a` must be a mapping",
		queue + "[x]: 1":                              "line 5: A key must be a name",
		queue + "quota: {gpu: 1\nx":                   "The file is not valid YAML",
		"version: 1\nunmodelled:\n  lsf: {}":          "line 3: `unmodelled.lsf` is an unknown key.",
		"version: 1\n---\nversion: 1":                 "line 3: A second document starts here",
		"\nversion: 2\nclusters: {}":                  "line 2: `version` must be 1",
		"kind: ClusterQueue":                          "line 1: A plan file needs the key `version: 1`.",
		"- a":                                         "line 1: A plan file needs the key `version: 1`.",
		"# later":                                     "plan.yaml: The file has nothing but comments.",
		"version: 1\ntenants:\n  t:\n    allocations:\n      default: {policies: {}}": "line 5: `tenants.t.allocations.default.policies` is an unknown key.",
	} {
		_, err := read(text)
		assert.ErrorContains(t, err, want, text)
		assert.Len(t, planfile.FaultsIn(err), 1, text)
	}
}

func TestAllFaultsAreListedInOrderUpToALimit(t *testing.T) {
	text := "version: 1\n"
	for i := range 2 * planfile.MaxFaults {
		text += fmt.Sprintf("key%d: 1\n", i)
	}
	_, err := read(text)
	faults := planfile.FaultsIn(err)
	require.Len(t, faults, planfile.MaxFaults)
	assert.Equal(t, []int{2, 3}, []int{faults[0].Line, faults[1].Line})
}

func TestAFilePastTheLimitsIsRefused(t *testing.T) {
	bomb := "version: 1\na0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for text, want := range map[string]string{
		bomb:                             "aliases expand",
		"version: 1\nqueues: &q {a: *q}": "aliases expand",
		"version: 1\nqueues: " + strings.Repeat("[", 200) + strings.Repeat("]", 200): "nested more than",
		"version: 1\n#" + strings.Repeat("x", planfile.MaxSize):                      "larger than 16 MiB",
	} {
		_, err := read(text)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(fixture(f))
	f.Add("version: 1\nqueues:\n  a: &a {quota: {cpu: 1m}}\n  b: {<<: [*a], members: [x]}")
	f.Add(`{"version": 1, "tenants": {"a": {"parent": "a", "allocations": {"x": {"min": {"gpu": "5%"}}}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		document, err := read(text)
		if err != nil {
			require.NotEmpty(t, planfile.FaultsIn(err))
			return
		}
		wantSame(t, document.Plan, mustRead(t, mustWrite(t, document.Plan)))
		violations := domain.CheckWhole(lab(), document.Plan, nil)
		assert.Len(t, document.Locate(violations), min(len(violations), planfile.MaxFaults))
	})
}
