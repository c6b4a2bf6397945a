package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/domain/ledger"
	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

const (
	sweepsPerQueue = 200
	jobsPerSweep   = 5
	pastLength     = 365 * report.Day
)

// sweep is some jobs of one size that a user submitted together, and that ran side by side.
type sweep struct {
	job
	number                    int
	model                     string
	tenant                    domain.TenantPath
	submitted, started, ended time.Time
}

// past writes a year of a cluster straight into Allot's tables, since living through it would take hours.
type past struct {
	*domain.State
	domain.Interval
	pool *pgxpool.Pool
	// sweeps is in order of submission.
	sweeps []sweep
}

// fillHistory gives the cluster prices, and a year of job records with their ledger and usage. Allot must be stopped.
func (b *bench) fillHistory(ctx context.Context) (err error) {
	now := time.Now().UTC().Truncate(time.Minute)
	p := past{Interval: domain.Interval{From: now.Add(-pastLength).Truncate(report.Day), Until: now}}
	if p.State, err = b.setPrices(ctx, p.From); err != nil {
		return err
	}
	if p.pool, err = pgxpool.New(ctx, b.databaseURL); err != nil {
		return err
	}
	defer p.pool.Close()
	p.sweeps = b.size.sweeps(p.Plan, p.Interval)
	if err := b.store.RecordTerms(ctx, p.Cluster, ledger.TermsOf(p.State, true), p.From); err != nil {
		return err
	}
	group, filling := errgroup.WithContext(ctx)
	group.Go(func() error { return p.inBulk(filling, p.fillRecords, "job_parts", "ended_jobs") })
	group.Go(func() error { return p.inBulk(filling, p.fillLedger, "ledger_days") })
	group.Go(func() error { return p.inBulk(filling, p.fillUsage, "usage_lines") })
	if err := group.Wait(); err != nil {
		return err
	}
	if err := b.store.SettleLedger(ctx, p.Cluster); err != nil {
		return err
	}
	_, err = p.pool.Exec(ctx, "VACUUM ANALYZE job_parts, ended_jobs, ledger_days, ledger_steps, usage_series, usage_lines")
	return err
}

func (b *bench) setPrices(ctx context.Context, from time.Time) (*domain.State, error) {
	prices := domain.PriceList{domain.BillableCPU: 30_000, domain.BillableMemory: 4_000} // in millionths
	for i, model := range models {
		prices[domain.BillableModel(model)] = domain.Price(i+1) * 700_000
	}
	_, err := b.store.Change(ctx, db.Edit{
		Cluster: clusterName, By: domain.User{Name: "admin", Role: domain.RoleAdmin}, Summary: "Set prices",
		Apply: func(plan domain.Plan, _ *domain.State) error {
			plan.Billing.Currency, plan.Billing.Prices[plan.Calendar().Date(from)] = "EUR", prices
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	return b.store.State(ctx, clusterName)
}

// sweeps wait for up to two hours and run for up to three days. Each user has some in every pool.
func (s size) sweeps(plan domain.Plan, year domain.Interval) []sweep {
	random := rand.New(rand.NewPCG(1, 7))
	upTo := func(most time.Duration) time.Duration {
		return time.Duration(1+random.Int64N(int64(most/time.Minute))) * time.Minute
	}
	sweeps := make([]sweep, int(s)*sweepsPerQueue)
	for i := range sweeps {
		queue, pool := i%int(s), random.IntN(len(pools))
		w := sweep{number: i, model: models[pool], tenant: plan.PathOf(domain.QueueHolder(queueName(queue))), job: job{
			queue: queueName(queue), user: s.userName(queue, random.IntN(membersPerQueue)), pool: pools[pool],
			node:  nodeName(random.IntN(s.nodes()/len(pools))*len(pools) + pool),
			cards: 1 << random.IntN(3), cores: 2 + random.IntN(8), memoryGiB: 8 * (1 + random.IntN(5)),
		}}
		w.ended = year.Until.Add(-upTo(pastLength - 4*report.Day))
		w.started = w.ended.Add(-upTo(3 * report.Day))
		w.submitted = w.started.Add(-upTo(2 * time.Hour))
		sweeps[i] = w
	}
	slices.SortFunc(sweeps, func(a, b sweep) int { return a.submitted.Compare(b.submitted) })
	return sweeps
}

func (w sweep) requests() domain.Amounts {
	return domain.Amounts{
		domain.GPU: domain.Amount(w.cards), domain.CPU: domain.Amount(w.cores) * domain.Core, domain.Memory: domain.Amount(w.memoryGiB) * domain.GiB,
	}
}

// part is the record of one of a sweep's jobs. One in ten failed.
func (p past) part(w sweep, i int) (part journal.Part) {
	name, namespace, requests := fmt.Sprintf("sweep-%06d-%d", w.number, i), owned.Namespace(w.user), w.requests()
	exit := domain.Exit{At: w.ended, Outcome: domain.Succeeded, Job: domain.Job{
		ID: namespace + "/" + name, Namespace: namespace, Name: name, Kind: "Job", Queue: w.queue, User: w.user,
		Requests: requests, Pod: requests, Pods: 1, Submitted: w.submitted, Started: w.started,
		Charged: map[string]domain.Amounts{w.pool: requests}, Placed: []domain.Placed{{Node: w.node, Pool: w.pool, Pods: 1, Requests: requests}},
	}}
	if i == 0 && w.started.Minute()%2 == 0 {
		exit.Outcome, exit.Reason = domain.Failed, "It exited with code 1."
	}
	part.Leave(p.State, exit)
	return part
}

func (p past) fillRecords(ctx context.Context) error {
	return each(ctx, slices.Collect(slices.Chunk(p.sweeps, 1000)), func(ctx context.Context, sweeps []sweep) error {
		var parts, ended [][]any
		for _, w := range sweeps {
			for i := range jobsPerSweep {
				part := p.part(w, i)
				key, j := part.Job.Key(), part.Job
				summary := journal.Record{Key: key, Parts: []journal.Part{part}}.Summary(time.Time{})
				words := strings.ToLower(strings.Join([]string{j.Name, j.ID, j.User, j.Kind, j.Namespace, part.End.Reason}, "\n"))
				parts = append(parts, []any{p.Cluster.ID, key, key, key, w.submitted, w.ended, part, true})
				ended = append(ended, []any{p.Cluster.ID, key, w.ended, string(w.tenant), w.queue, w.user, "", string(part.End.Outcome), false, words, summary})
			}
		}
		return errors.Join(
			p.copy(ctx, "job_parts", "cluster_id key record family submitted ended part booked", parts),
			p.copy(ctx, "ended_jobs", "cluster_id record ended tenant_path queue user_name team outcome evicted words summary", ended),
		)
	})
}

func (p past) copy(ctx context.Context, table, columns string, rows [][]any) error {
	if _, err := p.pool.CopyFrom(ctx, pgx.Identifier{table}, strings.Fields(columns), pgx.CopyFromRows(rows)); err != nil {
		return fmt.Errorf("fill %s: %w", table, err)
	}
	return nil
}

// inBulk fills some tables without their keys and indexes, which are far quicker to build afterwards.
func (p past) inBulk(ctx context.Context, fill func(context.Context) error, tables ...string) error {
	var drop, restore string
	err := p.pool.QueryRow(ctx, `SELECT string_agg(undo, ';'), string_agg(redo, ';') FROM (
		SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS undo,
			format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS redo
		FROM pg_constraint WHERE conrelid = ANY($1::text[]::regclass[]) AND contype = 'p'
		UNION ALL
		SELECT format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
		FROM pg_index WHERE indrelid = ANY($1::text[]::regclass[]) AND NOT indisprimary
		UNION ALL
		SELECT format('ALTER TABLE %s DISABLE TRIGGER ALL', name), format('ALTER TABLE %s ENABLE TRIGGER ALL', name) FROM unnest($1::text[]) name
	) steps`, tables).Scan(&drop, &restore)
	if err != nil {
		return err
	}
	if _, err := p.pool.Exec(ctx, drop); err != nil {
		return err
	}
	if err := fill(ctx); err != nil {
		return err
	}
	_, err = p.pool.Exec(ctx, "SET LOCAL maintenance_work_mem = '256MB';"+restore)
	return err
}
