package api

import (
	"slices"

	"github.com/allot-project/allot/domain"
)

// reader turns the fields of a body into those of a change, and gathers the problems of what it cannot read.
type reader struct{ problems domain.Problems }

// given converts a field that was sent.
func given[From, To any](o Optional[From], convert func(From) To) domain.Optional[To] {
	if !o.Sent {
		return domain.Optional[To]{}
	}
	return domain.Some(convert(o.Value))
}

func asSent[T any](o Optional[T]) domain.Optional[T] {
	return domain.Optional[T]{Value: o.Value, Set: o.Sent}
}

func text(o Optional[string]) domain.Optional[string] { return given(o, domain.TidyText) }

// choice is text for a field that cannot be blank, and so keeps its value then.
func choice[T ~string](o Optional[string]) domain.Optional[T] {
	value := domain.TidyText(o.Value)
	return domain.Optional[T]{Value: T(value), Set: value != ""}
}

// limitOf is the inverse of showLimit.
func limitOf(amount *domain.Amount) domain.Limit {
	return when(amount != nil, domain.LimitOf(valueOf(amount)))
}

// names refuses a blank one, so that a script's unset variable does not empty a list.
func (r *reader) names(field string, o Optional[[]string]) domain.Optional[[]string] {
	names := each(o.Value, domain.TidyText)
	if slices.Contains(names, "") {
		r.problems.Add(field, "The list has an empty name. To remove every name, send an empty list.")
		return domain.Optional[[]string]{}
	}
	return domain.Optional[[]string]{Value: names, Set: o.Sent}
}

// words is names for those that hold no space or comma, so that one item may have several.
func (r *reader) words(field string, o Optional[[]string]) domain.Optional[[]string] {
	names := r.names(field, o)
	names.Value = domain.SplitNames(names.Value...)
	return names
}

func (r *reader) duration(field, label string, o Optional[*string]) domain.Optional[domain.Duration] {
	d, err := domain.ParseDuration(valueOf(o.Value))
	r.problems.Check(field, label, err)
	return domain.Optional[domain.Duration]{Value: d, Set: o.Sent}
}

// showDuration is the inverse of reader.duration.
func showDuration(d domain.Duration) Optional[*string] { return sent(when(d > 0, new(d.Input()))) }

// isNull reports whether a whole set of quantities was sent as null.
func isNull(o Optional[Quantities]) bool { return o.Sent && o.Value == nil }

// entries returns the entries that were sent. If the whole is null, so is each of the stored ones.
func entries[Stored ~map[domain.Resource]S, S any](o Optional[Quantities], stored Stored) Quantities {
	if !isNull(o) {
		return o.Value
	}
	blanks := Quantities{}
	for resource := range stored {
		blanks[resource] = nil
	}
	return blanks
}

// limits reads quantities, of which null is no limit. field names a resource's field.
func (r *reader) limits(quantities Quantities, field func(domain.Resource) string) domain.Limits {
	limits := domain.Limits{}
	for _, resource := range domain.SortedResources(quantities) {
		if quantities[resource] == nil {
			limits[resource] = domain.Limit{}
		} else if amount, err := resource.ParseAmount(quantities[resource].text()); r.problems.Check(field(resource), resource.Label(), err) {
			limits[resource] = domain.LimitOf(amount)
		}
	}
	return limits
}

// shares reads one column of an allocation, in which null is blank. field names a resource's field.
func (r *reader) shares(column domain.Column, quantities Quantities, field func(domain.Resource) string) map[domain.Resource]*domain.Share {
	shares := map[domain.Resource]*domain.Share{}
	for _, resource := range domain.SortedResources(quantities) {
		if quantities[resource] == nil {
			shares[resource] = nil
		} else if share, err := resource.ParseShare(quantities[resource].text()); r.problems.Check(field(resource), column.Label()+" "+resource.Label(), err) {
			shares[resource] = &share
		}
	}
	return shares
}
