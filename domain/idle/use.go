package idle

import (
	"math"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// Use sets what was used beside what was held. In a Watch it counts millionths of a card, and in a Tally those for each minute.
type Use[T ~int64] struct {
	Held T `json:"held"`
	// Measured is the part of Held that the metrics cover. Of that, Idle did nothing from one round to the
	// next, and Busy is the sum of the readings: a card at 50% counts half.
	Measured T `json:"measured,omitempty"`
	Busy     T `json:"busy,omitempty"`
	Idle     T `json:"idle,omitempty"`
}

// Cards is the use at one moment.
type Cards = Use[domain.Amount]

// Tally is the use over some time.
type Tally = Use[report.CardTime]

// Plus adds two uses.
func (u Use[T]) Plus(other Use[T]) Use[T] {
	return Use[T]{u.Held + other.Held, u.Measured + other.Measured, u.Busy + other.Busy, u.Idle + other.Idle}
}

// Unknown is the part of what was held that the metrics do not cover.
func (u Use[T]) Unknown() T { return u.Held - u.Measured }

// Percent is the average reading, and false if there was none.
func (u Use[T]) Percent() (float64, bool) {
	if u.Measured == 0 {
		return 0, false
	}
	return math.Round(1000*float64(u.Busy)/float64(u.Measured)) / 10, true
}

// Over is the tally of cards that were used like this for some time.
func Over(c Cards, d time.Duration) Tally {
	minutes := func(cards domain.Amount) report.CardTime {
		return report.CardTime(cards.Scale(domain.Amount(d), domain.Amount(time.Minute)))
	}
	return Tally{minutes(c.Held), minutes(c.Measured), minutes(c.Busy), minutes(c.Idle)}
}

// useOf divides what is held as the cards behind it are used. Without any, nothing is known.
func useOf(held domain.Amount, cards []holding, from time.Time) Cards {
	if len(cards) == 0 {
		return Cards{Held: held}
	}
	var percents float64
	var idle domain.Amount
	for _, c := range cards {
		if percents += c.percent; c.idleSince(from) {
			idle++
		}
	}
	busy := math.Round(float64(held) * percents / float64(100*len(cards)))
	return Cards{Held: held, Measured: held, Busy: domain.Amount(busy), Idle: held.Scale(idle, domain.Amount(len(cards)))}
}

// Entry is what one job did with the cards of one model on one node.
type Entry struct {
	Job         domain.Job
	Tenant      domain.TenantPath
	Node, Model string
	// At gives it its day.
	At time.Time
	Tally
}
