package event

import (
	"time"

	"github.com/allot-project/allot/domain"
)

// AuditRetention is how long the audit log keeps an entry.
const AuditRetention = 400 * 24 * time.Hour

// AuditSearch selects a page of the audit log.
type AuditSearch struct {
	Text string // a part of any of an entry's texts, in any letter case
	Kind Kind   // empty for any
	// Since is the first moment and Until the first after the period. Either may be zero.
	Since, Until  time.Time
	Offset, Limit int
}

// SetDays limits the search to a first and a last day in UTC, of which either may be blank.
func (s *AuditSearch) SetDays(from, to string) (problems domain.Problems) {
	days, problems := domain.Calendar{}.ParseDays(from, to)
	s.Since, s.Until = days.From, days.Until
	return problems
}
