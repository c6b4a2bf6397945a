// Package yarn manages YARN's Capacity Scheduler through the ResourceManager's REST API,
// and reads and writes its configuration as a file.
package yarn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/cluster"
)

// Kind names YARN in flags, files and the database.
const Kind domain.SchedulerKind = "yarn"

// Dialect is what Allot knows about YARN.
type Dialect struct{}

var _ cluster.Dialect = Dialect{}

// Info declares how YARN is reached and how it behaves.
func (Dialect) Info() domain.SchedulerInfo {
	return domain.SchedulerInfo{
		Kind: Kind, Name: "YARN", Connection: domain.ThroughAddress,
		WholeCores: true, Limits: limits{},
	}
}

// Help speaks of the ResourceManager and its file.
func (Dialect) Help() cluster.Help {
	return cluster.Help{
		NodeList:    "the reply of `/ws/v1/cluster/nodes`",
		Selector:    "Such as `yarn.io/partition=gpu` for the node label `gpu`.",
		Address:     "the ResourceManager's, such as `https://rm1.example.com:8090`, or both of a failover pair with a comma.",
		User:        "One that `yarn.admin.acl` lists. With a keytab, it is a principal such as `allot@EXAMPLE.COM`.",
		Enforcement: "Allot writes the plan as the Capacity Scheduler's tree of queues, which YARN enforces, also while Allot is stopped.",
		Uninstall:   "The queues and settings that YARN had before Allot first wrote to it come back.",
		Install:     "Put the download in place of `capacity-scheduler.xml`, and run `yarn rmadmin -refreshQueues`.",
	}
}

// Connect prepares to call the ResourceManager at the origin's address.
func (Dialect) Connect(name string, origin domain.Origin, _ domain.SchedulerList) (cluster.Source, cluster.Scheduler, error) {
	rm, err := newManager(origin)
	if err != nil {
		return nil, nil, err
	}
	return newSource(rm), newScheduler(rm, name), nil
}

// ManifestFile is the file that the ResourceManager reads.
func (Dialect) ManifestFile() cluster.FileKind {
	return cluster.FileKind{Name: "capacity-scheduler.xml", MediaType: "application/xml"}
}

// SampleJob returns a command that runs a program in one container.
func (Dialect) SampleJob(state *domain.State, queue, _ string) (string, error) {
	resources := "memory-mb=1024,vcores=1"
	if allotments := state.PreferredAllotments(queue); len(allotments) > 0 && allotments[0].Figures.Of(domain.GPU).Reachable > 0 {
		resources += "," + resourceName(state.Plan, domain.GPU) + "=1"
	}
	return fmt.Sprintf(`jar=$(echo "$HADOOP_HOME"/share/hadoop/yarn/hadoop-yarn-applications-distributedshell-*.jar)
yarn jar "$jar" -jar "$jar" -queue %s \
  -container_resources %s -shell_command hostname
`, pathOf(state.Plan, domain.QueueHolder(queue)), resources), nil
}

// Forecast counts on no preemption, which YARN has off by default.
func (Dialect) Forecast(state *domain.State) explain.Forecast {
	return cluster.PlainForecast{State: state, Address: func(queue, pool string) explain.Route {
		route := explain.Route{Queue: pathOf(state.Plan, domain.QueueHolder(queue))}
		if label := labelOf(state.Plan, pool); label != "" {
			route.Selector = "-node_label_expression " + label
		}
		return route
	}}
}

// pathOf reads as "root.analytics.data_science".
func pathOf(plan domain.Plan, h domain.Holder) string {
	parts := []string{nameOf(plan, h)}
	for tenant := range plan.Ancestors(h) {
		parts = append(parts, nameOf(plan, domain.TenantHolder(tenant)))
	}
	slices.Reverse(parts)
	return strings.Join(parts, ".")
}
