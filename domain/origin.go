package domain

import (
	"regexp"
	"slices"
	"strings"
)

// Origin is where a cluster's nodes come from, and which scheduler it has.
type Origin struct {
	Kind       SourceKind
	Kubeconfig []byte    // for SourceKubeconfig
	Login      Login     // for SourceAddress
	Inventory  Inventory // for SourceFile
	// Scheduler may be blank: a cluster then keeps the one that it has, and a new one gets the default.
	Scheduler SchedulerKind
	Settings  SchedulerSettings
	// Identity, if it is set, is saved together with the origin.
	Identity IdentityEdit
}

// SchedulerSettings say where a scheduler is, if that is not its usual place. The JSON form is stored.
type SchedulerSettings struct {
	// URL is that of the scheduler's own API. For SourceAddress, it may list several that stand in for each other.
	URL string `json:"url,omitempty"`
	// User is who Allot signs in to that API as.
	User string `json:"user,omitempty"`
	// Namespace is the one that the scheduler is installed in.
	Namespace string `json:"namespace,omitempty"`
	// ConfigFile is a path on the machine of Allot's server.
	ConfigFile string `json:"configFile,omitempty"`
}

// Addresses splits the URL at commas and spaces.
func (s SchedulerSettings) Addresses() []string {
	return strings.Fields(strings.ReplaceAll(s.URL, ",", " "))
}

// Login has the files with which Allot signs in to a scheduler's own API. Any may be empty. The JSON form is stored, sealed.
type Login struct {
	// CA has certificates in PEM, which are trusted beside the system's.
	CA []byte `json:"ca,omitempty"`
	// Keytab and KerberosConfig, a krb5.conf, go together.
	Keytab         []byte `json:"keytab,omitempty"`
	KerberosConfig []byte `json:"kerberosConfig,omitempty"`
}

// Given reports whether there is any file.
func (l Login) Given() bool { return l.CA != nil || l.Keytab != nil || l.KerberosConfig != nil }

// String says what the origin is, and nothing of its credentials.
func (o Origin) String() string {
	switch o.Kind {
	case SourceFile:
		return "a list of " + Count(len(o.Inventory.Nodes), "node", "nodes")
	case SourceKubeconfig:
		return "a kubeconfig"
	case SourceCommands:
		return "the scheduler's commands on the server"
	case SourceAddress:
		return "the scheduler's API at " + o.Settings.URL
	case SourceSimulated:
		return "a simulation"
	default:
		return "the server's own service account"
	}
}

const maxAddresses = 5

var (
	webAddress = regexp.MustCompile(`^https?://[^\s/@?#]+(/[^\s?#]*)?$`)
	loginName  = regexp.MustCompile(`^\S{1,255}$`)
)

func isNoAddress(text string) bool { return CheckText(text) != nil || !webAddress.MatchString(text) }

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
	case scheduler.Connection == ThroughAddress && o.Kind != SourceAddress:
		problems.Add("scheduler", "%s has no kubeconfig. Give its address, or upload its list of nodes.", scheduler.Name)
	case scheduler.OnKubernetes() && (o.Kind == SourceCommands || o.Kind == SourceAddress):
		problems.Add("scheduler", "%s is reached through Kubernetes, so it needs a kubeconfig.", scheduler.Name)
	}

	problems.Merge(o.checkSettings(scheduler, schedulers))
	return problems
}

func (o Origin) checkSettings(scheduler SchedulerInfo, schedulers SchedulerList) (problems Problems) {
	const notTaken = "Only %s has this setting. Leave it blank for %s."
	addresses := o.Settings.Addresses()
	switch url := o.Settings.URL; {
	case o.Kind == SourceAddress:
		if len(addresses) == 0 || len(addresses) > maxAddresses || slices.ContainsFunc(addresses, isNoAddress) {
			problems.Add("scheduler_url", "The scheduler's address must be like `https://%s.example.com:8090`, without a password or a query. "+
				"For failover, give up to %d, with commas between them.", scheduler.Kind, maxAddresses)
		}
	case url == "":
	case !scheduler.Relocatable:
		problems.Add("scheduler_url", notTaken, append(schedulers.Relocatable(), schedulers.Addressed()...).Names(), scheduler.Name)
	case isNoAddress(url):
		problems.Add("scheduler_url", "The scheduler's address must be like `http://%s.example.com:9080`, without a password or a query.", scheduler.Kind)
	}
	switch {
	case o.Settings.Namespace == "":
	case !scheduler.Relocatable:
		problems.Add("scheduler_namespace", notTaken, schedulers.Relocatable().Names(), scheduler.Name)
	default:
		problems.Check("scheduler_namespace", "The scheduler's namespace", CheckName(o.Settings.Namespace))
	}
	switch user := o.Settings.User; {
	case o.Kind == SourceAddress && (CheckText(user) != nil || !loginName.MatchString(user)):
		problems.Add("scheduler_user", "Give the user that Allot signs in to %s as, such as `allot` or `allot@EXAMPLE.COM`, without spaces.", scheduler.Name)
	case user != "" && scheduler.Connection != ThroughAddress:
		problems.Add("scheduler_user", notTaken, schedulers.Addressed().Names(), scheduler.Name)
	}
	return problems
}
