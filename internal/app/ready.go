package app

import (
	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/schedulers"
)

// Preparation is work on a whole cluster that some page needs. While that page is being looked at,
// the worker does it for each new state, so that the first view after a change is as quick as the next.
type Preparation = *db.Preparation

// NewPreparation is for package variables, since each is run once however often it is asked for.
func NewPreparation(prepare func(*domain.State)) Preparation { return new(db.Preparation(prepare)) }

// KeepReady says what a page that is being shown needs.
func (a *App) KeepReady(s Scope, needs ...Preparation) {
	for _, need := range needs {
		a.store.KeepReady(s.Cluster, need)
	}
}

// What several pages need.
var (
	// Loans are what the queues and tenants borrow and lend.
	Loans = NewPreparation(func(s *domain.State) { s.Uses.SettleLoans() })
	// Forecast is all that the reasons of different jobs have in common.
	Forecast = NewPreparation(func(s *domain.State) {
		for _, job := range s.Jobs {
			if !job.Admitted() && !job.Paused {
				explain.WhyWaits(s, *job, schedulers.Dialect(s.Cluster.Scheduler.Kind).Forecast(s), domain.SeesAll)
				return
			}
		}
	})
	// JobOptions is all that the options of different queues have in common.
	JobOptions = NewPreparation(func(s *domain.State) {
		if adviser, ok := schedulers.Dialect(s.Cluster.Scheduler.Kind).(cluster.Adviser); ok && len(s.Plan.Queues) > 0 {
			adviser.JobOptions(s, queueNames(s)[0])
		}
	})
)

var overview = NewPreparation(func(s *domain.State) {
	shortfallsOf(s)
	ailingNodesOf(s)
	queueStandingsOf(s)
})
