version: "2"
sql:
  - engine: postgresql
    schema: migrations
    queries: db/queries
    gen:
      go:
        package: query
        out: db/internal/query
        sql_package: pgx/v5
        omit_unused_structs: true
        overrides:
          - { db_type: timestamptz, go_type: time.Time }
          - { db_type: timestamptz, nullable: true, go_type: { type: Time, import: time, pointer: true } }
          - { column: users.role, go_type: github.com/allot-project/allot/domain.Role }
          - { column: clusters.source, go_type: github.com/allot-project/allot/domain.SourceKind }
          - { column: clusters.scheduler, go_type: github.com/allot-project/allot/domain.SchedulerKind }
          - { column: clusters.scheduler_settings, go_type: github.com/allot-project/allot/domain.SchedulerSettings }
          - { column: clusters.identity, go_type: github.com/allot-project/allot/domain.ClusterIdentity }
          - { column: clusters.components, go_type: { import: github.com/allot-project/allot/domain, type: Component, slice: true } }
          - { column: clusters.apply_report, go_type: github.com/allot-project/allot/domain.ApplyReport }
          - { column: revisions.plan, go_type: { import: github.com/allot-project/allot/domain, type: Plan, pointer: true } }
          - { column: revisions.delta, go_type: github.com/allot-project/allot/domain.Delta }
          - { column: revisions.overlay, go_type: github.com/allot-project/allot/domain/timed.Overlay }
          - { column: kept_policies.policy, go_type: github.com/allot-project/allot/domain.UserPolicy }
          - { column: revisions.undo, go_type: github.com/allot-project/allot/domain/attached.Undo }
          - { column: recent_uses.recent, go_type: github.com/allot-project/allot/domain.RecentUse }
          - { column: nodes.node, go_type: github.com/allot-project/allot/domain.Node }
          - { column: jobs.job, go_type: github.com/allot-project/allot/domain.Job }
          - { column: job_parts.part, go_type: github.com/allot-project/allot/domain/journal.Part }
          - { column: ended_jobs.summary, go_type: github.com/allot-project/allot/domain/journal.Summary }
          - { column: ledger_terms.terms, go_type: github.com/allot-project/allot/domain/ledger.Terms }
          - { column: statements.statement, go_type: github.com/allot-project/allot/domain/ledger.Statement }
          - { column: budget_alerts.told, go_type: github.com/allot-project/allot/domain/budget.Told }
          - { column: replays.question, go_type: github.com/allot-project/allot/domain/whatif.Question }
          - { column: replays.plan, go_type: github.com/allot-project/allot/domain.Plan }
          - { column: replays.state, go_type: github.com/allot-project/allot/domain/whatif.State }
          - { column: replays.answer, go_type: github.com/allot-project/allot/domain/whatif.Comparison }
          - { column: usage_clocks.eras, go_type: { import: github.com/allot-project/allot/domain/report, type: Era, slice: true } }
          - { column: seats.holder_kind, go_type: github.com/allot-project/allot/domain.HolderKind }
          - { column: prometheus_sources.source, go_type: github.com/allot-project/allot/domain/idle.Source }
          - { column: card_reads.read, go_type: github.com/allot-project/allot/domain/idle.Read }
          - { column: card_watches.watch, go_type: github.com/allot-project/allot/domain/idle.Watch }
          - { column: node_cards.cards, go_type: { import: github.com/allot-project/allot/domain/idle, type: CardUse, slice: true } }
