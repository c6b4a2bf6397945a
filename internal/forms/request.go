package forms

import (
	"net/url"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
)

// Request is the form with which a sub-user asks for access, for more quota or for more of a budget.
type Request struct {
	Kind    string `schema:"kind"`
	Cluster string `schema:"cluster"`
	Queue   string `schema:"queue"`
	Pool    string `schema:"pool"`
	// Until is the last day of the grant, in the cluster's time zone.
	Until  string `schema:"until"`
	Reason string `schema:"reason"`
	// Tenant, Personal and Hours are for a budget.
	Tenant   string `schema:"tenant"`
	Personal string `schema:"personal"`
	Hours    string `schema:"gpu_hours"`

	// Resources are those that the form has a field for, and Extra holds their texts.
	Resources []domain.Resource          `schema:"-"`
	Extra     map[domain.Resource]string `schema:"-"`
	Problems  domain.Problems            `schema:"-"`

	values url.Values
}

// ReadRequest takes in a post, or an address that fills the form in.
func ReadRequest(values url.Values) *Request {
	f := &Request{Kind: string(timed.RequestAccess), values: values}
	decode(f, values)
	f.Offer(nil)
	return f
}

// ForQuota reports whether the form asks for more quota.
func (f *Request) ForQuota() bool { return f.Kind == string(timed.RequestQuota) }

// ForBudget reports whether the form asks for more GPU-hours.
func (f *Request) ForBudget() bool { return f.Kind == string(timed.RequestBudget) }

// IsPersonal reports whether those are for the user's own budget.
func (f *Request) IsPersonal() bool { return switchedOn(f.Personal) }

// Offer gives the form a field for each resource of the queue's pools, and for
// each standard one that has a value. A queue with one pool needs no choice.
func (f *Request) Offer(allotments []*domain.Allotment) {
	f.Extra = map[domain.Resource]string{}
	offered := slices.DeleteFunc(domain.StandardResources(), func(r domain.Resource) bool { return f.values.Get(timed.ExtraField(r)) == "" })
	for _, a := range allotments {
		offered = append(offered, a.Figures.Resources()...)
	}
	for _, r := range offered {
		f.Extra[r] = f.values.Get(timed.ExtraField(r))
	}
	f.Resources = domain.SortedResources(f.Extra)
	if f.Pool == "" && len(allotments) == 1 {
		f.Pool = allotments[0].Pool
	}
}

// Parse returns the request as far as the fields can be read, and the problems of the rest.
func (f *Request) Parse() (r timed.Request, problems domain.Problems) {
	r = timed.Request{Kind: timed.RequestKind(f.Kind), Cluster: f.Cluster, Queue: f.Queue, Reason: f.Reason, Until: timed.ParseLastDay(f.Until, &problems)}
	if f.ForBudget() {
		hours, err := domain.ParseGPUHours(f.Hours)
		if r.Tenant, r.Personal, r.Hours = f.Tenant, f.IsPersonal(), hours; !problems.Check("gpu_hours", "More GPU-hours", err) {
			r.Hours = domain.GPUHour // it has its problem already
		}
	}
	if f.ForQuota() {
		extra := map[domain.Resource]string{}
		for field := range f.values {
			if name, isExtra := strings.CutPrefix(field, timed.ExtraField("")); isExtra {
				extra[domain.Resource(name)] = f.values.Get(field)
			}
		}
		r.Pool, r.Extra = f.Pool, timed.ParseExtra(extra, &problems)
	}
	return r, problems
}
