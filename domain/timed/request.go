package timed

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// Limits on requests.
const (
	MaxPendingRequests = 10  // of one user
	MaxRequestsADay    = 50  // of one user, withdrawn ones included, since each calls on those who decide
	MaxGrantDays       = 366 // from the day of asking
	// RequestLifetime is how long a request waits for a decision.
	RequestLifetime = 30 * 24 * time.Hour
)

// RequestKind is what a request asks for.
type RequestKind string

// The kinds of request.
const (
	RequestAccess RequestKind = "access" // to become a member of a queue
	RequestQuota  RequestKind = "quota"  // for more in a queue that the user has
	RequestBudget RequestKind = "budget" // for more GPU-hours in the present period
)

// RequestStatus is how far a request has come.
type RequestStatus string

// The statuses.
const (
	RequestPending   RequestStatus = "pending"
	RequestApproved  RequestStatus = "approved"
	RequestEnded     RequestStatus = "ended" // approved, and since taken back
	RequestDeclined  RequestStatus = "declined"
	RequestWithdrawn RequestStatus = "withdrawn"
	RequestLapsed    RequestStatus = "lapsed" // nobody decided in time
)

// RequestStatuses returns the statuses in display order.
func RequestStatuses() []RequestStatus {
	return []RequestStatus{RequestPending, RequestApproved, RequestEnded, RequestDeclined, RequestWithdrawn, RequestLapsed}
}

// Request is something that a sub-user asks of those who manage a queue.
type Request struct {
	ID   int64
	User string
	Kind RequestKind
	// Cluster and Queue are as the user named them. For access they need not
	// exist, so that asking tells the user nothing.
	Cluster, Queue string
	// Orphaned is set once the queue is deleted: a later one of its name is another queue.
	Orphaned bool
	// Extra is how much more the user wants in Pool.
	Pool  string
	Extra domain.Amounts
	// Hours is how much more they want of a budget: the queue's, their Personal one in it, or that of a Tenant, in place of a queue.
	Hours    domain.GPUHours
	Personal bool
	Tenant   string
	// Place is where the Tenant stood.
	Place domain.TenantPath
	// Until is when the grant ends. It is zero for access without an end.
	Until   time.Time
	Reason  string
	Created time.Time
	// Calendar is that of the cluster now. It is not stored.
	Calendar domain.Calendar

	Status RequestStatus
	// Answer is the note that came with the decision.
	DecidedBy, Answer string
	Decided           time.Time
}

// Holder is the queue or the tenant that the request is about.
func (r Request) Holder() domain.Holder {
	if r.Tenant != "" {
		return domain.TenantHolder(r.Tenant)
	}
	return domain.QueueHolder(r.Queue)
}

// Source names the request's grant in an Overlay.
func (r Request) Source() TemporarySource { return TemporarySource{Request: r.ID} }

// Wish reads as "access to queue `vision`" or "4 GPUs more in queue `vision`".
func (r Request) Wish() string {
	switch r.Kind {
	case RequestAccess:
		return "access to " + r.Holder().String()
	case RequestBudget:
		return r.Hours.String() + " GPU-hours more in the budget of " + r.BudgetOwner().String()
	default:
		return r.Extra.Describe() + " more in " + r.Holder().String()
	}
}

// LapsesAt is when the request lapses if nobody has decided it.
func (r Request) LapsesAt() time.Time {
	if lapse := r.Created.Add(RequestLifetime); r.Until.IsZero() || lapse.Before(r.Until) {
		return lapse
	}
	return r.Until
}

// ExpectPending refuses to act on a request that no longer waits for a decision.
func (r Request) ExpectPending(now time.Time) error {
	switch {
	case r.Status == RequestWithdrawn:
		return domain.Refuse(domain.ErrStale, "This request was withdrawn.")
	case r.Status == RequestLapsed, r.Status == RequestPending && !now.Before(r.LapsesAt()):
		return domain.Refuse(domain.ErrStale, "This request has lapsed: nobody decided it in time.")
	case r.Status == RequestDeclined:
		return domain.Refuse(domain.ErrStale, "This request was declined already, by %s.", domain.Quote(r.DecidedBy))
	case r.Status != RequestPending:
		return domain.Refuse(domain.ErrStale, "This request was approved already, by %s.", domain.Quote(r.DecidedBy))
	}
	return nil
}

// Repeats reports whether r is other, submitted again.
func (r Request) Repeats(other Request) bool {
	return r.sameSubject(other) && maps.Equal(r.Extra, other.Extra) && r.Hours == other.Hours && r.Until.Equal(other.Until) && r.Reason == other.Reason
}

func (r Request) sameSubject(other Request) bool {
	return r.Kind == other.Kind && r.Cluster == other.Cluster && r.Holder() == other.Holder() && r.Pool == other.Pool && r.Personal == other.Personal
}

// Check judges a new request beside its user's pending ones. plan and overlay
// are the named cluster's, or empty if there is none. The answer depends on no
// queue but the user's own.
func (r Request) Check(plan domain.Plan, overlay Overlay, pending []Request, now time.Time) domain.Problems {
	var problems domain.Problems
	problems.Check("cluster", "Cluster", domain.CheckName(r.Cluster))
	subject := string(r.Holder().Kind)
	problems.Check(subject, domain.Capitalise(subject), domain.CheckName(r.Holder().Name))
	problems.Check("reason", "Reason", domain.CheckReason(r.Reason))
	switch {
	case r.Until.IsZero() && r.Kind == RequestQuota:
		problems.Add("until", "Enter the last day on which you need more.")
	case r.Until.IsZero():
	case !r.Until.After(now):
		problems.Add("until", "The last day cannot be in the past.")
	case r.Until.After(now.AddDate(0, 0, MaxGrantDays+1)):
		problems.Add("until", "The last day can be at most %d days from now.", MaxGrantDays)
	}

	switch r.Kind {
	case RequestAccess:
		if r.hasLastingAccess(plan, overlay) {
			problems.Add("queue", "You are a member of this queue already.")
		}
	case RequestQuota:
		r.checkExtra(&problems, plan.Queues[r.Queue])
	case RequestBudget:
		r.checkBudget(&problems, plan)
	default:
		problems.Add("", "A request must be for `access`, `quota` or `budget`.")
	}

	if i := slices.IndexFunc(pending, r.sameSubject); i >= 0 {
		problems.Add(subject, "Your request %d for this is still pending. Withdraw it to ask for something else.", pending[i].ID)
	}
	if len(pending) >= MaxPendingRequests {
		problems.Add("", "You have %d pending requests, which is the most. Withdraw one, or wait for a decision.", len(pending))
	}
	return problems
}

// ExpectRoomForRequest refuses another request to a user who has made so many in the last 24 hours.
func ExpectRoomForRequest(made int64) error {
	if made >= MaxRequestsADay {
		return domain.Refuse(domain.ErrTooMany, "You have made %d requests in 24 hours, which is the most. Try again tomorrow.", MaxRequestsADay)
	}
	return nil
}

func (r Request) checkExtra(problems *domain.Problems, queue domain.Queue) {
	switch _, allocated := queue.Allocations[r.Pool]; {
	case !queue.HasMember(r.User):
		problems.Add("queue", "You are not a member of a queue named %s. Ask for access first.", domain.Quote(r.Queue))
	case !allocated:
		problems.Add("pool", "Choose one of the pools of %s.", r.Holder())
	}
	if len(r.Extra) == 0 {
		problems.Add("extra", "Enter how much more you need of at least one resource.")
	}
	for _, resource := range domain.SortedResources(r.Extra) {
		if extra := r.Extra[resource]; extra <= 0 || extra > domain.MaxAmount || domain.CheckResourceName(resource) != nil {
			problems.Add("extra", "Each amount must be of a resource, and above 0.")
		}
	}
}

func (r Request) membership() Setting {
	if r.Kind == RequestBudget {
		return budgetSetting(SettingBudget, r.BudgetOwner())
	}
	return Setting{Kind: SettingMember, Holder: r.Holder(), User: r.User}
}

func (r Request) hasLastingAccess(plan domain.Plan, overlay Overlay) bool {
	_, forNow := overlay.LastingValue(r.membership())
	return plan.Queues[r.Queue].HasMember(r.User) && !forNow
}

// Summary says what was done with the request, for a revision or the audit log.
func (r Request) Summary(verb string) string {
	return fmt.Sprintf("%s request %d of %s for %s", verb, r.ID, domain.Quote(r.User), r.Wish())
}

// ParseLastDay reads the last day of a grant, and returns when that ends in UTC. A blank one has no end.
// EndingIn moves that to the cluster's zone, once the cluster is known.
func ParseLastDay(text string, problems *domain.Problems) time.Time {
	day, err := domain.Calendar{}.ParseDay(text)
	if err != nil && text != "" {
		problems.Add("until", "The last day must be a date, written as year-month-day.")
	}
	return day.Until
}

// EndingIn returns a new request with the end of its last day in a cluster's zone.
func (r Request) EndingIn(calendar domain.Calendar) Request {
	if r.Calendar = calendar; !r.Until.IsZero() {
		r.Until = domain.FirstReading(r.Until.UTC(), calendar.Zone())
	}
	return r
}

// ExtraField is the name of the field for more of a resource, such as "extra.gpu".
func ExtraField(r domain.Resource) string { return "extra." + string(r) }

// ParseExtra reads how much more is wanted of each resource that is not blank.
func ParseExtra(texts map[domain.Resource]string, problems *domain.Problems) domain.Amounts {
	extra := domain.Amounts{}
	for _, r := range domain.SortedResources(texts) {
		if texts[r] != "" {
			amount, err := r.ParseExtra(texts[r])
			problems.Check(ExtraField(r), r.Label(), err)
			extra[r] = max(amount, 1) // an unreadable amount has its problem already
		}
	}
	return extra
}

// CheckOffered refuses more of a resource that none of the queue's allotments has.
func (r Request) CheckOffered(allotments []*domain.Allotment) (problems domain.Problems) {
	for _, resource := range domain.SortedResources(r.Extra) {
		has := func(a *domain.Allotment) bool { return slices.Contains(a.Figures.Resources(), resource) }
		if !resource.IsStandard() && !slices.ContainsFunc(allotments, has) {
			problems.Add("extra", "No pool of the queue has a resource named %s.", domain.Quote(string(resource)))
		}
	}
	return problems
}
