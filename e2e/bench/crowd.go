package main

import (
	"context"
	"log"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/allot-project/allot/e2e/allottest"
)

const (
	// readingTime is how long a visitor in the crowd looks at a page, on average.
	readingTime = 2 * time.Second
	// glance is the same for one who is alone, and has to open enough pages for a p95.
	glance = 30 * time.Millisecond
)

// crowdFigures is how Allot did under many users at once.
type crowdFigures struct {
	requests, errors int
	// alone and together have the p95 of each repeat.
	alone, together times
}

// measureCrowd takes turns between one user and all, who draw from the same mix of pages.
func (b *bench) measureCrowd(ctx context.Context, f *figures) error {
	for i := range b.repeats {
		f.crowd.alone = append(f.crowd.alone, b.browse(ctx, 1, glance, b.crowd/2, i, &f.crowd).p95())
		f.crowd.together = append(f.crowd.together, b.browse(ctx, b.visitors, readingTime, b.crowd, i, &f.crowd).p95())
	}
	return ctx.Err()
}

// browse has users open pages for a while, and returns how long each took. Every user opens at least one.
func (b *bench) browse(ctx context.Context, users int, pause, length time.Duration, seed int, f *crowdFigures) (took times) {
	browsing, cancel := context.WithTimeout(ctx, length)
	defer cancel()
	var (
		crowd sync.WaitGroup
		mu    sync.Mutex
	)
	record := func(duration time.Duration, err error) {
		mu.Lock()
		defer mu.Unlock()
		took, f.requests = append(took, duration), f.requests+1
		if err != nil {
			f.errors++
			log.Print(err)
		}
	}
	for user := range users {
		random := seeded(seed*users + user)
		crowd.Go(func() {
			// Half the longest pause, or the first seconds would have less than the full load.
			for sleep(browsing, time.Duration(random.Int64N(int64(pause)))); ctx.Err() == nil; {
				client, path := b.drawPage(random)
				record(timed(func() error {
					_, err := client.Get(ctx, path)
					return err
				}))
				if sleep(browsing, time.Duration(random.Int64N(int64(2*pause)))); browsing.Err() != nil {
					return
				}
			}
		})
	}
	crowd.Wait()
	return took
}

// drawPage makes one view in twenty the admin's, of any page. The rest are members', of their own pages.
func (b *bench) drawPage(random *rand.Rand) (*allottest.Client, string) {
	visitor, isAdmin := random.IntN(b.visitors), random.IntN(20) == 0
	client, paths := b.admin, []string(nil)
	if !isAdmin {
		client, paths = b.members[visitor], []string{clusterPath + "/queues/" + queueName(visitor%int(b.size))}
	}
	for _, p := range b.pages {
		if p.forMember != isAdmin {
			paths = append(paths, p.path)
		}
	}
	return client, paths[random.IntN(len(paths))]
}
