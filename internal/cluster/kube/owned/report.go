package owned

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/allot-project/allot/domain"
)

// InPlace returns the wanted objects that exist now.
func (r *Reconciliation) InPlace() map[Key]bool {
	exists := make(map[Key]bool, len(r.targets))
	for _, t := range r.targets {
		exists[t.Key] = t.exists() && !t.IsTerminating() || t.drift != "" // to be reported once repaired
	}
	return exists
}

// FoundRight returns the mirror's copy of an object if that was as wanted and in effect, and the pass has left it so.
func (r *Reconciliation) FoundRight(k Key) *Packed {
	if t := r.byKey[k]; t != nil && t.asMirrored && t.settled != nil && t.settled.waitsFor == "" && t.err == nil && t.written == nil {
		return t.mirrored
	}
	return nil
}

// Busy returns the homes of the objects that need another look: those that are not in effect, or that the mirrors lag behind.
func (r *Reconciliation) Busy(recent Recent) map[string]bool {
	busy := map[string]bool{}
	for _, t := range slices.Concat(r.targets, r.surplus) {
		if t.settled == nil || t.settled.waitsFor != "" || t.err != nil || t.drift != "" || recent[t.Key] != nil {
			busy[t.Home()] = true
		}
	}
	return busy
}

// Report adds the outcome for each object, giving each queue its first message.
func (r *Reconciliation) Report(report *domain.ApplyReport) {
	for _, t := range r.targets {
		switch waitsFor := r.waitsFor(t); {
		case t.err != nil && t.Essential:
			report.Failure = cmp.Or(report.Failure, t.err.Error())
		case t.err != nil:
			report.Failed = withMessage(report.Failed, t.Queues, t.err.Error())
		case waitsFor != "":
			report.Pending = withMessage(report.Pending, t.Queues, waitsFor)
		}
		if t.err != nil && !t.Essential && len(t.Queues) == 0 {
			report.Warnings = append(report.Warnings, t.err.Error())
		}
		if t.drift != "" && t.err == nil && !t.stale {
			drift := domain.Drift{Object: t.String(), Change: t.drift}
			if len(t.Queues) == 1 {
				drift.Queue = t.Queues[0]
			}
			report.Repaired = append(report.Repaired, drift)
		}
	}
	for _, t := range r.surplus {
		if t.err != nil {
			report.Warnings = append(report.Warnings, t.err.Error())
		}
	}
	slices.Sort(report.Warnings)
}

func withMessage(messages map[string]string, queues []string, message string) map[string]string {
	for _, queue := range queues {
		if messages == nil {
			messages = map[string]string{}
		}
		messages[queue] = cmp.Or(messages[queue], message)
	}
	return messages
}

func (r *Reconciliation) waitsFor(t *Target) string {
	switch {
	case t.settled != nil:
		return t.settled.waitsFor
	case t.IsTerminating():
		return fmt.Sprintf("%s is being deleted, and will be created again once it has gone.", t.Key)
	case t.Live == nil:
		return ""
	default:
		return r.pending(t)
	}
}
