package yarn

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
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

	Submitted integer `json:"startedTime"`
	// Launched is 0 until its master is, and -1 if that runs outside the cluster.
	Launched integer `json:"launchTime"`
	Finished integer `json:"finishedTime"`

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

// list reads Hadoop's three ways to write one: an array, a single object, and the same key once for each element.
type list[T any] []T

// UnmarshalJSON adds to the list.
func (l *list[T]) UnmarshalJSON(text []byte) error {
	if text[0] == '{' {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	var more []T
	err := json.Unmarshal(text, &more)
	*l = append(*l, more...)
	return err
}

// integer may stand in quotes.
type integer int64

// UnmarshalJSON reads it with or without them.
func (n *integer) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(bytes.Trim(text, `"`), (*int64)(n))
}

// resourceMap has a figure for each resource.
type resourceMap struct {
	Entry list[struct {
		Key   string
		Value integer
	}]
}

// over returns the figures as amounts, each divided by some number and rounded.
func (m resourceMap) over(divisor integer) domain.Amounts {
	amounts := domain.Amounts{}
	for _, entry := range m.Entry {
		if r, whole := resourceNamed(textfile.Storable(entry.Key)), (entry.Value+divisor/2)/divisor; whole > 0 {
			amounts[r] = min(domain.Amount(whole).Times(unitOf(r)), domain.MaxAmount)
		}
	}
	return amounts
}

// timeOf is zero for none, and for one that is too late to be stored.
func timeOf(milliseconds integer) time.Time {
	if milliseconds <= 0 || time.UnixMilli(int64(milliseconds)).UTC().Year() > 9999 {
		return time.Time{}
	}
	return time.UnixMilli(int64(milliseconds)).UTC()
}
