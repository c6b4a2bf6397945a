package yarn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
)

// Apply writes what differs, and retires the queues that the plan no longer has.
func (s *scheduler) Apply(ctx context.Context, state *domain.State) domain.ApplyReport {
	var report domain.ApplyReport
	present, err := s.rm.config(ctx)
	if err == nil {
		err = s.apply(ctx, state, present, &report)
	}
	if err != nil {
		report.Failure = err.Error()
	}
	report.Warnings = append(report.Warnings, s.site.warnings(ctx, s.rm, state, s.inPlace)...)
	return report
}

func (s *scheduler) apply(ctx context.Context, state *domain.State, present config, report *domain.ApplyReport) error {
	if err := s.checkOwner(present); err != nil {
		return err
	}
	if len(state.Plan.Queues) == 0 && present[ownerMark] == "" {
		return nil
	}
	t, err := s.prepare(ctx, state, present)
	if err != nil {
		return err
	}
	inPlace := s.inPlace
	if len(t.leaving) > 0 { // if this ends halfway, the stops were Allot's own
		s.inPlace = nil
	}
	if s.refused.standsFor(t) {
		return s.refused.err
	}
	if err := t.stop(ctx); err != nil {
		return err
	}
	kept := t.draining()
	if len(state.Plan.Queues) == 0 {
		report.Warnings = append(report.Warnings, "YARN needs at least one queue, so its last ones stay, stopped, until the plan has another.")
		return nil
	}
	err = t.finish(ctx, kept)
	// Something of the site's, such as a queue mapping, may still name a queue. That must not hold up the rest.
	if message, refused := refusal(err, http.StatusBadRequest); refused && len(kept) < len(t.leaving) && t.finish(ctx, t.leaving) == nil {
		report.Warnings = append(report.Warnings, fmt.Sprintf("YARN does not let go of %s, which the plan lacks and Allot has stopped: %s", domain.ListNames(t.leaving), message))
		err = nil
	}
	if _, refused := refusal(err, http.StatusBadRequest); refused && !maps.Equal(t.open, t.present) {
		s.refused = refusedTransition{t.open, t.target, errors.Join(err, t.reopen(ctx)), time.Now()}
		return s.refused.err
	}
	report.Warnings = append(report.Warnings, t.warnings(kept)...)
	if err != nil {
		return err
	}
	if present[ownerMark] != "" { // or the plan was uninstalled meanwhile
		report.Repaired = repairs(inPlace, t.target, present)
	}
	s.inPlace = t.target
	return nil
}

// refusalLife is how long Allot does not try the same transition again, since each try closes the leaving queues for a moment.
const refusalLife = 5 * time.Minute

// refusedTransition is the last that YARN refused after queues had been stopped for it.
type refusedTransition struct {
	from, to config
	err      error
	at       time.Time
}

func (r refusedTransition) standsFor(t *transition) bool {
	return time.Since(r.at) < refusalLife && maps.Equal(r.from, t.present) && maps.Equal(r.to, t.target)
}

func (s *scheduler) checkOwner(present config) error {
	if owner := present[ownerMark]; owner != "" && owner != s.name {
		return domain.Refuse(domain.ErrInUse, "Allot manages this ResourceManager as the cluster %s, and YARN has only one tree of queues. "+
			"Uninstall the plan there, or add the cluster under that name.", domain.Quote(shown(owner)))
	}
	return nil
}

// checkOthers refuses to write over a queue that someone else has added, unless the plan has it from an import.
func checkOthers(state *domain.State, present, target config) error {
	isImported := func(path string) bool {
		_, kept := state.Plan.Unmodelled[Kind][keptKey(holdersByPath(state)[path], userLimitKey)]
		return kept
	}
	found := present.byQueue()
	for _, path := range target.paths(rootPath) {
		if found[path] != nil && !present.owns(path) && !slices.ContainsFunc(present.paths(path), isImported) {
			return domain.Refuse(domain.ErrInUse, "Someone else has added the queue %s to YARN, and the plan has one of that name. "+
				"Import YARN's configuration to take it over, or remove one of the two.", domain.Quote(path))
		}
	}
	return nil
}

// prepare marks the queues that Allot takes over before it changes any, so that what it found is safe however far it gets.
func (s *scheduler) prepare(ctx context.Context, state *domain.State, present config) (*transition, error) {
	target, err := marked(state, present)
	if err := cmp.Or(err, checkOthers(state, present, target)); err != nil {
		return nil, err
	}
	if err := target.rememberTaken(present); err != nil {
		return nil, err
	}
	if countsMemoryAlone(present) != countsMemoryAlone(target) {
		var reply infoReply
		if err := s.rm.get(ctx, api+"/info", nil, &reply); err != nil {
			return nil, err
		}
		target[calculatorMark] = strconv.FormatInt(reply.Info.Started, 10)
	}
	if present[ownerMark] == "" {
		claimed := domain.Union(present, config{ownerMark: s.name, beforeMark: target[beforeMark]})
		for _, path := range present.paths(rootPath) {
			claimed[queueMark+path] = inherited
		}
		if err := s.rm.put(ctx, present, claimed); err != nil {
			return nil, err
		}
		present = claimed
	}
	return newTransition(s.rm, present, target), nil
}

func (t *transition) warnings(draining []string) (warnings []string) {
	for _, path := range draining {
		if count := len(t.applications[path]); count > 0 && len(t.present.children(path)) == 0 {
			warnings = append(warnings, fmt.Sprintf("YARN's queue %s is not in the plan. It is stopped, and Allot removes it after the end of its %s.",
				domain.Quote(path), domain.Count(count, "application", "applications")))
		}
	}
	if len(t.foreign) > 0 {
		warnings = append(warnings, "Someone else has added to YARN's queues: "+domain.ListNames(t.foreign)+
			". Allot leaves those alone, but their capacity comes out of the same whole as the plan's. Import them, or remove them in YARN.")
	}
	return warnings
}

// repairs lists what had been in place as it is wanted now, and was found otherwise.
func repairs(inPlace, wanted, found config) (drifts []domain.Drift) {
	was, is := inPlace.byQueue(), found.byQueue()
	for _, path := range wanted.paths(rootPath) {
		if inPlace == nil || was[path] == nil {
			continue
		}
		drift := domain.Drift{Object: "Queue " + path, Change: "deleted"}
		if name, isQueue := wanted.queueAt(path); isQueue {
			drift.Queue = name
		}
		if is[path] != nil {
			changed := domain.Keep(config(was[path]).differences(is[path]), func(key string) bool {
				return key != queuesKey && was[path][key] == wanted.of(path, key)
			})
			if len(changed) == 0 {
				continue
			}
			drift.Change = shown(strings.Join(changed, ", ")) + " was changed"
		}
		drifts = append(drifts, drift)
	}
	for _, name := range splitList(wanted[globalsMark]) {
		if inPlace[name] == wanted[name] && found[name] != wanted[name] {
			drifts = append(drifts, domain.Drift{Object: "Capacity Scheduler", Change: strings.TrimPrefix(name, prefix) + " was changed"})
		}
	}
	return drifts
}
