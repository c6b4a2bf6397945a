package app

import (
	"context"
	"time"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/domain/timed"
)

// TimePlans returns the time plans that the user may see and change, by name.
func (a *App) TimePlans(ctx context.Context, s Scope) ([]timed.TimePlan, error) {
	all, err := a.store.TimePlans(ctx, s.Cluster)
	return domain.Keep(all, func(p timed.TimePlan) bool { return s.Access.Divides(p.Tenant) }), err
}

// TimePlan returns one of the user's time plans.
func (a *App) TimePlan(ctx context.Context, s Scope, id int64) (timed.TimePlan, error) {
	timePlans, err := a.TimePlans(ctx, s)
	if err != nil {
		return timed.TimePlan{}, err
	}
	return timed.FindTimePlan(s.Access, timePlans, id)
}

// NewTimePlan returns what a new time plan starts as.
func (a *App) NewTimePlan(ctx context.Context, s Scope) (timed.TimePlan, error) {
	timePlans, err := a.TimePlans(ctx, s)
	return timed.NewTimePlan(timePlans, s.Plan.Calendar()), err
}

// Timetable says how the user's time plans stand.
func (a *App) Timetable(ctx context.Context, s Scope) (timed.Timetable, error) {
	timePlans, err := a.TimePlans(ctx, s)
	if err != nil {
		return timed.Timetable{}, err
	}
	overlay, err := a.store.Overlay(ctx, s.Cluster)
	return overlay.Timetable(s.Plan, timePlans, time.Now()), err
}

// BlockedTimePlans returns those of the user's time plans that the rules would not let begin.
func (a *App) BlockedTimePlans(ctx context.Context, s Scope) ([]timed.Blockage, error) {
	all, err := a.store.Blockages(ctx, s.State, time.Now())
	return domain.Keep(all, func(b timed.Blockage) bool { return s.Access.Divides(b.TimePlan.Tenant) }), err
}

// TemporaryValues returns the settings that are changed for a time, as far as the user administers them.
func (a *App) TemporaryValues(ctx context.Context, s Scope) ([]timed.TemporaryValue, error) {
	overlay, err := a.store.Overlay(ctx, s.Cluster)
	if err != nil || len(overlay.Displaced) == 0 {
		return nil, err
	}
	timePlans, err := a.store.TimePlans(ctx, s.Cluster)
	return overlay.InForce(s.Access, timePlans), err
}

// LastingState returns the cluster as it is once all that is temporary has ended.
func (a *App) LastingState(ctx context.Context, s Scope) (*domain.State, error) {
	overlay, err := a.store.Overlay(ctx, s.Cluster)
	return overlay.LastingState(s.State), err
}

// SaveTimePlan stores a time plan, which carries the version that it expects. For a preview it returns what a turn of it does.
func (a *App) SaveTimePlan(ctx context.Context, s Scope, p timed.TimePlan, o Options) (*explain.Preview, error) {
	return a.store.SaveTimePlan(ctx, db.TimePlanEdit{
		Cluster: s.Cluster.Name, By: s.Access.User(), TimePlan: p, Reason: o.Reason, Problems: o.Unreadable, Preview: o.Preview,
	}, time.Now())
}

// DeleteTimePlan deletes a time plan. If it is in force, its values go back at once.
func (a *App) DeleteTimePlan(ctx context.Context, s Scope, id int64, reason string) error {
	return a.store.DeleteTimePlan(ctx, s.Cluster.Name, s.Access.User(), id, reason, time.Now())
}
