package planfile

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/allot-project/allot/domain"
)

// The parts of a figure, as patterns of the schema.
const (
	number = `([0-9]+\.?[0-9]*|\.[0-9]+) ?`
	units  = `m|[kMGTPE]|[KMGTPE]iB?`
	// unlimited stands in a quota for an accelerator that would be forbidden if it were left out.
	unlimited = "unlimited"
)

var (
	shares  = defined("shares", figures[domain.Shares](domain.Resource.ParseShare, domain.Resource.Input, number+`(`+units+`|%)?`))
	limits  = defined("limits", figures[domain.Limits](parseLimit, formatLimit, number+`(`+units+`)?`))
	quota   = defined("quota", figures[domain.Limits](parseQuota, formatLimit, unlimited+`|`+number+`(`+units+`)?`))
	amounts = defined("amounts", figures[domain.Amounts](parseAmount, formatAmount, number+`(`+units+`)?`))

	applications = scalar(func(text string) (domain.Limit, error) {
		n, err := domain.ParseBetween(text, 0, domain.MaxApplications) // the rules say why 0 will not do
		return domain.LimitOf(domain.Amount(n)), err
	}, func(limit domain.Limit) *yaml.Node {
		if n, set := limit.Get(); set {
			return figureNode(strconv.FormatInt(int64(n), 10))
		}
		return nil
	}, whole(1, domain.MaxApplications).schema)

	duration = scalar(domain.ParseDuration, func(d domain.Duration) *yaml.Node { return figureNode(d.Input()) },
		schema{"type": []string{"string", "null"}, "pattern": domain.DurationPattern})
)

func parseAmount(r domain.Resource, text string) (domain.Amount, error) {
	if strings.HasSuffix(text, "%") {
		return 0, errors.New("must be an amount: only an allocation's `min`, `max` and `reserved` take a percentage")
	}
	return r.ParseAmount(text)
}

func formatAmount(r domain.Resource, amount domain.Amount) string {
	return r.Input(domain.Share{Amount: amount})
}

func parseLimit(r domain.Resource, text string) (domain.Limit, error) {
	amount, err := parseAmount(r, text)
	return domain.LimitOf(amount), err
}

func parseQuota(r domain.Resource, text string) (domain.Limit, error) {
	if text == unlimited {
		return domain.Limit{}, nil
	}
	return parseLimit(r, text)
}

func formatLimit(r domain.Resource, limit domain.Limit) string {
	if amount, set := limit.Get(); set {
		return formatAmount(r, amount)
	}
	return unlimited
}

// lookalikes would pass as resources of their own, and a limit on them would bind nothing.
var lookalikes = map[string]domain.Resource{
	"gpu": domain.GPU, "gpus": domain.GPU, "nvidia.com/gpu": domain.GPU, "amd.com/gpu": domain.GPU,
	"cpu": domain.CPU, "cpus": domain.CPU, "memory": domain.Memory, "mem": domain.Memory,
	"shared_gpu": domain.SharedGPU, "sharedgpu": domain.SharedGPU, "shared-gpu": domain.SharedGPU,
}

// figureAsKey is what YAML makes of {gpu:4} and {cpu: 1,5}: a key without a value.
var figureAsKey = regexp.MustCompile(`^[0-9]|[:= ]`)

// bareSize is a number without a unit, other than 0.
var bareSize = regexp.MustCompile(`^\s*\+?[0.]*[1-9][0-9.]*\s*$`)

// figures is a figure for each resource, on one line. A resource without a value is absent.
func figures[M ~map[domain.Resource]V, V any](parse func(domain.Resource, string) (V, error), format func(domain.Resource, V) string, pattern string) shape[M] {
	figure := schema{"type": []string{"number", "string", "null"}, "minimum": 0, "pattern": `^(` + pattern + `)$`}
	size := schema{"type": figure["type"], "minimum": 0, "maximum": 0, "pattern": figure["pattern"], "description": "A size with its unit, such as 64Gi, or 0."}
	return shape[M]{
		schema: schema{
			"type": []string{"object", "null"}, "additionalProperties": figure,
			"properties": schema{string(domain.GPU): figure, string(domain.SharedGPU): size, string(domain.CPU): figure, string(domain.Memory): size},
		},
		read: func(p place) M {
			all := M{}
			for _, entry := range p.entries() {
				r := domain.Resource(entry.key())
				switch meant, alike := lookalikes[strings.ToLower(entry.key())]; {
				case alike && meant != r:
					entry.fail("is an unknown key. Use %s.", domain.Quote(string(meant)))
				case entry.blank() && figureAsKey.MatchString(entry.key()):
					entry.fail("is an unknown key. Put a space after a colon, and write fractions as 1.5.")
				case !entry.is(yaml.ScalarNode, "a single value"):
				case (r.InBytes() || r == domain.SharedGPU) && bareSize.MatchString(entry.node.Value):
					entry.fail("needs a unit, such as Gi or Mi: a bare number is bytes to Kubernetes, but GiB to Allot's forms.")
				default:
					value, err := parse(r, entry.node.Value)
					if all[r] = value; err != nil {
						entry.fail("%s.", err)
					}
				}
			}
			return all
		},
		write: func(all M) *yaml.Node {
			node := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
			for _, r := range domain.SortedResources(all) {
				node.Content = append(node.Content, textNode(string(r)), figureNode(format(r, all[r])))
			}
			return node
		},
	}
}
