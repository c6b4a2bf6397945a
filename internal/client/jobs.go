package client

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/handlers/api"
)

// JobFilter chooses among the jobs that run or wait. The zero value takes all that the caller may see.
type JobFilter struct{ Search, Queue, User, State string }

// Jobs returns the jobs of all pages.
func (c *Client) Jobs(ctx context.Context, f JobFilter) ([]api.Job, error) {
	return allPages[api.Job](ctx, c, "jobs", map[string]string{"q": f.Search, "queue": f.Queue, "user": f.User, "state": f.State, "limit": "1000"})
}

// JobRecords returns one page of the jobs that have ended.
func (c *Client) JobRecords(ctx context.Context, q api.JobRecordQuery) ([]api.JobRecord, error) {
	page, err := decode[api.Page[api.JobRecord]](ctx, c, request{method: http.MethodGet, path: "job-records", query: map[string]string{
		"q": q.Search, "queue": q.Queue, "user": q.User, "outcome": q.Outcome, "evicted": strconv.FormatBool(q.Evicted),
		"from": q.From, "to": q.To, "limit": strconv.Itoa(q.Limit),
	}})
	return page.Items, err
}

func jobPath(key string) string { return "jobs/" + url.PathEscape(key) }

// Job returns the job with a key.
func (c *Client) Job(ctx context.Context, key string) (api.JobHistory, error) {
	return decode[api.JobHistory](ctx, c, request{method: http.MethodGet, path: jobPath(key)})
}

// JobLog opens a log of the job with a key. It has no time limit.
func (c *Client) JobLog(ctx context.Context, key string, q api.LogQuery) (io.ReadCloser, error) {
	return c.open(ctx, request{method: http.MethodGet, path: jobPath(key) + "/log", query: map[string]string{
		"name": q.Name, "tail": strconv.Itoa(q.Tail), "follow": strconv.FormatBool(q.Follow),
	}}, "text/plain")
}

// ActOnJob does something to the job with a key, or tries it out.
func (c *Client) ActOnJob(ctx context.Context, key string, verb domain.JobVerb, order api.JobOrder, dryRun bool) (api.JobEffect, error) {
	body, err := json.Marshal(order)
	if err != nil {
		return api.JobEffect{}, err
	}
	return decode[api.JobEffect](ctx, c, request{
		method: http.MethodPost, path: jobPath(key) + "/" + string(verb), body: body, bodyType: "application/json",
		query: map[string]string{"dry_run": strconv.FormatBool(dryRun)},
	})
}
