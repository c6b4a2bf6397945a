package planfile

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/allot-project/allot/domain"
)

const budgetDescription = "The GPU-hours that may be used in each period. Left out, there is no budget."

var hoursShape = scalar(domain.ParseGPUHours, func(h domain.GPUHours) *yaml.Node { return figureNode(h.Decimal().String()) },
	schema{"type": []string{"number", "string"}, "exclusiveMinimum": 0, "pattern": `^` + number + `$`})

// budgetShape is written on one line, and always with its period.
var budgetShape = func() shape[domain.Budget] {
	fields := record(func() domain.Budget { return domain.Budget{WhenSpent: domain.SpentTell} },
		field("gpuHours", func(b *domain.Budget) *domain.GPUHours { return &b.Hours }, hoursShape, "How many, with at most two decimals."),
		field("period", func(b *domain.Budget) *domain.BudgetPeriod { return &b.Period }, choice(domain.Monthly, domain.Quarterly),
			"How often it is renewed, in the cluster's time zone. Left out, it is `month`."),
		field("whenSpent", func(b *domain.Budget) *domain.Consequence { return &b.WhenSpent }, choice(domain.Consequences()...),
			"`borrow` takes the guarantee away, and `hold` starts nothing new. Left out, it is `tell`, which only tells."),
	)
	return defined("budget", shape[domain.Budget]{
		schema: fields.schema,
		read: func(p place) domain.Budget {
			b := fields.read(p)
			b.Period = cmp.Or(b.Period, domain.Monthly)
			return b
		},
		write: func(b domain.Budget) *yaml.Node {
			if !b.Exists() {
				return nil
			}
			node := fields.write(b)
			node.Style = yaml.FlowStyle
			return node
		},
	})
}()

var perMemberShape = dictionary[map[string]domain.Budget](record(zero[domain.Budget],
	field("budget", func(b *domain.Budget) *domain.Budget { return b }, budgetShape, "The GPU-hours that the member may use in the queue in each period."),
))
