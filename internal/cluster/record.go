package cluster

import (
	"encoding/json"
	"maps"

	"github.com/allot-project/allot/domain"
)

// Record has the settings of a queue or a tenant, for the object that stands for it. A scheduler's own
// fields would not do for reading those back: they follow demand and the nodes, and lack who may submit.
//
// It leaves out members and user policies, which have objects of their own and can be
// too many for one, and what is only for people to read. The JSON form is stored in clusters.
type Record struct {
	Name   string         `json:"name"`
	Queue  *domain.Queue  `json:"queue,omitempty"`
	Tenant *domain.Tenant `json:"tenant,omitempty"`
	// Identity is the Mark of the names that people were given on the cluster.
	Identity string `json:"identity,omitempty"`
}

// EncodeRecord returns the record of a queue or a tenant of the plan. mark is that of the cluster's identity.
func EncodeRecord(plan domain.Plan, mark string, h domain.Holder) string {
	record := Record{Name: h.Name, Identity: mark}
	if h.IsQueue() {
		q := plan.Queues[h.Name]
		q.Remarks, q.Categories, q.Members, q.Allocations = "", nil, nil, withPolicies(q.Allocations, nil)
		q.Budgets = q.Budgets.Lasting()
		record.Queue = &q
	} else {
		t := plan.Tenants[h.Name]
		t.Remarks, t.Admins, t.Budgets = "", nil, t.Budgets.Lasting()
		record.Tenant = &t
	}
	text, _ := json.Marshal(record) // a plan is stored as JSON
	return string(text)
}

// withPolicies returns the allocations with the user policies of others in place of their own.
func withPolicies(allocations, others domain.Allocations) domain.Allocations {
	allocations = maps.Clone(allocations)
	for pool, allocation := range allocations {
		allocation.Policies = others[pool].Policies
		allocations[pool] = allocation
	}
	return allocations
}

// Records are those that a cluster has.
type Records map[domain.Holder]Record

// Add ignores text that is no record.
func (records Records) Add(text string) {
	var record Record
	switch err := json.Unmarshal([]byte(text), &record); {
	case err != nil:
	case record.Queue != nil:
		records[domain.QueueHolder(record.Name)] = record
	case record.Tenant != nil:
		records[domain.TenantHolder(record.Name)] = record
	}
}

// Items lists who may submit by the records, and the cluster's names for people unless those are id's.
func (records Records) Items(id domain.ClusterIdentity) (items []domain.Item) {
	for _, record := range records {
		if record.Queue != nil {
			items = append(items, record.Queue.Items(record.Name)...)
		}
	}
	if records.haveOtherNames(id) {
		items = append(items, domain.Item{Kind: domain.ItemNames})
	}
	return items
}

func (records Records) haveOtherNames(id domain.ClusterIdentity) bool {
	mark := id.Mark()
	for _, record := range records {
		if record.Identity != mark {
			return true
		}
	}
	return false
}

// of returns the plan's own records of the same holders.
func (records Records) of(plan domain.Plan) Records {
	own := Records{}
	for h := range records {
		if plan.HasEntry(h) {
			own.Add(EncodeRecord(plan, "", h))
		}
	}
	return own
}

// correct puts the recorded settings into an imported plan, whose tree and members stay.
func (records Records) correct(imported domain.Plan) domain.Plan {
	plan := imported.Clone()
	for h, record := range records {
		switch {
		case !plan.HasEntry(h):
		case h.IsQueue():
			q, read := *record.Queue, plan.Queues[h.Name]
			q.Tenant, q.Members, q.Allocations = read.Tenant, read.Members, withPolicies(q.Allocations, read.Allocations)
			plan.Queues[h.Name] = q
		default:
			t := *record.Tenant
			t.Parent = plan.Tenants[h.Name].Parent
			plan.Tenants[h.Name] = t
		}
	}
	return plan
}
