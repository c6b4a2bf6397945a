package yarn

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// config is a whole configuration of the Capacity Scheduler, by the full names of its properties.
type config map[string]string

func (c config) of(path, key string) string { return c[prefix+path+"."+key] }

func (c config) set(path, key, value string) { c[prefix+path+"."+key] = value }

func (c config) children(path string) []string { return splitList(c.of(path, queuesKey)) }

// paths lists a queue and those below it, each parent before its children.
func (c config) paths(top string) []string {
	paths := []string{top}
	for _, child := range domain.SortedSet(c.children(top)) {
		paths = append(paths, c.paths(top+"."+child)...)
	}
	return paths
}

// byQueue sorts the properties by the path of their queue, under the rest of their names. Those of no queue are left out.
func (c config) byQueue() map[string]map[string]string {
	queues := map[string]map[string]string{}
	for _, path := range c.paths(rootPath) {
		queues[path] = map[string]string{}
	}
	for name, value := range c {
		if rest, ours := strings.CutPrefix(name, prefix); ours {
			if path, found := nearest(queues, parentOf(rest)); found {
				queues[path][rest[len(path)+1:]] = value
			}
		}
	}
	return queues
}

const rootPath = domain.RootTenant

// isGlobal reports whether a property belongs to no queue, and is none of Allot's marks.
func isGlobal(name string) bool {
	return !strings.HasPrefix(name, prefix+rootPath+".") && !strings.HasPrefix(name, allotPrefix)
}

func parentOf(path string) string { return path[:max(strings.LastIndex(path, "."), 0)] }

func leafOf(path string) string { return path[strings.LastIndex(path, ".")+1:] }

func isWithin(path, top string) bool { return strings.HasPrefix(path+".", top+".") }

// nearest returns the path itself, or else the closest above it, that is in the map.
func nearest[T any](byPath map[string]T, path string) (string, bool) {
	for ; path != ""; path = parentOf(path) {
		if _, found := byPath[path]; found {
			return path, true
		}
	}
	return "", false
}

// isStoppedAt reports whether the queue, or one above it, is configured as stopped.
func (c config) isStoppedAt(path string) bool {
	return path != "" && (isStopped(c.of(path, stateKey)) || c.isStoppedAt(parentOf(path)))
}

// differences lists the properties that have other values. To Hadoop, an empty one is none.
func (c config) differences(other config) []string {
	return slices.DeleteFunc(domain.SortedNames(domain.Union(c, other)), func(name string) bool { return c[name] == other[name] })
}

// errReadOnly is wrapped if the ResourceManager takes its configuration from a file.
var errReadOnly = errors.New("YARN's `scheduler-conf` API is off")

const howToOpen = "Set `" + storeSetting + "` in yarn-site.xml to `leveldb`, or to `zk` or `fs` for a failover pair, and restart the ResourceManager. " +
	"Until then, put the download in place of `capacity-scheduler.xml`, and run `yarn rmadmin -refreshQueues`."

func (m *manager) config(ctx context.Context) (config, error) {
	var reply struct {
		Property []struct{ Name, Value string }
	}
	err := m.get(ctx, api+"/scheduler-conf", nil, &reply)
	if message, refused := refusal(err, http.StatusBadRequest); refused {
		return nil, fmt.Errorf("%w. %s The ResourceManager says: %s", errReadOnly, howToOpen, message)
	}
	if _, refused := refusal(err, http.StatusForbidden); refused {
		return nil, fmt.Errorf("%s must be in `yarn.admin.acl`, but %w", domain.Quote(m.user), err)
	}
	c := config{}
	for _, p := range reply.Property {
		if p.Value != "" {
			c[p.Name] = p.Value
		}
	}
	return c, err
}

// mutation sets every property by its full name, also those of queues. An entry without a value deletes one.
func mutation(from, to config) []byte {
	type entry struct {
		Key   string `xml:"key"`
		Value string `xml:"value,omitempty"`
	}
	var update struct {
		XMLName xml.Name `xml:"sched-conf"`
		Entries []entry  `xml:"global-updates>entry"`
	}
	for _, name := range from.differences(to) {
		update.Entries = append(update.Entries, entry{name, to[name]})
	}
	body, _ := xml.Marshal(update) // strings always have an encoding
	return body
}

// put makes a change as one step, which the ResourceManager takes whole or not at all.
func (m *manager) put(ctx context.Context, from, to config) error {
	if len(from.differences(to)) == 0 {
		return nil
	}
	return m.call(ctx, request{method: http.MethodPut, path: api + "/scheduler-conf", body: mutation(from, to)})
}

// change has the ResourceManager try a change on a copy of its scheduler, and then makes it.
func (m *manager) change(ctx context.Context, from, to config) error {
	if maps.Equal(from, to) {
		return nil
	}
	if m.canValidate(ctx) {
		if err := m.call(ctx, request{method: http.MethodPost, path: api + "/scheduler-conf/validate", body: mutation(from, to)}); err != nil {
			return err
		}
	}
	return m.put(ctx, from, to)
}

// canValidate reports whether that copy can open the store a second time. LevelDB is locked. A store in memory
// starts anew from the file, so that the copy refuses sound changes, and leaves the file's access lists in force.
func (m *manager) canValidate(ctx context.Context) bool {
	store, _ := m.setting(ctx, storeSetting) // without it, put still checks the change
	return store == "zk" || store == "fs"
}
