// Package jobfile reads and writes lists of past jobs: Allot's own CSV, and the output of Slurm's sacct.
package jobfile

import (
	"cmp"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// Header is the first line of Allot's own file.
const Header = "name,queue,user,submitted,duration,replicas,cpu,memory,gpu"

// unknown is the duration of a job that never ran.
const unknown = "unknown"

// Row is one job. Rows of one size may share their maps.
type Row struct {
	Name, Queue, User string
	Submitted         time.Time
	Duration          time.Duration
	// NeverRan is set for a job whose Duration nobody knows.
	NeverRan bool
	Priority int
	Size
}

// Size is what a job asks for: Pod for each replica, and Total in all.
type Size struct {
	Replicas   domain.Amount
	Pod, Total domain.Amounts
}

// Write writes the rows that each hands to its argument.
func Write(w io.Writer, each func(write func(Row) error) error) error {
	file := csv.NewWriter(w)
	err := file.Write(strings.Split(Header, ","))
	if err == nil {
		err = each(func(row Row) error { return file.Write(row.cells()) })
	}
	file.Flush()
	return cmp.Or(err, file.Error())
}

func (row Row) cells() []string {
	amount := func(r domain.Resource) string { return r.Input(domain.Share{Amount: row.Pod[r]}) }
	replicas := max(row.Replicas, 1)
	var cards []string
	for _, r := range domain.SortedResources(row.Pod) {
		if !r.IsAccelerator() || row.Pod[r] == 0 {
			continue
		}
		if r.IsStandard() {
			cards = append(cards, amount(r))
		} else {
			cards = append(cards, string(r)+"="+amount(r))
		}
		replicas = max(min(replicas, row.Total[r]/row.Pod[r]), 1) // a launcher has no cards
	}
	duration := strconv.FormatInt(int64(row.Duration.Round(time.Second)/time.Second), 10)
	if row.NeverRan {
		duration = unknown
	}
	return []string{
		report.Inert(row.Name), report.Inert(row.Queue), report.Inert(row.User), row.Submitted.UTC().Format(time.RFC3339),
		duration, strconv.FormatInt(int64(replicas), 10),
		amount(domain.CPU), amount(domain.Memory), cmp.Or(strings.Join(cards, " "), "0"),
	}
}
