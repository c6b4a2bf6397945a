package app

import (
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/allot-project/allot/domain"
)

// The concerns here are about Allot's hold on the cluster.

func (s situation) since(t time.Time) string { return duration.HumanDuration(s.now.Sub(t)) }

func outOfSync(s situation) (c Concern) {
	settings := forAdmins(s, Link{"Check the connection", s.at().Page("settings")})
	switch {
	case s.Cluster.SyncError != "":
		c = Concern{Summary: "Allot cannot read this cluster.", Cause: forAdmins(s, s.Cluster.SyncError), Fix: settings}
	case s.Cluster.Stale():
		c = Concern{Summary: "No worker is syncing this cluster."}
	case s.Cluster.Report.JobsUnread != "":
		return Concern{
			Summary: "Allot cannot read this cluster's jobs.", Detail: "The usage shown may be old.",
			Cause: forAdmins(s, s.Cluster.Report.JobsUnread), Fix: settings,
		}
	}
	if !s.Cluster.SyncedAt.IsZero() {
		c.Detail = "The figures here were last confirmed " + s.since(s.Cluster.SyncedAt) + " ago."
	}
	return c
}

func writingStopped(s situation) Concern {
	if s.Cluster.Ahead() == nil {
		return Concern{}
	}
	return Concern{Summary: domain.AheadMessage, Fix: forAdmins(s, Link{"See the choices", s.at().Page("enforcement") + "#ahead"})}
}

func noScheduler(s situation) Concern {
	why := s.WhyNoNewQueues()
	if why == "" || why == domain.NotSyncedYet {
		return Concern{}
	}
	return Concern{Summary: s.Cluster.Scheduler.Name + " was not found.", Detail: why, Fix: forAdmins(s, Link{"Choose a scheduler", s.at().Page("settings")})}
}

func applyFailed(s situation) Concern {
	if !s.Cluster.Enforcing {
		return Concern{}
	}
	report, fix := s.Cluster.Report, forAdmins(s, Link{"See what failed", s.at().Page("enforcement")})
	if report.Failure != "" {
		return Concern{Summary: "The plan could not be applied; Allot keeps trying.", Cause: forAdmins(s, report.Failure), Fix: fix}
	}
	refused := domain.Keep(domain.SortedNames(report.Failed), s.managesQueue)
	return about(refused, "The cluster refuses "+domain.Count(len(refused), "queue", "queues")+"; Allot keeps trying.", fix, func(queue string) Case {
		return Case{Link: Link{queue, s.at().Queue(queue)}, Text: forAdmins(s, report.Failed[queue])}
	})
}

func applyUnfinished(s situation) Concern {
	if !s.Cluster.LeftUnfinished() {
		return Concern{}
	}
	return Concern{
		Summary: domain.UnfinishedMessage, Detail: domain.UnfinishedEffect,
		Fix: forAdmins(s, Link{"Switch it on again", s.at().Page("enforcement") + "#enforce"}),
	}
}

func enforcementOff(s situation) Concern {
	if c := s.Cluster; !c.Live() || c.Enforcing || c.LeftUnfinished() || len(s.VisibleQueues()) == 0 {
		return Concern{}
	}
	return Concern{
		Summary: "Enforcement is off.", Detail: "Changes to the plan do not reach the cluster.",
		Fix: forAdmins(s, Link{"Review and switch it on", s.at().Page("enforcement")}),
	}
}

func credentialsExpire(s situation) Concern {
	if s.expiry == "" {
		return Concern{}
	}
	return Concern{Summary: "The kubeconfig will soon stop working.", Detail: s.expiry, Fix: Link{"Upload a new kubeconfig", s.at().Page("settings")}}
}

func schedulerSettings(s situation) Concern {
	if !s.Cluster.Enforcing {
		return Concern{}
	}
	warnings := forAdmins(s, s.Cluster.Report.Warnings)
	return about(warnings, domain.Count(len(warnings), "setting of the cluster puts", "settings of the cluster put")+" the plan at risk.",
		Link{"See the warnings", s.at().Page("enforcement")}, func(warning string) Case { return Case{Text: warning} })
}
