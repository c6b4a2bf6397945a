package yarn

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

// application is one as the ResourceManager reports it. Times are in milliseconds.
type application struct {
	ID, User, Name, Queue string
	State, FinalStatus    string
	Diagnostics           string
	Priority              int
	Label                 string `json:"appNodeLabelExpression"`

	Submitted int64 `json:"startedTime"`
	// Launched is 0 until its master is, and -1 if that runs outside the cluster.
	Launched int64 `json:"launchTime"`
	Finished int64 `json:"finishedTime"`

	Running          int `json:"runningContainers"`
	PreemptedWorkers int `json:"numNonAMContainerPreempted"`
	PreemptedMasters int `json:"numAMContainerPreempted"`

	Usage struct {
		Partitions []struct {
			Label string `json:"partitionName"`
			Used  resourceReply
		} `json:"resourceUsagesByPartition"`
	} `json:"resourceInfo"`
	Requests []struct {
		Place string        `json:"resourceName"`
		Label string        `json:"nodeLabelExpression"`
		Count int           `json:"numContainers"`
		Each  resourceReply `json:"capability"`
	} `json:"resourceRequests"`
	Timeouts struct {
		Timeout []struct{ ExpiryTime string }
	}

	// containers is empty if they are not known.
	containers []container
}

func (app application) hasEnded() bool {
	return slices.Contains([]string{"FINISHED", "FAILED", "KILLED"}, app.State)
}

// listApplications decodes each as a T.
func listApplications[T any](ctx context.Context, rm *manager, query url.Values) ([]T, error) {
	var reply struct{ Apps struct{ App []T } }
	err := rm.get(ctx, api+"/apps", query, &reply)
	return reply.Apps.App, err
}

// unfinished returns the applications that have not ended, sorted by ID.
func (m *manager) unfinished(ctx context.Context) ([]application, error) {
	applications, err := listApplications[application](ctx, m, url.Values{"states": {"NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING"}})
	slices.SortFunc(applications, func(a, b application) int { return cmp.Compare(a.ID, b.ID) })
	return applications, err
}

// resourceMap is a figure for each resource. Hadoop writes it as an object that has the key "entry" once for each.
type resourceMap struct{ Entry resourceEntries }

type resourceEntries map[domain.Resource]int64

// UnmarshalJSON adds one entry, or a list of them.
func (e *resourceEntries) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	var entries []struct {
		Key   string
		Value json.Number
	}
	err := json.Unmarshal(text, &entries)
	if *e == nil {
		*e = resourceEntries{}
	}
	for _, entry := range entries {
		if value, _ := strconv.ParseInt(entry.Value.String(), 10, 64); value > 0 {
			(*e)[resourceNamed(textfile.Storable(entry.Key))] = value
		}
	}
	return err
}

// over returns the figures as amounts, each divided by some number and rounded.
func (m resourceMap) over(divisor int64) domain.Amounts {
	amounts := domain.Amounts{}
	for r, value := range m.Entry {
		if whole := (value + divisor/2) / divisor; whole > 0 {
			amounts[r] = min(domain.Amount(whole).Times(unitOf(r)), domain.MaxAmount)
		}
	}
	return amounts
}

func timeOf(milliseconds int64) time.Time {
	if milliseconds <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds).UTC()
}
