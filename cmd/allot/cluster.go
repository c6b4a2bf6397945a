package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os/user"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/cluster/slurm"
	"github.com/allot-project/allot/internal/cluster/yarn"
)

type clusterAddCommand struct {
	Name               string            `arg:"" help:"Name of the cluster: digits, lowercase letters and hyphens."`
	Kubeconfig         string            `xor:"source" required:"" type:"existingfile" placeholder:"FILE" help:"Use this file's current context. Files that it names are read now; a command that it names is run by the server."`
	InCluster          bool              `xor:"source" required:"" help:"Use the service account of the pod that the server runs in."`
	SlurmConf          string            `xor:"source" required:"" type:"existingfile" placeholder:"FILE" help:"Have the server run Slurm's commands, with this slurm.conf."`
	ResourceManager    string            `xor:"source" required:"" placeholder:"URL" help:"Connect to YARN at this address. Give a failover pair with a comma."`
	SchedulerUser      string            `placeholder:"NAME" help:"The user, or Kerberos principal, that Allot signs in to YARN as."`
	SchedulerCA        []byte            `name:"scheduler-ca" type:"filecontent" placeholder:"FILE" help:"Certificates in PEM to trust for YARN's address."`
	Keytab             []byte            `type:"filecontent" placeholder:"FILE" help:"That principal's keytab, for Kerberos."`
	Krb5Conf           []byte            `name:"krb5-conf" type:"filecontent" placeholder:"FILE" help:"The krb5.conf that goes with the keytab."`
	Scheduler          string            `placeholder:"NAME" help:"${live_schedulers}. A new Kubernetes cluster gets ${default_scheduler}."`
	SchedulerURL       string            `name:"scheduler-url" placeholder:"URL" help:"${relocatable_names}'s REST API, if it is not to be reached through the API server."`
	SchedulerNamespace string            `placeholder:"NAME" help:"The namespace of ${relocatable_names}, if it is not ${relocatable_kinds}."`
	UserPrefix         *string           `placeholder:"TEXT" help:"What the cluster puts before a user's name, such as oidc:."`
	GroupPrefix        *string           `placeholder:"TEXT" help:"What the cluster puts before a group's name."`
	UserName           map[string]string `env:"-" mapsep:"none" placeholder:"USER=NAME" help:"The whole name on the cluster of a user who goes by another there. It can be repeated."`
	Replace            bool              `env:"-" help:"Replace the credentials of a cluster that exists, and keep its plan."`
	Storage            storageFlags      `embed:""`
}

func (c clusterAddCommand) origin() (origin domain.Origin, err error) {
	origin.Settings = domain.SchedulerSettings{URL: c.SchedulerURL, Namespace: c.SchedulerNamespace, User: c.SchedulerUser, ConfigFile: c.SlurmConf}
	origin.Login = domain.Login{CA: c.SchedulerCA, Keytab: c.Keytab, KerberosConfig: c.Krb5Conf}
	origin.Identity = c.editIdentity
	switch {
	case c.ResourceManager != "":
		origin.Kind, origin.Scheduler, origin.Settings.URL = domain.SourceAddress, yarn.Kind, c.ResourceManager
	case origin.Login.Given():
		return origin, errors.New("--scheduler-ca, --keytab and --krb5-conf need --resource-manager")
	case c.InCluster:
		origin.Kind = domain.SourceInCluster
	case c.SlurmConf != "":
		origin.Kind, origin.Scheduler = domain.SourceCommands, slurm.Kind
	default:
		origin.Kind = domain.SourceKubeconfig
		if origin.Kubeconfig, err = kube.LoadKubeconfig(c.Kubeconfig); err != nil {
			return origin, err
		}
	}
	if c.Scheduler != "" {
		if origin.Scheduler, err = schedulers.All().Parse(c.Scheduler); err != nil {
			return origin, fmt.Errorf("--scheduler %w", err)
		}
	}
	if origin.Kind == domain.SourceAddress {
		return origin, schedulers.Check(origin).Err()
	}
	return origin, nil
}

// editIdentity keeps what the flags leave out.
func (c clusterAddCommand) editIdentity(id *domain.ClusterIdentity) error {
	id.UserPrefix, id.GroupPrefix = *cmp.Or(c.UserPrefix, &id.UserPrefix), *cmp.Or(c.GroupPrefix, &id.GroupPrefix)
	maps.Copy(id.Names, c.UserName)
	return nil
}

func (c clusterAddCommand) Run(ctx context.Context, log *slog.Logger) error {
	origin, err := c.origin()
	if err != nil {
		return err
	}
	return c.Storage.besideServer(ctx, log, func(s storage) error {
		save := s.store.CreateCluster
		if c.Replace {
			save = s.store.SetOrigin
		}
		if err := save(event.WithActor(ctx, commandLine()), c.Name, origin); err != nil {
			return err
		}
		fmt.Printf("Saved cluster %s. Allot only reads from it until you switch enforcement on in the console.\n", c.Name)
		return nil
	})
}

// commandLine is who the audit log says ran a command: an account of the operating system, not one of Allot's.
func commandLine() event.Actor {
	actor := event.Actor{Name: "(system account)", Source: "command line"}
	if account, err := user.Current(); err == nil {
		actor.Name = account.Username + " " + actor.Name
	}
	return actor
}
