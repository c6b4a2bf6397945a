package yarn

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/textfile"
)

// Existing returns the configuration that the ResourceManager runs by.
func (s *scheduler) Existing(ctx context.Context) ([]textfile.File, error) {
	c, err := s.rm.config(ctx)
	if errors.Is(err, errReadOnly) {
		return nil, domain.Refuse(domain.ErrNotFound, "YARN's `scheduler-conf` API is off, so it does not tell its configuration. Upload its `capacity-scheduler.xml` instead.")
	} else if err != nil {
		return nil, err
	}
	return c.files()
}

// files leaves out the passing exemptions and maximums, which an import would keep for good.
func (c config) files() ([]textfile.File, error) {
	lasting := maps.Clone(c.widened())
	for _, path := range splitList(c[sparedMark]) {
		delete(lasting, prefix+path+"."+exemptKey)
	}
	text, err := writeProperties(lasting)
	return []textfile.File{{Name: Dialect{}.ManifestFile().Name, Content: text}}, err
}

// Stamp asks the ResourceManager, since the copy may be older than another Allot's writes.
func (s *scheduler) Stamp(ctx context.Context) (domain.Stamp, error) {
	c, err := s.storedConfig(ctx)
	if err != nil || c[ownerMark] != s.name {
		return "", err
	}
	return domain.ReadStamp(c[stampMark]), nil
}

// SetStamp puts the stamp among Allot's marks.
func (s *scheduler) SetStamp(ctx context.Context, stamp domain.Stamp) error {
	c, err := s.storedConfig(ctx)
	if err != nil || c[ownerMark] != s.name {
		return err
	}
	return s.rm.put(ctx, c, domain.Union(c, config{stampMark: string(stamp)}))
}

// Items lists the queues that an apply may change, and who may submit to them. Before the first, those
// are all that take work: YARN's queues divide one whole, so an admin must adopt or overwrite each,
// and each setting that would be replaced.
func (s *scheduler) Items(ctx context.Context, state *domain.State) (items []domain.Item, err error) {
	c, err := s.storedConfig(ctx)
	if err != nil || s.checkOwner(c) != nil { // Apply reports that
		return nil, err
	}
	id := state.Cluster.Identity
	for _, path := range c.paths(rootPath)[1:] {
		h, planned := holdersByPath(state)[path]
		name, marked := c.queueAt(path)
		switch {
		case !c.owns(path), len(c.children(path)) > 0, !marked && c.isStoppedAt(path):
			continue
		case planned && h.IsQueue():
			name = h.Name
		case !marked:
			name = nameOfFound(state.Plan, path)
		}
		items = append(items, domain.Item{Kind: domain.ItemQueue, Name: name})
		users, groups := splitAccessList(c.of(path, submittersKey))
		for _, user := range slices.DeleteFunc(users, func(user string) bool { return user == everyone }) {
			items = append(items, cluster.Member(id, name, user))
		}
		for _, group := range groups {
			items = append(items, domain.Item{Kind: domain.ItemGroup, Name: strings.TrimPrefix(group, id.GroupPrefix), Queue: name})
		}
	}
	if c != nil && c[ownerMark] == "" {
		items = append(items, replacedSettings(state, c)...)
	}
	return items, nil
}

// nameOfFound names a queue as an import would, unless the plan has another of that name.
func nameOfFound(plan domain.Plan, path string) string {
	if plan.Has(domain.QueueHolder(leafOf(path))) {
		return path
	}
	return leafOf(path)
}

// Written imports Allot's tree.
func (s *scheduler) Written(ctx context.Context, state *domain.State) (cluster.Written, error) {
	c, err := s.rm.config(ctx)
	if err != nil {
		return cluster.Written{}, err
	}
	if c[ownerMark] != s.name {
		return cluster.Written{}, domain.Refuse(domain.ErrNotFound, "Allot has written nothing to this ResourceManager.")
	}
	found, err := c.files()
	if err != nil {
		return cluster.Written{}, err
	}
	planned, _ := Dialect{}.Manifests(ctx, state) // without them, all that is found is news
	return cluster.ReadBack(Dialect{}, state, found, nil, planned)
}

// Uninstall brings back the queues and settings that Allot found. It refuses while a queue that would go has an application.
func (s *scheduler) Uninstall(ctx context.Context) error {
	present, err := s.storedConfig(ctx)
	if err != nil || present[ownerMark] != s.name {
		return err
	}
	before, err := present.before()
	if err != nil {
		return err
	}
	maps.DeleteFunc(before, func(name, _ string) bool { return isGlobal(name) })
	t := newTransition(s.rm, present, domain.Union(before, present.othersGlobals()))
	if err = t.withdraw(ctx); err != nil {
		return errors.Join(err, t.reopen(ctx))
	}
	return nil
}

// withdraw makes the transition at once, or refuses.
func (t *transition) withdraw(ctx context.Context) error {
	for _, step := range []func(context.Context) error{t.count, t.stop} { // one may be submitted between the two
		if err := step(ctx); err != nil {
			return err
		}
		if ids := domain.SortedSet(slices.Concat(slices.Collect(maps.Values(t.applications))...)); len(ids) > 0 {
			return domain.Refuse(domain.ErrInUse, "Allot's queues still have %s: %s. Drain the queues, and try again once they have ended.",
				domain.Count(len(ids), "job", "jobs"), domain.ListNames(ids))
		}
		if sheltering := t.draining(); len(sheltering) > 0 {
			return domain.Refuse(domain.ErrInUse, "Someone else has added queues below %s. Remove those in YARN first.", domain.ListNames(sheltering))
		}
	}
	return t.finish(ctx, nil)
}
