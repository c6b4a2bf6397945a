package api

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
)

func (r registry) costs() {
	const pricesPath = clusterPath + "/prices/{from}"
	r = r.under("Costs")
	add(r, operation{who: signedIn, route: "GET " + clusterPath + "/time-zone", id: "get-time-zone", summary: "Get the cluster's time zone"}, getZone)
	add(r, operation{who: admins, route: "PUT " + clusterPath + "/time-zone", id: "set-time-zone", summary: "Set the cluster's time zone"}, setZone)
	add(r, operation{who: admins, route: "GET " + clusterPath + "/prices", id: "get-prices", summary: "Get the prices of all dates"}, getPrices)
	add(r, operation{
		who: admins, route: "PUT " + pricesPath, id: "set-prices", summary: "Set the prices that begin on a date",
		description: "A date in a closed month changes only the months that are open, and the answer warns of that.",
	}, setPrices)
	add(r, operation{who: admins, route: "DELETE " + pricesPath, id: "delete-prices", summary: "Delete the prices that begin on a date"}, deletePrices)
	add(r, operation{
		who: signedIn, route: "GET " + clusterPath + "/statement", id: "get-statement", summary: "Get a month's statement",
		description: "A tenant admin gets their tenants' lines, and a sub-user their own. Figures are exact decimals, as text.",
	}, getStatement)
	add(r, operation{
		who: signedIn, route: "GET " + clusterPath + "/statement.csv", id: "download-statement", summary: "Download a statement as CSV", file: "text/csv",
	}, downloadStatement)
}

// TimeZone is what days, months and the ends of grants follow.
type TimeZone struct {
	TimeZone string `json:"time_zone" minLength:"1" doc:"An IANA name, such as Europe/Berlin or UTC."`
}

func getZone(c *call, _ *none) (*tagged[TimeZone], error) {
	return &tagged[TimeZone]{etag(c.Plan.Version(domain.ZoneChange{}.Part())), TimeZone{c.Plan.Calendar().String()}}, nil
}

func setZone(c *call, in *patch[TimeZone]) (*changed, error) {
	return replaced(c.save(in.Editing, domain.ZoneChange{Zone: domain.TidyText(in.Body.TimeZone)}, reader{}, in.expect, renamed{}.locate))
}

// replaced is for a setting that is there to be read even before it is first saved.
func replaced(out *changed, err error) (*changed, error) {
	if err == nil {
		out.Status, out.Location = http.StatusOK, ""
	}
	return out, err
}

// PriceList has a price for an hour of each item: gpu/MODEL, gpu for all other cards, cpu, memory (a GiB), or another accelerator.
type PriceList map[domain.Billable]Quantity

// Prices is the prices of all dates.
type Prices struct {
	Currency  domain.Currency           `json:"currency,omitempty"`
	Prices    map[domain.Date]PriceList `json:"prices" doc:"By the date from which they hold, then by item."`
	Items     []domain.Billable         `json:"items" doc:"All that the nodes offer, or that has a price."`
	FirstOpen domain.Date               `json:"first_open_day,omitempty" doc:"The months before it have closed."`
}

func getPrices(c *call, _ *none) (*tagged[Prices], error) {
	months, err := c.App.StatementMonths(c.ctx(), c.Scope)
	billing := c.Plan.Billed()
	shown := Prices{billing.Currency, map[domain.Date]PriceList{}, c.Billables(), months.FirstOpen}
	for from, list := range billing.Prices {
		shown.Prices[from] = PriceList{}
		for b, price := range list {
			shown.Prices[from][b] = Quantity(price.String())
		}
	}
	return &tagged[Prices]{etag(c.Plan.Version(domain.PricesChange{}.Part())), shown}, err
}

// DatedPrices replaces the prices of one date.
type DatedPrices struct {
	Currency Optional[string] `json:"currency,omitzero" doc:"Of the prices of all dates. The first prices need one."`
	Prices   PriceList        `json:"prices" minProperties:"1" doc:"For an hour of gpu/MODEL, gpu (all other cards), cpu, memory (a GiB), or another accelerator."`
}

func setPrices(c *call, in *patch[DatedPrices]) (*changed, error) {
	from, err := domain.ParseDate(c.param("from"))
	if err != nil {
		return nil, invalid("path.from", "The date "+err.Error()+".")
	}
	var r reader
	change := domain.PricesChange{From: from, Currency: choice[domain.Currency](in.Body.Currency), List: domain.PriceList{}}
	for _, b := range domain.SortedBillables(in.Body.Prices) {
		change.List[b], err = domain.ParsePrice(string(in.Body.Prices[b]))
		r.problems.Check(domain.PriceField(from, b), "The price of "+domain.Quote(string(b)), err)
	}
	return replaced(c.save(in.Editing, change, r, in.expect, func(field string) string {
		return renamed{}.locate(strings.Replace(field, string(from)+".", "", 1))
	}))
}

func deletePrices(c *call, in *Guarded) (*changed, error) {
	from := domain.Date(c.param("from"))
	if err := c.Plan.ExpectPricesFrom(from); err != nil {
		return nil, err
	}
	return c.save(in.Editing, domain.PricesChange{From: from}, reader{}, in.expect, renamed{}.locate)
}

// StatementQuery chooses a statement.
type StatementQuery struct {
	Month  string `query:"month" doc:"Such as 2026-03. By default, the present one."`
	By     string `query:"by" enum:"tenant,queue,user,line" default:"queue"`
	Tenant string `query:"tenant" doc:"It takes in all below it."`
	Queue  string `query:"queue"`
	User   string `query:"user"`
}

// Statement is a month's hours and costs. Its rows add up to its total.
type Statement struct {
	Month     string           `json:"month"`
	Months    []string         `json:"months" doc:"All that have a statement."`
	Status    string           `json:"status" enum:"open,closed" doc:"A closed statement never changes."`
	From      time.Time        `json:"from"`
	To        time.Time        `json:"to" doc:"How far it has been counted."`
	TimeZone  string           `json:"time_zone"`
	Currency  domain.Currency  `json:"currency,omitempty"`
	Simulated bool             `json:"simulated"`
	By        ledger.Grouping  `json:"by"`
	Rows      []StatementRow   `json:"rows"`
	Total     StatementFigures `json:"total"`
	Gaps      []StatementGap   `json:"gaps"`
}

// StatementRow is one tenant, queue, user or line.
type StatementRow struct {
	Tenant string          `json:"tenant,omitempty" doc:"The path from your topmost tenant."`
	Queue  string          `json:"queue,omitempty"`
	User   string          `json:"user,omitempty"`
	Item   domain.Billable `json:"item,omitempty"`
	Price  string          `json:"price,omitempty"`
	StatementFigures
	OfSubtenants string `json:"cost_of_subtenants,omitempty" doc:"Not included in cost."`
}

// StatementFigures is hours, and what they cost.
type StatementFigures struct {
	GPUHours    StatementSplit    `json:"gpu_hours"`
	CoreHours   StatementSplit    `json:"core_hours"`
	GiBHours    StatementSplit    `json:"gib_hours"`
	DeviceHours StatementSplit    `json:"device_hours" doc:"Of other accelerators."`
	Cost        *StatementSplit   `json:"cost,omitempty" doc:"Absent if none of it has a price."`
	Unpriced    []domain.Billable `json:"unpriced,omitempty" doc:"What cost leaves out."`
}

// StatementSplit tells apart what hours were held under.
type StatementSplit struct {
	Guaranteed   string `json:"guaranteed"`
	Borrowed     string `json:"borrowed"`
	ReservedIdle string `json:"reserved_idle"`
	Total        string `json:"total"`
}

// StatementGap is something that a statement lacks, or may lack.
type StatementGap struct {
	Kind ledger.GapKind `json:"kind" enum:"before-records,unseen,gone,unpriced,namesake"`
	Text string         `json:"text"`
}

func (q StatementQuery) view(c *call) (ledger.View, ledger.Months, error) {
	if !slices.Contains(ledger.Groupings(c.Access), ledger.Grouping(q.By)) {
		return ledger.View{}, ledger.Months{}, invalid(inQuery("by"), "Only admins and tenant admins can add up by "+q.By+".")
	}
	months, err := c.App.StatementMonths(c.ctx(), c.Scope)
	if err != nil {
		return ledger.View{}, months, err
	}
	view, err := c.App.Statement(c.ctx(), c.Scope, months, ledger.Ask{Month: q.Month, By: ledger.Grouping(q.By), Tenant: q.Tenant, Queue: q.Queue, User: q.User})
	return view, months, err
}

func getStatement(c *call, in *StatementQuery) (*reply[Statement], error) {
	v, months, err := in.view(c)
	if err != nil {
		return nil, err
	}
	zone := v.Calendar().Zone()
	return answer(Statement{
		Month: v.Ask.Month, Months: each(months.All, ledger.MonthName), Status: v.Status(), From: v.From.In(zone), To: v.Counted.In(zone),
		TimeZone: v.Zone, Currency: v.Currency, Simulated: v.Simulated, By: v.Ask.By, Total: showBilled(v, v.Total),
		Gaps: each(v.Gaps, func(g ledger.Gap) StatementGap { return StatementGap(g) }),
		Rows: each(v.Rows, func(row ledger.Row) StatementRow {
			return StatementRow{
				row.Tenant, row.Queue, row.User, row.Billable, when(row.Rate.Priced, row.Rate.Price.String()),
				showBilled(v, row.Figures), when(row.Below > 0, v.CostText(v.Total, row.Below)),
			}
		}),
	}), nil
}

func showBilled(v ledger.View, f ledger.Figures) StatementFigures {
	show := func(s ledger.Split, format func(domain.Amount) string) StatementSplit {
		return StatementSplit{format(s.Guaranteed), format(s.Borrowed), format(s.Idle), format(s.Total())}
	}
	hours := func(a domain.Amount) string { return ledger.Hours(a).StringFixed(ledger.HourDecimals) }
	cost := show(f.Cost, func(a domain.Amount) string { return v.CostText(f, a) })
	return StatementFigures{show(f.GPU, hours), show(f.CPU, hours), show(f.Memory, hours), show(f.Other, hours), when(cost.Total != "", &cost), f.Unpriced}
}

func downloadStatement(c *call, in *StatementQuery) (*download, error) {
	v, _, err := in.view(c)
	if err != nil {
		return nil, err
	}
	var csv bytes.Buffer
	err = v.WriteCSV(&csv)
	return newDownload(v.FileName(c.Cluster.Name), "text/csv; charset=utf-8", csv.Bytes()), err
}
