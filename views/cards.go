package views

import (
	"strconv"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/cluster"
)

const textUnknown = "Unknown"

func cardCount(millionths domain.Amount) string {
	return report.FormatMean(millionths.In(domain.HeldUnit, 4))
}

func usePercent(percent float64) string { return strconv.FormatFloat(percent, 'f', 0, 64) + "%" }

func averageUse[T ~int64](use idle.Use[T]) string {
	percent, known := use.Percent()
	return either(known, usePercent(percent), textUnknown)
}

// useGauge is as long as what was measured.
func useGauge[T ~int64](use idle.Use[T]) gauge {
	return gauge{whole: domain.Amount(use.Measured), used: domain.Amount(use.Busy)}
}

func idleHours(w idle.Waste) string { return either(w.Measured > 0, gpuHours(w.Idle), textUnknown) }

func (s Scope) hasPrices() bool { return len(s.Plan.Billed().Prices) > 0 }

func (s Scope) idleCost(w idle.Waste) string {
	switch {
	case w.Measured == 0:
		return textUnknown
	case !w.Priced():
		return "No price"
	default:
		return either(w.Unpriced > 0, "At least ", "") + s.Plan.Billed().Currency.Format(w.Cost)
	}
}

// worthShowing leaves the pages of a cluster without metrics as they are.
func worthShowing(use app.CardUse) bool { return use.Set || use.Past.Held > 0 }

// idleOutlook says what will come of an idle job that has no notice.
func (s Scope) idleOutlook(work domain.Work) string {
	rule, spared := s.Plan.Queues[work.Queue].StopIdle, idle.Spares(s.State, work)
	switch {
	case !rule.IsSet():
		return ""
	case spared != "":
		return "It is not stopped for that. " + spared
	default:
		return "Its queue gives a notice after " + rule.After.String() + "."
	}
}

// idleRuleCaveat says what keeps Allot from stopping a queue's idle jobs at present.
func (s Scope) idleRuleCaveat(metering app.Metering) string {
	switch _, manages := s.Dialect.(cluster.JobManager); {
	case !manages:
		return "Allot cannot act on the jobs of " + s.Cluster.Scheduler.Name + ", so it stops none."
	case !s.Cluster.Live():
		return "This cluster is for planning only, so no job is stopped."
	case !metering.Set:
		return "No job is stopped until an admin gives this cluster its Prometheus."
	case !s.Cluster.Enforcing:
		return "No job is stopped while enforcement is off."
	default:
		return ""
	}
}
