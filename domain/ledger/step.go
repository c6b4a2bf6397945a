package ledger

import (
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
)

// Account is who is charged. A reserve that stands idle has no User and, if it is a tenant's own, no Queue.
type Account struct {
	Tenant domain.TenantPath `json:"tenant"`
	Queue  string            `json:"queue,omitempty"`
	User   string            `json:"user,omitempty"`
}

// Holding is something that an account's pods hold on the nodes of a pool.
type Holding struct {
	Account
	Pool string
	// Resource is the one whose minimum the holding counts against.
	Resource domain.Resource
	Billable domain.Billable
}

// Step is a moment at which a holding changes.
type Step struct {
	At time.Time
	Holding
}

// Steps has the millionths by which each holding rises, or falls. Each rise has its fall, so what is
// held at a moment follows from the later steps alone, and the earlier ones can be dropped.
type Steps map[Step]int64

// never is when a stay ends that still lasts.
var never = time.Date(9000, time.January, 1, 0, 0, 0, 0, time.UTC)

// Book adds the steps of a part of a record.
func (s Steps) Book(part *journal.Part) { s.add(part, 1) }

// Unbook takes them back, so that booking the part again leaves only what has changed.
func (s Steps) Unbook(part *journal.Part) { s.add(part, -1) }

func (s Steps) add(part *journal.Part, sign int64) {
	account := Account{part.Tenant, part.Job.Queue, part.Job.User}
	if account.Tenant == "" { // the plan never had its queue
		account.Tenant = domain.RootTenant + "/"
	}
	for _, run := range part.Runs {
		for _, stay := range run.Stays {
			span := run.Span(stay, never)
			for billable, millionths := range domain.NewHeld(stay.Cards, stay.Requests) {
				h := Holding{account, stay.Pool, resourceOf(billable, stay.Requests), billable}
				s.move(Step{span.From, h}, sign*int64(millionths))
				s.move(Step{span.Until, h}, -sign*int64(millionths))
			}
		}
	}
}

func (s Steps) move(step Step, by int64) {
	step.At = step.At.Truncate(time.Second).UTC()
	if s[step] += by; s[step] == 0 {
		delete(s, step)
	}
}

// Earliest is the time of the first step.
func (s Steps) Earliest() time.Time {
	earliest := never
	for step := range s {
		earliest = domain.Earlier(earliest, step.At)
	}
	return earliest
}

// resourceOf takes all the cards of a stay for the first kind of GPU that its pods ask for.
func resourceOf(b domain.Billable, requests domain.Amounts) domain.Resource {
	if b.IsGPU() {
		for _, r := range domain.SortedResources(requests) {
			if r.IsGPU() && requests[r] > 0 {
				return r
			}
		}
	}
	return domain.Resource(b)
}
