package event

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
)

// Topic is a type of event that webhooks are told of.
type Topic string

// The topics.
const (
	TopicRequestMade       Topic = "request.made"
	TopicRequestApproved   Topic = "request.approved"
	TopicRequestDeclined   Topic = "request.declined"
	TopicRequestWithdrawn  Topic = "request.withdrawn"
	TopicRequestLapsed     Topic = "request.lapsed"
	TopicRequestEnded      Topic = "request.ended"
	TopicApplyFailed       Topic = "apply.failed"
	TopicApplyRecovered    Topic = "apply.recovered"
	TopicGuaranteeUnmet    Topic = "guarantee.unmet"
	TopicGuaranteeRestored Topic = "guarantee.restored"
	TopicTimePlanBlocked   Topic = "time_plan.blocked"
	TopicIdleNotice        Topic = "idle.notice"
	TopicIdleCancelled     Topic = "idle.cancelled"
	TopicIdleStopped       Topic = "idle.stopped"
	TopicBudgetLow         Topic = "budget.low"
	TopicBudgetSpent       Topic = "budget.spent"
	// TopicTest is sent on demand. No webhook subscribes to it.
	TopicTest Topic = "webhook.test"
)

// Topics returns those that a webhook can subscribe to, in display order.
func Topics() []Topic {
	return []Topic{
		TopicRequestMade, TopicRequestApproved, TopicRequestDeclined, TopicRequestWithdrawn, TopicRequestLapsed, TopicRequestEnded,
		TopicApplyFailed, TopicApplyRecovered, TopicGuaranteeUnmet, TopicGuaranteeRestored, TopicTimePlanBlocked,
		TopicIdleNotice, TopicIdleCancelled, TopicIdleStopped,
		TopicBudgetLow, TopicBudgetSpent,
	}
}

// Message is the body of a webhook's call. Its JSON form, and that of each kind of Data, is a released format.
type Message struct {
	Topic Topic     `json:"type"`
	At    time.Time `json:"timestamp"`
	// Text says the same in a sentence, for a person.
	Text string `json:"text"`
	Data any    `json:"data"`
}

// TestMessage is what a webhook is sent on demand.
func TestMessage(w Webhook) Message {
	return Message{Topic: TopicTest, Text: "This is a test of Allot's webhook " + domain.Quote(w.Name) + ".", Data: map[string]string{"webhook": w.Name}}
}

type requestData struct {
	ID        int64               `json:"id"`
	Status    timed.RequestStatus `json:"status"`
	User      string              `json:"user"`
	Kind      timed.RequestKind   `json:"kind"`
	Cluster   string              `json:"cluster"`
	Queue     string              `json:"queue"`
	Pool      string              `json:"pool,omitempty"`
	Extra     domain.Amounts      `json:"extra,omitempty"`
	Tenant    string              `json:"tenant,omitempty"`
	Personal  bool                `json:"personal,omitempty"`
	GPUHours  float64             `json:"gpu_hours,omitempty"`
	Until     time.Time           `json:"until,omitzero"`
	Reason    string              `json:"reason,omitempty"`
	DecidedBy string              `json:"decided_by,omitempty"`
	Answer    string              `json:"answer,omitempty"`
}

var requestNews = map[timed.RequestStatus]struct {
	topic Topic
	words string
}{
	timed.RequestPending:   {TopicRequestMade, "waits for a decision"},
	timed.RequestApproved:  {TopicRequestApproved, "was approved"},
	timed.RequestDeclined:  {TopicRequestDeclined, "was declined"},
	timed.RequestWithdrawn: {TopicRequestWithdrawn, "was withdrawn"},
	timed.RequestLapsed:    {TopicRequestLapsed, "has lapsed: nobody decided it in time"},
	timed.RequestEnded:     {TopicRequestEnded, "has come to the end of its grant"},
}

// RequestMessage announces the status that the request has just reached.
func RequestMessage(r timed.Request) Message {
	news := requestNews[r.Status]
	return Message{
		Topic: news.topic,
		Text:  fmt.Sprintf("Request %d of %s for %s of cluster %s %s.", r.ID, domain.Quote(r.User), r.Wish(), domain.Quote(r.Cluster), news.words),
		Data: requestData{
			ID: r.ID, Status: r.Status, User: r.User, Kind: r.Kind, Cluster: r.Cluster, Queue: r.Queue, Pool: r.Pool,
			Tenant: r.Tenant, Personal: r.Personal, GPUHours: r.Hours.Decimal().InexactFloat64(),
			Extra: r.Extra, Until: r.Until.UTC(), Reason: r.Reason, DecidedBy: r.DecidedBy, Answer: r.Answer,
		},
	}
}

type blockageData struct {
	Cluster string `json:"cluster"`
	ID      int64  `json:"id"`
	Name    string `json:"name"`
	Failure string `json:"failure"`
}

// BlockageMessages announces time plans that the rules no longer let begin.
func BlockageMessages(cluster string, blockages []timed.Blockage) (messages []Message) {
	for _, b := range blockages {
		messages = append(messages, Message{
			Topic: TopicTimePlanBlocked,
			Text:  fmt.Sprintf("Time plan %s of cluster %s cannot begin. %s", domain.Quote(b.TimePlan.Name), domain.Quote(cluster), b.Reason),
			Data:  blockageData{Cluster: cluster, ID: b.TimePlan.ID, Name: b.TimePlan.Name, Failure: b.Reason},
		})
	}
	return messages
}

type applyData struct {
	Cluster  string            `json:"cluster"`
	Revision int64             `json:"revision"`
	Failure  string            `json:"failure,omitempty"`
	Queues   map[string]string `json:"queues,omitempty"`
}

// wholeFailure is what keeps the whole plan from the scheduler, if anything does.
func wholeFailure(r domain.ApplyReport) string { return cmp.Or(r.Failure, r.JobsUnread) }

func fails(r domain.ApplyReport) bool {
	return wholeFailure(r) != "" || r.Ahead != nil || len(r.Failed) > 0
}

// ApplyMessages announces what a new report changes: that something fails which did not, or that nothing does any more.
// The cluster's words may differ from round to round, and are no change.
func ApplyMessages(c domain.Cluster, report domain.ApplyReport) []Message {
	data := applyData{Cluster: c.Name, Revision: c.Revision, Failure: wholeFailure(report), Queues: report.Failed}
	queues := domain.SortedNames(report.Failed)
	failed := func(text string) []Message { return []Message{{Topic: TopicApplyFailed, Text: text, Data: data}} }
	switch {
	case !c.Enforcing:
	case report.Ahead != nil && !report.Ahead.Settled && c.Ahead() == nil:
		data.Failure = domain.AheadMessage
		return failed(fmt.Sprintf("The plan of cluster %s cannot be applied: %s Overwriting would delete %s.", domain.Quote(c.Name), data.Failure, report.Ahead.Summary()))
	case data.Failure != "" && wholeFailure(c.Report) == "":
		return failed(fmt.Sprintf("The plan of cluster %s cannot be applied: %s", domain.Quote(c.Name), data.Failure))
	case slices.ContainsFunc(queues, func(queue string) bool { return c.Report.Failed[queue] == "" }):
		return failed(fmt.Sprintf("Cluster %s refused %s: %s.", domain.Quote(c.Name), domain.Count(len(queues), "queue", "queues"), domain.ListNames(queues)))
	case fails(c.Report) && !fails(report):
		return []Message{{Topic: TopicApplyRecovered, Text: fmt.Sprintf("The plan of cluster %s is applied again.", domain.Quote(c.Name)), Data: data}}
	}
	return nil
}

// AllocationName names one tenant's or queue's allocation in one pool.
type AllocationName struct {
	Pool string            `json:"pool"`
	Kind domain.HolderKind `json:"kind"`
	Name string            `json:"name"`
}

func (a AllocationName) holder() domain.Holder { return domain.Holder{Kind: a.Kind, Name: a.Name} }

// UnmetGuarantees returns the allocations that are guaranteed less than their minimum of some resource.
func UnmetGuarantees(c *domain.Capacity) []AllocationName {
	var unmet []AllocationName
	for _, pool := range c.Pools {
		for a := range pool.Root.All() {
			if a.Parent != nil && slices.ContainsFunc(pool.Resources, func(r domain.Resource) bool { return isShortOf(a, r) }) {
				unmet = append(unmet, AllocationName{a.Pool, a.Holder.Kind, a.Holder.Name})
			}
		}
	}
	return unmet
}

func isShortOf(a *domain.Allotment, r domain.Resource) bool {
	return a.Figures.Of(r).Backed() < a.Figures.Of(r).Min
}

// allocationsPerMessage keeps a message small where a fault hits every queue.
const allocationsPerMessage = 25

type guaranteeData struct {
	Cluster     string            `json:"cluster"`
	Live        bool              `json:"live"`
	Allocations []guaranteeChange `json:"allocations"`
}

type guaranteeChange struct {
	AllocationName
	// Minimum and Guaranteed have the resources that fall short.
	Minimum    domain.Amounts `json:"minimum,omitempty"`
	Guaranteed domain.Amounts `json:"guaranteed,omitempty"`
	Reasons    []string       `json:"reasons,omitempty"`
}

// GuaranteeMessages announces how the unmet guarantees differ from those that were announced before.
func GuaranteeMessages(c domain.Cluster, announced []AllocationName, capacity *domain.Capacity) []Message {
	var messages []Message
	announce := func(topic Topic, words string, names []AllocationName) {
		for batch := range slices.Chunk(names, allocationsPerMessage) {
			data := guaranteeData{Cluster: c.Name, Live: c.Live()}
			for _, name := range batch {
				data.Allocations = append(data.Allocations, describeGuarantee(capacity, name))
			}
			subject := domain.Part{Holder: batch[0].holder(), Pool: batch[0].Pool}.String()
			if others := len(batch) - 1; others > 0 {
				subject += " and of " + domain.Count(others, "other allocation", "other allocations")
			}
			messages = append(messages, Message{Topic: topic, Text: fmt.Sprintf("In cluster %s, the minimum of %s %s.", domain.Quote(c.Name), subject, words), Data: data})
		}
	}
	unmet := UnmetGuarantees(capacity)
	announce(TopicGuaranteeUnmet, "can no longer be guaranteed", allocationsNotIn(announced, unmet))
	announce(TopicGuaranteeRestored, "no longer falls short", allocationsNotIn(unmet, announced))
	return messages
}

func allocationsNotIn(known, all []AllocationName) []AllocationName {
	return slices.DeleteFunc(slices.Clone(all), func(name AllocationName) bool { return slices.Contains(known, name) })
}

func describeGuarantee(c *domain.Capacity, name AllocationName) guaranteeChange {
	change := guaranteeChange{AllocationName: name, Minimum: domain.Amounts{}, Guaranteed: domain.Amounts{}}
	a := c.Allotment(name.Pool, name.holder())
	if a == nil { // it was deleted
		return change
	}
	for _, r := range a.PoolCapacity.Resources {
		if f := a.Figures.Of(r); isShortOf(a, r) {
			change.Minimum[r], change.Guaranteed[r] = f.Min, f.Guaranteed
			for _, why := range a.GuaranteedWhy(r) {
				if reason := why.Explain(domain.SeesAll); !slices.Contains(change.Reasons, reason) {
					change.Reasons = append(change.Reasons, reason)
				}
			}
		}
	}
	return change
}
