package demo

import "github.com/allot-project/allot/domain"

// The demo's sub-users.
const (
	researchLead = "research-lead"
	trainer      = "trainer"
	evaluator    = "evaluator"
	server       = "ml-ops"
	student      = "student"
)

const (
	gpu       = domain.GPU
	sharedGPU = domain.SharedGPU
	fpga      = domain.Resource("example.com/fpga")
)

func amount(r domain.Resource, n domain.Amount) domain.Shares { return domain.Shares{r: {Amount: n}} }

func percent(r domain.Resource, p domain.Percent) domain.Shares {
	return domain.Shares{r: {Percent: p * 100}}
}

func pools() map[string]domain.Pool {
	return map[string]domain.Pool{
		"h100":    {Remarks: "Large training runs", Selector: GroupLabel + "=h100", DedicatedTo: "research"},
		"a100":    {Remarks: "General training and evaluation", Selector: GroupLabel + "=a100", HalfLife: 3 * domain.Day},
		"shared":  {Remarks: "Cards that several jobs share", Selector: GroupLabel + " in (t4, l4)"},
		"serving": {Remarks: "Online inference", Selector: GroupLabel + " in (l40s, mig)", DedicatedTo: "product"},
	}
}

func tenants() map[string]domain.Tenant {
	return map[string]domain.Tenant{
		"research": {
			Parent: domain.RootTenant, Remarks: "Model research", Admins: []string{researchLead},
			Allocations: domain.Allocations{
				"h100":   {Min: percent(gpu, 100)},
				"a100":   {Min: amount(gpu, 48), Max: amount(gpu, 64)},
				"shared": {Min: percent(sharedGPU, 50)},
			},
		},
		"language": {
			Parent: "research", Remarks: "Language models",
			Allocations: domain.Allocations{"h100": {Min: percent(gpu, 75)}, "a100": {Min: amount(gpu, 16)}},
		},
		"product": {
			Parent: domain.RootTenant, Remarks: "Models in production",
			Allocations: domain.Allocations{"serving": {Min: percent(gpu, 100)}, "a100": {Min: amount(gpu, 24)}},
		},
	}
}

// queue returns an open queue with a quota of so many cards, cores and GiB.
func queue(tenant, remarks string, cards, cores, gibibytes domain.Amount, members ...string) domain.Queue {
	q := domain.NewQueue()
	q.Tenant, q.Remarks, q.Members = tenant, remarks, members
	q.Quota[gpu], q.Quota[domain.CPU], q.Quota[domain.Memory] = domain.LimitOf(cards), domain.LimitOf(cores*domain.Core), domain.LimitOf(gibibytes*domain.GiB)
	return q
}

func categories(jobType, userGroup, resourceNeed string) map[domain.Category]string {
	return map[domain.Category]string{domain.JobType: jobType, domain.UserGroup: userGroup, domain.ResourceNeed: resourceNeed}
}

func queues() map[string]domain.Queue {
	pretraining := queue("language", "Multi-node pretraining runs", 64, 1400, 16000, trainer, evaluator)
	pretraining.Ordering = domain.StrictFIFO
	pretraining.Allocations = domain.Allocations{"h100": {
		Min: amount(gpu, 40), Reserved: amount(gpu, 16),
		Policies: map[string]domain.UserPolicy{
			domain.DefaultUser: {Weight: 1, Max: domain.Limits{gpu: domain.LimitOf(8)}},
			trainer:            {Weight: 3},
		},
	}}

	evaluation := queue("language", "Benchmarks of new checkpoints", 24, 480, 5000, evaluator)
	evaluation.Allocations = domain.Allocations{"h100": {Min: amount(gpu, 8)}, "a100": {Min: amount(gpu, 16), Max: amount(gpu, 24)}}
	evaluation.PoolOrder = []string{"h100", "a100"} // twice the memory to a node

	vision := queue("research", "Image and video models", 48, 800, 8000, trainer, student)
	vision.Allocations = domain.Allocations{"a100": {
		Weight: 60, Min: amount(gpu, 24), Max: amount(gpu, 48), Reserved: amount(gpu, 8),
		Policies: map[string]domain.UserPolicy{student: {
			Weight: 1, MaxApplications: domain.LimitOf(2),
			Max: domain.Limits{gpu: domain.LimitOf(4), domain.CPU: domain.LimitOf(64 * domain.Core)},
		}},
	}}

	vision.StopIdle = idleRule

	speech := queue("research", "Speech recognition and synthesis", 0, 600, 6000, evaluator)
	delete(speech.Quota, gpu)
	speech.Allocations = domain.Allocations{"a100": {Min: amount(gpu, 8), Max: percent(gpu, 50)}}

	notebooks := queue("research", "Interactive work on shared cards", 0, 96, 384, student)
	notebooks.Quota[sharedGPU], notebooks.MaxApplications = domain.LimitOf(160*domain.SharedGiB), domain.LimitOf(20)
	notebooks.MaxRunTime = 8 * domain.Hour
	notebooks.Allocations = domain.Allocations{"shared": {Min: amount(sharedGPU, 64*domain.SharedGiB)}}

	inference := queue("product", "Customer-facing endpoints", 16, 256, 2000, server)
	inference.Priority = 100
	inference.Allocations = domain.Allocations{"serving": {Min: percent(gpu, 75), Reserved: percent(gpu, 50)}}

	ranking := queue("product", "Nightly retraining of ranking models", 32, 560, 5000, server)
	ranking.Allocations = domain.Allocations{"a100": {Min: amount(gpu, 24)}}

	preparation := queue(domain.RootTenant, "CPU and FPGA data pipelines", 0, 256, 1024)
	preparation.State = domain.QueueHeld
	preparation.Allocations = domain.Allocations{domain.DefaultPool: {Min: amount(fpga, 2), Max: amount(fpga, 3)}}

	pretraining.Categories = categories("training", "researchers", "GPU-heavy")
	evaluation.Categories = categories("evaluation", "researchers", "memory-heavy")
	vision.Categories = categories("training", "researchers", "GPU-heavy")
	speech.Categories = categories("training", "researchers", "GPU-heavy")
	notebooks.Categories = categories("interactive", "students", "light")
	inference.Categories = categories("inference", "engineers", "GPU-heavy")
	ranking.Categories = categories("training", "engineers", "memory-heavy")
	preparation.Categories = categories("data processing", "engineers", "CPU-heavy")

	return map[string]domain.Queue{
		"pretraining": pretraining, "evaluation": evaluation, "vision": vision, "speech": speech,
		"notebooks": notebooks, "inference": inference, "ranking": ranking, "data-prep": preparation,
	}
}
