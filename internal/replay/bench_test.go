package replay_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"flag"
	"fmt"
	"io"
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
	"github.com/allot-project/allot/internal/jobfile"
	"github.com/allot-project/allot/internal/replay"
	"github.com/allot-project/allot/internal/scenario"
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
func traceJobs(b *testing.B) (jobs []jobfile.Row) {
	for _, row := range readTrace(b, "openb_pod_list_default.csv") {
		job := jobfile.Row{Duration: time.Duration(number(row[9])-number(row[8])) * time.Second}
		job.Name, job.Queue, job.Submitted = row[0], "default", scenario.Epoch.Add(time.Duration(number(row[8]))*time.Second)
		job.Pod = domain.Amounts{domain.CPU: number(row[1]), domain.Memory: number(row[2]) * domain.MiB}
		switch cards, part := number(row[3]), number(row[4]); {
		case cards > 0 && part < 1000:
			job.Queue, job.Pod[domain.SharedGPU] = "shared", traceCard.Scale(part, 1000)
		case cards > 0:
			job.Pod[domain.GPU] = cards
		}
		jobs = append(jobs, job)
	}
	slices.SortStableFunc(jobs, func(a, b jobfile.Row) int { return a.Submitted.Compare(b.Submitted) })
	return jobs
}

// measure writes so many jobs to a file, and times what `allot replay` does with it. It reports what shows that they met contention.
func measure(b *testing.B, nodes []domain.Node, count int, job func(i int) jobfile.Row) {
	file, err := os.Create(filepath.Join(b.TempDir(), "jobs.csv"))
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, file.Close()) })
	require.NoError(b, jobfile.Write(file, func(write func(jobfile.Row) error) (err error) {
		for i := 0; i < count && err == nil; i++ {
			err = write(job(i))
		}
		return err
	}))
	slices.SortFunc(nodes, func(a, b domain.Node) int { return cmp.Compare(a.Name, b.Name) })
	setup := replay.Setup{Plan: tracePlan(), Nodes: nodes}

	for b.Loop() {
		scenario.Must(file.Seek(0, io.SeekStart))
		var stats runtime.MemStats
		var read, started, evictions int
		var waited float64
		side, err := replay.Play(setup, func(visit func(replay.Job) error) error {
			return replay.FromFile(jobfile.Reader{}, file)(func(job replay.Job) error {
				if read++; read == count {
					runtime.GC()
					runtime.ReadMemStats(&stats)
				}
				return visit(job)
			})
		})
		require.NoError(b, err)
		for _, q := range side.Queues {
			started, evictions, waited = started+q.Started, evictions+q.Evictions, waited+q.WaitMean*float64(q.Waits)
		}
		require.Equal(b, count, started)
		b.ReportMetric(float64(evictions), "evictions")
		b.ReportMetric(waited/float64(count), "mean-wait-s")
		b.ReportMetric(float64(stats.HeapAlloc>>20), "heap-MiB")
	}
}

func BenchmarkTrace(b *testing.B) {
	nodes, jobs := traceNodes(b), traceJobs(b)
	for name, speed := range map[string]time.Duration{"as recorded": 1, "all within an hour": 3600} {
		b.Run(name, func(b *testing.B) {
			measure(b, nodes, len(jobs), func(i int) jobfile.Row {
				job := jobs[i]
				job.Queue, job.Submitted = fmt.Sprint(job.Queue, "-", i%traceQueues), scenario.Epoch.Add(job.Submitted.Sub(scenario.Epoch)/speed)
				return job
			})
		})
	}
}

// BenchmarkMillion draws its jobs' sizes from the trace. When overloaded, each day brings more than the nodes can run, and each night less.
func BenchmarkMillion(b *testing.B) {
	nodes, jobs := traceNodes(b), traceJobs(b)
	const pauseAtNight = 4 * time.Second
	for name, pauseByDay := range map[string]time.Duration{"steady": pauseAtNight, "overloaded": 2400 * time.Millisecond} {
		b.Run(name, func(b *testing.B) {
			random, at := rand.New(rand.NewPCG(1, 1)), scenario.Epoch
			measure(b, nodes, *millionJobs, func(i int) jobfile.Row {
				pause := pauseAtNight
				if at.Hour() >= 8 && at.Hour() < 18 {
					pause = pauseByDay
				}
				at = at.Add(time.Duration(random.ExpFloat64() * float64(pause)))
				job, team := jobs[random.IntN(len(jobs))], (min(random.IntN(traceQueues), random.IntN(traceQueues))+at.YearDay())%traceQueues
				job.Name, job.Queue, job.Submitted = strconv.Itoa(i), fmt.Sprint(job.Queue, "-", team), at
				job.Duration = time.Duration(random.ExpFloat64() * float64(2*time.Hour))
				if job.Pod[domain.SharedGPU] == 0 {
					job.Duration *= 4
				}
				return job
			})
		})
	}
}
