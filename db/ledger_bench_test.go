package db_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
	"github.com/allot-project/allot/internal/scenario"
)

// BenchmarkStatement reads an open month in which 5,000 users of 1,000 queues held GPUs, cores and memory on every day.
// The number of jobs behind that makes no difference.
func BenchmarkStatement(b *testing.B) {
	books := newBooks(b)
	books.edit(gpuPrice(books.month, "2"))
	books.settle()
	books.exec(`INSERT INTO ledger_days SELECT cluster_id, to_char($1::timestamptz + d * interval '24 hours', 'YYYY-MM-DD'), 'root/t' || u % 100 || '/',
		'q' || u % 1000, 'u' || u, billable, 1e10, 1e9, 0
		FROM ledgers, generate_series(0, 27) d, generate_series(1, 5000) u, unnest('{gpu/H100,cpu,memory}'::text[]) billable`, books.start.Add(12*time.Hour))
	books.exec(`ANALYZE`)
	state := books.state()
	admin := domain.NewAccess(domain.User{Role: domain.RoleAdmin}, state.Plan)
	read := func(b *testing.B) {
		s := scenario.Must(books.store.Statement(b.Context(), state, books.month, time.Now()))
		require.Len(b, s.View(admin, ledger.Ask{By: ledger.ByQueue}).Rows, 1001) // with the idle reserve of the queue a
	}
	b.Run("first of the hour", func(b *testing.B) {
		for b.Loop() {
			books.exec(`UPDATE ledgers SET edition = edition + 1`)
			read(b)
		}
	})
	b.Run("again", func(b *testing.B) {
		for b.Loop() {
			read(b)
		}
	})
}
