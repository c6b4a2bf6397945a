package forms

import (
	"fmt"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
)

// The buttons here only fill in fields. What they fill in lasts, so none of it may stem from a temporary value.

// Temporary is what is changed for a time in a pool, and the cluster as it is once all that is temporary has ended.
type Temporary struct {
	Values  []timed.TemporaryValue
	Lasting *domain.State
}

// lasting returns the draft as it will be then, and the settings that differ until then.
func (f *Division) lasting(temporary Temporary) (*domain.State, []timed.Setting) {
	var settings []timed.Setting
	for _, v := range temporary.Values {
		_, typed := f.typed[v.Setting]
		if !typed && slices.Contains(domain.Columns(), domain.Column(v.Setting.Kind)) && string(v.Setting.Resource) == f.Resource {
			settings = append(settings, v.Setting)
		}
	}
	return f.draft(temporary.Lasting), settings
}

func (f *Division) fill(p domain.Proposal) {
	r := domain.Resource(f.Resource)
	for column, amounts := range map[domain.Column]map[domain.Holder]domain.Amount{domain.ColumnMin: p.Min, domain.ColumnReserved: p.Reserved} {
		for h, amount := range amounts {
			s := timed.ColumnSetting(column, domain.Part{Holder: h, Pool: f.Part.Pool}, r)
			if f.typed[s] = r.Input(domain.Share{Amount: amount}); f.typed[s] == f.Stored(s) {
				delete(f.typed, s)
			}
		}
	}
}

// ShareEvenly fills in equal minimums.
func (f *Division) ShareEvenly(temporary Temporary) {
	f.shareOut(temporary, "evenly", func(*domain.Allotment) domain.Amount { return 1 })
}

// ShareByUse fills in minimums in proportion to what each queue has used in a period, which is given in words.
func (f *Division) ShareByUse(temporary Temporary, used map[string]domain.Amount, period string) {
	f.shareOut(temporary, "by the use "+period, func(top *domain.Allotment) (sum domain.Amount) {
		for a := range top.All() {
			if a.Holder.IsQueue() {
				sum = sum.Plus(used[a.Holder.Name])
			}
		}
		return sum
	})
}

func (f *Division) shareOut(temporary Temporary, how string, weight func(*domain.Allotment) domain.Amount) {
	r, now := domain.Resource(f.Resource), f.Draft()
	lasting, changed := f.lasting(temporary)
	top := f.access.SharesOf(now.Capacity.Pool(f.Part.Pool))[0]
	if f.Within != "" {
		if top = now.Capacity.Allotment(f.Part.Pool, domain.TenantHolder(f.Within)); top == nil || !f.access.Oversees(top.Holder) {
			f.Problems.Add("within", "Choose a tenant in this pool.")
			return
		}
	}
	minimum := func(s *domain.State, h domain.Holder) domain.Amount {
		return s.Capacity.Allotment(f.Part.Pool, h).Figures.Of(r).Min
	}
	total, subject := min(minimum(now, top.Holder), minimum(lasting, top.Holder)), top.Describe(f.access.Sees)
	switch {
	case len(top.Children) == 0:
		f.Problems.Add("within", "Nothing lies under %s yet.", subject)
		return
	case total == 0:
		f.Problems.Add("within", "There is no %s to divide: %s has none to guarantee.", r.Noun(), subject)
		return
	case weight(top) == 0:
		f.Problems.Add("within", "No use of %s is recorded in %s for last month or since, so nothing was filled in.", r.Noun(), subject)
		return
	}

	share := domain.ShareOut{Resource: r, Weight: weight, Kept: map[domain.Holder]domain.Amount{}}
	var kept []domain.Holder
	for _, s := range changed {
		if h := s.Holder; h != top.Holder && now.Plan.Within(h, top.Holder.Name) && !slices.Contains(kept, h) {
			share.Kept[h], kept = max(minimum(now, h), minimum(lasting, h)), append(kept, h)
		}
	}
	p := share.Under(lasting.Capacity.Allotment(top.Pool, top.Holder), total)
	f.fill(p)
	f.Note = fmt.Sprintf("Divided the %s of %s %s.", r.Describe(total), subject, how)
	if len(p.Bounded) > 0 {
		f.Note += " A reserve, maximum or quota set the part of " + domain.ListHolders(p.Bounded, f.access.Sees) + "."
	}
	if len(kept) > 0 {
		f.Note += " The temporary values of " + domain.ListHolders(kept, f.access.Sees) + " were left alone."
	}
}

// Move fills in the minimums that move an amount from one tenant or queue to another, and empties its own fields.
func (f *Division) Move(temporary Temporary) {
	r, now := domain.Resource(f.Resource), f.Draft()
	var problems domain.Problems
	defer func() { f.Problems.Merge(problems) }()
	end := func(field, key, message string) *domain.Allotment {
		a := now.Capacity.Allotment(f.Part.Pool, holderOf(key))
		if a == nil || !f.access.Manages(a.Holder) {
			problems.Add(field, "%s", message)
		}
		return a
	}
	amount, err := r.ParseAmount(f.MoveAmount)
	if problems.Check("move_amount", "The amount to move", err) && amount == 0 {
		problems.Add("move_amount", "The amount to move must be above 0.")
	}
	from, to := end("move_from", f.MoveFrom, "Choose whom to move it from."), end("move_to", f.MoveTo, "Choose whom to move it to.")
	if len(problems) > 0 {
		return
	}
	p := domain.Move(from, to, r, amount)
	lasting, _ := f.lasting(temporary)
	switch has := from.Figures.Of(r).Min; {
	case from == to:
		problems.Add("move_to", "Choose another than the one that it comes from.")
	case amount > has:
		problems.Add("move_amount", "The amount to move can be at most %s, the minimum of %s.", r.Format(has), from.Holder)
	case !slices.ContainsFunc(f.access.SharesOf(from.PoolCapacity), func(top *domain.Allotment) bool {
		return now.Plan.Within(from.Holder, top.Holder.Name) && now.Plan.Within(to.Holder, top.Holder.Name)
	}):
		problems.Add("move_to", "Only an admin of a tenant above both can move anything from %s to %s.", from.Holder, to.Holder)
	case !p.Same(domain.Move(lasting.Capacity.Allotment(from.Pool, from.Holder), lasting.Capacity.Allotment(to.Pool, to.Holder), r, amount)):
		problems.Add("move_amount", "This move would make a temporary value lasting. Type the minimums that should last instead.")
	default:
		f.fill(p)
		f.Note = fmt.Sprintf("Moved %s from %s to %s.", r.Describe(amount), from.Holder, to.Holder)
		if len(p.Min) > 2 {
			f.Note += " The tenants above them follow, and everyone else keeps their amount."
		}
		f.MoveAmount, f.MoveFrom, f.MoveTo = "", "", ""
	}
}
