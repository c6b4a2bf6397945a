package journal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
)

// EntryKind is what happened to a job.
type EntryKind string

// The kinds of entry.
const (
	Submitted EntryKind = "submitted"
	Acted     EntryKind = "action"
	Idled     EntryKind = "idle"
	Evicted   EntryKind = "evicted"
	Waited    EntryKind = "waiting"
	Admitted  EntryKind = "admitted"
	Started   EntryKind = "started"
	Ended     EntryKind = "ended"
)

// Entry is one line of a job's timeline.
type Entry struct {
	At   time.Time
	Kind EntryKind
	// Part counts from 1 in a record of several parts, and is 0 in any other.
	Part int
	// Text has names in backquotes. Message is the scheduler's own word, for admins.
	Text, Message string
	// By has as much of the job that displaced this one as the reader may know.
	By domain.JobRef
}

// Reader is who a timeline is for.
type Reader struct {
	Access domain.Access
	// Jobs has the keys of those of the record's Displacers that they may see.
	Jobs []string
}

// Displacers returns the keys of the jobs that evicted this one.
func (r Record) Displacers() (keys []string) {
	for _, part := range r.Parts {
		for _, run := range part.Runs {
			if run.Eviction != nil && run.Eviction.By.Key != "" {
				keys = append(keys, run.Eviction.By.Key)
			}
		}
	}
	return domain.SortedSet(keys)
}

// Timeline tells the record in order of time.
func (r Record) Timeline(reader Reader) (entries []Entry) {
	for i, part := range r.Parts {
		if len(r.Parts) == 1 {
			part.End = r.end()
		}
		for _, entry := range part.timeline(reader) {
			if len(r.Parts) > 1 {
				entry.Part = i + 1
			}
			if !reader.Access.User().IsAdmin() {
				entry.Message = ""
			}
			entries = append(entries, entry)
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.At.Unix(), b.At.Unix()) })
	return entries
}

// briefWait is how long any job takes to be admitted, or its pods to start. It needs no reason.
const briefWait = 3 * time.Second

// timeline is in the order in which entries of the same second are told: clusters keep no finer times.
func (p *Part) timeline(reader Reader) []Entry {
	entries := []Entry{{At: p.Job.Submitted, Kind: Submitted, Text: "Submitted to queue " + domain.Quote(p.Job.Queue) + "."}}
	for _, act := range p.Acts {
		if act.By == "" {
			entries = append(entries, Entry{At: act.At, Kind: Idled, Text: act.Reason})
			continue
		}
		text := domain.Quote(act.By) + " " + act.Past("it") + "."
		if act.Reason != "" {
			text += " Their reason: " + act.Reason
		}
		entries = append(entries, Entry{At: act.At, Kind: Acted, Text: text})
	}
	for _, run := range p.Runs {
		entries = append(entries, run.timeline(p, reader)...)
	}
	for i, wait := range p.Waits {
		if p.lasted(i) {
			entries = append(entries, Entry{At: wait.At, Kind: Waited, Text: wait.Text})
		}
	}
	if p.End != nil {
		entries = append(entries, Entry{At: p.End.At, Kind: Ended, Text: p.End.Sentence(), Message: p.End.Message})
	}
	return entries
}

// lasted reports whether a cause to wait held for more than a moment, or still holds.
func (p *Part) lasted(i int) bool {
	from := p.Waits[i].At
	soon := func(t time.Time) bool { return !t.Before(from.Truncate(time.Second)) && t.Sub(from) < briefWait }
	return (i+1 == len(p.Waits) || !soon(p.Waits[i+1].At)) && (p.End == nil || p.End.At.Sub(from) >= briefWait) &&
		!slices.ContainsFunc(p.Runs, func(run Run) bool { return soon(run.Placed()) })
}

// Sentence says how the job ended, and why.
func (e End) Sentence() string {
	lead := map[domain.Outcome]string{
		domain.Succeeded: "It succeeded.", domain.Failed: "It failed.", domain.TimedOut: "It ran out of time.", domain.Stopped: "It was stopped.",
	}[e.Outcome]
	return strings.TrimSpace(cmp.Or(lead, "It left the queue, and the cluster does not say how it ended.") + " " + e.Reason)
}

func (r Run) timeline(p *Part, reader Reader) []Entry {
	entries := []Entry{{At: r.Admitted, Kind: Admitted, Text: "It got its quota."}}
	if len(r.Charged) > 0 {
		entries[0].Text = "It got its quota in pool " + domain.ListNames(domain.SortedNames(r.Charged)) + "."
	}
	if len(r.Stays) > 0 {
		started := Entry{At: r.Placed(), Kind: Started, Text: "It started."}
		if nodes := r.nodes(); len(nodes) > 0 {
			started.Text = "It started on " + domain.ListNames(nodes) + "."
		}
		entries = append(entries, started)
	}
	switch {
	case r.Eviction != nil:
		by := reader.know(r.Eviction.By)
		text := strings.TrimSpace(evictionText(*r.Eviction, by, p.Job.Queue) + " " + r.Reason)
		entries = append(entries, Entry{At: r.Until, Kind: Evicted, Text: text, Message: r.Message, By: by})
	case !r.Until.IsZero() && !r.Told && (p.End == nil || p.End.At.Sub(r.Until) > briefWait):
		entries = append(entries, Entry{At: r.Until, Kind: Evicted, Text: "It lost its quota, and the cluster has not said why."})
	}
	return entries
}

func (r Run) nodes() (nodes []string) {
	for _, stay := range r.Stays {
		if stay.Node != "" {
			nodes = append(nodes, stay.Node)
		}
	}
	return domain.SortedSet(nodes)
}

func (r Reader) know(job domain.JobRef) domain.JobRef {
	switch {
	case job.Key != "" && slices.Contains(r.Jobs, job.Key):
		return job
	case r.Access.User().IsAdmin():
		return domain.JobRef{Name: job.Name, Queue: job.Queue}
	case r.Access.Sees(domain.QueueHolder(job.Queue)):
		return domain.JobRef{Queue: job.Queue}
	default:
		return domain.JobRef{}
	}
}

// evictionText words an eviction from a queue, for a reader who knows so much of the job that displaced it.
func evictionText(e domain.Eviction, by domain.JobRef, queue string) string {
	who := "a job"
	if by.Name != "" {
		who = "job " + domain.Quote(by.Name)
	}
	switch {
	case e.By.Queue == queue:
		who += " of the same queue"
	case by.Queue != "":
		who += " of queue " + domain.Quote(by.Queue)
	case e.By.Queue != "" || e.Cause == domain.EvictedForGuarantee || e.Cause == domain.EvictedForFairShare:
		who += " of another queue"
	}
	switch e.Cause {
	case domain.EvictedForGuarantee:
		return fmt.Sprintf("It was evicted for %s, since it ran on borrowed capacity that was guaranteed to that job.", who)
	case domain.EvictedForFairShare:
		return fmt.Sprintf("It was evicted for %s, since it ran on more than a fair share of the spare capacity.", who)
	case domain.EvictedForPriority:
		return fmt.Sprintf("It was evicted for %s, which has a higher priority.", who)
	case domain.EvictedByHold:
		return "It gave up its quota, since it was held."
	case domain.EvictedWithQueue:
		return "It was evicted, since its queue could no longer run it."
	case domain.EvictedWithNode:
		return "It was evicted, since its node failed or was drained."
	default:
		if e.By == (domain.JobRef{}) {
			return "It was evicted."
		}
		return fmt.Sprintf("It was evicted for %s.", who)
	}
}
