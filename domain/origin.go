package domain

import "regexp"

// Origin is where a cluster's nodes come from, and which scheduler it has.
type Origin struct {
	Kind       SourceKind
	Kubeconfig []byte    // for SourceKubeconfig
	Inventory  Inventory // for SourceFile
	// Scheduler may be blank: a cluster then keeps the one that it has, and a new one gets the default.
	Scheduler SchedulerKind
	Settings  SchedulerSettings
	// Identity, if it is set, is saved together with the origin.
	Identity IdentityEdit
}

// SchedulerSettings say where a scheduler is, if that is not its usual place. The JSON form is stored.
type SchedulerSettings struct {
	// URL is that of the scheduler's own API.
	URL string `json:"url,omitempty"`
	// Namespace is the one that the scheduler is installed in.
	Namespace string `json:"namespace,omitempty"`
	// ConfigFile is a path on the machine of Allot's server.
	ConfigFile string `json:"configFile,omitempty"`
}

// String says what the origin is, and nothing of its credentials.
func (o Origin) String() string {
	switch o.Kind {
	case SourceFile:
		return "a list of " + Count(len(o.Inventory.Nodes), "node", "nodes")
	case SourceKubeconfig:
		return "a kubeconfig"
	case SourceCommands:
		return "the scheduler's commands on the server"
	case SourceSimulated:
		return "a simulation"
	default:
		return "the server's own service account"
	}
}

var webAddress = regexp.MustCompile(`^https?://[^\s/@?#]+(/[^\s?#]*)?$`)

// Check returns what is wrong with reaching the origin's scheduler by its source, with its settings.
func (o Origin) Check(schedulers SchedulerList) Problems {
	var problems Problems
	scheduler := schedulers.Get(o.Scheduler)
	switch {
	case o.Kind == SourceFile:
	case o.Kind == SourceSimulated && o.Scheduler != schedulers.Default().Kind:
		problems.Add("scheduler", "Only %s can be simulated. For %s, choose a kubeconfig or a node list.", schedulers.Default().Name, scheduler.Name)
	case scheduler.Connection == NoConnection:
		problems.Add("scheduler", "Allot does not connect to %s. Upload its list of nodes instead, and download the configuration.", scheduler.Name)
	case scheduler.Connection == ThroughCommands && o.Kind != SourceCommands:
		problems.Add("scheduler", "%s has no kubeconfig. Upload its list of nodes, or connect it with `allot cluster add --%s-conf`.", scheduler.Name, scheduler.Kind)
	case scheduler.OnKubernetes() && o.Kind == SourceCommands:
		problems.Add("scheduler", "%s is reached through Kubernetes, so it needs a kubeconfig.", scheduler.Name)
	}

	const notTaken = "Only %s has this setting. Leave it blank for %s."
	switch url := o.Settings.URL; {
	case url == "":
	case !scheduler.Relocatable:
		problems.Add("scheduler_url", notTaken, schedulers.Relocatable().Names(), scheduler.Name)
	case CheckText(url) != nil || !webAddress.MatchString(url):
		problems.Add("scheduler_url", "The scheduler's address must be like `http://%s.example.com:9080`, without a password or a query.", scheduler.Kind)
	}
	switch {
	case o.Settings.Namespace == "":
	case !scheduler.Relocatable:
		problems.Add("scheduler_namespace", notTaken, schedulers.Relocatable().Names(), scheduler.Name)
	default:
		problems.Check("scheduler_namespace", "The scheduler's namespace", CheckName(o.Settings.Namespace))
	}
	return problems
}
