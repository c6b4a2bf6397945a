package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
)

func TestPricesAreExactAndMakeAStatement(t *testing.T) {
	s := newTeams(t)
	admin, month := s.as("admin"), domain.Calendar{}.Date(time.Now()).FirstOfMonth().Plus(-1, 0)
	prices := "/clusters/lab/prices/" + string(month)
	admin.get("/clusters/lab/statement").want(http.StatusNotFound)
	admin.put("/clusters/lab/time-zone", `{"time_zone": "Berlin"}`).wantProblem("body.time_zone", "IANA")
	admin.put("/clusters/lab/time-zone", `{"time_zone": "Europe/Berlin"}`).ok()
	admin.put(prices, `{"prices": {"gpu": 1}}`).wantProblem("body.currency", "three capital letters")
	admin.put(prices, `{"currency": "EUR", "prices": {"nvidia.com/gpu": 1}}`).wantProblem("body.prices.nvidia.com/gpu", "cannot have a price")
	admin.put(prices, `{"currency": "EUR", "prices": {"gpu": null}}`).wantProblem("body.prices.gpu", "must be a plain number")
	admin.put(prices, `{"currency": "EUR", "prices": {"gpu": 999999999.000001, "cpu": "0"}}`).ok()
	admin.get("/clusters/lab/prices").ok().has("prices."+string(month)+".gpu", `"999999999.000001"`)
	admin.put(prices, `{"prices": {"gpu": 0.1}}`, "If-Match", `"old"`).want(http.StatusPreconditionFailed)
	admin.put(prices, `{"prices": {"gpu": 0.1}}`).ok()

	s.goLive()
	job := running("a", "ours", "ann", 1)
	job.Submitted, job.Started = month.Plus(0, 5).Time(), month.Plus(0, 5).Time()
	require.NoError(t, s.store.RecordExits(t.Context(), s.state(), []domain.Exit{{Job: job, At: job.Started.Add(3 * time.Hour), Outcome: domain.Succeeded}}))
	query := "?month=" + ledger.MonthName(month)
	s.as("ann").get("/clusters/lab/statement"+query).ok().has("total.cost.total", `"0.30"`, "rows.0.gpu_hours.borrowed", `"3.00"`, "time_zone", `"Europe/Berlin"`)
	s.as("ann").get("/clusters/lab/statement"+query+"&by=user").wantProblem("query.by", "Only admins")
	s.as("bob").get("/clusters/lab/statement"+query).ok().has("rows", `[]`)

	admin.delete(prices).ok()
	assert.Empty(t, s.state().Plan.Billed().Prices)
	admin.delete(prices).want(http.StatusNotFound)
}
