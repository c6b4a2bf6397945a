package handlers

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-project/allot/views"
)

// listing reads a list's search, order and page from the address.
func (c *Call) listing() views.Listing {
	l := views.Listing{Path: c.r.URL.Path, Query: c.query()}
	l.Sort, l.Descending = strings.CutPrefix(l.Query.Get("sort"), "-")
	page, _ := strconv.Atoi(l.Query.Get("page")) // what is no page is the first
	l.Page = min(max(page, 1), math.MaxInt32)
	return l
}

// searches reports whether the list's search text is part of any of the texts.
func searches(l views.Listing, texts ...string) bool {
	search := strings.ToLower(l.Query.Get("q"))
	return search == "" || slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), search) })
}

// admits reports whether a filter of the list is off, or set to the value.
func admits(l views.Listing, filter, value string) bool {
	return l.Query.Get(filter) == "" || l.Query.Get(filter) == value
}

// orders has an order for each column that a list can be sorted by, but for the name.
type orders[T any] map[string]order[T]

// order returns a comparison of rows by their places. It reads each row once.
type order[T any] func(rows []T) func(i, j int) int

func by[T any, K cmp.Ordered](key func(T) K) order[T] {
	return func(rows []T) func(i, j int) int {
		keys := make([]K, len(rows))
		for i, row := range rows {
			keys[i] = key(row)
		}
		return func(i, j int) int { return cmp.Compare(keys[i], keys[j]) }
	}
}

// page returns the list's page in the list's order. The rows are in order of their names, and stay so.
func (o orders[T]) page(l *views.Listing, rows []T) []T {
	compare := cmp.Compare[int]
	switch {
	case o[l.Sort] != nil:
		compare = o[l.Sort](rows)
	case l.Sort != "name" || !l.Descending:
		l.Sort, l.Descending = "name", false
		return pageOf(l, rows)
	}
	places := make([]int, len(rows))
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, func(i, j int) int {
		if l.Descending {
			return cmp.Or(compare(j, i), i-j)
		}
		return cmp.Or(compare(i, j), i-j)
	})
	var page []T
	for _, i := range pageOf(l, places) {
		page = append(page, rows[i])
	}
	return page
}

// pageOf returns the rows of the list's page, or of the last if there are fewer.
func pageOf[T any](l *views.Listing, rows []T) []T {
	l.Total = len(rows)
	l.Page = min(l.Page, l.Pages())
	return rows[l.Offset():min(l.Offset()+views.PageSize, len(rows))]
}

// listPart is some of a list's rows, which are made only if they are on the page.
type listPart[T any] struct {
	count int
	rows  func() []T
}

// pageOfAll is pageOf for rows that come in several parts.
func pageOfAll[T any](l *views.Listing, parts []listPart[T]) (page []T) {
	l.Total = 0
	for _, part := range parts {
		l.Total += part.count
	}
	l.Page = min(l.Page, l.Pages())
	offset := l.Offset()
	for _, part := range parts {
		from := min(offset, part.count)
		if to := min(part.count, from+views.PageSize-len(page)); from < to {
			page = append(page, part.rows()[from:to]...)
		}
		offset -= from
	}
	return page
}
