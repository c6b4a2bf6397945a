package kueue

import "github.com/allot-project/allot/domain"

// A guarantee that fell to nothing at once would hand the share under a queue's running jobs to others, and Kueue would
// evict for them. So a spent budget takes a guarantee away only as the jobs end that had started under it.

// stillGuaranteed returns what is left to a branch of a forfeited guarantee.
func (b *branch) stillGuaranteed(p *pool, a *domain.Allotment) domain.Amounts {
	if a.Forfeit == nil {
		return nil
	}
	earlier := domain.Amounts{}
	for below := range b.all() {
		for _, job := range below.jobs {
			if job.Admitted() && job.Started.Unix() <= a.Forfeit.Since.Unix() {
				earlier.Add(job.Charged[p.Name])
			}
		}
	}
	left := domain.Amounts{}
	for r, meters := range p.meters {
		left[r] = min(inWholeUnits(earlier[r], meters), a.Figures.Of(r).Forfeited)
	}
	return left
}
