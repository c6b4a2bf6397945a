package planfile

import (
	"go.yaml.in/yaml/v3"

	"github.com/allot-project/allot/domain"
)

func billingOf(p *domain.Plan) *domain.Billing {
	if p.Billing == nil {
		p.Billing = &domain.Billing{}
	}
	return p.Billing
}

var (
	currencyShape = scalar(func(s string) (domain.Currency, error) { return domain.Currency(s), domain.Currency(s).Check() },
		func(c domain.Currency) *yaml.Node { return textNode(string(c)) }, schema{"type": []string{"string", "null"}, "pattern": "^[A-Z]{3}$"})

	// A price is read from its text, so it never passes through a float.
	priceShape = scalar(domain.ParsePrice, func(p domain.Price) *yaml.Node { return figureNode(p.String()) },
		schema{"type": []string{"number", "string"}, "minimum": 0, "pattern": `^` + number + `$`})

	pricesShape = dictionary[domain.Prices](dictionary[domain.PriceList](stated(priceShape)))
)

// stated refuses a key without a value, which would otherwise read as zero.
func stated[T any](s shape[T]) shape[T] {
	read := s.read
	s.read = func(p place) T {
		if p.blank() {
			p.fail("needs a value.")
			return zero[T]()
		}
		return read(p)
	}
	return s
}
