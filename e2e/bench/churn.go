package main

import (
	"context"
	"log"
	"math/rand/v2"
	"time"
)

// changeInterval is the time from one job's change to the next one's, at any size.
const changeInterval = time.Second / 3

// seat is a place on a node, with the job that has it and the one that gets it next.
type seat struct{ running, next job }

// seats leaves out the first job, whose page is timed.
func (s size) seats() []seat {
	const sameShape = 20 // turns later, a queue's job has the same user and as many cards
	jobs := s.allJobs()
	seats := listOf(int(s)*runningPerQueue-1, func(i int) seat { return seat{jobs[1+i], jobs[1+i+sameShape*int(s)]} })
	seeded(0).Shuffle(len(seats), func(i, k int) { seats[i], seats[k] = seats[k], seats[i] })
	return seats
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(1, uint64(seed))) }

// startChurn has jobs come and go until the bench stops. In turn one ends, one takes
// its place and a new one arrives, so the cluster stays as full as it was.
func (b *bench) startChurn(ctx context.Context) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	b.stops = append(b.stops, func() error {
		close(stopping)
		<-stopped
		return nil
	})
	go func() {
		defer close(stopped)
		ticks, seats := time.Tick(changeInterval), b.size.seats()
		for i := 0; ; i++ {
			select {
			case <-stopping:
				return
			case <-ticks:
			}
			if err := b.change(ctx, &seats[i/3%len(seats)], i); err == nil {
				b.changes.Add(1)
			} else {
				b.failedChanges.Add(1)
				log.Print("changing a job: ", err)
			}
		}
	}()
}

func (b *bench) change(ctx context.Context, s *seat, i int) (err error) {
	switch i % 3 {
	case 0:
		err = b.end(ctx, s.running)
	case 1:
		s.next.age = 0
		pool, node := s.running.pool, s.running.node
		s.running = s.next
		s.running.pool, s.running.node = pool, node
		_, _, err = b.admit(ctx, s.running)
	default:
		s.next.name = jobName(b.size.jobs() + i/3)
		_, err = b.submit(ctx, s.next)
	}
	return err
}
