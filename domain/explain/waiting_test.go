package explain_test

import (
	"testing"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	. "github.com/allot-project/allot/internal/scenario"
)

// whyLastWaits explains the job that was submitted last.
func whyLastWaits(state *domain.State, sees domain.Sees) []explain.Wait {
	job := *state.Jobs[len(state.Jobs)-1]
	return explain.WhyWaits(state, job, Forecast{Ahead: state.Uses.Position(domain.Work{Job: &job, Parts: []*domain.Job{&job}}) - 1}, sees)
}

func TestWhyWaits(t *testing.T) {
	tests := map[string]struct {
		given Steps
		job   string
		kind  explain.WaitKind
		says  string
	}{
		"paused":            {nil, "paused gpu=1", explain.WaitPaused, "until it is released"},
		"too large a pod":   {nil, "gpu=9", explain.WaitNeverFits, "asks for 9 GPUs, and the most that one can get on a node of pool `default` is 8"},
		"too many pods":     {nil, "gpu=8 pods=3", explain.WaitNeverFits, "hold 2 replicas of this size, and the job has 3"},
		"no node has both":  {Steps{Node("n2", "has.gpu=0 has.cpu=200")}, "gpu=1 cpu=100", explain.WaitNeverFits, "all of 1 GPU, 100 cores"},
		"held":              {Steps{Queue("a", "state=held")}, "gpu=1", explain.WaitHeld, "held"},
		"quota of None":     {Steps{Queue("a", "quota.gpu=0")}, "gpu=1", explain.WaitQueueMaximum, "allows no GPU"},
		"larger than quota": {Steps{Queue("a", "quota.gpu=4")}, "gpu=5", explain.WaitQueueMaximum, "is 4 GPUs, and the job alone asks for 5"},
		"the queue's maximum": {
			Steps{Queue("a", "max.gpu=6"), Running("a", "gpu=6")}, "gpu=1", explain.WaitQueueMaximum, "maximum in pool `default` is 6 GPUs, with 6 in use; the job asks for 1",
		},
		"a part of a split quota": {
			Steps{SecondPool, Queue("a", "quota.gpu=8 pool=second"), Running("a", "gpu=4")}, "pool=default gpu=1",
			explain.WaitQueueMaximum, "part of the queue's quota in pool `default` is 4 GPUs",
		},
		"the queue's applications": {
			Steps{Queue("a", "max_applications=1"), Running("a", "")}, "gpu=1", explain.WaitMaxApplications, "The queue may run 1 application at once, and runs 1",
		},
		"a tenant's applications": {
			Steps{Tenant("t", "max_applications=1"), Queue("a", "tenant=t"), Queue("b", "tenant=t"), Running("b", "")}, "gpu=1",
			explain.WaitMaxApplications, "Tenant `t` may run 1 application",
		},
		"a former member": {nil, "user=ann gpu=1", explain.WaitNotMember, "`ann` is no longer a member"},
		"a user's applications": {
			Steps{Queue("a", "users=ann"), Policy("a", "ann", "max_applications=1"), Running("a", "user=ann")}, "user=ann gpu=1", explain.WaitMaxApplications, "User `ann`",
		},
		"a user's own cap": {
			Steps{Queue("a", "users=ann"), Policy("a", "defaultUser", "max.cpu=12"), Policy("a", "ann", "max.cpu=8"), Running("a", "user=ann cpu=8")}, "user=ann cpu=4",
			explain.WaitUserCap, "cap for `ann` in pool `default` is 8 cores, with 8 cores in use",
		},
		"the default cap": {
			Steps{Queue("a", "users=bob"), Policy("a", "defaultUser", "max.cpu=12"), Running("a", "user=bob cpu=12")}, "user=bob cpu=4", explain.WaitUserCap, "`bob` in pool `default` is 12 cores",
		},
		"a tenant's maximum": {
			Steps{Tenant("t", "max.gpu=10"), Queue("a", "tenant=t"), Queue("b", "tenant=t"), Running("b", "gpu=10")}, "gpu=1",
			explain.WaitTenantMaximum, "tenant `t` in pool `default` is 10 GPUs, with 10 in use",
		},
		"a sibling's reserve": {
			Steps{Queue("b", "min.gpu=4 reserved.gpu=4"), Running("a", "gpu=12")}, "gpu=1", explain.WaitSiblingReserve, "a reserve for `b` keeps 4",
		},
		"a full pool": {Steps{Running("b", "gpu=15")}, "gpu=2", explain.WaitPoolFull, "1 of 16 GPUs free, and the job asks for 2"},
		"a guarantee that is not taken back": {
			Steps{Queue("a", "min.gpu=8"), Running("b", "gpu=16")}, "gpu=1 cpu=4", explain.WaitPoolFull, "guarantee of 8 GPUs in pool `default`, which others have borrowed. The scheduler evicts none",
		},
		"a guarantee inside a tenant that is over in what the job does not need": {
			Steps{Tenant("t", "max.gpu=1 min.cpu=8 max.cpu=8"), Queue("a", "tenant=t min.cpu=8"), Queue("b", "tenant=t"), Running("b", "gpu=2 cpu=8")},
			"gpu=0 cpu=1", explain.WaitPoolFull, "guarantee of 8 cores",
		},
		"past the guarantee in another resource": {
			Steps{Queue("a", "min.gpu=8 min.cpu=2"), Running("b", "gpu=16")}, "gpu=1 cpu=4",
			explain.WaitOtherResource, "in CPU: 2 cores guaranteed, 0 cores in use, 4 cores asked for",
		},
		"strict order":      {Steps{Queue("a", "ordering=strict"), Waiting("a", "gpu=9")}, "gpu=1", explain.WaitBehind, "1 job is ahead"},
		"best-effort order": {Steps{Waiting("a", "gpu=9")}, "gpu=1", explain.WaitScheduler, "has room"},
		"no GPUs needed":    {Steps{Queue("a", "quota.gpu=0")}, "gpu=0 cpu=1", explain.WaitScheduler, "has room"},
		"room in one pool":  {Steps{SecondPool, Queue("a", "pool=second"), Running("b", "gpu=8")}, "gpu=1", explain.WaitScheduler, "has room"},
		"not applied yet":   {Steps{OnCluster(domain.Cluster{Enforcing: true, Revision: 1})}, "gpu=1", explain.WaitScheduler, "(pending)"},
		"not admitted yet":  {Steps{OnCluster(domain.Cluster{Enforcing: true})}, "gpu=1", explain.WaitScheduler, "not admitted it yet"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			all := append(Steps{Queue("a", ""), Queue("b", "")}, tt.given...)
			causes := whyLastWaits(Given(append(all, Waiting("a", tt.job))...), Everything)
			if len(causes) != 1 {
				t.Fatalf("want one cause, got %v", causes)
			}
			Equal(t, "kind", causes[0].Kind, tt.kind)
			Contains(t, causes[0].Text, tt.says)
		})
	}
}

func TestWhyWaitsHasACauseForEachPool(t *testing.T) {
	state := Given(SecondPool, Queue("a", "max.gpu=0 pool=second"), Running("a", "pool=second gpu=8"), Waiting("a", "gpu=1"))
	Equal(t, "causes", whyLastWaits(state, Everything), []explain.Wait{
		{Kind: explain.WaitQueueMaximum, Text: "The queue's maximum in pool `default` allows no GPU, and the job asks for 1 GPU."},
		{Kind: explain.WaitPoolFull, Text: "Pool `second` is full: 0 of 8 GPUs free, and the job asks for 1."},
	})
}

func TestExplanationsOnlyHintAtWhatTheReaderCannotSee(t *testing.T) {
	state := Given(Tenant("t", "min.gpu=8 max.gpu=10"), Queue("a", "tenant=t users=ann"),
		Queue("b", "tenant=t users=ann min.gpu=2 reserved.gpu=2"), Queue("c", "tenant=t min.gpu=2 reserved.gpu=2"),
		Running("a", "gpu=6"), Waiting("a", "gpu=1"))
	sees := AccessOf("ann", state.Plan).Sees

	Equal(t, "capacity", InWords(AllotmentOf(state, "a").ReachableWhy(domain.GPU), sees),
		"The maximum of a tenant above is 10 GPUs. Reserved for `b`, and other queues: 4 GPUs.")
	Contains(t, whyLastWaits(state, sees)[0].Text, "a reserve for `b`, and other queues keeps 4")
}
