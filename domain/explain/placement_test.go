package explain_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	. "github.com/allot-project/allot/internal/scenario"
)

// onEveryNode edits every node that the scenario has so far.
func onEveryNode(edit func(n *domain.Node)) Step {
	return func(s *Scenario) {
		for i := range s.Inventory.Nodes {
			edit(&s.Inventory.Nodes[i])
		}
	}
}

// onNode edits one node.
func onNode(name string, edit func(n *domain.Node)) Step {
	return onEveryNode(func(n *domain.Node) {
		if n.Name == name {
			edit(n)
		}
	})
}

func withOutsidePods(name string, held domain.Amounts) Step {
	return onNode(name, func(n *domain.Node) { n.Used, n.Outside = held, held })
}

var withDaemonSet = onEveryNode(func(n *domain.Node) {
	held := domain.Amounts{domain.CPU: domain.Core / 2}
	n.Used, n.Outside, n.Daemons = held, held, held
})

func withTaint(name, key string) Step {
	return onNode(name, func(n *domain.Node) { n.Taints = []domain.Taint{{Key: key, Effect: "NoSchedule"}} })
}

var inOwnRacks = onEveryNode(func(n *domain.Node) { n.Labels["rack"] = n.Name })

// burstPool gives queue a only a pool that can grow to two nodes, of which the named ones are up.
func burstPool(up ...string) Step {
	return func(s *Scenario) {
		Pool("burst", domain.Pool{Nodes: up, Autoscale: &domain.Autoscale{MaxNodes: 2, Node: domain.Amounts{domain.GPU: 8, domain.CPU: 80 * domain.Core, domain.Memory: 640 * domain.GiB}}})(s)
		Queue("a", "pool=burst")(s)
		RemoveAllocation(domain.QueueHolder("a"), domain.DefaultPool)(s)
	}
}

func placedOn(node string) domain.Job {
	return domain.Job{Placed: []domain.Placed{{Node: node, Pods: 1, Requests: domain.Amounts{domain.GPU: 4}}}}
}

// Each case is asked of Fit, and then submitted: the job that waits must be given the same cause.
func TestFitAndJobsAgreeAboutNodes(t *testing.T) {
	const now, grows, reclaims, waits, never = explain.StartsNow, explain.StartsAfterGrowing, explain.StartsAfterReclaiming, explain.Waits, explain.NeverStarts
	const device = "fpga"
	full := Steps{Queue("a", "min.gpu=8"), Running("b", "gpu=16"), Node("n1", "used.gpu=8"), Node("n2", "used.gpu=8")}
	halves := Steps{Node("n1", "used.gpu=4"), Node("n2", "used.gpu=4")}
	oneNode, twoHalves := []domain.Job{placedOn("n1"), placedOn("n1")}, []domain.Job{placedOn("n1"), placedOn("n2")}
	lost := onNode("n2", func(n *domain.Node) { n.Cordoned, n.ImpairedAt = true, Epoch.Add(time.Hour) })
	unplaced := func(s *Scenario) { s.Jobs[0].Placed, s.Jobs[0].RunningPods = nil, 0 }
	withDevices := Steps{Node("n3", "has.gpu=0 has."+device+"=7")}

	tests := map[string]struct {
		given     Steps
		scheduler Forecast
		pods      int
		pod       string
		want      explain.Verdict
		kind      explain.WaitKind
		says      string
	}{
		"the usual taint":          {Steps{withTaint("n1", "nvidia.com/gpu")}, Forecast{}, 2, "gpu=8", now, "", ""},
		"another taint":            {Steps{withTaint("n1", "dedicated")}, Forecast{}, 2, "gpu=8", waits, explain.WaitBarred, "does not tolerate (`dedicated:NoSchedule`)"},
		"a whole node's CPU":       {Steps{withDaemonSet}, Forecast{}, 1, "cpu=80", never, explain.WaitNeverFits, "DaemonSets leave at most 79.5 cores"},
		"halves of a node's CPU":   {Steps{withDaemonSet}, Forecast{}, 3, "cpu=40", never, explain.WaitNeverFits, "Beside their DaemonSets"},
		"outside pods on a node":   {Steps{withOutsidePods("n1", domain.Amounts{domain.GPU: 1})}, Forecast{}, 2, "gpu=8", waits, explain.WaitOutsidePods, "belong to no queue"},
		"outside pods and a limit": {Steps{Queue("a", "max.gpu=50%"), withOutsidePods("n1", domain.Amounts{domain.GPU: 4})}, Forecast{}, 1, "gpu=8", waits, explain.WaitNodesDown, "outside the queues hold 4"},
		"a node's limit of pods":   {Steps{onEveryNode(func(n *domain.Node) { n.MaxPods, n.Pods = 10, 8 })}, Forecast{}, 5, "cpu=1", waits, explain.WaitFragmented, "holds 4 replicas"},
		"pieces":                   {halves, Forecast{}, 1, "gpu=5", waits, explain.WaitFragmented, "waits for other jobs to end"},
		"pieces, unseen":           {halves, Forecast{Blind: true}, 1, "gpu=5", waits, explain.WaitFragmented, "holds its quota while"},
		"pieces that are borrowed": {halves, Forecast{CanReclaim: true, Victims: twoHalves}, 1, "gpu=5", reclaims, explain.WaitReclaiming, "lies in pieces"},

		"evictions free a node":      {full, Forecast{CanReclaim: true, Victims: oneNode}, 1, "gpu=8", reclaims, explain.WaitReclaiming, "guarantee of 8 GPUs"},
		"evictions would not":        {full, Forecast{CanReclaim: true, Victims: twoHalves}, 1, "gpu=8", waits, explain.WaitFragmented, "would not free nodes"},
		"evictions in vain":          {full, Forecast{CanReclaim: true, Blind: true, Victims: twoHalves}, 1, "gpu=8", waits, explain.WaitFragmented, "lies in pieces"},
		"a guarantee on a lost node": {slices.Concat(full, Steps{lost}), Forecast{}, 1, "gpu=2", waits, explain.WaitNodesDown, "1 node is cordoned. Jobs that ran before"},

		"from zero":              {Steps{burstPool()}, Forecast{}, 2, "gpu=8", grows, explain.WaitGrowing, "can add nodes"},
		"on the node that is up": {Steps{burstPool("n2")}, Forecast{}, 1, "gpu=8", now, "", ""},
		"beyond the full size":   {Steps{burstPool("n2")}, Forecast{}, 3, "gpu=5", never, explain.WaitNeverFits, "hold 2 replicas"},
		"larger than a new node": {Steps{burstPool()}, Forecast{}, 1, "gpu=9", never, explain.WaitNeverFits, "is 8"},
		"new nodes are promised": {Steps{burstPool(), Running("a", "pool=burst gpu=5 pods=2"), unplaced}, Forecast{}, 1, "gpu=4", waits, explain.WaitFragmented, "holds 0 replicas"},
		"new nodes are tainted":  {Steps{burstPool("n2"), withTaint("n2", "dedicated")}, Forecast{}, 1, "gpu=1", waits, explain.WaitBarred, "dedicated"},

		"another device":   {withDevices, Forecast{}, 3, device + "=2", now, "", ""},
		"too many of them": {withDevices, Forecast{}, 4, device + "=2", never, explain.WaitNeverFits, "hold 3 replicas"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			fit := fitter(withAnnsQueue(tt.given...), tt.scheduler, fmt.Sprint(tt.pod, " replicas=", tt.pods)).Fit("a")
			Equal(t, "answer", []any{fit.Verdict, fit.Limit.Kind}, []any{tt.want, tt.kind})
			Contains(t, fit.Limit.Text, tt.says)

			state := withAnnsQueue(slices.Concat(tt.given, Steps{Waiting("a", fmt.Sprint(tt.pod, " user=ann pods=", tt.pods))})...)
			causes := explain.WhyWaits(state, *state.Jobs[len(state.Jobs)-1], tt.scheduler, Everything)
			if tt.want == now || tt.want == grows {
				Contains(t, causes[0].Text, "has room")
			} else {
				Equal(t, "why it waits", causes, []explain.Wait{fit.Limit})
			}
		})
	}
}

func TestFitWithinARack(t *testing.T) {
	for shape, want := range map[string]explain.Verdict{
		"replicas=2 gpu=3": explain.StartsNow, "replicas=2 gpu=4": explain.Waits, "replicas=2 gpu=8": explain.NeverStarts,
	} {
		fit := fitter(withAnnsQueue(Node("n1", "used.gpu=1"), Node("n2", "used.gpu=4"), inOwnRacks), Forecast{}, shape+" within=rack").Fit("a")
		Equal(t, shape, fit.Verdict, want)
		if want != explain.StartsNow {
			Contains(t, fit.Limit.Text, "1 replica of this size within one `rack`, and the job has 2")
		}
	}
}

func TestWhyWaitsSaysWhatToDo(t *testing.T) {
	nvidia := onEveryNode(func(n *domain.Node) { n.GPU.RequestAs = "nvidia.com/gpu" })
	largeSecond := Steps{Node("n2", "has.gpu=16"), SecondPool, Queue("a", "pool=second")}
	tests := map[string]struct {
		given Steps
		job   string
		edit  func(*domain.Job)
		says  []string
	}{
		"another vendor's cards": {Steps{nvidia}, "gpu=1", func(j *domain.Job) { j.GPUName = "amd.com/gpu" }, []string{"asks for `amd.com/gpu`, and the nodes of pool `default` offer `nvidia.com/gpu`"}},
		"a label that none has":  {nil, "gpu=1", func(j *domain.Job) { j.Selector = map[string]string{"host": "n1", "disk": "ssd"} }, []string{"selects nodes by `disk=ssd`, and"}},
		"a selected node is full": {
			Steps{Node("n1", "used.gpu=8")}, "gpu=1", func(j *domain.Job) { j.Selector = map[string]string{"host": "n1"} }, []string{"holds 0 replicas"},
		},
		"a small rack":        {Steps{inOwnRacks}, "gpu=8 pods=2", func(j *domain.Job) { j.Within = "rack" }, []string{"within one `rack`"}},
		"a small launcher":    {nil, "gpu=8 pods=2", func(j *domain.Job) { j.Pods++ }, []string{"has room"}},
		"the second pool":     {largeSecond, "gpu=12", nil, []string{"has room"}},
		"the second, full":    {append(Steps{Running("a", "pool=second gpu=8")}, largeSecond...), "gpu=12", nil, []string{"Pool `second` is full"}},
		"the second, unasked": {largeSecond, "gpu=12 pool=default", nil, []string{"on a node of pool `default` is 8", "Pool `second` can hold it. Submit it again to the queue name `a`, with `pool: second`."}},
		"another's pool":      {Steps{SecondPool}, "gpu=1 pool=second", nil, []string{"none of the queue's pools", "Pool `default` can hold it"}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			state := withAnnsQueue(slices.Concat(tt.given, Steps{Waiting("a", tt.job)})...)
			job := *state.Jobs[len(state.Jobs)-1]
			if tt.edit != nil {
				tt.edit(&job)
			}
			causes := explain.WhyWaits(state, job, Forecast{}, Everything)
			if len(causes) != len(tt.says) {
				t.Fatalf("want %d causes, got %v", len(tt.says), causes)
			}
			for i, says := range tt.says {
				Contains(t, causes[i].Text, says)
			}
		})
	}
}

func TestAJobThatWasAdmittedToTheWrongPoolIsToldOfTheRightOne(t *testing.T) {
	state := withAnnsQueue(Node("n2", "has.gpu=16"), SecondPool, Queue("a", "pool=second"), Running("a", "gpu=12"))
	job := *state.Jobs[0]
	job.Placed, job.RunningPods = nil, 0
	causes := explain.WhyNotRunning(state, job, Forecast{Blind: true}, Everything)
	Contains(t, fmt.Sprint(causes), "on a node of pool `default` is 8")
	Contains(t, fmt.Sprint(causes), "Pool `second` can hold it")
}
