package report

import "github.com/allot-project/allot/domain"

// Vector is the parts of Sums that add up, in the order in which they are stored. Its
// arithmetic wraps around, which leaves the difference of two running totals exact.
type Vector [12]int64

// parts has first what most series have, since a stored Vector lacks its last zeros.
func (s *Sums) parts() [len(Vector{})]*domain.Amount {
	return [...]*domain.Amount{
		&s.Minutes, &s.Used, &s.Unplaced, &s.Withheld, &s.Waiting, &s.Starts, &s.Waited,
		&s.Guaranteed, &s.Reachable, &s.Idle, &s.Starved, &s.Needed,
	}
}

func (s Sums) vector() (v Vector) {
	for i, part := range s.parts() {
		v[i] = int64(*part)
	}
	return v
}

// VectorOf reads what Trimmed returned.
func VectorOf(trimmed []int64) (v Vector) {
	copy(v[:], trimmed)
	return v
}

// Trimmed is the vector without its last zeros.
func (v Vector) Trimmed() []int64 {
	parts := v[:]
	for len(parts) > 0 && parts[len(parts)-1] == 0 {
		parts = parts[:len(parts)-1]
	}
	return parts
}

// Since is what a running total has gained on an earlier one.
func (v Vector) Since(earlier Vector) (gain Sums) {
	for i, part := range gain.parts() {
		*part = domain.Amount(max(v[i]-earlier[i], 0))
	}
	return gain
}

// Plus adds the running total of another series.
func (v Vector) Plus(other Vector) Vector { return v.add(other, 1) }

func (v Vector) add(other Vector, times domain.Amount) Vector {
	for i := range v {
		v[i] += other[i] * int64(times)
	}
	return v
}

// Line is a series' running total for as long as the series stays the same. It rises with the
// minutes that were sampled, and not with the clock, so a gap changes no line.
type Line struct{ Base, Rate Vector }

// At is the running total when so many minutes have been sampled.
func (l Line) At(sampled domain.Amount) Vector { return l.Base.add(l.Rate, sampled) }

// Then returns the line that follows on from a sample of some minutes, before which so many had been sampled.
func (l Line) Then(sampled, minutes domain.Amount, sums Sums) Line {
	rate, _ := sums.Rate(minutes)
	return Line{l.At(sampled).add(sums.vector(), 1).add(rate, -sampled-minutes), rate}
}

// Rate is what each minute adds while a sample's state lasts. It is not all of a sample in which a job started.
func (s Sums) Rate(minutes domain.Amount) (rate Vector, isAll bool) {
	all := s.vector()
	s.Starts, s.Waited = 0, 0
	for i, part := range s.parts() {
		rate[i] = int64(*part / minutes)
	}
	return rate, Vector{}.add(rate, minutes) == all
}
