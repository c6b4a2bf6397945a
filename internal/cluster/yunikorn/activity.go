package yunikorn

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/allot-project/allot/domain"
)

// activity is what goes on in YuniKorn at one moment.
type activity struct {
	// applications are sorted by ID, and each has a pod.
	applications []application
	// idle are those without a pod, in the same order.
	idle []application
	// marks has, by path, the marks of the queues. One that has left the file stays here until its applications end.
	marks map[string]mark
}

// application and the types below have the fields of YuniKorn's replies that Allot reads.
type application struct {
	ID    string `json:"applicationID"`
	Path  string `json:"queueName"`
	User  string `json:"user"`
	State string `json:"applicationState"`
	// Submitted and Finished are in nanoseconds, and Started in milliseconds, which are negative until it runs.
	Submitted int64 `json:"submissionTime"`
	Finished  int64 `json:"finishedTime"`
	Started   int64 `json:"startTime"`
	Waiting   []pod `json:"requests"`
	Placed    []pod `json:"allocations"`
	// latest is when its latest pod was created, once history has continued it.
	latest int64
}

func (app application) isIdle() bool { return len(app.Waiting)+len(app.Placed) == 0 }

// uid tells apart the applications that have had one ID.
func (app application) uid() string { return strconv.FormatInt(app.Submitted, 10) }

type pod struct {
	Key      string     `json:"allocationKey"`
	Requests quantities `json:"resource"`
	Node     string     `json:"nodeId"`
	Priority int        `json:"priority,string"`
	Created  int64      `json:"requestTime"`
	Tags     struct {
		Namespace string `json:"kubernetes.io/meta/namespace"`
	} `json:"allocationTags"`
	// Log ends with the latest cause for the pod to wait.
	Log []struct {
		Message string `json:"message"`
	} `json:"allocationLog"`
}

type queueStatus struct {
	Path       string            `json:"queuename"`
	Properties map[string]string `json:"properties"`
	Children   []queueStatus     `json:"children"`
}

func (a api) activity(ctx context.Context) (activity, error) {
	now := activity{marks: map[string]mark{}}
	if err := a.callJSON(ctx, http.MethodGet, partitionPath+"/applications/active", "", &now.applications); err != nil {
		return activity{}, err
	}
	var root queueStatus
	if err := a.callJSON(ctx, http.MethodGet, partitionPath+"/queues", "", &root); err != nil {
		return activity{}, err
	}
	now.noteMarks(root)

	// One that is new has no pod yet, and its time of submission will move back to when its first was created.
	now.applications = slices.DeleteFunc(now.applications, func(app application) bool { return app.State == "New" && app.isIdle() })
	// YuniKorn keeps an application for half a minute after its last pod, and lists all in any order.
	slices.SortFunc(now.applications, func(a, b application) int { return cmp.Compare(a.ID, b.ID) })
	now.idle, now.applications = domain.Keep(now.applications, application.isIdle), slices.DeleteFunc(now.applications, application.isIdle)
	byKey := func(a, b pod) int { return cmp.Compare(a.Key, b.Key) }
	for _, app := range now.applications {
		slices.SortFunc(app.Waiting, byKey)
		slices.SortFunc(app.Placed, byKey)
	}
	return now, nil
}

// completed returns the applications that have ended. YuniKorn keeps them for three days, or until it restarts.
func (a api) completed(ctx context.Context) (apps []application, err error) {
	err = a.callJSON(ctx, http.MethodGet, partitionPath+"/applications/completed", "", &apps)
	return apps, err
}

func (now activity) noteMarks(q queueStatus) {
	if m := readMark(q.Path, func(key string) string { return q.Properties[key] }); m != (mark{}) {
		now.marks[q.Path] = m
	}
	for _, child := range q.Children {
		now.noteMarks(child)
	}
}

// queuesByPath says which of YuniKorn's queues stand for the plan's: those that are marked so, and those that it was imported from.
func (now activity) queuesByPath(state *domain.State) map[string]string {
	queues, imported := map[string]string{}, keptIn(state.Plan)
	for name := range state.Plan.Queues {
		if path := imported.path(domain.QueueHolder(name)); path != "" && now.marks[path] == (mark{}) {
			queues[path] = name
		}
	}
	for path, m := range now.marks {
		if m.cluster == state.Cluster.Name && m.holder.IsQueue() && state.Plan.Has(m.holder) {
			queues[path] = m.holder.Name
		}
	}
	return queues
}
