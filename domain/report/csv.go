package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// WriteCSV writes the GPU-hours. Each row says what it covers, so
// that it stays true when it is pasted elsewhere.
func (u *Usage) WriteCSV(w io.Writer) error {
	total, rows, by := u.Total, u.Hours, u.Filter.By
	if len(rows) == 0 {
		rows = []GPUHours{{}} // it tells a period without use from one without samples
	}
	hours := func(t CardTime) string {
		if total.Sampled() == 0 {
			return ""
		}
		return t.Hours().String()
	}
	data := "sampled"
	if u.Demo() {
		data = "demo (made up)"
	}
	type column struct {
		name  string
		shown bool
		value func(GPUHours) string
	}
	constant := func(name, value string) column {
		return column{name, true, func(GPUHours) string { return value }}
	}
	columns := slices.DeleteFunc([]column{
		{"tenant", by.Shows(GroupByTenant), func(row GPUHours) string { return row.Tenant }},
		{"queue", by.Shows(GroupByQueue), func(row GPUHours) string { return row.Queue }},
		{"user", by.Shows(GroupByUser), func(row GPUHours) string { return row.User }},
		{"gpu_model", by.Shows(GroupByModel), func(row GPUHours) string { return row.Model }},
		{"gpu_hours", true, func(row GPUHours) string { return hours(row.Time) }},
		{"gpu_hours_of_subtenants", by == GroupByTenant, func(row GPUHours) string { return hours(row.Below) }},
		{"gpu_hours_with_model_estimated", by.Shows(GroupByModel), func(row GPUHours) string { return hours(row.Estimated) }},
		{"moved_or_deleted", by.Shows(GroupByTenant), func(row GPUHours) string { return strconv.FormatBool(row.Former) }},
		constant("from", total.From.Format(time.RFC3339)),
		constant("to", total.To.Format(time.RFC3339)),
		constant("percent_sampled", decimal.New(int64(total.Coverage()), -2).String()),
		constant("data", data),
		{"gpu_hours_held_without_pods", true, func(row GPUHours) string { return hours(row.Unplaced) }},
	}, func(c column) bool { return !c.shown })

	records := make([][]string, 1+len(rows))
	for _, c := range columns {
		records[0] = append(records[0], c.name)
		for i, row := range rows {
			records[1+i] = append(records[1+i], Inert(c.value(row)))
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

// cellBreaks are what some spreadsheets start a new cell at, quoted or not.
var cellBreaks = strings.NewReplacer(";", ",", "\t", " ", "\r", " ", "\n", " ")

// Inert keeps a spreadsheet from reading a text as a formula.
func Inert(text string) string {
	text = strings.TrimSpace(cellBreaks.Replace(text))
	if strings.IndexAny(text, "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
