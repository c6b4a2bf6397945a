package domain

import "math"

// Rival is one of the siblings that want spare capacity in a pool with a half-life.
type Rival struct {
	Weight Amount
	// Use is as in RecentUse.
	Use float64
}

// Standing is what a rival's recent use does to it.
type Standing struct {
	// Weight takes the place of its own in handing out what becomes free. Only the ratios count.
	Weight Amount
	// FarBehind is set if it has had at most half as much as the others, for its weight. Only
	// then may it evict for its share, so rivals that merely take turns never evict each other.
	FarBehind bool
}

// Standings judges the rivals for an amount of spare capacity.
//
// A weight halves for each half by which its rival's use is above the average. It moves in steps, and
// everyone counts as having had a little, so that small differences neither move quota nor matter.
func Standings(rivals []Rival, spare Amount, halfLife Duration) []Standing {
	const (
		stepsPerAverage = 4
		lastStep        = 4 * stepsPerAverage
		scale           = 1 << 12
	)
	var weights, uses float64
	for _, rival := range rivals {
		weights, uses = weights+float64(rival.Weight), uses+rival.Use
	}
	little := float64(max(spare, 1)) * float64(halfLife) / 16
	standings := make([]Standing, len(rivals))
	for i, rival := range rivals {
		weight := float64(rival.Weight)
		ofAverage := (rival.Use*weights/weight + little) / (uses + little)
		step := min(math.Round(ofAverage*stepsPerAverage), lastStep)
		standings[i] = Standing{
			Weight:    rival.Weight.Times(Amount(scale * math.Exp2(-2*step/stepsPerAverage))),
			FarBehind: 2*rival.Use*(weights-weight) <= (uses-rival.Use)*weight,
		}
	}
	return standings
}
