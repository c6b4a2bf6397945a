package paths

import "github.com/allot-project/allot/domain"

// Statement is the present month's statement.
func (c Cluster) Statement() string { return c.Page("statement") }

// Prices lists the prices, beside the time zone.
func (c Cluster) Prices() string { return c.Page("prices") }

// PricesFrom is the prices that begin on a date.
func (c Cluster) PricesFrom(from domain.Date) string { return c.Prices() + "/" + string(from) }
