package explain

import (
	"strings"

	"github.com/allot-project/allot/domain"
)

// Turn is where a queue stands among those that wait for spare capacity in a pool with a half-life.
type Turn int

// The turns.
const (
	NoTurn Turn = iota
	NextInTurn
	LaterInTurn
)

// turns tells what recent use means for a job that waits for others to end. It has only the queue's own figures.
func (w waiter) turns(placements []Placement) (causes []Wait) {
	for _, p := range placements {
		if p.Route.Turn == NoTurn || !p.Borrows || p.Limit.Kind != WaitPoolFull && p.Limit.Kind != WaitFragmented {
			continue
		}
		a := w.Capacity.Allotment(p.Pool, w.holder)
		var had []string
		for _, share := range w.RecentShares(a) {
			had = append(had, share.String())
		}
		if len(had) == 0 {
			continue
		}
		turn, above := "This queue is next in turn, as jobs end. It", ""
		if p.Route.Turn == LaterInTurn {
			turn = "Another queue's turn comes first. This one"
		}
		if a.Depth() > 1 {
			above = " What its tenant has had counts too."
		}
		causes = append(causes, *wait(WaitTurn, "Pool %s gives spare capacity first to those who used little of late. %s has had %s above its minimum.%s",
			domain.Quote(p.Pool), turn, strings.Join(had, " and "), above))
	}
	return causes
}
