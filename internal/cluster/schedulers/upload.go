package schedulers

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/textfile"
)

// Upload is what an admin sends to add a cluster, or to change where it is.
type Upload struct {
	Scheduler string
	// URL, Namespace and User are those of domain.SchedulerSettings.
	URL, Namespace, User string
	// A file that was not sent is nil.
	Nodes, Kubeconfig []byte
	Login             domain.Login
}

// Replaces reports whether the upload has a file, or a setting that differs from the present origin's.
func (u Upload) Replaces(present domain.Origin) bool {
	return u.Nodes != nil || u.Kubeconfig != nil || u.Login.Given() ||
		u.URL != present.Settings.URL || u.Namespace != present.Settings.Namespace || u.User != present.Settings.User ||
		u.Scheduler != "" && !strings.EqualFold(u.Scheduler, string(present.Scheduler))
}

// Origin reads the upload. What it leaves out stays as in the present origin,
// which is the zero value for a new cluster.
func (u Upload) Origin(present domain.Origin) (origin domain.Origin, problems domain.Problems) {
	kind, err := All().Parse(cmp.Or(u.Scheduler, string(present.Scheduler), string(All().Default().Kind)))
	if !problems.Check("scheduler", "Scheduler", err) {
		return origin, problems
	}
	origin = domain.Origin{Scheduler: kind, Settings: domain.SchedulerSettings{URL: u.URL, Namespace: u.Namespace, User: u.User}}
	if present.Kind == domain.SourceAddress && (u.Nodes != nil || u.Kubeconfig != nil) && origin.Settings == present.Settings {
		origin.Settings = domain.SchedulerSettings{} // they were only left standing in the form
	}
	addressed := All().Get(kind).Connection == domain.ThroughAddress

	field := "nodes"
	switch {
	case u.Nodes != nil && u.Kubeconfig != nil:
		problems.Add(field, "Give a kubeconfig or a node list, not both.")
	case u.Nodes != nil && addressed && origin.Settings.URL != "":
		problems.Add(field, "Give an address or a node list, not both.")
	case u.Login.Given() && (!addressed || u.Nodes != nil):
		problems.Add("scheduler", "A certificate, a keytab and a krb5.conf are only for connecting to %s.", All().Addressed().Names())
	case u.Kubeconfig != nil:
		field, origin.Kind = "kubeconfig", domain.SourceKubeconfig
		origin.Kubeconfig, err = kube.CheckKubeconfig(u.Kubeconfig)
	case u.Nodes != nil:
		origin.Kind = domain.SourceFile
		origin.Inventory, err = Dialect(kind).ReadNodes(textfile.File{Content: u.Nodes})
	case addressed && (u.Replaces(present) || present.Kind != domain.SourceAddress):
		origin.Kind, origin.Login = domain.SourceAddress, u.loginOver(present)
		if u.Login.Keytab == nil && origin.Login.Keytab != nil && u.leadsElsewhere(present) {
			origin.Login.Keytab, origin.Login.KerberosConfig = nil, nil
			problems.Add("keytab", "The stored keytab is not used with a new address or krb5.conf. Choose the keytab again.")
		}
	case u.Replaces(present) && present.Kind != "" && present.Kind != domain.SourceFile:
		origin.Kind, origin.Kubeconfig, origin.Settings.ConfigFile = present.Kind, present.Kubeconfig, present.Settings.ConfigFile
	case addressed:
		problems.Add("scheduler_url", "Change the address or the user, or choose a file.")
	default:
		problems.Add(field, "Choose a file: a kubeconfig to connect, or a node list to plan.")
	}
	if err != nil {
		cause := strings.TrimSuffix(err.Error(), ".")
		problems.Add(field, "%s%s.", strings.ToUpper(cause[:1]), cause[1:])
	}
	if origin.Kind != "" {
		problems.Merge(Check(origin))
	}
	return origin, problems
}

// loginOver keeps the stored files that were not sent again, but a keytab only for the same user.
func (u Upload) loginOver(present domain.Origin) domain.Login {
	login := u.Login
	if login.CA == nil {
		login.CA = present.Login.CA
	}
	if login.Keytab == nil && u.User == present.Settings.User {
		login.Keytab = present.Login.Keytab
	}
	if login.KerberosConfig == nil && len(login.Keytab) > 0 {
		login.KerberosConfig = present.Login.KerberosConfig
	}
	return login
}

// leadsElsewhere reports whether the upload names a server that the present origin does not sign in to.
func (u Upload) leadsElsewhere(present domain.Origin) bool {
	isNew := func(address string) bool { return !slices.Contains(present.Settings.Addresses(), address) }
	return slices.ContainsFunc(domain.SchedulerSettings{URL: u.URL}.Addresses(), isNew) ||
		u.Login.KerberosConfig != nil && !bytes.Equal(u.Login.KerberosConfig, present.Login.KerberosConfig)
}

// Check returns what is wrong with an origin, its files included.
func Check(origin domain.Origin) domain.Problems {
	problems := origin.Check(All())
	if checker, checks := Dialect(origin.Scheduler).(cluster.LoginChecker); checks && origin.Kind == domain.SourceAddress {
		problems.Merge(checker.CheckLogin(origin))
	}
	return problems
}
