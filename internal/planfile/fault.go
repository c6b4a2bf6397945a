package planfile

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

// MaxFaults is how many faults of one file are listed.
const MaxFaults = 100

// Fault is one thing that is wrong with a file, or with the plan in it.
type Fault struct {
	File string
	// Line is 0 if the file has no line for it, as for something that the file would delete.
	Line int
	// Key is the path to the value, such as "queues.vision.quota.gpu", if there is one.
	Key     string
	Message string
}

func (f Fault) String() string { return textfile.At(f.File, f.Line) + f.Message }

// Faults is all that is wrong, in the order of the lines.
type Faults []Fault //nolint:errname // pages use it as a list more than as an error

func (f Faults) Error() string {
	lines := make([]string, len(f))
	for i, fault := range f {
		lines[i] = fault.String()
	}
	return strings.Join(lines, "\n")
}

func (f Faults) sorted() Faults {
	slices.SortStableFunc(f, func(a, b Fault) int { return cmp.Compare(a.Line, b.Line) })
	return f
}

// FaultsIn lists what a reader of files has refused.
func FaultsIn(err error) Faults {
	if faults, ok := errors.AsType[Faults](err); ok {
		return faults
	}
	if fault, ok := errors.AsType[*textfile.Error](err); ok {
		return Faults{{File: fault.File, Line: fault.Line, Message: fault.Message}}
	}
	return Faults{{Message: err.Error()}}
}

// Explain lists the faults in an error of saving the document's plan, and none for an error of another kind.
func (d Document) Explain(err error) (faults Faults) {
	if violations, ok := errors.AsType[domain.Violations](err); ok {
		return d.Locate(violations)
	}
	// The lasting plan has passed by now. These concern the reason, or the temporary values over it.
	problems, _ := errors.AsType[domain.Problems](err)
	if errors.Is(err, domain.ErrInUse) {
		problems.Add("", "%s", err)
	}
	for _, problem := range problems {
		if problem.Field != "reason" {
			problem.Message = "With the values that a time plan or a grant has set now: " + problem.Message
		}
		faults = append(faults, Fault{Message: problem.Message})
	}
	return faults
}

// Locate gives each violation the line of the value at fault or, where the file
// leaves that out, of the nearest thing around it. A plan that was not read from a file has no lines.
func (d Document) Locate(violations domain.Violations) Faults {
	faults := make(Faults, min(len(violations), MaxFaults))
	for i := range faults {
		v := violations[i]
		path := pathOf(v)
		faults[i] = Fault{File: d.name, Line: d.lineOf(path), Key: strings.Join(path, "."), Message: v.String()}
	}
	return faults.sorted()
}

func (d Document) lineOf(path []string) (line int) {
	if d.root == nil {
		return 0
	}
	at := place{reader: new(reader), node: d.root}
	for depth, key := range path {
		var found bool
		if at, found = at.child(key); !found {
			break
		}
		if depth > 0 || len(path) == 1 { // the heading of a section says nothing
			line = at.line
		}
	}
	return line
}

func pathOf(v domain.Violation) []string {
	h, section := v.Part.Holder, "tenants"
	if h.IsQueue() {
		section = "queues"
	}
	switch {
	case v.Part == domain.Part{}:
		return nil
	case v.Part.Billing == domain.BillingZone:
		return []string{"timeZone"}
	case v.Part.Billing != "":
		return strings.SplitN(v.Field, ".", 3)
	case v.Part.Scheduler != "":
		return []string{"unmodelled", string(v.Part.Scheduler)}
	case h == domain.Holder{}:
		return append([]string{"pools", v.Part.Pool}, keysOf(v.Field)...)
	case v.Part.Pool == "":
		return append([]string{section, h.Name}, keysOf(v.Field)...)
	default:
		return append([]string{section, h.Name, "allocations", v.Part.Pool}, keysOf(v.Field)...)
	}
}

// keysOf turns the form's name for a field, which the rules use, into the file's keys.
func keysOf(field string) []string {
	for _, byUser := range []string{"policies", "perMember"} {
		if rest, ok := strings.CutPrefix(field, byUser+"["); ok {
			user, own, _ := strings.Cut(rest, "].")
			return append([]string{byUser, user}, keysOf(own)...)
		}
	}
	for _, column := range domain.Columns() {
		if resource, ok := strings.CutPrefix(field, column.Field("")); ok {
			return []string{string(column), resource}
		}
	}
	if resource, ok := strings.CutPrefix(field, "quota."); ok || domain.Resource(field).IsStandard() {
		return []string{"quota", resource}
	}
	if resource, ok := strings.CutPrefix(field, domain.FieldNode); ok {
		return []string{"autoscale", "node", resource}
	}
	switch {
	case slices.Contains([]string{"", "name", "pool", "username"}, field):
		return nil
	case slices.Contains(domain.Categories(), domain.Category(field)):
		return []string{"categories", field}
	case field == "users":
		return []string{"members"}
	case field == "max_vcores":
		return []string{"max"}
	}
	return strings.Split(underscored.ReplaceAllStringFunc(field, func(s string) string { return strings.ToUpper(s[1:]) }), ".")
}

// underscored matches what makes "dedicatedTo" of "dedicated_to".
var underscored = regexp.MustCompile(`_[a-z]`)
