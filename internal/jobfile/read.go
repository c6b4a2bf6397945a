package jobfile

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

const (
	// maxFaults is how many bad rows are reported.
	maxFaults = 20
	// maxSizes is how many sizes are remembered, which spares parsing them and lets their rows share maps.
	maxSizes = 1 << 14
)

// Reader reads files of jobs for one cluster.
type Reader struct {
	// Name is the file's, for messages.
	Name string
	// Zone is for times that have none.
	Zone *time.Location
	// Nodes tell how large a part of a shared card is.
	Nodes []domain.Node
}

// InOrder checks a whole file, and then hands its rows to visit in the order of their submission.
// A file that is in that order already is never held in memory. The error has a line for each bad row.
func (r Reader) InOrder(file io.ReadSeeker, visit func(Row) error) error {
	var latest time.Time
	sorted := true
	err := r.read(file, func(row Row) error {
		sorted, latest = sorted && !row.Submitted.Before(latest), row.Submitted
		return nil
	})
	if err != nil {
		return err
	}
	if sorted {
		return r.read(file, visit)
	}
	var rows []Row
	err = r.read(file, func(row Row) error {
		rows = append(rows, row)
		return nil
	})
	slices.SortStableFunc(rows, func(a, b Row) int { return a.Submitted.Compare(b.Submitted) })
	for i := 0; i < len(rows) && err == nil; i++ {
		err = visit(rows[i])
	}
	return err
}

func (r Reader) read(content io.ReadSeeker, visit func(Row) error) error {
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	file := textfile.File{Name: r.Name}
	t, err := openTable(file, content)
	if err != nil {
		return err
	}
	p := parser{Reader: r, table: t, sizes: map[string]Size{}}
	var faults []error
	for len(faults) < maxFaults {
		cells, line, err := t.next()
		if errors.Is(err, io.EOF) {
			return errors.Join(faults...)
		} else if err != nil {
			return errors.Join(append(faults, err)...)
		}
		switch row, isJob := p.parse(cells); {
		case len(p.problems) > 0:
			faults = append(faults, file.Errorf(line, "%s", p.problems.Error()))
		case isJob:
			if err := visit(row); err != nil {
				return err
			}
		}
	}
	return errors.Join(append(faults, file.Errorf(0, "Reading stopped after %d bad rows.", maxFaults))...)
}

// parser reads one row after the other.
type parser struct {
	Reader
	*table
	sizes    map[string]Size
	cells    []string
	problems domain.Problems
}

// cell returns the first of some columns that is there and not blank.
func (p *parser) cell(headings ...string) string {
	for _, heading := range headings {
		if i := slices.Index(p.headings, heading); i >= 0 && i < len(p.cells) && p.cells[i] != "" {
			return p.cells[i]
		}
	}
	return ""
}

// check notes a cell that cannot be read.
func (p *parser) check(column, text string, err error) {
	if err != nil {
		p.problems.Add("", "The %s `%.60s` %s.", column, text, err)
	}
}

func (p *parser) parse(cells []string) (row Row, isJob bool) {
	for i, cell := range cells {
		cells[i] = strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	}
	p.cells, p.problems = cells, nil
	isComment := len(cells) > 0 && strings.HasPrefix(cells[0], "#") && len(cells) < len(p.headings)
	when := p.cell("submitted", "submit")
	switch {
	case cmp.Or(cells...) == "", isComment, strings.EqualFold(when, "submitted"), strings.EqualFold(when, "submit"): // files that were joined have several headers
		return row, false
	case len(cells) > len(p.headings) && cmp.Or(cells[len(p.headings):]...) != "":
		p.problems.Add("", "The row has %d cells, and the header %d.", len(cells), len(p.headings))
		return row, false
	case len(cells) < len(p.headings) && slices.ContainsFunc(p.headings[len(cells):], func(heading string) bool { return heading != "" }):
		p.problems.Add("", "The row has only %d of the header's %d cells.", len(cells), len(p.headings))
		return row, false
	case p.isSacct():
		if strings.Contains(p.cell("jobid", "jobidraw"), ".") { // a step of a job
			return row, false
		}
		row = p.sacctRow()
	default:
		row = p.ownRow()
	}
	var err error
	row.Submitted, err = parseTime(when, p.Zone)
	p.check("time of submission", when, err)
	if row.Queue = strings.ToLower(row.Queue); row.Queue == "" {
		p.problems.Add("", "The queue is blank.")
	}
	row.User = p.cell("user")
	return row, true
}

// size remembers what work makes of a text.
func (p *parser) size(key string, work func() Size) Size {
	size, known := p.sizes[key]
	if before := len(p.problems); !known {
		if size = work(); len(p.problems) == before && len(p.sizes) < maxSizes {
			p.sizes[key] = size
		}
	}
	return size
}
