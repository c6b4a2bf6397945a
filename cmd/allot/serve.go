package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/internal/demo"
	"github.com/allot-project/allot/internal/httpd"
	"github.com/allot-project/allot/internal/worker"
	"github.com/allot-project/allot/web"
)

type serveCommand struct {
	Network       networkFlags `embed:""`
	Storage       storageFlags `embed:""`
	Metrics       metricsFlags `embed:""`
	SignOn        signOnFlags  `embed:"" prefix:"oidc-" group:"Single sign-on"`
	LogRequests   bool         `help:"Log a line for each request."`
	AdminPassword string       `placeholder:"PASSWORD" help:"Password of the user admin, whom the first start creates. Without one, a random password is printed once."`
	Demo          bool         `help:"Load a simulated cluster with tenants, queues, users and jobs, and print the logins."`
	DemoStill     bool         `help:"With --demo, keep a demo that has not run yet for planning only, without jobs."`

	CardInterval time.Duration `default:"1m" placeholder:"DURATION" help:"How often each cluster's Prometheus is read, from 1s to 5m. Default: ${default}"`
}

func (c serveCommand) Run(ctx context.Context, log *slog.Logger) error {
	if c.CardInterval < time.Second || c.CardInterval > 5*time.Minute {
		return errors.New("--card-interval must be from 1s to 5m")
	}
	go boundGarbage(ctx)
	// Take the ports first: that is the likeliest thing to fail, and a first start prints its password only once.
	console, err := c.Network.console(ctx, log)
	if err != nil {
		return err
	}
	defer console.close()
	scrapes, err := c.Metrics.endpoint(ctx, log)
	if err != nil {
		return err
	}
	defer scrapes.close()

	return c.Storage.with(ctx, log, func(s storage) error {
		if err := c.prepare(ctx, s); err != nil {
			return err
		}
		fmt.Printf("\nAllot is ready at %s (Ctrl-C stops it)\n\n", console.url())
		return c.serve(ctx, log, s, console, scrapes)
	})
}

// prepare creates the first admin and the demo, and prints the logins that nobody could know otherwise.
func (c serveCommand) prepare(ctx context.Context, s storage) error {
	password := cmp.Or(c.AdminPassword, rand.Text())
	if c.Demo {
		password = cmp.Or(c.AdminPassword, demo.Password(s.key, db.FirstAdmin))
	}
	created, err := s.store.CreateFirstAdmin(ctx, password)
	if err != nil {
		return err
	}
	if !c.Demo {
		if created && c.AdminPassword == "" {
			fmt.Printf("\nSign in as %s with the password %s\nIt is shown only this once.\n", db.FirstAdmin, password)
		}
		return nil
	}

	logins, err := demo.Load(ctx, s.store, s.key)
	if err == nil && !c.DemoStill {
		err = demo.Enliven(ctx, s.store)
	}
	if err != nil {
		return fmt.Errorf("load the demo: %w", err)
	}
	fmt.Printf("\n%-14s %-18s %s\n", "USER", "PASSWORD", "ROLE")
	for _, login := range logins {
		fmt.Printf("%-14s %-18s %s\n", login.User, cmp.Or(login.Password, "(your own)"), login.Role)
	}
	return nil
}

// serve runs the console and the worker until ctx ends or one of them fails.
func (c serveCommand) serve(ctx context.Context, log *slog.Logger, s storage, console, scrapes endpoint) error {
	clusters := demo.NewSimulator(s.store)
	site := web.Config{Store: s.store, Key: s.key, Log: log, SignOn: c.SignOn.config(), Control: clusters.Control}
	work := worker.Worker{Store: s.store, Connect: clusters.Connect, Control: clusters.Control, CardInterval: c.CardInterval, Log: log}

	if site.SignOn != nil {
		work.GroupLifetime = site.SignOn.Rules.GroupLifetime
	}
	site.Proxies = c.Network.TrustedProxies
	if c.LogRequests {
		site.Observers = append(site.Observers, httpd.LogRequests(log))
	}
	c.Metrics.measure(&site, &work, &scrapes)
	console.Handler = web.New(site)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return console.Serve(ctx, console.listener) })
	if scrapes.taken() {
		group.Go(func() error { return scrapes.Serve(ctx, scrapes.listener) })
	}
	group.Go(func() error {
		work.Run(ctx)
		return nil
	})
	group.Go(func() error {
		logFaults(ctx, log, s.store)
		return nil
	})
	log.Info("serving", "url", console.url(), "version", version())
	<-ctx.Done()
	log.Info("stopping")
	return group.Wait()
}
