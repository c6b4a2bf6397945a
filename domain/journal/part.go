package journal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// Retention is how long a record is kept after its job has ended.
const Retention = 400 * 24 * time.Hour

// RetentionIn is shorter in a simulated cluster, which makes up thousands of jobs a day for as long as Allot runs.
func RetentionIn(c domain.Cluster) time.Duration {
	if c.Simulated() {
		return 40 * 24 * time.Hour
	}
	return Retention
}

// The most that a part keeps of causes to wait, and of what people did to it.
const (
	maxWaits = 50
	maxActs  = 50
)

// Part is all that is known of one domain.Job. Its methods take news in any order, and more than once.
type Part struct {
	// Job is as it was last seen, without what belongs to one run.
	Job    domain.Job        `json:"job"`
	Tenant domain.TenantPath `json:"tenant"`
	// Waits has each change in why it did not run. Like Runs and Acts, it is in order of time.
	Waits []Wait `json:"waits,omitempty"`
	Runs  []Run  `json:"runs,omitempty"`
	Acts  []Act  `json:"acts,omitempty"`
	End   *End   `json:"end,omitempty"`
}

// Wait is why a job did not run from some moment on, as the members of its queue may be told.
type Wait struct {
	At   time.Time        `json:"at"`
	Kind explain.WaitKind `json:"kind"`
	Text string           `json:"text"`
}

// WaitOf joins the causes for which a job does not run, if it has any. The first gives its kind.
func WaitOf(s *domain.State, job domain.Job, forecast explain.Forecast, at time.Time) (w Wait, hasCause bool) {
	ownQueue := func(h domain.Holder) bool { return h == domain.QueueHolder(job.Queue) }
	causes := explain.WhyNotRunning(s, job, forecast, ownQueue)
	if len(causes) == 0 {
		return Wait{}, false
	}
	texts := make([]string, len(causes))
	for i, cause := range causes {
		texts[i] = cause.Text
	}
	return Wait{At: at, Kind: causes[0].Kind, Text: strings.Join(texts, " ")}, true
}

// Act is something that a user did to the job through Allot. Without By, it is what
// Allot itself said or did about an idle job, and Reason tells all of that.
type Act struct {
	At time.Time `json:"at"`
	By string    `json:"by"`
	domain.JobAction
	Reason string `json:"reason,omitempty"`
}

// End is how a job ended.
type End struct {
	At      time.Time      `json:"at"`
	Outcome domain.Outcome `json:"outcome"`
	Words
}

// Words are the Reason and the Message of a domain.Exit.
type Words struct {
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// take keeps what it has where the exit says nothing. A job can write its own last words, at any length.
func (w *Words) take(exit domain.Exit) {
	storable := func(text string) string {
		return fmt.Sprintf("%.1000s", strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), ""))
	}
	w.Reason, w.Message = cmp.Or(storable(exit.Reason), w.Reason), cmp.Or(storable(exit.Message), w.Message)
}

// Moment is when news came. What has ended is taken to have ended at Since, which is
// earlier than Now if nobody was watching: no job is charged for time that nobody saw.
type Moment struct{ Since, Now time.Time }

// NewMoment takes when the cluster's jobs were last known to be current.
func NewMoment(confirmed, now time.Time) Moment {
	if confirmed.IsZero() || now.Sub(confirmed) <= 3*domain.SyncHeartbeat {
		return Moment{now, now}
	}
	return Moment{confirmed, now}
}

// See notes a job that the cluster lists.
func (p *Part) See(s *domain.State, job domain.Job, m Moment) {
	if p.End != nil && p.End.Outcome != domain.Gone && !job.Submitted.After(p.End.At) && !job.Started.After(p.End.At) {
		return // its exit overtook this sighting
	}
	p.End = nil
	p.describe(s, job)
	p.closeRuns(job.Started, m.Since)
	if run := p.run(job); run != nil && !run.Told && !p.admittedAfter(job.Started) {
		run.Until = time.Time{}
		run.place(s, job, m)
	}
}

// Miss notes that the cluster no longer lists the job.
func (p *Part) Miss(m Moment) {
	if p.End == nil {
		p.closeRuns(time.Time{}, m.Since)
		p.End = &End{At: domain.Later(m.Since, p.latest()), Outcome: domain.Gone}
	}
}

// Leave notes an eviction or an end.
func (p *Part) Leave(s *domain.State, exit domain.Exit) {
	if exit.Surmised && p.Job.ID != "" {
		return
	}
	at := domain.Later(exit.At, exit.Job.Started)
	ends := exit.Outcome != "" && !p.admittedAfter(at) && // or it has been run again since
		(exit.Outcome != domain.Gone || p.End == nil || p.End.Outcome == domain.Gone)
	if ends || p.Job.ID == "" {
		p.describe(s, exit.Job)
	}
	if exit.Eviction != nil && !exit.Job.Admitted() {
		exit.Job.Started = p.admissionBefore(at)
	}
	if run := p.run(exit.Job); run != nil {
		run.finish(s, exit, at)
	}
	if !ends {
		return
	}
	p.closeRuns(time.Time{}, at)
	if p.End == nil || p.End.Outcome != exit.Outcome {
		p.End = &End{Outcome: exit.Outcome}
	}
	p.End.At = domain.Later(at, p.Job.Submitted)
	p.End.take(exit)
}

// Wait notes why the job does not run, unless that is the cause that it had already.
func (p *Part) Wait(w Wait) {
	if n := len(p.Waits); p.End != nil || n > 0 && p.Waits[n-1].Kind == w.Kind && !p.latest().After(p.Waits[n-1].At) {
		return
	}
	p.Waits = appendWithin(p.Waits, w, maxWaits)
}

// Act notes what a user did.
func (p *Part) Act(a Act) { p.Acts = appendWithin(p.Acts, a, maxActs) }

// appendWithin keeps the first items and the latest.
func appendWithin[T any](items []T, item T, most int) []T {
	if len(items) >= most {
		items = slices.Delete(items, most/4, most/4+1)
	}
	return append(items, item)
}

func (p *Part) describe(s *domain.State, job domain.Job) {
	if p.Job.ID != "" && p.Job.Submitted.Before(job.Submitted) { // to requeue a job is not to submit it
		job.Submitted = p.Job.Submitted
	}
	if job.Pods < p.Job.Pods { // pods that are done give their quota back
		job.Pods, job.Requests, job.Pod = p.Job.Pods, p.Job.Requests, p.Job.Pod
	}
	job.User = cmp.Or(job.User, p.Job.User)
	job.Started, job.PlacedAt, job.Charged, job.Placed, job.RunningPods, job.DonePods = time.Time{}, time.Time{}, nil, nil, 0, 0
	job.Message, job.Obstacle, job.PodReason, job.Stuck, job.Tiebreak = "", "", "", false, ""
	job.CardPods = nil
	p.Job = job
	if h := domain.QueueHolder(job.Queue); s.Plan.Has(h) {
		p.Tenant = s.Plan.PathOf(h)
	}
}

// run returns the run that began with the job's admission, adding it if it is new, or nil if the job has no quota.
func (p *Part) run(job domain.Job) *Run {
	if !job.Admitted() {
		return nil
	}
	i, known := slices.BinarySearchFunc(p.Runs, job.Started, func(r Run, at time.Time) int { return r.Admitted.Compare(at) })
	if !known {
		p.Runs = slices.Insert(p.Runs, i, Run{Admitted: job.Started})
		if i > 0 && (p.Runs[i-1].Until.IsZero() || p.Runs[i-1].Until.After(job.Started)) {
			p.Runs[i-1].close(job.Started)
		}
		if i+1 < len(p.Runs) {
			p.Runs[i].close(p.Runs[i+1].Admitted)
		}
	}
	if p.Runs[i].Charged == nil {
		p.Runs[i].Charged = job.Charged
	}
	return &p.Runs[i]
}

// closeRuns ends every run that lasts, but for the one that was admitted at the given time.
func (p *Part) closeRuns(except, at time.Time) {
	for i := range p.Runs {
		if run := &p.Runs[i]; run.Until.IsZero() && !run.Admitted.Equal(except) {
			run.close(at)
		}
	}
}

// admissionBefore guesses which run an eviction ended, where the cluster has forgotten: the last to
// begin by then, unless that is known to have ended earlier. Failing that, it was one of no length.
func (p *Part) admissionBefore(eviction time.Time) time.Time {
	for _, run := range slices.Backward(p.Runs) {
		if !run.Admitted.After(eviction) {
			if run.Told && run.Until.Before(eviction) {
				break
			}
			return run.Admitted
		}
	}
	return eviction
}

func (p *Part) admittedAfter(t time.Time) bool {
	return len(p.Runs) > 0 && p.Runs[len(p.Runs)-1].Admitted.After(t)
}

// latest is the last time at which the job is known to have been submitted, admitted or evicted.
func (p *Part) latest() time.Time {
	if len(p.Runs) == 0 {
		return p.Job.Submitted
	}
	last := p.Runs[len(p.Runs)-1]
	return domain.Later(last.Admitted, last.Until)
}

// AsLastRun returns the job with the times and the nodes of its latest run.
func (p *Part) AsLastRun() domain.Job {
	job := p.Job
	if len(p.Runs) > 0 {
		run := p.Runs[len(p.Runs)-1]
		job.Started, job.PlacedAt, job.Charged = run.Admitted, run.Placed(), run.Charged
		for _, stay := range run.Stays {
			if stay.Until.IsZero() {
				job.Placed = append(job.Placed, stay.Placed)
			}
		}
	}
	return job
}

// Family is equal for parts that may belong to one record.
func (p *Part) Family() string {
	if j := p.Job; j.Part || j.Object != "" {
		return domain.Fingerprint([]string{j.Queue, j.Namespace, j.Kind, j.Name, j.Object})
	}
	return p.Job.Key()
}
