package informer_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/informer"
)

// server serves pods that are all on one node. The cache leaves out the pod named "finished".
type server struct {
	streams bool // whether it can send a list as the start of a watch
	cache   *informer.Cache[string]
	resets  atomic.Int32

	mu                sync.Mutex
	pods              []string
	version, lists    int
	listErr, watchErr error
	watcher           *watch.RaceFreeFakeWatcher
	changes           [][]string
}

// onBothServers runs a test, on a fake clock, with each way of listing. It fails if a goroutine outlasts Run.
func onBothServers(t *testing.T, backOff bool, test func(*testing.T, *server)) {
	t.Helper()
	for name, streams := range map[string]bool{"streamed": true, "in pages": false} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &server{streams: streams, pods: []string{"a", "finished"}}
				s.cache = informer.New(func(p *corev1.Pod) (string, bool) { return p.Name, p.Name != "finished" }, informer.Options[string]{
					Name: "pods", Source: &cache.ListWatch{ListWithContextFunc: s.list, WatchFuncWithContext: s.watch},
					Indexes: map[string]func(string) string{"node": func(string) string { return "n" }}, BackOff: backOff,
				})
				s.cache.KeepJournal()
				require.ErrorIs(t, s.cache.Err(), cluster.ErrNotSynced)
				var running sync.WaitGroup
				t.Cleanup(running.Wait)
				running.Go(func() {
					s.cache.Run(t.Context(), informer.Listener[string]{
						Changed: func(items []string) { s.do(func() { s.changes = append(s.changes, items) }) },
						Reset:   func() { s.resets.Add(1) },
					})
				})
				time.Sleep(2 * time.Second)
				require.NoError(t, s.cache.Err())
				test(t, s)
			})
		})
	}
}

func (s *server) do(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *server) pod(name string) *corev1.Pod {
	s.version++
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: name, ResourceVersion: strconv.Itoa(s.version)}}
}

func (s *server) list(context.Context, metav1.ListOptions) (runtime.Object, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lists++
	list := &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: s.pod("").ResourceVersion}}
	for _, name := range s.pods {
		list.Items = append(list.Items, *s.pod(name))
	}
	return list, s.listErr
}

func (s *server) watch(_ context.Context, options metav1.ListOptions) (watch.Interface, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isList := options.SendInitialEvents != nil
	switch {
	case s.watchErr != nil:
		return nil, s.watchErr
	case isList && !s.streams:
		return nil, apierrors.NewBadRequest("sendInitialEvents is forbidden")
	}
	s.watcher = watch.NewRaceFreeFake()
	if isList {
		s.lists++
		for _, name := range s.pods {
			s.watcher.Add(s.pod(name))
		}
		end := s.pod("")
		end.Annotations = map[string]string{metav1.InitialEventsAnnotationKey: "true"}
		s.watcher.Action(watch.Bookmark, end)
	}
	return s.watcher, nil
}

// refuse ends the watch, and answers new requests with the errors.
func (s *server) refuse(listErr, watchErr error) {
	s.do(func() {
		s.listErr, s.watchErr = listErr, watchErr
		s.watcher.Stop()
	})
}

func (s *server) cached() (names []string) {
	for _, name := range s.cache.All() {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func TestACacheFollowsWhatItKeeps(t *testing.T) {
	onBothServers(t, false, func(t *testing.T, s *server) {
		assert.Equal(t, []string{"a"}, s.cached())
		s.do(func() {
			s.changes = nil
			s.watcher.Add(s.pod("b"))
			s.watcher.Modify(s.pod("b"))
			s.watcher.Delete(s.pod("a"))
			s.watcher.Delete(s.pod("finished"))
		})
		synctest.Wait()
		assert.Equal(t, [][]string{{"b"}, {"b", "b"}, {"a"}, {}}, s.changes)
		assert.Equal(t, []string{"b"}, s.cache.ByIndex("node", "n"))
		assert.Equal(t, []string{"n"}, s.cache.IndexKeys("node"))
		_, hasA := s.cache.Get("team", "a")
		_, hasB := s.cache.Get("team", "b")
		assert.Equal(t, []bool{false, true}, []bool{hasA, hasB})
	})
}

func TestAJournalTellsEachChangeOnceAndEachListWhole(t *testing.T) {
	onBothServers(t, false, func(t *testing.T, s *server) {
		takes := func(wantAnew bool, want map[string]bool) {
			t.Helper()
			changes, anew, err := s.cache.TakeChanges()
			require.NoError(t, err)
			kept := map[string]bool{}
			for name, change := range changes {
				kept[name.Name] = change.Kept && change.Item == name.Name
			}
			assert.Equal(t, want, kept)
			assert.Equal(t, wantAnew, anew)
		}
		takes(true, map[string]bool{"a": true})
		s.do(func() {
			s.watcher.Add(s.pod("b"))
			s.watcher.Delete(s.pod("a"))
			s.watcher.Modify(s.pod("finished"))
		})
		synctest.Wait()
		takes(false, map[string]bool{"a": false, "b": true})
		takes(false, map[string]bool{})

		s.refuse(syscall.ECONNREFUSED, syscall.ECONNREFUSED)
		synctest.Wait()
		_, _, err := s.cache.TakeChanges()
		require.ErrorIs(t, err, syscall.ECONNREFUSED)
		s.do(func() { s.pods, s.listErr, s.watchErr = []string{"c"}, nil, nil })
		time.Sleep(3 * time.Second)
		takes(true, map[string]bool{"c": true})
	})
}

func TestAFailureShowsWithItsCauseUntilItIsMended(t *testing.T) {
	for name, cause := range map[string]error{
		"refused":    syscall.ECONNREFUSED,
		"overloaded": apierrors.NewTooManyRequests("later", 1),
		"not served": apierrors.NewNotFound(corev1.Resource("pods"), ""),
	} {
		t.Run(name, func(t *testing.T) {
			onBothServers(t, false, func(t *testing.T, s *server) {
				s.refuse(cause, cause)
				synctest.Wait()
				require.ErrorIs(t, s.cache.Err(), cause)

				time.Sleep(10 * time.Second)
				resets := s.resets.Load()
				time.Sleep(time.Hour)
				require.ErrorIs(t, s.cache.Err(), cause)
				assert.Equal(t, resets, s.resets.Load(), "the same failure is no news")
				assert.Equal(t, []string{"a"}, s.cached(), "nothing seems deleted")

				s.do(func() { s.pods, s.listErr, s.watchErr = nil, nil, nil })
				time.Sleep(3 * time.Second)
				require.NoError(t, s.cache.Err())
				assert.Empty(t, s.cached())
				assert.Equal(t, resets+1, s.resets.Load())
			})
		})
	}
}

func TestAListWithoutAWatchIsNeverCurrent(t *testing.T) {
	onBothServers(t, false, func(t *testing.T, s *server) {
		forbidden := apierrors.NewForbidden(corev1.Resource("pods"), "", errors.New("no watch"))
		s.refuse(nil, forbidden)
		time.Sleep(time.Minute)
		require.ErrorIs(t, s.cache.Err(), forbidden)
		assert.EqualValues(t, 2, s.resets.Load(), "the first copy, and the failure")
	})
}

func TestAnExpiredWatchReplacesTheCopyWhole(t *testing.T) {
	onBothServers(t, false, func(t *testing.T, s *server) {
		s.do(func() {
			s.pods, s.changes = []string{"b", "c"}, nil
			s.watcher.Error(&apierrors.NewResourceExpired("too old").ErrStatus)
		})
		time.Sleep(2 * time.Second)
		require.NoError(t, s.cache.Err())
		assert.Equal(t, []string{"b", "c"}, s.cached())
		assert.EqualValues(t, 2, s.resets.Load(), "two copies, and no failure between them")
		assert.NotContains(t, s.changes, []string{"a"}, "the first copy was not taken apart")
	})
}

func TestACacheThatBacksOffAddsNoListToAnOverload(t *testing.T) {
	onBothServers(t, true, func(t *testing.T, s *server) {
		s.refuse(nil, apierrors.NewTooManyRequests("later", 1))
		time.Sleep(time.Minute)
		s.do(func() { s.watchErr = nil })
		time.Sleep(time.Minute)
		s.do(func() {
			assert.Equal(t, 1, s.lists)
			s.watcher.Add(s.pod("b"))
		})
		synctest.Wait()
		require.NoError(t, s.cache.Err())
		assert.Equal(t, []string{"a", "b"}, s.cached())
	})
}
