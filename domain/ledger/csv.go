package ledger

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// Status is "closed" or "open".
func (s Statement) Status() string {
	if s.Closed() {
		return "closed"
	}
	return "open"
}

// FileName is that of the view's CSV.
func (v View) FileName(cluster string) string {
	return cluster + "-statement-" + MonthName(v.Month) + "-by-" + string(v.Ask.By) + ".csv"
}

// CostText is blank where nothing has a price, since that is not zero.
func (v View) CostText(f Figures, units domain.Amount) string {
	if !f.Priced && len(f.Unpriced) > 0 {
		return ""
	}
	return v.Money(units).StringFixed(v.Decimals)
}

// WriteCSV writes the rows and no total, so that each column adds up. Each row says what it covers, so that it stays true elsewhere.
func (v View) WriteCSV(w io.Writer) error {
	rows := v.Rows
	if len(rows) == 0 {
		rows = []Row{{}} // it still names the gaps
	}
	out := csv.NewWriter(w)
	for i, row := range rows {
		names, cells := v.cells(row)
		if i == 0 {
			_ = out.Write(names) // Error reports it
		}
		_ = out.Write(cells)
	}
	out.Flush()
	return out.Error()
}

func (v View) cells(row Row) (names, cells []string) {
	add := func(shown bool, name, cell string) {
		if shown {
			names, cells = append(names, name), append(cells, report.Inert(cell))
		}
	}
	addSplit := func(name string, s Split, format func(domain.Amount) string) {
		add(true, name+"_guaranteed", format(s.Guaranteed))
		add(true, name+"_borrowed", format(s.Borrowed))
		add(true, name+"_reserved_idle", format(s.Idle))
	}
	hours := func(a domain.Amount) string { return Hours(a).StringFixed(HourDecimals) }
	by, price := v.Ask.By, ""
	if row.Rate.Priced {
		price = row.Rate.Price.String()
	}
	add(by.Shows(ByTenant), "tenant", row.Tenant)
	add(by.Shows(ByQueue), "queue", row.Queue)
	add(by.Shows(ByUser), "user", row.User)
	add(by == ByLine, "item", string(row.Billable))
	add(by == ByLine, "price", price)
	addSplit("gpu_hours", row.GPU, hours)
	addSplit("core_hours", row.CPU, hours)
	addSplit("gib_hours", row.Memory, hours)
	addSplit("device_hours", row.Other, hours)
	addSplit("cost", row.Cost, func(a domain.Amount) string { return v.CostText(row.Figures, a) })
	add(true, "cost", v.CostText(row.Figures, row.Cost.Total()))
	add(by == ByTenant, "cost_of_subtenants", v.CostText(v.Total, row.Below))
	add(true, "currency", string(v.Currency))
	add(true, "unpriced", join(row.Unpriced))

	zone, kinds, data := v.Calendar().Zone(), make([]GapKind, len(v.Gaps)), "recorded"
	for i, gap := range v.Gaps {
		kinds[i] = gap.Kind
	}
	if v.Simulated {
		data = "simulated"
	}
	add(true, "from", v.From.In(zone).Format(time.RFC3339))
	add(true, "to", v.Counted.In(zone).Format(time.RFC3339))
	add(true, "status", v.Status())
	add(true, "gaps", join(slices.Compact(kinds)))
	add(true, "data", data)
	return names, cells
}

func join[T ~string](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return strings.Join(texts, ", ")
}
