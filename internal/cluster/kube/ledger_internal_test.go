package kube

import (
	"errors"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

func TestALedgerKeepsWhatWasNotAccepted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, since := NewLedger[string](), time.Now()
		tell := func(answer error) (told []string) {
			exitsOf := func(_ time.Time, reason string) []domain.Exit { return []domain.Exit{{Reason: reason}} }
			require.Equal(t, answer, l.Tell(since, exitsOf, func(exits []domain.Exit) error {
				for _, exit := range exits {
					told = append(told, exit.Reason)
				}
				return answer
			}))
			return told
		}
		l.Note(since.Add(-time.Minute), "too old")
		l.Note(since, "new")
		assert.Empty(t, tell(cluster.ErrNotSynced), "its pods may not have been heard of yet")
		time.Sleep(settleTime)
		assert.Equal(t, []string{"new"}, tell(errors.New("the database is away")))
		assert.Equal(t, []string{"new"}, tell(nil))
		assert.Empty(t, tell(nil))

		for i := range maxEntries + 1 {
			l.Note(since.Add(time.Duration(i)), strconv.Itoa(i))
		}
		time.Sleep(settleTime)
		told := tell(nil)
		require.Len(t, told, maxEntries/2)
		assert.Equal(t, strconv.Itoa(maxEntries), told[len(told)-1])
	})
}

func TestDepartedPodsAreForgotten(t *testing.T) {
	var d departed
	note := func(i int, at time.Time) {
		p := pod{job: strconv.Itoa(i % 7)}
		p.UID = types.UID(strconv.Itoa(i))
		d.note(p, true, at)
	}
	for i := range maxDeparted + 1 {
		note(i, auditStart)
	}
	assert.Len(t, d.pods, maxDeparted)
	assert.Nil(t, d.get("0"))
	note(maxDeparted+1, auditStart.Add(2*departedTime))
	assert.Len(t, d.pods, 1)
	assert.Len(t, d.byJob, 1)
}
