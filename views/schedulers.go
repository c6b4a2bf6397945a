package views

import (
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/textfile"
)

// The form for a cluster speaks of every scheduler, since none is chosen yet.

func schedulerOptions() (choices []option) {
	for _, s := range schedulers.All() {
		choices = append(choices, option{value: string(s.Kind), label: s.Name})
	}
	return choices
}

func schedulerNamespaceHint() string {
	usual := func(s domain.SchedulerInfo) string { return domain.Quote(string(s.Kind)) }
	return "If it is not " + schedulers.All().Relocatable().Either(usual) + "."
}

func isAddressed(kind string) bool {
	return schedulers.All().Get(domain.SchedulerKind(kind)).Connection == domain.ThroughAddress
}

func addressHint() (hint string) {
	for _, s := range schedulers.All().Addressed() {
		hint += "For " + s.Name + ", in place of a kubeconfig: " + schedulers.Dialect(s.Kind).Help().Address + " "
	}
	return hint + "For " + schedulers.All().Relocatable().Names() + ", its REST API, if that is not to be reached through Kubernetes."
}

func loginHint() string {
	return schedulers.All().Addressed().Either(func(s domain.SchedulerInfo) string { return schedulers.Dialect(s.Kind).Help().User })
}

func kubeconfigHint() string {
	hint := "A self-contained file, as `kubectl config view --minify --flatten` writes it. It is stored encrypted and never shown again. For one that runs a command, "
	for _, s := range schedulers.All() {
		if s.Connection == domain.ThroughCommands {
			hint += "and for " + s.Name + ", "
		}
	}
	return hint + "use `allot cluster add`."
}

func nodeListHint() string {
	hint := "What `kubectl get nodes -o json` or `-o yaml` writes"
	for _, s := range schedulers.All() {
		if own := schedulers.Dialect(s.Kind).Help().NodeList; own != "" {
			hint += "; for " + s.Name + ", " + own
		}
	}
	return hint + ". Up to " + number(domain.MaxNodes) + " nodes in " + number(textfile.MaxSize>>20) + " MiB."
}
