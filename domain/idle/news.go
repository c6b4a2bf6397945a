package idle

import (
	"cmp"
	"fmt"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/journal"
)

// News is a notice, its cancellation or a stop, for the job's timeline and for webhooks.
type News struct {
	Topic event.Topic
	Job   domain.Job
	Watch Watch
	Act   journal.Act
}

func noticeNews(work domain.Work, w Watch, rule domain.IdleRule) News {
	text := fmt.Sprintf("Its cards have been idle for %s or more. Allot will stop it in %s, unless it uses them.", rule.After, rule.Grace)
	return News{event.TopicIdleNotice, *work.Job, w, journal.Act{At: w.Notice.At, Reason: text}}
}

func cancelNews(work domain.Work, was Watch, why string, now time.Time) News {
	return News{event.TopicIdleCancelled, *work.Job, was, journal.Act{At: now, Reason: "The notice to stop it is cancelled. " + why}}
}

// StopNews tells that Allot has stopped the work.
func StopNews(work domain.Work, w Watch, now time.Time) News {
	idleFor := domain.Duration(w.Through.Sub(w.Since) / time.Second)
	if idleFor > 10*domain.Minute {
		idleFor -= idleFor % domain.Minute
	}
	text := fmt.Sprintf("Allot stopped it after a notice, since its cards had been idle for %s.", idleFor)
	return News{event.TopicIdleStopped, *work.Job, w, journal.Act{At: now, JobAction: domain.JobAction{Verb: domain.StopJob}, Reason: text}}
}

// Subject names the job in a sentence.
func (n News) Subject() string {
	return fmt.Sprintf("job %s of %s in queue %s", domain.Quote(n.Job.Name), domain.Quote(cmp.Or(n.Job.User, n.Job.Namespace)), domain.Quote(n.Job.Queue))
}

type newsData struct {
	Cluster   string    `json:"cluster"`
	Queue     string    `json:"queue"`
	Key       string    `json:"key"`
	Name      string    `json:"name"`
	Namespace string    `json:"namespace,omitempty"`
	User      string    `json:"user,omitempty"`
	IdleSince time.Time `json:"idle_since"`
	StopAt    time.Time `json:"stop_at"`
}

// Message is the news for webhooks.
func (n News) Message(cluster string) event.Message {
	return event.Message{
		Topic: n.Topic,
		Text:  fmt.Sprintf("%s of cluster %s: %s", domain.Capitalise(n.Subject()), domain.Quote(cluster), n.Act.Reason),
		Data:  newsData{cluster, n.Job.Queue, n.Job.Key(), n.Job.Name, n.Job.Namespace, n.Job.User, n.Watch.Since.UTC(), n.Watch.Notice.StopAt.UTC()},
	}
}
