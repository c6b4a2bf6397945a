package ledger

import (
	"fmt"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
)

// GapKind is a way in which a statement may fall short.
type GapKind string

// The kinds of gap.
const (
	GapBeforeRecords GapKind = "before-records"
	GapUnseen        GapKind = "unseen"
	GapGone          GapKind = "gone"
	GapUnpriced      GapKind = "unpriced"
	GapNamesake      GapKind = "namesake"
)

// Gap is something that a statement lacks, or may lack.
type Gap struct {
	Kind GapKind
	// Text has names in backquotes.
	Text string
}

// Moment words a time in the statement's zone.
func (s Statement) Moment(t time.Time) string {
	return t.In(s.Calendar().Zone()).Format("2 Jan 2006 15:04")
}

// gaps takes the hundredths of an hour that have no price.
func (s Statement) gaps(gone int, unpriced map[domain.Billable]domain.Amount) (gaps []Gap) {
	add := func(kind GapKind, format string, args ...any) {
		gaps = append(gaps, Gap{kind, fmt.Sprintf(format, args...)})
	}
	if s.Began.After(s.From) {
		add(GapBeforeRecords, "The records began on %s. Earlier jobs count only if the cluster could still tell of them, and then as borrowed.", s.Moment(s.Began))
	}
	if len(s.Unseen) > 0 {
		add(GapUnseen, "Allot did not see the cluster %s. Of that time it counts only the jobs that the cluster told of later, and no idle reserve.", s.unseenText())
	}
	if gone > 0 {
		add(GapGone, "The cluster does not say how or when %s ended. Each counts until Allot last saw it.", domain.Count(gone, "job", "jobs"))
	}
	for _, b := range domain.SortedBillables(unpriced) {
		add(GapUnpriced, "There is no price for %s %ss of %s, so the cost leaves them out.",
			domain.FormatFixed(Hours(unpriced[b]), HourDecimals), b.Unit(), domain.Quote(b.Label()))
	}
	return gaps
}

func (s Statement) unseenText() string {
	const listed = 10
	var spans []string
	var rest time.Duration
	for i, span := range s.Unseen {
		if i < listed {
			spans = append(spans, "from "+s.Moment(span.From)+" to "+s.Moment(span.Until))
		} else {
			rest += span.Until.Sub(span.From)
		}
	}
	if rest > 0 {
		spans = append(spans, fmt.Sprintf("and for %s in %s", rest, domain.Count(len(s.Unseen)-listed, "later break", "later breaks")))
	}
	return strings.Join(spans, ", ")
}

// BackdatingWarnings points out the prices that a change dates into months which have closed. firstOpen is the first day of the next.
func BackdatingWarnings(before, after domain.Billing, firstOpen domain.Date) (warnings []string) {
	for _, from := range domain.Union(before.Prices, after.Prices).Dates() {
		if from < firstOpen && domain.Fingerprint(before.Prices[from]) != domain.Fingerprint(after.Prices[from]) {
			warnings = append(warnings, fmt.Sprintf("The prices from %s are dated into a closed month, whose statement never changes. This counts only from %s.", from, firstOpen))
		}
	}
	return warnings
}
