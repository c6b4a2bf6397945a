package journal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// maxEndedParts is how many parts of a record may have ended before further ones begin a new record.
const maxEndedParts = 1000

// Record is the history of what someone submitted. See domain.Work.
type Record struct {
	// Key is that of the first of its parts to be seen. The key of any other finds it too.
	Key string
	// Parts is in order of submission.
	Parts []Part
}

// Kin is a record that a new part of the same family might join.
type Kin struct {
	Key string
	// Ended is zero while any part lasts.
	Ended      time.Time
	EndedParts int
}

// With returns the record that a new part belongs to: this one, unless the part is of a later object of the same name.
func (k Kin) With(p Part) Kin {
	if k.Key == "" || k.EndedParts >= maxEndedParts || p.Job.Object == "" && !k.Ended.IsZero() && !p.Job.Submitted.Before(k.Ended) {
		k = Kin{Key: p.Job.Key(), Ended: p.Job.Submitted}
	}
	if p.End == nil {
		return Kin{Key: k.Key, EndedParts: k.EndedParts}
	}
	if k.EndedParts++; !k.Ended.IsZero() {
		k.Ended = domain.Later(k.Ended, p.End.At)
	}
	return k
}

// Summary is a record in figures.
type Summary struct {
	Key string `json:"key"`
	// Job has the size of the parts that were there when the last was submitted.
	Job    domain.Job        `json:"job"`
	Tenant domain.TenantPath `json:"tenant"`
	// Placed is when its first pod got a node, and zero if none did.
	Placed time.Time `json:"placed,omitzero"`
	// End is nil while any part lasts.
	End       *End `json:"end,omitempty"`
	Evictions int  `json:"evictions,omitempty"`
	// Ran is how long it had pods on nodes, and Waited the rest of its life.
	Ran      time.Duration   `json:"ran"`
	Waited   time.Duration   `json:"waited"`
	CardTime report.CardTime `json:"cardTime,omitempty"`
}

// Summary adds up the record until its end, or now.
func (r Record) Summary(now time.Time) Summary {
	last := r.Parts[len(r.Parts)-1]
	s := Summary{Key: r.Key, Job: r.job(), Tenant: last.Tenant, End: r.end()}
	if s.End != nil {
		now = s.End.At
	}
	var spans []domain.Interval
	var cardSeconds domain.Amount
	for _, part := range r.Parts {
		for _, run := range part.Runs {
			if run.Eviction != nil && run.Eviction.Cause != domain.EvictedByHold {
				s.Evictions++
			}
			for _, stay := range run.Stays {
				span := run.Span(stay, now)
				spans = append(spans, span)
				for _, millionths := range stay.Cards {
					cardSeconds = cardSeconds.Plus(millionths.Scale(domain.Amount(span.Until.Sub(span.From)), domain.Amount(time.Second)))
				}
			}
		}
	}
	s.Placed, s.Ran = cover(spans)
	s.Waited, s.CardTime = max(now.Sub(s.Job.Submitted)-s.Ran, 0), report.CardTime(cardSeconds/60)
	return s
}

// cover returns when the first of the spans began, and how long any of them lasted.
func cover(spans []domain.Interval) (first time.Time, length time.Duration) {
	slices.SortFunc(spans, func(a, b domain.Interval) int { return a.From.Compare(b.From) })
	var reached time.Time
	for i, span := range spans {
		if i == 0 {
			first = span.From
		}
		length += max(span.Until.Sub(domain.Later(span.From, reached)), 0)
		reached = domain.Later(reached, span.Until)
	}
	return first, length
}

// current leaves out the parts that had ended before the last was submitted, such as a step that was tried again.
func (r Record) current() []Part {
	last := len(r.Parts) - 1
	newest := r.Parts[last].Job.Submitted
	lasted := func(p Part) bool { return p.End == nil || p.End.At.After(newest) || p.Job.Submitted.Equal(newest) }
	return append(domain.Keep(r.Parts[:last], lasted), r.Parts[last])
}

func (r Record) job() domain.Job {
	job := r.Parts[len(r.Parts)-1].Job
	job.Submitted, job.Requests, job.Pods = r.Parts[0].Job.Submitted, domain.Amounts{}, 0
	for _, part := range r.Parts {
		job.User = cmp.Or(part.Job.User, job.User)
	}
	for _, part := range r.current() {
		job.Requests.Add(part.Job.Requests)
		job.Pods = job.Pods.Plus(part.Job.Pods)
	}
	return job
}

// end is that of the last part to end, unless someone stopped the job or another part failed.
func (r Record) end() *End {
	if slices.ContainsFunc(r.Parts, func(p Part) bool { return p.End == nil }) {
		return nil
	}
	end := *slices.MaxFunc(r.Parts, func(a, b Part) int { return a.End.At.Compare(b.End.At) }).End
	if why := r.whyStopped(); why != "" && end.Outcome != domain.Succeeded {
		return &End{end.At, domain.Stopped, Words{Reason: why}}
	}
	failed := domain.Keep(r.Parts, func(p Part) bool { return p.End.Outcome == domain.Failed || p.End.Outcome == domain.TimedOut })
	if len(failed) == 0 || len(r.Parts) == 1 {
		return &end
	}
	if i := slices.IndexFunc(failed, func(p Part) bool { return !r.retried(p) }); i >= 0 {
		end.Outcome, end.Words = failed[i].End.Outcome, failed[i].End.Words
	}
	end.Reason = strings.TrimSpace(fmt.Sprintf("%d of its %d parts did not succeed. %s", len(failed), len(r.Parts), end.Reason))
	return &end
}

// retried reports whether a part of the same size came after this one had ended. One of another size is a later step, such as a clean-up.
func (r Record) retried(p Part) bool {
	return slices.ContainsFunc(r.Parts, func(next Part) bool {
		return next.Job.Submitted.After(p.Job.Submitted) && !next.Job.Submitted.Before(p.End.At) && maps.Equal(next.Job.Requests, p.Job.Requests)
	})
}

func (r Record) whyStopped() string {
	for _, part := range r.Parts {
		for _, act := range part.Acts {
			switch {
			case act.Verb != domain.StopJob:
			case act.By == "":
				return act.Reason
			default:
				return "That was at the request of " + domain.Quote(act.By) + "."
			}
		}
	}
	return ""
}

// VisibleTo lets managers see what was recorded below their tenants, and members the jobs that are theirs.
func (s Summary) VisibleTo(a domain.Access) bool {
	if s.End == nil {
		return a.User().IsAdmin() || a.SeesJob(s.Job)
	}
	namesakes := s.Job.User == a.User().Name && s.End.At.Before(a.User().OwnSince())
	return a.Reaches(s.Tenant) || a.HasJob(s.Job) && !namesakes
}

// Visit is the time that a job spent on one node.
type Visit struct {
	// Node is empty if the scheduler does not say.
	Node, Pool string
	// Pods is the most that one part had there at a time, added up over the parts.
	Pods   domain.Amount
	Models []string
	domain.Interval
	// Lasts is set while it has pods there.
	Lasts bool
}

// Visits returns the nodes that a job has had pods on, by name.
func Visits(parts []Part, now time.Time) []Visit {
	byNode := map[string]Visit{}
	for _, part := range parts {
		pods := map[string]domain.Amount{}
		for _, run := range part.Runs {
			for _, stay := range run.Stays {
				key, span := stay.Node+" "+stay.Pool, run.Span(stay, now)
				v, known := byNode[key]
				if !known || span.From.Before(v.From) {
					v.From = span.From
				}
				v.Node, v.Pool, v.Until, v.Lasts = stay.Node, stay.Pool, domain.Later(v.Until, span.Until), v.Lasts || run.Until.IsZero() && stay.Until.IsZero()
				v.Pods, pods[key] = v.Pods.Plus(stay.Pods.Minus(pods[key])), max(pods[key], stay.Pods)
				v.Models = domain.SortedSet(append(v.Models, domain.SortedNames(stay.Cards)...))
				byNode[key] = v
			}
		}
	}
	visits := make([]Visit, 0, len(byNode))
	for _, key := range domain.SortedNames(byNode) {
		visits = append(visits, byNode[key])
	}
	return visits
}
