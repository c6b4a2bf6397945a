package sim_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/scenario"
	"github.com/allot-project/allot/internal/sim"
)

const (
	traceQueues = 12
	traceCard   = 16 * domain.SharedGiB
)

var millionJobs = flag.Int("million.jobs", 1_000_000, "how many jobs BenchmarkMillion runs")

// readTrace returns the rows of a file of Alibaba's 2023 GPU trace, without the heading.
func readTrace(b *testing.B, name string) [][]string {
	data, err := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("ALLOT_TEST_DATA"), "../../../shared/data"), "alibaba-gpu-2023", name))
	require.NoError(b, err, "ALLOT_TEST_DATA names the directory that holds alibaba-gpu-2023")
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	require.NoError(b, err)
	return rows[1:]
}

func number(text string) domain.Amount {
	return domain.Amount(scenario.Must(strconv.ParseInt(text, 10, 64)))
}

// traceNodes lets the T4s share their cards, in a pool of their own.
func traceNodes(b *testing.B) (nodes []domain.Node) {
	for _, row := range readTrace(b, "openb_node_list_all_node.csv") {
		has := domain.Amounts{domain.CPU: number(row[1]), domain.Memory: number(row[2]) * domain.MiB}
		node := domain.Node{Name: row[0], Labels: map[string]string{"model": row[4]}, Ready: true, Installed: has, Healthy: has, MaxPods: 110}
		if cards := number(row[3]); cards > 0 {
			node.GPU = domain.GPUs{Model: row[4], Cards: cards, MemoryPerCard: traceCard, RequestAs: "nvidia.com/gpu"}
			if has[domain.GPU] = cards; row[4] == "T4" {
				node.GPU.Sharing, node.GPU.SlotsPerCard, has[domain.SharedGPU] = domain.HAMi, 10, cards*traceCard
				delete(has, domain.GPU)
			}
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// tracePlan has three tenants of four queues for each pool, since the trace names no teams.
func tracePlan() domain.Plan {
	steps := scenario.Steps{scenario.Pool("shared", domain.Pool{Selector: "model=T4"})}
	for _, kind := range [][2]string{{"default", "gpu"}, {"shared", "shared_gpu"}} {
		pool, minimum := kind[0], "pool="+kind[0]+" min."+kind[1]
		for i := range traceQueues {
			tenant := fmt.Sprint(pool, i%3)
			steps = append(steps, scenario.Tenant(tenant, minimum+"=25%"),
				scenario.Queue(fmt.Sprint(pool, "-", i), fmt.Sprintf("tenant=%s quota.gpu= quota.shared_gpu= %s=20%% weight=%d", tenant, minimum, 1+i%4)))
		}
	}
	return scenario.Given(steps...).Plan
}

// traceJobs are in the order of their creation. Their queue is only the name of their pool.
func traceJobs(b *testing.B) (jobs []sim.Job) {
	for _, row := range readTrace(b, "openb_pod_list_default.csv") {
		job := sim.Job{Duration: time.Duration(number(row[9])-number(row[8])) * time.Second, Resumes: true}
		job.ID, job.Queue, job.Submitted = row[0], "default", scenario.Epoch.Add(time.Duration(number(row[8]))*time.Second)
		job.Pod = domain.Amounts{domain.CPU: number(row[1]), domain.Memory: number(row[2]) * domain.MiB}
		switch cards, part := number(row[3]), number(row[4]); {
		case cards > 0 && part < 1000:
			job.Queue, job.Pod[domain.SharedGPU] = "shared", traceCard.Scale(part, 1000)
		case cards > 0:
			job.Pod[domain.GPU] = cards
		}
		jobs = append(jobs, job)
	}
	slices.SortStableFunc(jobs, func(a, b sim.Job) int { return a.Submitted.Compare(b.Submitted) })
	return jobs
}

// replay runs so many jobs to their ends, and reports what shows that they met contention.
func replay(b *testing.B, nodes []domain.Node, count int, job func(i int) sim.Job) {
	var evictions, finished, alive, mostAlive int
	var waited time.Duration
	var heap uint64
	m, err := sim.New(sim.Config{Now: scenario.Epoch, Plan: tracePlan(), Nodes: nodes, Report: func(e sim.Event) {
		switch e.Kind {
		case sim.Submitted:
			alive++
			mostAlive = max(mostAlive, alive)
		case sim.Evicted:
			evictions++
		case sim.Finished:
			alive, finished, waited = alive-1, finished+1, waited+(e.At.Sub(e.Job.Submitted)-e.Job.Duration)/time.Duration(count)
		}
	}})
	require.NoError(b, err)
	for i := range count {
		next := job(i)
		m.Advance(next.Submitted)
		require.NoError(b, m.Submit(next))
		if i == count-1 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heap = stats.HeapAlloc
		}
	}
	for at, due := m.Next(); due; at, due = m.Next() {
		m.Advance(at)
	}
	require.Equal(b, count, finished)
	b.ReportMetric(float64(evictions), "evictions")
	b.ReportMetric(float64(mostAlive), "most-alive")
	b.ReportMetric(waited.Seconds(), "mean-wait-s")
	b.ReportMetric(float64(heap>>20), "heap-MiB")
}

func BenchmarkTrace(b *testing.B) {
	nodes, jobs := traceNodes(b), traceJobs(b)
	for name, speed := range map[string]time.Duration{"as recorded": 1, "all within an hour": 3600} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				replay(b, nodes, len(jobs), func(i int) sim.Job {
					job := jobs[i]
					job.Queue, job.Submitted = fmt.Sprint(job.Queue, "-", i%traceQueues), scenario.Epoch.Add(job.Submitted.Sub(scenario.Epoch)/speed)
					return job
				})
			}
		})
	}
}

// BenchmarkMillion draws its jobs' sizes from the trace. Each day brings more than the nodes can run, and each night less.
func BenchmarkMillion(b *testing.B) {
	nodes, jobs := traceNodes(b), traceJobs(b)
	for b.Loop() {
		random, at := rand.New(rand.NewPCG(1, 1)), scenario.Epoch
		replay(b, nodes, *millionJobs, func(i int) sim.Job {
			pause := 4 * time.Second
			if at.Hour() >= 8 && at.Hour() < 18 {
				pause = 2400 * time.Millisecond
			}
			at = at.Add(time.Duration(random.ExpFloat64() * float64(pause)))
			job, team := jobs[random.IntN(len(jobs))], (min(random.IntN(traceQueues), random.IntN(traceQueues))+at.YearDay())%traceQueues
			job.ID, job.Queue, job.Submitted = strconv.Itoa(i), fmt.Sprint(job.Queue, "-", team), at
			job.Duration = time.Duration(random.ExpFloat64() * float64(2*time.Hour))
			if job.Pod[domain.SharedGPU] == 0 {
				job.Duration *= 4
			}
			return job
		})
	}
}
