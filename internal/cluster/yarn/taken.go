package yarn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// itemSetting is a property of the site's. No plan lists one, so an admin has to see each that would be replaced.
const itemSetting domain.ItemKind = "setting"

// replacedSettings lists what the first apply would change in the queues that stay, and beside them.
// What was imported is left out, since the admin has seen it in the import's preview.
func replacedSettings(state *domain.State, present config) (items []domain.Item) {
	target, err := marked(state, present)
	if err != nil || len(state.Plan.Queues) == 0 { // then nothing is written
		return nil
	}
	kept, names := sortKept(state.Plan.Unmodelled[Kind]), []string(nil)
	if len(kept) == 0 {
		names = domain.Keep(domain.SortedNames(present), isGlobal)
	}
	found, holders := present.byQueue(), holdersByPath(state)
	for _, path := range target.paths(rootPath) {
		if _, isImported := kept[holders[path].Key()]; found[path] != nil && !isImported {
			for _, key := range present.siteKeys(path, found[path]) {
				names = append(names, prefix+path+"."+key)
			}
		}
	}
	for _, name := range names {
		if isSet := present[name] != ""; !isSet || strings.TrimSpace(present[name]) != strings.TrimSpace(target[name]) {
			items = append(items, domain.Item{Kind: itemSetting, Name: shown(name)})
		}
	}
	return items
}

// siteKeys names the properties of a queue that no other item stands for. Root's access lists admit everyone while they are not set.
func (c config) siteKeys(path string, properties map[string]string) []string {
	keys := domain.Keep(domain.SortedNames(properties), func(key string) bool {
		listsMembers := key == submittersKey && len(c.children(path)) == 0 && !strings.Contains(properties[key], everyone)
		return key != queuesKey && !listsMembers
	})
	takesWork := func(path string) bool { return len(c.children(path)) == 0 && !c.isStoppedAt(path) }
	if path == rootPath && slices.ContainsFunc(c.paths(rootPath), takesWork) {
		keys = append(keys, submittersKey, adminsKey)
	}
	return domain.SortedSet(keys)
}

// rememberTaken adds to what an uninstall brings back the queues that someone else has added, and that Allot now takes over.
func (c config) rememberTaken(present config) error {
	found := present.byQueue()
	taken := domain.Keep(c.paths(rootPath), func(path string) bool { return found[path] != nil && !present.owns(path) })
	if len(taken) == 0 {
		return nil
	}
	before, err := c.before()
	if err != nil {
		return err
	}
	for _, path := range taken {
		before.graft(path, found[path])
	}
	c[beforeMark] = before.pack()
	return nil
}

// graft adds a queue that the tree lacks, and the parents that it needs. The others divide the whole already,
// so it keeps its capacity only as a weight among weights, and otherwise borrows.
func (c config) graft(path string, properties map[string]string) {
	if slices.Contains(c.paths(rootPath), path) {
		return
	}
	parent := parentOf(path)
	c.graft(parent, nil)
	siblings := c.children(parent)
	grafted := retired(properties, c, parent)
	grafted[exemptKey], grafted[applicationsKey] = properties[exemptKey], cmp.Or(properties[applicationsKey], usualApplications)
	switch {
	case len(siblings) == 0 && !isAmounts(grafted[capacityKey]):
		grafted[capacityKey] = "1w" // percentages would have to add up to 100
	case len(siblings) > 0 && isWeight(properties[capacityKey]) && isWeight(c.of(parent+"."+siblings[0], capacityKey)):
		grafted[capacityKey] = properties[capacityKey]
	}
	for key, value := range grafted {
		if value != "" {
			c.set(path, key, value)
		}
	}
	c.set(parent, queuesKey, strings.Join(append(siblings, leafOf(path)), ","))
}

func isWeight(capacity string) bool { return strings.HasSuffix(strings.TrimSpace(capacity), "w") }
