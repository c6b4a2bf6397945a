package domain

import (
	"fmt"
	"strconv"
	"strings"
)

// The priorities that a job can ask for by name. Low and urgent lie beyond what a site's own classes for pods can have.
const (
	PriorityLow    = -1_000_000_001
	PriorityNormal = 0
	PriorityUrgent = 1_000_000_001
)

// JobPriorities returns those that have a name, the lowest first.
func JobPriorities() []int { return []int{PriorityLow, PriorityNormal, PriorityUrgent} }

// PriorityName is "low", "normal" or "urgent", and otherwise the number.
func PriorityName(priority int) string {
	switch priority {
	case PriorityLow:
		return "low"
	case PriorityNormal:
		return "normal"
	case PriorityUrgent:
		return "urgent"
	default:
		return strconv.Itoa(priority)
	}
}

// ParsePriority reads the name of one of JobPriorities. Its error finishes a sentence that starts with the field's label.
func ParsePriority(text string) (int, error) {
	for _, priority := range JobPriorities() {
		if strings.EqualFold(strings.TrimSpace(text), PriorityName(priority)) {
			return priority, nil
		}
	}
	return 0, fmt.Errorf("must be low, normal or urgent, not %s", Quote(text))
}

// HasMinimum reports whether the allocation states a minimum of anything.
func (a Allocation) HasMinimum() bool {
	for _, share := range a.Min {
		if share != (Share{}) {
			return true
		}
	}
	return false
}

// HasMinimum reports whether the queue has one in any pool, as protected work needs.
func (q Queue) HasMinimum() bool {
	for _, allocation := range q.Allocations {
		if allocation.HasMinimum() {
			return true
		}
	}
	return false
}
