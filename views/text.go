package views

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/allot-project/allot/domain"
)

// tone is the colour of a badge or notice.
type tone string

const (
	plain tone = ""
	good  tone = "good"
	warn  tone = "warn"
	bad   tone = "bad"
)

var (
	nodeTones   = map[domain.NodeState]tone{domain.NodeBusy: good, domain.NodeMaintenance: warn, domain.NodeBarred: warn, domain.NodeUnhealthy: bad}
	statusTones = map[domain.ApplyStatus]tone{domain.StatusApplied: good, domain.StatusPending: warn, domain.StatusFailed: bad}
	stateTones  = map[domain.QueueState]tone{domain.QueueHeld: warn, domain.QueueDraining: warn}
	// fidelityTones leaves nothing plain, since each is a verdict.
	fidelityTones = map[domain.Fidelity]tone{domain.Enforced: good, domain.Approximated: warn, domain.NotEnforceable: bad}
)

func number[N ~int | ~int64](n N) string { return humanize.Comma(int64(n)) }

// How dates and times read in a sentence.
const (
	dayInWords    = "2 Jan 2006"
	minuteInWords = dayInWords + " 15:04"
)

// fromNow is ago for a time that may lie ahead.
func fromNow(t time.Time) string { return either(t.After(time.Now()), humanize.Time(t), ago(t)) }

func ago(t time.Time) string {
	if time.Since(t) < time.Minute {
		return "under a minute ago"
	}
	return humanize.Time(t)
}

func age(t time.Time) string { return duration.HumanDuration(time.Since(t)) }

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// orNone shows a minimum or reserve, where nothing and zero come to the same.
func orNone(r domain.Resource, amount domain.Amount) string {
	return r.FormatLimit(domain.LimitOf(amount))
}

func applications(limit domain.Limit) string { return domain.Resource("").FormatLimit(limit) }

func percentOf(part, whole domain.Amount) string {
	return strings.Replace(domain.Ratio(part, whole), ".0%", "%", 1)
}

func modelName(model string) string { return cmp.Or(model, "Unknown model") }

func cardMemory(mebibytes domain.Amount) string {
	return either(mebibytes == 0, "Not reported", domain.SharedGPU.Format(mebibytes))
}

func orderingLabel(ordering domain.Ordering) string {
	return either(ordering == domain.StrictFIFO, "Strict FIFO", "Best-effort FIFO")
}

// mainGPU is the resource in which a node's cards are best shown.
func mainGPU(installed domain.Amounts) (domain.Resource, bool) {
	for _, r := range domain.SortedResources(installed) {
		if r.IsGPU() && installed[r] > 0 {
			return r, true
		}
	}
	return "", false
}

func customResources(amounts domain.Amounts) []domain.Resource {
	return slices.DeleteFunc(domain.SortedResources(amounts), func(r domain.Resource) bool {
		return slices.Contains(domain.StandardResources(), r)
	})
}
