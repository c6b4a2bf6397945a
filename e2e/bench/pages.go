package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/PuerkitoBio/goquery"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/allot-project/allot/e2e/allottest"
)

// page is one of the console's pages.
type page struct {
	name, path string
	// list is the request that a dashboard without a database would send for it.
	list string
	// forMember is set if a sub-user asks for the page, not the admin.
	forMember bool
	// isReport is set if it adds up the whole cluster's past.
	isReport bool
}

const (
	kueuePath = "/apis/kueue.x-k8s.io/v1beta2/"

	queuesPage  = "Queues"
	heatMapPage = "Heat map"
)

// pagesToTime needs the key of a job that keeps running.
func pagesToTime(jobKey string) []page {
	now := time.Now().UTC()
	lastMonth := now.AddDate(0, 0, -now.Day()).Format("2006-01")
	return []page{
		{name: "Nodes", path: clusterPath + "/nodes", list: "/api/v1/nodes"},
		{name: queuesPage, path: clusterPath + "/queues", list: kueuePath + "clusterqueues"},
		{name: "Jobs", path: clusterPath + "/jobs", list: kueuePath + "workloads"},
		{name: "Jobs that wait", path: clusterPath + "/jobs?state=waiting"},
		{name: "Search of jobs", path: clusterPath + "/jobs?q=" + jobName(17)},
		{name: "One job", path: clusterPath + "/jobs/" + jobKey},
		{name: "Past jobs", path: clusterPath + "/job-history"},
		{name: "Past jobs of a queue", path: clusterPath + "/job-history?queue=" + queueName(1)},
		{name: "Search of past jobs", path: clusterPath + "/job-history?q=sweep-000017"},
		{name: "Search that finds no past job", path: clusterPath + "/job-history?q=nothing-like-it"},
		{name: "Overview", path: clusterPath},
		{name: heatMapPage, path: clusterPath + "/heat-map"},
		{name: "One node", path: clusterPath + "/nodes/" + nodeName(1)},
		{name: "One queue", path: clusterPath + "/queues/" + queueName(1)},
		{name: "Create Queue", path: clusterPath + "/new-queue"},
		{name: "Modify Resource Allocation", path: allocationPath(1)},
		{name: "Tenants", path: clusterPath + "/tenants"},
		{name: "One tenant", path: clusterPath + "/tenants/" + tenantName(treeDepth, 0)},
		{name: "Pools", path: clusterPath + "/pools"},
		{name: "Allocation table", path: clusterPath + "/pools/" + savedPool},
		{name: "Divide a pool", path: clusterPath + "/pools/" + savedPool + "/divide"},
		{name: "Usage", path: clusterPath + "/usage", isReport: true},
		{name: "Usage of a year", path: clusterPath + "/usage?period=365d", isReport: true},
		{name: "Statement of this month", path: clusterPath + "/statement", isReport: true},
		{name: "Statement of last month", path: clusterPath + "/statement?month=" + lastMonth, isReport: true},
		{name: "Budgets", path: clusterPath + "/budgets"},
		{name: "Idle cards", path: clusterPath + "/idle-cards"},
		{name: "Replay's form", path: clusterPath + "/replays"},
		{name: "Time plan's form", path: clusterPath + "/new-time-plan"},
		{name: "Requests", path: "/requests"},
		{name: "Maintenance", path: clusterPath + "/maintenance"},
		{name: "History", path: clusterPath + "/history"},
		{name: "Audit log", path: "/audit"},
		{name: "Enforcement", path: clusterPath + "/enforcement"},
		{name: "Users", path: "/users"},
		{name: "My queues", path: "/my/queues", forMember: true},
		{name: "My jobs", path: "/my/jobs", forMember: true},
		{name: "A member's job list", path: clusterPath + "/jobs", forMember: true},
		{name: "A member's usage", path: clusterPath + "/usage", forMember: true},
		{name: "Will it fit?", path: "/fit?replicas=2&cpu=8&memory=32&gpu=4", forMember: true},
	}
}

// pageFigures is how one page did.
type pageFigures struct {
	page
	// p95s and listP95s have one for each repeat. The latter are of the API server's list of one page.
	p95s, listP95s        times
	firstViews, fullLists times
	// cold is the very first view since Allot started, when it has nothing in its caches.
	cold time.Duration
	// firstLoad is the compressed size of the page with its styles and scripts.
	firstLoad int
}

func (b *bench) readerOf(p page) *allottest.Client {
	if p.forMember {
		return b.members[len(b.members)-1]
	}
	return b.admin
}

// series is one request, and how long it took each time.
type series struct {
	request func() error
	took    times
	spent   time.Duration
	err     error
}

// longestSeries keeps one very slow page from holding up the others.
const longestSeries = 3 * time.Second

// time does nothing once the request has failed or used up its time.
func (s *series) time() {
	if s.err != nil || s.spent > longestSeries {
		return
	}
	var took time.Duration
	if took, s.err = timed(s.request); s.err == nil {
		s.took, s.spent = append(s.took, took), s.spent+took
	}
}

// keep adds the series' p95 to those of earlier repeats.
func (s *series) keep(p95s *times) error {
	if s.err == nil {
		*p95s = append(*p95s, s.took.p95())
	}
	return s.err
}

func (b *bench) viewsOf(ctx context.Context, p page) *series {
	return &series{request: func() error {
		_, err := b.readerOf(p).Get(ctx, p.path)
		return err
	}}
}

func (b *bench) listsOf(ctx context.Context, p page, limit string) *series {
	return &series{request: func() error {
		request := b.cp.Client.Discovery().RESTClient().Get().AbsPath(p.list).Param("limit", limit).SetHeader("Accept", "application/json")
		body, err := request.Stream(ctx)
		if limit == "0" && apierrors.IsTimeout(err) {
			return nil // the list takes at least as long as the API server has tried
		} else if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, body)
		return errors.Join(err, body.Close())
	}}
}

// measurePages asks for every page and list once in each round, in a new order, so that whatever else happens hits them alike.
func (b *bench) measurePages(ctx context.Context, f *figures) (err error) {
	for i, p := range f.pages {
		cold := b.viewsOf(ctx, p.page)
		cold.time()
		var failure error
		f.pages[i].firstLoad, failure = firstLoad(ctx, b.readerOf(p.page), p.path)
		f.pages[i].cold, err = cold.took.median(), errors.Join(err, cold.err, failure)
	}
	random := seeded(0)
	for range b.repeats {
		var all []*series
		p95sOf := map[*series]*times{}
		add := func(s *series, p95s *times) { all, p95sOf[s] = append(all, s), p95s }
		for i, p := range f.pages {
			if add(b.viewsOf(ctx, p.page), &f.pages[i].p95s); p.list != "" {
				add(b.listsOf(ctx, p.page, "50"), &f.pages[i].listP95s)
			}
		}
		for round, began := 0, time.Now(); ctx.Err() == nil && (round < b.rounds || time.Since(began) < b.repeat); round++ {
			for _, i := range random.Perm(len(all)) {
				all[i].time()
			}
		}
		for _, s := range all {
			err = errors.Join(err, s.keep(p95sOf[s]))
		}
	}
	return errors.Join(err, ctx.Err())
}

// measureFirstViews asks for pages the moment that Allot has stored a change. The node, queue and job pages take
// turns to be the very first, and so to pay for whatever all pages share. The others follow once each.
func (b *bench) measureFirstViews(ctx context.Context, f *figures) (err error) {
	all := listOf(len(f.pages), func(i int) *series { return b.viewsOf(ctx, f.pages[i].page) })
	leaders := slices.IndexFunc(f.pages, func(p pageFigures) bool { return p.list == "" })
	for i := range b.firstViews * leaders {
		if err := b.awaitStoredChange(ctx); err != nil {
			return err
		}
		if all[i%leaders].time(); i%leaders == leaders-1 {
			for _, s := range all[leaders:] {
				s.time()
			}
		}
	}
	for i, s := range all {
		f.pages[i].firstViews, err = s.took, errors.Join(err, s.err)
	}
	return err
}

func (b *bench) awaitStoredChange(ctx context.Context) error {
	var first *int64
	return wait.PollUntilContextTimeout(ctx, 3*time.Millisecond, timeout, true, func(ctx context.Context) (bool, error) {
		var version int64
		err := b.sql.QueryRow(ctx, "SELECT jobs_version FROM clusters").Scan(&version)
		if first == nil {
			first = &version
		}
		return version != *first, err
	})
}

// measureFullLists comes after all else that is timed, since the API server takes a while to get over them.
func (b *bench) measureFullLists(ctx context.Context, f *figures) (err error) {
	for i, p := range f.pages {
		if p.list == "" {
			continue
		}
		lists := b.listsOf(ctx, p.page, "0")
		for range b.repeats {
			lists.time()
		}
		f.pages[i].fullLists, err = lists.took, errors.Join(err, lists.err)
	}
	return err
}

func firstLoad(ctx context.Context, client *allottest.Client, path string) (int, error) {
	html, err := client.Get(ctx, path)
	if err != nil {
		return 0, err
	}
	document, err := goquery.NewDocumentFromReader(bytes.NewReader(html))
	if err != nil {
		return 0, err
	}
	total := compressedSize(html)
	for _, tag := range document.Find("script[src], link[rel=stylesheet], link[rel=icon]").EachIter() {
		asset, err := client.Get(ctx, tag.AttrOr("src", tag.AttrOr("href", "")))
		if err != nil {
			return 0, err
		}
		total += compressedSize(asset)
	}
	return total, nil
}

// compressedSize is as the server sends it.
func compressedSize(data []byte) int {
	var compressed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&compressed, 5) // none of these can fail on a buffer
	_, _ = writer.Write(data)
	_ = writer.Close()
	return compressed.Len()
}
