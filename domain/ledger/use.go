package ledger

import "github.com/allot-project/allot/domain"

// UseQuery asks for the time that pods have spent on GPUs.
type UseQuery struct {
	// Period is whole days of the plan's Calendar, such as its Month or Quarter.
	Period domain.Interval
	// Account takes in all that lies below its Tenant. What is empty lets all pass.
	Account
	// ByDay tells the days apart. Without it, there are far fewer rows.
	ByDay bool
}

// Takes reports whether the query is about the account.
func (q UseQuery) Takes(a Account) bool {
	return a.Tenant.Within(q.Tenant) && (q.Queue == "" || q.Queue == a.Queue) && (q.User == "" || q.User == a.User)
}

// Use is the guaranteed and the borrowed GPU time of an account, as its statement has them.
type Use struct {
	Account
	// Day is empty unless the query is ByDay.
	Day  domain.Date
	Time domain.HeldTime
}
