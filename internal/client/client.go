// Package client calls Allot's JSON API, for the commands that work on a running server.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/allot-project/allot/handlers/api"
	"github.com/allot-project/allot/internal/planfile"
	"github.com/allot-project/allot/internal/textfile"
)

// Client is a connection to one cluster of one server.
type Client struct {
	cluster *url.URL
	token   string
	timeout time.Duration
	http    *http.Client
}

// New takes the address of the console, and a personal token.
func New(server, token, cluster string, timeout time.Duration) (*Client, error) {
	base, err := url.Parse(server)
	if err != nil || base.Host == "" || base.User != nil || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the server's address must be like https://allot.example.com, without a password")
	}
	return &Client{cluster: base.JoinPath(api.Prefix, "clusters", url.PathEscape(cluster)), token: token, timeout: timeout, http: &http.Client{
		// A redirect can turn a write into a read, which would pass for a success.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Problem is the server's refusal.
type Problem struct { //nolint:errname // the name that HTTP has for it
	Status int    `json:"status"`
	Detail string `json:"detail"`
	Errors []struct {
		Location string `json:"location"`
		Message  string `json:"message"`
	} `json:"errors"`
}

// Error has a line for each fault. Those of a file say where they are; those of a parameter get its name.
func (p *Problem) Error() string {
	var lines []string
	for _, fault := range p.Errors {
		if parameter, ok := strings.CutPrefix(fault.Location, "query."); ok {
			fault.Message = parameter + ": " + fault.Message
		}
		lines = append(lines, fault.Message)
	}
	return cmp.Or(strings.Join(lines, "\n"), p.Detail)
}

// request is a call at an address below the cluster's. A parameter that is empty is left out.
type request struct {
	method, path string
	query        map[string]string
	ifMatch      string
	body         []byte
	bodyType     string
}

// fetch returns the answer's body, which must be of the media type.
func (c *Client) fetch(ctx context.Context, r request, mediaType string) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("no answer within the timeout of %s", c.timeout))
	defer cancel()
	body, err := c.open(ctx, r, mediaType)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	content, err := io.ReadAll(body)
	if err != nil {
		return nil, fmt.Errorf("read the server's answer: %w", err)
	}
	return content, nil
}

// open is fetch for an answer that may take any time.
func (c *Client) open(ctx context.Context, r request, mediaType string) (io.ReadCloser, error) {
	address, query := c.cluster.JoinPath(r.path), url.Values{}
	for key, value := range r.query {
		if value != "" {
			query.Set(key, value)
		}
	}
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, r.method, address.String(), bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	if r.body != nil {
		request.Header.Set("Content-Type", r.bodyType)
	}
	if r.ifMatch != "" {
		request.Header.Set("If-Match", r.ifMatch)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	got, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // what has none is not the API's
	if response.StatusCode == http.StatusOK && got == mediaType {
		return response.Body, nil
	}
	defer response.Body.Close()
	switch problem := new(Problem); {
	case got == "application/problem+json" && json.NewDecoder(response.Body).Decode(problem) == nil:
		return nil, problem
	case response.Header.Get("Location") != "":
		return nil, fmt.Errorf("the server redirects to %s; give the address at which Allot itself answers", response.Header.Get("Location"))
	default:
		return nil, fmt.Errorf("%s answered %s, and not as Allot's API does", response.Request.URL.Host, response.Status)
	}
}

func decode[T any](ctx context.Context, c *Client, r request) (answer T, err error) {
	body, err := c.fetch(ctx, r, "application/json")
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return answer, fmt.Errorf("read the server's answer: %w", err)
	}
	return answer, nil
}

// Plan returns the plan file of the lasting plan.
func (c *Client) Plan(ctx context.Context) ([]byte, error) {
	return c.fetch(ctx, request{method: http.MethodGet, path: "plan.yaml"}, planfile.MediaType)
}

// ApplyOptions say how a plan file is applied.
type ApplyOptions struct {
	DryRun, Prune, CreateUsers bool
	Reason                     string
	// IfRevision, if it is set, is the revision that must be current.
	IfRevision *int64
}

// Apply saves or previews a plan file.
func (c *Client) Apply(ctx context.Context, file textfile.File, o ApplyOptions) (api.PlanChange, error) {
	r := request{method: http.MethodPut, path: "plan.yaml", body: file.Content, bodyType: planfile.MediaType, query: map[string]string{
		"filename": file.Name, "reason": o.Reason,
		"dry_run": strconv.FormatBool(o.DryRun), "prune": strconv.FormatBool(o.Prune), "create_users": strconv.FormatBool(o.CreateUsers),
	}}
	if o.IfRevision != nil {
		r.ifMatch = fmt.Sprintf(`"%d"`, *o.IfRevision)
	}
	return decode[api.PlanChange](ctx, c, r)
}

// QueueFilter chooses queues. The zero value takes all that the caller may see.
type QueueFilter struct{ Search, Tenant, State string }

// Queues returns the queues of all pages.
func (c *Client) Queues(ctx context.Context, filter QueueFilter) ([]api.Queue, error) {
	return allPages[api.Queue](ctx, c, "queues", map[string]string{"q": filter.Search, "tenant": filter.Tenant, "state": filter.State})
}

func allPages[T any](ctx context.Context, c *Client, path string, query map[string]string) ([]T, error) {
	items := []T{}
	for {
		query["offset"] = strconv.Itoa(len(items))
		page, err := decode[api.Page[T]](ctx, c, request{method: http.MethodGet, path: path, query: query})
		if items = append(items, page.Items...); err != nil || page.Next == "" {
			return items, err
		}
	}
}

// Usage reports use over time.
func (c *Client) Usage(ctx context.Context, q api.UsageQuery) (api.UsageReport, error) {
	return decode[api.UsageReport](ctx, c, usageRequest("usage", q))
}

// GPUHoursCSV returns the GPU-hours of that report, for a spreadsheet.
func (c *Client) GPUHoursCSV(ctx context.Context, q api.UsageQuery) ([]byte, error) {
	return c.fetch(ctx, usageRequest("usage.csv", q), "text/csv")
}

func usageRequest(path string, q api.UsageQuery) request {
	return request{method: http.MethodGet, path: path, query: map[string]string{
		"period": q.Period, "from": q.From, "to": q.To, "by": q.By,
		"tenant": q.Tenant, "queue": q.Queue, "pool": q.Pool, "user": q.User, "resource": q.Resource,
	}}
}
