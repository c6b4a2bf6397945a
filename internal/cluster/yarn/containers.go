package yarn

import (
	"context"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"
)

const (
	// containersLife is how long a list serves while its application holds the same. A container may have moved meanwhile.
	containersLife = time.Minute
	// listsPerRead spares a large cluster, since each list takes two calls. The rest have their turn in later reads.
	listsPerRead = 50
)

type container struct {
	ID        string      `json:"containerId"`
	Node      string      `json:"assignedNodeId"`
	State     string      `json:"containerState"`
	Started   integer     `json:"startedTime"`
	Resources resourceMap `json:"allocatedResources"`
}

// containerCache has the containers of each application that holds some, by its ID.
type containerCache map[string]containerList

type containerList struct {
	// of is the application when the list was read.
	of   application
	read time.Time
}

// fill gives the applications their containers, the longest unread first. One that cannot be told goes without.
func (cache *containerCache) fill(ctx context.Context, rm *manager, applications []application) {
	next := containerCache{}
	var due []*application
	for i := range applications {
		app := &applications[i]
		if app.Running <= 0 {
			continue
		}
		if was, known := (*cache)[app.ID]; known && was.of.Running == app.Running && reflect.DeepEqual(was.of.Usage, app.Usage) {
			app.containers, next[app.ID] = was.of.containers, was
		}
		if time.Since(next[app.ID].read) > containersLife {
			due = append(due, app)
		}
	}
	slices.SortStableFunc(due, func(a, b *application) int { return (*cache)[a.ID].read.Compare((*cache)[b.ID].read) })
	for _, app := range due[:min(len(due), listsPerRead)] {
		containers, err := rm.containers(ctx, app.ID)
		if err != nil {
			break
		}
		if len(containers) == app.Running { // or it has changed between the calls
			app.containers = containers
			next[app.ID] = containerList{*app, time.Now()}
		}
	}
	*cache = next
}

// containers returns those that the application's latest attempt holds.
func (m *manager) containers(ctx context.Context, id string) ([]container, error) {
	var attempts struct {
		AppAttempts struct {
			AppAttempt []struct{ AppAttemptID string }
		}
	}
	path := applicationPath(id) + "/appattempts"
	if err := m.get(ctx, path, nil, &attempts); err != nil {
		return nil, err
	}
	var latest string
	for _, attempt := range attempts.AppAttempts.AppAttempt {
		latest = max(latest, attempt.AppAttemptID)
	}
	var reply struct{ Container list[container] }
	err := m.get(ctx, path+"/"+url.PathEscape(latest)+"/containers", nil, &reply)
	slices.SortFunc(reply.Container, func(a, b container) int { return strings.Compare(a.ID, b.ID) })
	return slices.DeleteFunc(reply.Container, func(c container) bool { return c.State == "COMPLETE" }), err
}

func applicationPath(id string) string { return api + "/apps/" + url.PathEscape(id) }
