package app

import (
	"context"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/budget"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/internal/paths"
)

// Gravity is how soon a concern needs someone.
type Gravity string

// The gravities.
const (
	Critical Gravity = "critical" // the cluster may not do what the pages say
	Warning  Gravity = "warning"  // someone does not get what they should, or soon will not
	Notice   Gravity = "notice"   // someone waits for an answer, or should look ahead
)

// concernKinds is all that can need attention, the gravest first. A new kind needs a row here and a function
// that finds it. That runs on every refresh of a page, so it walks nodes and jobs only inside a domain.Memo.
var concernKinds = []concernKind{
	{"out-of-sync", Critical, outOfSync},
	{"writing-stopped", Critical, writingStopped},
	{"no-scheduler", Critical, noScheduler},
	{"apply-failed", Critical, applyFailed},
	{"apply-unfinished", Critical, applyUnfinished},
	{"enforcement-off", Warning, enforcementOff},
	{"scheduler-settings", Warning, schedulerSettings},
	{"unmet-guarantees", Warning, unmetGuarantees},
	{"spent-budgets", Warning, spentBudgets},
	{"stuck-jobs", Warning, stuckJobs},
	{"unhealthy-cards", Warning, unhealthyCards},
	{"nodes-down", Warning, nodesDown},
	{"uncovered-pods", Warning, uncoveredPods},
	{"long-waits", Warning, longWaits},
	{"metrics-unread", Warning, metricsUnread},
	{"idle-cards", Warning, idleCards},
	{"credentials-expire", Warning, credentialsExpire},
	{"blocked-time-plans", Warning, blockedTimePlans},
	{"low-budgets", Notice, lowBudgets},
	{"pending-requests", Notice, pendingRequests},
}

type concernKind struct {
	name    string
	gravity Gravity
	// find returns a Concern without a Summary if all is well.
	find func(situation) Concern
}

// MaxCases is how many cases a concern spells out.
const MaxCases = 3

// Concern is one kind of trouble, as far as its reader may know of it. Its texts have names in backquotes.
type Concern struct {
	Kind    string
	Gravity Gravity
	// Summary is one sentence, which Detail may follow. Cause is the cluster's own word, and only for admins.
	Summary, Detail, Cause string
	// Fix is empty if the reader can do nothing.
	Fix Link
	// Total counts the cases.
	Total int
	// explain words the ith gravest case. That may take a forecast, so it waits until someone asks.
	explain func(i int) Case
}

// Case is one of the jobs, nodes or other things that a concern is about.
type Case struct {
	// Link names it, and leads to its page.
	Link
	Text string
	// why joins the Text, unless an earlier case has said it.
	why string
}

// Link is a labelled address in the console.
type Link struct{ Label, Path string }

// Cases returns the gravest cases, up to MaxCases.
func (c Concern) Cases() []Case {
	cases, said := make([]Case, min(c.Total, MaxCases)), map[string]bool{}
	for i := range cases {
		cases[i] = c.explain(i)
		if why := cases[i].why; why != "" && !said[why] {
			cases[i].Text, said[why] = cases[i].Text+" "+why, true
		}
	}
	return cases
}

// about makes a concern of its cases, the gravest first. Without any there is none.
func about[T any](cases []T, summary string, fix Link, explain func(T) Case) Concern {
	if len(cases) == 0 {
		return Concern{}
	}
	return Concern{Summary: summary, Fix: fix, Total: len(cases), explain: func(i int) Case { return explain(cases[i]) }}
}

// situation is what concerns are found in: a cluster's state, and what is stored beside it.
type situation struct {
	Scope
	now      time.Time
	expiry   string
	blocked  []timed.Blockage
	requests []timed.Request
	cards    cardSituation
	budgets  []budget.Standing
}

// Attention returns what needs the attention of one who manages something in the cluster, the gravest first.
func (a *App) Attention(ctx context.Context, s Scope) (_ []Concern, err error) {
	a.KeepReady(s, Forecast, overview)
	found := situation{Scope: s, now: time.Now(), expiry: a.expiryWarning(ctx, s)}
	if found.blocked, err = a.BlockedTimePlans(ctx, s); err != nil {
		return nil, err
	}
	if found.requests, err = a.store.PendingRequests(ctx, s.Cluster, found.now); err != nil {
		return nil, err
	}
	if found.cards, err = a.cardSituation(ctx, s, found.now); err != nil {
		return nil, err
	}
	if found.budgets, err = a.Budgets(ctx, s); err != nil {
		return nil, err
	}
	return found.concerns(concernKinds), nil
}

// Alarms returns the concerns that every page of the cluster shows, since they put its figures in doubt.
func (s Scope) Alarms() []Concern {
	return situation{Scope: s, now: time.Now()}.concerns(alarmKinds)
}

// alarmKinds are out-of-sync and writing-stopped.
var alarmKinds = concernKinds[:2]

func (s situation) concerns(kinds []concernKind) (concerns []Concern) {
	for _, kind := range kinds {
		if c := kind.find(s); c.Summary != "" {
			c.Kind, c.Gravity = kind.name, kind.gravity
			concerns = append(concerns, c)
		}
	}
	return concerns
}

func (s Scope) at() paths.Cluster { return paths.Cluster(s.Cluster.Name) }

func (s Scope) isAdmin() bool { return s.Access.User().IsAdmin() }

// forAdmins hides a value from everyone else.
func forAdmins[T any](s situation, value T) (none T) {
	if s.isAdmin() {
		return value
	}
	return none
}

func (s Scope) managesQueue(name string) bool { return s.Access.Manages(domain.QueueHolder(name)) }
