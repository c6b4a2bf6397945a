package slurm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
)

// booksLife is how long a copy of the database serves while there is nothing to write.
const booksLife = 20 * time.Second

var (
	errNotPlain    = errors.New("sacctmgr would not take its name for one name")
	errNotEnforced = errors.New("Slurm would ignore every limit, so Allot writes none. " + //nolint:staticcheck // a sentence for the page
		"Set `AccountingStorageEnforce=limits,qos` in slurm.conf, and restart slurmctld.")
)

// Apply writes what differs, reads it back, and retires what the plan no longer has.
func (s *Scheduler) Apply(ctx context.Context, state *domain.State) domain.ApplyReport {
	var report domain.ApplyReport
	if err := s.apply(ctx, state, &report); err != nil {
		report.Failure, s.books = err.Error(), nil
	}
	return report
}

func (s *Scheduler) apply(ctx context.Context, state *domain.State, report *domain.ApplyReport) error {
	b, l, err := s.compare(ctx, state)
	if err != nil {
		return err
	}
	refusals := map[key]error{}
	if cs := changesFor(l.entries, b.entries); len(cs) > 0 {
		before := b
		for _, c := range cs {
			if err := s.write(ctx, b.cluster, c); err != nil {
				for _, k := range c.keys {
					refusals[k] = err
				}
			}
		}
		// sacctmgr can discard a change and still exit with 0, so only the database tells.
		if b, err = s.currentBooks(ctx); err != nil {
			return err
		}
		report.Repaired = s.repairs(l.entries, before, b)
	}

	s.inPlace = map[key]settings{}
	for _, e := range l.entries {
		if b.has(e) {
			s.inPlace[e.key] = e.settings
		} else {
			l.fail(e.holder, "%s: %v", e.key, cmp.Or(refusals[e.key], errors.New("sacctmgr did not store it")))
		}
	}
	l.checkSite(b)
	left, err := s.retire(ctx, b, l.entries)
	for k, cause := range left {
		if !errors.Is(cause, errBusy) {
			l.warn("%s is no longer in the plan, but is still there: %v.", k, cause)
		}
	}
	report.Failed, report.Warnings = l.failed, domain.SortedNames(l.warnings)
	return err
}

// compare returns the books and the layout for them. It trusts an older copy only while that calls for no write.
func (s *Scheduler) compare(ctx context.Context, state *domain.State) (*books, *layout, error) {
	s.groups.refresh(ctx, s.run, groupsIn(state))
	for {
		copied := s.books
		b, err := s.currentBooks(ctx)
		if err != nil {
			return nil, nil, err
		}
		if enforced := b.listed("AccountingStorageEnforce"); !enforced["limits"] || !enforced["qos"] {
			return nil, nil, errNotEnforced
		}
		live := target{tracked: b.listed("AccountingStorageTRES"), live: true, groups: s.groups.byName, present: b.entries, order: b.siteOrder()}
		if dividesJobs(state) {
			jobs, err := readJobs(ctx, s.run)
			if err != nil {
				return nil, nil, err
			}
			live.jobs = b.countJobs(jobs)
		}
		l := newLayout(state, live)
		s.spareOthers(b, l)
		if b != copied || len(changesFor(l.entries, b.entries)) == 0 && !s.hasSpareAccount(b, l) {
			return b, l, nil
		}
		s.books = nil
	}
}

// hasSpareAccount reports whether one of Allot's accounts is to be deleted, which would take along whatever was put under it since.
func (s *Scheduler) hasSpareAccount(b *books, l *layout) bool {
	wanted := map[string]bool{}
	for _, e := range l.entries {
		wanted[e.key.account] = true
	}
	for k := range b.entries {
		if k.account != "" && !wanted[k.account] && s.owns(b, k) {
			return true
		}
	}
	return false
}

func (s *Scheduler) currentBooks(ctx context.Context) (*books, error) {
	if s.books == nil || time.Since(s.books.read) > booksLife {
		b, err := readBooks(ctx, s.run)
		if err != nil {
			return nil, err
		}
		s.books = b
	}
	return s.books, nil
}

// spareOthers drops the entries whose names someone else has taken, and those that need them.
func (s *Scheduler) spareOthers(b *books, l *layout) {
	taken := map[key]key{}
	l.entries = slices.DeleteFunc(l.entries, func(e entry) bool {
		if _, exists := b.owners[e.key]; exists && !s.owns(b, e.key) {
			taken[e.key] = e.key
		}
		cause := cmp.Or(taken[e.key.holder()], taken[key{account: e.settings[parent]}])
		for _, qos := range qosOf(e.settings[qosList]) {
			cause = cmp.Or(cause, taken[qos])
		}
		if cause == (key{}) {
			if list, preempts := e.settings[preempt]; preempts {
				e.settings[preempt] = strings.Join(domain.Keep(splitList(list), func(name string) bool { return taken[key{qos: name}] == key{} }), ",")
			}
			return false
		}
		if taken[e.key] = cause; e.holder.IsQueue() {
			l.fail(e.holder, "%s exists and is not Allot's, so Allot leaves it alone.", cause)
		}
		return true
	})
}

func (b *books) has(e entry) bool {
	present, exists := b.entries[e.key]
	return exists && len(e.settings.differences(present)) == 0
}

// repairs lists the entries that had been in place as they are wanted now, were not, and are again.
func (s *Scheduler) repairs(wanted []entry, before, after *books) []domain.Drift {
	var drifts []domain.Drift
	for _, e := range wanted {
		if was, known := s.inPlace[e.key]; !known || !maps.Equal(was, e.settings) || before.has(e) || !after.has(e) {
			continue
		}
		drift := domain.Drift{Object: e.key.String(), Change: "deleted"}
		if found, exists := before.entries[e.key]; exists {
			drift.Change = strings.Join(domain.SortedNames(e.settings.differences(found)), ", ") + " was changed"
		}
		if e.holder.IsQueue() {
			drift.Queue = e.holder.Name
		}
		drifts = append(drifts, drift)
	}
	return drifts
}
