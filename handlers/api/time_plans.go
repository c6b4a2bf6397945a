package api

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/internal/paths"
)

func (r registry) timePlans() {
	const path = clusterPath + "/time-plans"
	r = r.under("Time plans")
	add(r, operation{who: managers, route: "GET " + path, id: "list-time-plans", summary: "List time plans"}, listTimePlans)
	add(r, operation{
		who: managers, route: "POST " + path, id: "create-time-plan", summary: "Create a time plan", status: http.StatusCreated,
		description: "It needs a name and allocations. Unless it says otherwise, it is for weekday nights, from 20:00 to 07:00 in the zone of the first time plan, or in the cluster's.",
	}, createTimePlan)
	add(r, operation{who: managers, route: "GET " + path + "/{id}", id: "get-time-plan", summary: "Get a time plan"}, getTimePlan)
	add(r, operation{who: managers, route: "PATCH " + path + "/{id}", id: "update-time-plan", summary: "Change a time plan"}, updateTimePlan)
	add(r, operation{
		who: managers, route: "DELETE " + path + "/{id}", id: "delete-time-plan", summary: "Delete a time plan",
		description: "If it is in force, its values go back at once.",
	}, deleteTimePlan)
}

// TimePlanSettings is what can be changed of a time plan.
type TimePlanSettings struct {
	Name        Optional[string]            `json:"name,omitzero"`
	Remarks     Optional[string]            `json:"remarks,omitzero"`
	Zone        Optional[string]            `json:"zone,omitzero" doc:"An IANA name."`
	Days        Optional[[]string]          `json:"days,omitzero" doc:"Those on which it begins: mon, tue, wed, thu, fri, sat, sun."`
	Start       Optional[string]            `json:"start,omitzero" doc:"Such as 20:00."`
	End         Optional[string]            `json:"end,omitzero" doc:"On the next day, if it is not after the start."`
	Priority    Optional[int]               `json:"priority,omitzero"`
	Paused      Optional[bool]              `json:"paused,omitzero"`
	Allocations Optional[[]TimedAllocation] `json:"allocations,omitzero" doc:"The list is replaced as a whole."`
}

// TimedAllocation is the values that an allocation has during a time plan. One that is left out stays as usual, and null is blank.
type TimedAllocation struct {
	Part
	AllocationSettings
}

// TimePlan gives allocations other values at certain times of the week.
type TimePlan struct {
	ID       int64            `json:"id"`
	Settings TimePlanSettings `json:"settings"`
	InForce  bool             `json:"in_force"`
	From     time.Time        `json:"from,omitzero" doc:"Of the present turn or, failing that, the next. Absent if it is paused."`
	Until    time.Time        `json:"until,omitzero"`
	Refusals []string         `json:"refusals" doc:"Why the rules refuse a switch that is due."`
	Lost     []Part           `json:"lost" doc:"Its allocations that were deleted or moved away, which it leaves out."`
}

func showRefusals(refusals []timed.SwitchRefusal) []string {
	return each(refusals, func(r timed.SwitchRefusal) string { return r.Reason })
}

func showTimePlan(e timed.TimetableEntry) TimePlan {
	turn, s := when(!e.Paused, e.Turn), e.Schedule.Text()
	return TimePlan{
		ID: e.ID, InForce: e.InForce, From: turn.From.UTC(), Until: turn.Until.UTC(), Refusals: showRefusals(e.Refusals),
		Lost: each(e.Lost, func(part domain.Part) Part { return showPart(part.Holder, part.Pool) }),
		Settings: TimePlanSettings{
			Name: sent(e.Name), Remarks: sent(e.Remarks), Priority: sent(e.Priority), Paused: sent(e.Paused),
			Zone: sent(s.Zone), Days: sent(listOf(s.Days)), Start: sent(s.Start), End: sent(s.End),
			Allocations: sent(each(e.Parts(), func(part domain.Part) TimedAllocation { return showTimedAllocation(part, e.Overrides) })),
		},
	}
}

func showTimedAllocation(part domain.Part, overrides []timed.Override) TimedAllocation {
	overrides = keep(overrides, func(o timed.Override) bool { return o.Setting.Part() == part })
	column := func(column domain.Column) Optional[Quantities] {
		quantities := Quantities{}
		for _, o := range overrides {
			if domain.Column(o.Setting.Kind) == column {
				quantities[o.Setting.Resource] = showValue(o.Setting, o.Value)
			}
		}
		return when(len(quantities) > 0, sent(quantities))
	}
	settings := AllocationSettings{Min: column(domain.ColumnMin), Max: column(domain.ColumnMax), Reserved: column(domain.ColumnReserved)}
	for _, o := range overrides {
		if o.Setting.Kind == timed.SettingWeight {
			settings.Weight = sent(when(o.Value.Set, new(int(o.Value.Amount))))
		}
	}
	return TimedAllocation{showPart(part.Holder, part.Pool), settings}
}

func showValue(s timed.Setting, v timed.SettingValue) *Quantity {
	return when(v.Set, new(Quantity(s.Resource.Input(v.Share))))
}

// timetable is how the caller's time plans stand, by name.
func (c *call) timetable() ([]timed.TimetableEntry, error) {
	timetable, err := c.App.Timetable(c.ctx(), c.Scope)
	return timetable.Entries, err
}

func (c *call) findTimePlan(wanted func(timed.TimetableEntry) bool) (found timed.TimetableEntry, err error) {
	entries, err := c.timetable()
	if at := slices.IndexFunc(entries, wanted); at >= 0 {
		return entries[at], err
	} else if err == nil {
		err = domain.Refuse(domain.ErrNotFound, "There is no such time plan.")
	}
	return found, err
}

func timePlanTag(e timed.TimetableEntry) string { return etag(strconv.FormatInt(e.Version, 10)) }

func listTimePlans(c *call, in *Paging) (*reply[Page[TimePlan]], error) {
	entries, err := c.timetable()
	if err != nil {
		return nil, err
	}
	return paged(c, *in, entries, showTimePlan)
}

func getTimePlan(c *call, _ *none) (*tagged[TimePlan], error) {
	entry, err := c.findTimePlan(func(e timed.TimetableEntry) bool { return e.ID == c.id() })
	if err != nil {
		return nil, err
	}
	return &tagged[TimePlan]{timePlanTag(entry), showTimePlan(entry)}, nil
}

// TimePlanChange has the time plan as it was saved or, for a dry run, what a turn of it would do.
type TimePlanChange struct {
	DryRun   bool      `json:"dry_run"`
	TimePlan *TimePlan `json:"time_plan,omitempty"`
	Preview  *Preview  `json:"preview,omitempty"`
}

func createTimePlan(c *call, in *creation[TimePlanSettings]) (*saved[TimePlanChange], error) {
	blank, err := c.App.NewTimePlan(c.ctx(), c.Scope)
	if err != nil {
		return nil, err
	}
	return c.saveTimePlan(blank, &patch[TimePlanSettings]{Editing: in.Editing, Body: in.Body})
}

func updateTimePlan(c *call, in *patch[TimePlanSettings]) (*saved[TimePlanChange], error) {
	stored, err := c.App.TimePlan(c.ctx(), c.Scope, c.id())
	if err != nil {
		return nil, err
	}
	// Saving is refused if the version is no longer this one.
	if err := in.expect(strconv.FormatInt(stored.Version, 10)); err != nil {
		return nil, err
	}
	return c.saveTimePlan(stored, in)
}

func (c *call) saveTimePlan(stored timed.TimePlan, in *patch[TimePlanSettings]) (*saved[TimePlanChange], error) {
	var r reader
	p, names := in.Body.over(&r, stored)
	options := in.options(nil)
	options.Unreadable = r.problems
	switch preview, err := c.App.SaveTimePlan(c.ctx(), c.Scope, p, options); {
	case errors.Is(err, domain.ErrStale) && in.IfMatch != "":
		return nil, errChanged
	case err != nil:
		return nil, located(err, names.locate)
	case in.DryRun:
		return &saved[TimePlanChange]{Status: http.StatusOK, Body: TimePlanChange{DryRun: true, Preview: new(showPreview(preview))}}, nil
	}
	entry, err := c.findTimePlan(func(e timed.TimetableEntry) bool { return e.Name == p.Name })
	if err != nil {
		return nil, err
	}
	out := &saved[TimePlanChange]{Status: http.StatusOK, ETag: timePlanTag(entry), Body: TimePlanChange{TimePlan: new(showTimePlan(entry))}}
	if p.ID == 0 {
		out.Status, out.Location = http.StatusCreated, Prefix+c.at().TimePlan(entry.ID)
	}
	return out, nil
}

// over returns the time plan as the settings leave it, and where in the body each of its values came from.
func (s TimePlanSettings) over(r *reader, p timed.TimePlan) (timed.TimePlan, renamed) {
	p.Name, p.Remarks = text(s.Name).Or(p.Name), text(s.Remarks).Or(p.Remarks)
	p.Priority, p.Paused = asSent(s.Priority).Or(p.Priority), asSent(s.Paused).Or(p.Paused)
	was := p.Schedule.Text()
	schedule, problems := timed.ScheduleText{
		Zone: text(s.Zone).Or(was.Zone), Days: r.names("days", s.Days).Or(was.Days), Start: text(s.Start).Or(was.Start), End: text(s.End).Or(was.End),
	}.Parse()
	p.Schedule = schedule
	r.problems.Merge(problems)

	names, listed := renamed{}, map[domain.Part]bool{}
	for _, o := range p.Overrides {
		names[o.Setting.Field()] = "allocations"
	}
	if !s.Allocations.Sent {
		return p, names
	}
	if p.Overrides = nil; len(s.Allocations.Value) > timed.MaxTimePlanAllocations {
		r.problems.Add("allocations", "A time plan can change at most %d allocations.", timed.MaxTimePlanAllocations)
		return p, names
	}
	for i, a := range s.Allocations.Value {
		place, part := fmt.Sprintf("allocations[%d]", i), paths.PartOf(a.Pool, a.Tenant, a.Queue)
		switch {
		case domain.CheckName(part.Pool) != nil || domain.CheckName(part.Holder.Name) != nil || a.Queue != "" && a.Tenant != "":
			r.problems.Add(place, "Name a `pool`, and either a `tenant` or a `queue`.")
		case listed[part]:
			r.problems.Add(place, "This allocation is in the list already.")
		default:
			listed[part], p.Overrides = true, append(p.Overrides, a.overrides(r, part, place, names)...)
		}
	}
	return p, names
}

func (a TimedAllocation) overrides(r *reader, part domain.Part, place string, names renamed) (overrides []timed.Override) {
	set := func(s timed.Setting, field string, share *domain.Share) {
		overrides = append(overrides, timed.Override{Setting: s, Value: timed.SettingValue{Share: valueOf(share), Set: share != nil}})
		names[s.Field()] = place + "." + field
	}
	if weight := a.Weight.Value; a.Weight.Sent {
		set(timed.WeightOf(part), "weight", when(weight != nil, &domain.Share{Amount: domain.Amount(valueOf(weight))}))
	}
	for _, column := range domain.Columns() {
		quantities := a.column(column)
		if isNull(quantities) {
			r.problems.Add(place+"."+string(column), "Name each resource that is to be blank, or leave `%s` out.", column)
		}
		field := func(resource domain.Resource) string { return place + "." + column.Field(resource) }
		for resource, share := range r.shares(column, quantities.Value, field) {
			set(timed.ColumnSetting(column, part, resource), column.Field(resource), share)
		}
	}
	slices.SortFunc(overrides, func(a, b timed.Override) int { return timed.CompareSettings(a.Setting, b.Setting) })
	return overrides
}

func deleteTimePlan(c *call, in *Reasoned) (*none, error) {
	return nil, obstacle(c.App.DeleteTimePlan(c.ctx(), c.Scope, c.id(), strings.TrimSpace(in.Reason)))
}
