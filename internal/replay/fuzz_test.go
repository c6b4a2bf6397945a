package replay_test

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/whatif"
	"github.com/allot-project/allot/internal/replay"
	. "github.com/allot-project/allot/internal/scenario"
)

// A proposal comes back from the browser. Whatever passes the rules can be replayed, and the present plan stays as it is.
func FuzzProposal(f *testing.F) {
	state := Given(Tenant("t", "min.gpu=8"), Queue("a", "tenant=t users=ann min.gpu=50% max.gpu=12 weight=2"), Queue("b", "min.gpu=8"), Policy("a", "ann", "max.gpu=8"))
	whole, err := json.Marshal(state.Plan)
	require.NoError(f, err)
	f.Add(whole)
	f.Add([]byte(`{"queues": {"b": null}, "pools": {"p": {"nodes": ["n2"]}}, "billing": {"zone": "Asia/Tokyo"}}`))
	before := domain.Fingerprint(state.Plan)
	f.Fuzz(func(t *testing.T, content []byte) {
		var packed bytes.Buffer
		packer, err := flate.NewWriter(&packed, flate.NoCompression)
		require.NoError(t, err)
		_, _ = packer.Write(content) // a buffer takes all
		require.NoError(t, packer.Close())
		proposal, err := whatif.ParseProposal(base64.RawURLEncoding.EncodeToString(packed.Bytes()))
		if err != nil {
			return
		}
		plan := proposal.On(state.Plan)
		if domain.Check(state, plan, plan.RolesIfAllExist()) == nil {
			_, err := replay.Play(setupOf(state.With(plan, state.Inventory), hours(0, 24)), records(recorded("first", 0, 2, 0, 2), recorded("second", 1, 3, 1, 3)))
			assert.NoError(t, err)
		}
		assert.Equal(t, before, domain.Fingerprint(state.Plan))
	})
}
