package yarn

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/allot-project/allot/domain"
)

// mode is one of the three ways to write a capacity.
type mode int

const (
	percentage mode = iota
	weighted
	absolute
)

func (m mode) String() string { return [...]string{"a percentage", "a weight", "an amount"}[m] }

// capacity is the value of `capacity` or `maximum-capacity`.
type capacity struct {
	property
	mode mode
	// number is a percentage or a weight.
	number  decimal.Decimal
	amounts domain.Amounts
}

var (
	numberPattern = regexp.MustCompile(`^(-1(?:\.0+)?|\d{1,9}(?:\.\d{1,20})?)(w?)$`)
	amountPattern = regexp.MustCompile(`^\s*([A-Za-z][\w./-]*)\s*=\s*(\d{1,12})\s*([kMGT]|[KMGT]i)?\s*$`)
	hundred       = decimal.NewFromInt(100)
)

func parseCapacity(p property) (capacity, error) {
	c, text := capacity{property: p}, strings.TrimSpace(p.value)
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		return c, c.parseAmounts(text[1 : len(text)-1])
	}
	parts := numberPattern.FindStringSubmatch(text)
	if parts == nil {
		return c, p.errorf("must be a percentage such as `12.5`, a weight such as `2w`, or amounts such as `[memory=10240,vcores=12]`, not `%.40s`.", text)
	}
	c.number = decimal.RequireFromString(parts[1])
	if parts[2] != "" {
		c.mode = weighted
	}
	switch isMaximum := strings.HasSuffix(p.name, maximumKey); {
	case isMaximum && c.mode == weighted:
		return c, p.errorf("cannot be a weight.")
	case isMaximum && c.number.IsNegative():
		c.number = hundred
	case c.number.IsNegative():
		return c, p.errorf("cannot be negative.")
	case c.mode == percentage && c.number.GreaterThan(hundred):
		return c, p.errorf("can be at most 100, not %s.", c.number)
	}
	return c, nil
}

func (c *capacity) parseAmounts(text string) error {
	c.mode, c.amounts = absolute, domain.Amounts{}
	for entry := range strings.SplitSeq(text, ",") {
		parts := amountPattern.FindStringSubmatch(entry)
		if parts == nil {
			return c.errorf("has `%.40s`, where Allot reads only whole amounts such as `memory=10240`, `memory=10Gi` or `yarn.io/gpu=2`.", entry)
		}
		r, quantity := resourceNamed(parts[1]), resource.MustParse(parts[2]+parts[3])
		switch {
		case quantity.CmpInt64(int64(domain.MaxAmount)) > 0:
			return c.errorf("has more %s than Allot can count.", parts[1])
		case r == domain.Memory && parts[3] != "":
			c.amounts[r] = domain.Amount(quantity.Value()) / domain.MiB * domain.MiB // as YARN rounds it
		default:
			c.amounts[r] = domain.Amount(quantity.Value()).Times(unitOf(r))
		}
	}
	return nil
}

// percent rounds to hundredths, but never to zero.
func (c *capacity) percent() domain.Percent {
	return domain.Percent(max(c.number.Shift(2).Round(0).IntPart(), int64(c.number.Sign())))
}

// unbounded is more of any resource than a cluster has, in YARN's units.
const unbounded = 1_000_000_000

// formatAmounts takes them in YARN's units.
func formatAmounts(plan domain.Plan, amounts domain.Amounts) string {
	format := func(r domain.Resource) string {
		return resourceName(plan, r) + "=" + strconv.FormatInt(int64(amounts[r]), 10)
	}
	entries := []string{format(domain.Memory), format(domain.CPU)}
	for _, r := range domain.SortedResources(amounts) {
		if r != domain.Memory && r != domain.CPU {
			entries = append(entries, format(r))
		}
	}
	return "[" + strings.Join(entries, ",") + "]"
}

func formatPercent(p domain.Percent) string { return decimal.New(int64(p), -2).String() }
