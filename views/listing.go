package views

import (
	"maps"
	"net/url"
	"strconv"
)

// PageSize is how many rows a list shows at once.
const PageSize = 50

// Listing is the state of a list, all of which lives in its address.
type Listing struct {
	Path  string
	Query url.Values
	// Sort is the column that orders the rows.
	Sort       string
	Descending bool
	// Page counts from 1. Total is the number of rows on all pages.
	Page, Total int
	// More is set if counting stopped at Total.
	More bool
}

// Pages is how many pages there are, and at least 1.
func (l Listing) Pages() int { return max(1, (l.Total+PageSize-1)/PageSize) }

// Offset is the number of rows before this page.
func (l Listing) Offset() int { return (l.Page - 1) * PageSize }

func (l Listing) with(change func(url.Values)) string {
	query := url.Values{}
	maps.Copy(query, l.Query)
	change(query)
	return l.Path + "?" + query.Encode()
}

func (l Listing) pageURL(page int) string {
	return l.with(func(query url.Values) { query.Set("page", strconv.Itoa(page)) })
}

// sortURL sorts by a column, or turns the order round if it does so already.
func (l Listing) sortURL(column string) string {
	return l.with(func(query url.Values) {
		query.Del("page")
		query.Set("sort", either(l.Sort == column && !l.Descending, "-"+column, column))
	})
}
