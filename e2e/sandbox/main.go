// Sandbox runs Allot on a real Kubernetes control plane with real Kueue,
// simulated GPU nodes, a trickle of jobs and two teams' own namespaces, until it is interrupted.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/kubedriver"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, welcome)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
}

// run calls ready once jobs can be submitted, and stops everything when ctx ends.
func run(ctx context.Context, ready func(*allottest.Server, *controlplane.ControlPlane)) (err error) {
	fmt.Println("Starting Kubernetes and Kueue. The first time, building Kueue takes several minutes.")
	cp, err := controlplane.Start(ctx, controlplane.OwnAccounts, controlplane.MutatingPolicies)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cp.Stop()) }()
	if err := startCluster(ctx, cp); err != nil {
		return err
	}

	fmt.Println("Starting Allot.")
	server, err := allottest.Start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	if err := setUp(ctx, server, cp); err != nil {
		return err
	}

	if err := startServers(ctx, cp); err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return trickle(ctx, cp) })
	group.Go(func() error { return runPipelines(ctx, cp) })
	ready(server, cp)
	return group.Wait()
}

func startCluster(ctx context.Context, cp *controlplane.ControlPlane) error {
	if err := cp.StartKueue(ctx, controlplane.KueueHAMiSettings, controlplane.BuiltInIntegrations...); err != nil {
		return err
	}
	return errors.Join(
		cp.CreateNodes(ctx, nodes()...),
		kubedriver.ServeLogs(ctx, cp.Client),
		cp.ApplySubmitterPolicy(ctx),
		addTeams(ctx, cp),
		kubedriver.RunPods(ctx, cp, append([]string{"ttl-after-finished-controller", "namespace-controller"}, controlplane.WorkloadControllers...)...),
	)
}

func welcome(server *allottest.Server, cp *controlplane.ControlPlane) {
	fmt.Printf(`
The sandbox is ready.

  Console   %s%s
  Admin     %s, with the password %s
  Users     %s, with the same password
  kubectl   export KUBECONFIG=%s
            and add --as USER to act as a user

The queue nlp charges the namespace team-nlp, where a notebook, a model server and a pipeline name no queue.
The namespace robotics holds a GPU that no quota covers yet. docs/getting-started.md has a tour that starts there.
Pods only pretend to run, for as long as their sleep command says. Ctrl-C ends it all, and keeps nothing.
`, server.URL, clusterPath, allottest.AdminName, allottest.AdminPassword, strings.Join(users, ", "), cp.KubeconfigPath())
}
