package api

import (
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

func (r registry) pools() {
	r = r.under("Pools")
	add(r, operation{
		who: managers, route: "GET " + clusterPath + "/pools", id: "list-pools", summary: "List pools",
		description: "Those in which the caller has something to divide, `default` first.",
	}, listPools)
	add(r, operation{who: admins, route: "POST " + clusterPath + "/pools", id: "create-pool", summary: "Create a pool", status: http.StatusCreated}, createPool)
	add(r, operation{who: managers, route: "GET " + poolPath, id: "get-pool", summary: "Get a pool"}, getPool)
	add(r, operation{who: admins, route: "PATCH " + poolPath, id: "update-pool", summary: "Change a pool"}, updatePool)
	add(r, operation{who: admins, route: "DELETE " + poolPath, id: "delete-pool", summary: "Delete a pool"}, deletePart)
	add(r, operation{
		who: managers, route: "GET " + poolPath + "/load", id: "get-pool-load", summary: "See a pool's balance and fragmentation",
		description: "The figures of the heat map.",
	}, getPoolLoad)
}

// PoolSettings is what can be changed of a pool.
type PoolSettings struct {
	Remarks     Optional[string]       `json:"remarks,omitzero"`
	Selector    Optional[string]       `json:"selector,omitzero" doc:"A Kubernetes label selector."`
	Nodes       Optional[[]string]     `json:"nodes,omitzero" doc:"Nodes that it takes by name."`
	DedicatedTo Optional[string]       `json:"dedicated_to,omitzero" doc:"The one tenant whose subtree may use it."`
	Tolerations Optional[[]Toleration] `json:"tolerations,omitzero" doc:"The taints, beside the usual ones for GPUs, with which a node still takes its work."`
	Topology    Optional[[]string]     `json:"topology,omitzero" doc:"The node labels that a job can ask to stay within, the widest first."`
	Autoscale   Optional[*Autoscale]   `json:"autoscale,omitzero" doc:"The size that it can grow to. Null for a pool of fixed nodes."`
	HalfLife    Optional[*string]      `json:"half_life,omitzero" doc:"Gives spare capacity first to those who used little of late. Use counts half after this long, such as 7d. Null to go by weights alone."`
}

// Toleration names a taint.
type Toleration struct {
	Key    string `json:"key" pattern:"^[^\\s,;=:]+$"`
	Value  string `json:"value,omitempty" pattern:"^[^\\s,;=:]*$" doc:"Absent for any."`
	Effect string `json:"effect,omitempty" pattern:"^[A-Za-z]*$" doc:"NoSchedule, PreferNoSchedule or NoExecute. Absent for any."`
}

// Autoscale declares a pool's full size.
type Autoscale struct {
	MaxNodes    Optional[int]        `json:"max_nodes,omitzero"`
	Node        Optional[Quantities] `json:"node,omitzero" doc:"What each node offers to jobs."`
	GPUResource Optional[string]     `json:"gpu_resource,omitzero" doc:"The name by which pods ask for a card, if it is not nvidia.com/gpu."`
}

// Schema stands in place, because a reference cannot be null.
func (Autoscale) Schema(r huma.Registry) *huma.Schema {
	type fields Autoscale
	return huma.SchemaFromType(r, reflect.TypeFor[fields]())
}

// NewPool asks for a pool.
type NewPool struct {
	Name string `json:"name"`
	PoolSettings
}

// Pool is a set of nodes.
type Pool struct {
	Name     string        `json:"name"`
	Settings *PoolSettings `json:"settings,omitempty" doc:"For admins."`
	Totals
	FullSize *FullSize `json:"full_size,omitempty" doc:"What the pool can grow to, by which quotas go. The other figures are of the nodes that are up."`
}

// FullSize adds up the nodes that pools can grow to.
type FullSize struct {
	Nodes       int            `json:"nodes"`
	Installed   domain.Amounts `json:"installed"`
	Schedulable domain.Amounts `json:"schedulable"`
}

func showFullSize(pools ...*domain.PoolCapacity) *FullSize {
	full, grows := domain.FullSize(pools...)
	return when(grows, &FullSize{full.Count, full.Installed, full.Schedulable})
}

func (c *call) showPool(name string) Pool {
	p, pool := c.Plan.Pools[name], c.Capacity.Pool(name)
	return Pool{Name: name, Totals: showTotals(c.Cluster, pool.Up), FullSize: showFullSize(pool), Settings: when(c.User.IsAdmin(), &PoolSettings{
		Remarks: sent(p.Remarks), Selector: sent(p.Selector), Nodes: sent(listOf(p.Nodes)), DedicatedTo: sent(p.DedicatedTo),
		Tolerations: sent(each(p.Tolerations, func(t domain.Toleration) Toleration { return Toleration(t) })),
		Topology:    sent(listOf(p.Topology)), Autoscale: sent(showAutoscale(p.Autoscale)), HalfLife: showDuration(p.HalfLife),
	})}
}

func showAutoscale(a *domain.Autoscale) *Autoscale {
	if a == nil {
		return nil
	}
	node := Quantities{}
	for r, amount := range a.Node {
		node[r] = new(Quantity(r.Input(domain.Share{Amount: amount})))
	}
	return &Autoscale{MaxNodes: sent(int(a.MaxNodes)), Node: sent(node), GPUResource: sent(a.GPUResource)}
}

func (s PoolSettings) change(r *reader, name string, stored domain.Pool) domain.PoolChange {
	return domain.PoolChange{
		Name: name, Remarks: text(s.Remarks), Selector: text(s.Selector), DedicatedTo: text(s.DedicatedTo),
		Nodes: r.words("nodes", s.Nodes), Topology: r.words("topology", s.Topology), HalfLife: r.duration("half_life", "Half-life", s.HalfLife),
		Tolerations: given(s.Tolerations, func(all []Toleration) []domain.Toleration {
			return each(all, func(t Toleration) domain.Toleration { return domain.Toleration(t) })
		}),
		Autoscale: given(s.Autoscale, func(a *Autoscale) *domain.AutoscaleChange { return a.change(r, valueOf(stored.Autoscale)) }),
	}
}

func (a *Autoscale) change(r *reader, stored domain.Autoscale) *domain.AutoscaleChange {
	if a == nil {
		return nil
	}
	return &domain.AutoscaleChange{
		MaxNodes: given(a.MaxNodes, func(n int) domain.Amount { return domain.Amount(n) }), GPUResource: text(a.GPUResource),
		Node: r.limits(entries(a.Node, stored.Node), func(resource domain.Resource) string { return domain.FieldNode + string(resource) }),
	}
}

func listPools(c *call, in *Paging) (*reply[Page[Pool]], error) {
	return paged(c, *in, c.Access.Pools(), c.showPool)
}

func getPool(c *call, _ *none) (*tagged[Pool], error) {
	name := c.param("pool")
	if err := c.Access.ExpectSeesPool(name); err != nil {
		return nil, err
	}
	pool := c.showPool(name)
	return &tagged[Pool]{when(pool.Settings != nil, etag(c.Plan.Version(domain.Part{Pool: name}))), pool}, nil
}

func createPool(c *call, in *creation[NewPool]) (*changed, error) {
	var r reader
	change := in.Body.change(&r, domain.TidyText(in.Body.Name), domain.Pool{})
	change.New = true
	return c.save(in.Editing, change, r, nil, renamed{}.locate)
}

func updatePool(c *call, in *patch[PoolSettings]) (*changed, error) {
	var r reader
	change := in.Body.change(&r, c.param("pool"), c.Plan.Pools[c.param("pool")])
	return c.save(in.Editing, change, r, in.expect, renamed{}.locate)
}

// PoolLoad is how the work lies on a pool's nodes, of those that take work.
type PoolLoad struct {
	Balances      []Balance     `json:"balances"`
	FreeCards     domain.Amount `json:"free_cards"`
	StrandedCards domain.Amount `json:"stranded_cards" doc:"The free ones that lack CPU or memory."`
	Strandings    []Stranding   `json:"strandings" doc:"The worst first."`
	LargestPod    domain.Amount `json:"largest_pod" doc:"The most cards that one pod could get."`
	LargestJobs   []LargestJob  `json:"largest_jobs"`
}

// Balance is how evenly one resource is used. Loads are percentages.
type Balance struct {
	Resource domain.Resource `json:"resource"`
	Nodes    int             `json:"nodes"`
	Empty    int             `json:"empty"`
	Full     int             `json:"full"`
	Lowest   float64         `json:"lowest_percent"`
	Average  float64         `json:"average_percent"`
	Highest  float64         `json:"highest_percent"`
	Spread   float64         `json:"spread_percent" doc:"How far a node is from the average, on average."`
}

// Stranding is a node with free cards that no job could feed.
type Stranding struct {
	Node  string          `json:"node"`
	Cards domain.Amount   `json:"cards"`
	Lacks domain.Resource `json:"lacks"`
	Left  domain.Amount   `json:"left" doc:"Of what it lacks."`
}

// LargestJob is how many pods of one size would fit at once.
type LargestJob struct {
	CardsPerPod domain.Amount `json:"cards_per_pod"`
	Pods        domain.Amount `json:"pods"`
	Cards       domain.Amount `json:"cards"`
	LeftOver    domain.Amount `json:"cards_left_over"`
}

func getPoolLoad(c *call, _ *none) (*reply[PoolLoad], error) {
	name := c.param("pool")
	if err := c.Access.ExpectSeesPool(name); err != nil {
		return nil, err
	}
	nodes := c.Capacity.Pool(name).Nodes
	f := explain.Fragment(nodes)
	return answer(PoolLoad{
		FreeCards: f.Free, StrandedCards: f.Stranded, LargestPod: f.LargestPod,
		Strandings:  each(f.Strandings, func(s explain.Stranding) Stranding { return Stranding(s) }),
		LargestJobs: each(f.Jobs, func(job explain.LargestJob) LargestJob { return LargestJob(job) }),
		Balances: each(domain.Balances(nodes), func(b domain.Balance) Balance {
			return Balance{b.Resource, b.Nodes, b.Empty, b.Full, showPercent(b.Lowest), showPercent(b.Average), showPercent(b.Highest), showPercent(b.Spread)}
		}),
	}), nil
}
